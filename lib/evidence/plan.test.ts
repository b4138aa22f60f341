import { expect, test } from "vitest";
import { planProbes } from "./plan";
import { probeName } from "./words";
import { editLink, probedSnapshot, snapshotOfPair } from "@/e2e/scenarios/edits";
import { service } from "@/e2e/scenarios/manifest";
import { inletsPair, inletsProPair, nodePortPair } from "@/e2e/scenarios/pairs";

const planOf = (pair, asked?) => planProbes(probedSnapshot(pair), asked).probes;
const named = (probes) =>
  probes.map(({ target, fromOutside }) => `${target.cluster}: ${probeName(target)} (${fromOutside})`);
const requestsIn = (probes) =>
  probes.filter(({ target }) => target.type === "request").map(({ target }) => probeName(target));

test("every hop is probed at its own address, from the cluster in which that means something", () => {
  const pair = nodePortPair();
  const gatewayPod = pair.target.find("Pod", "linkerd-gateway").status.podIP;
  expect(named(planOf(pair))).toEqual([
    "west: TLS handshake with 192.168.111.6:31500 (dial)",
    "east: TLS handshake with 192.168.111.6:31500 (omit)",
    `east: TLS handshake with ${gatewayPod}:4143 (omit)`,
    "west: GET 192.168.111.6:31501/ready (dial)",
    `east: GET ${gatewayPod}:4191/ready (omit)`,
    "west: TLS connection to 192.168.111.6:6443 (omit)",
    "west: TLS connection to 10.43.0.1:443 (omit)",
    `west: TLS handshake with ${pair.source.find("Service", "podinfo-east").spec.clusterIP}:9898 (omit)`,
  ]);
});

test("probes follow endpoints, not mirrors", () => {
  const pair = nodePortPair();
  const before = planOf(pair);
  const { labels } = pair.source.find("Service", "podinfo-east").metadata;
  for (let index = 0; index < 100; index++)
    pair.source.add(service("test", `z${index}-east`, { ports: [{ port: 80 }] }, { labels }));
  pair.source.settle();
  expect(planOf(pair)).toEqual(before);
});

test("a dump gives no targets, not even as the far side of a live cluster", () => {
  expect(planProbes(snapshotOfPair(nodePortPair())).probes).toEqual([]);
  const snapshot = probedSnapshot(nodePortPair());
  snapshot.clusters[1].source = "dump";
  expect(planProbes(snapshot).probes.filter(({ target }) => target.cluster === "east")).toEqual([]);
});

test("a pod's address is never dialled from outside, and an outside server's is", () => {
  const dialled = (pair) => planOf(pair).filter(({ fromOutside }) => fromOutside === "dial").length;
  expect([dialled(inletsPair()), dialled(inletsProPair())]).toEqual([0, 2]);
});

test("a path or identity that could smuggle bytes is not sent", () => {
  const pair = editLink(nodePortPair(), {
    gatewayIdentity: "a\r\nb",
    probeSpec: { port: "31501", path: "/ HTTP/1.1\r\nX: y" },
  });
  expect(planOf(pair).map(({ target }) => target.type)).toEqual(["tls", "tls"]);
});

test("with Links both ways, only the first cluster is the caller", () => {
  const pair = nodePortPair();
  pair.source.withGateway("NodePort").settle();
  pair.target.linkTo(pair.source, {
    address: "192.168.111.15",
    port: 31500,
    probePort: 31501,
    apiServer: "https://west",
  });
  expect(planProbes(probedSnapshot(pair)).caller).toBe("west");
});

test("an application gets a request only when asked for, or opted in", () => {
  const pair = nodePortPair();
  expect(requestsIn(planOf(pair))).toEqual([]);
  expect(requestsIn(planOf(pair, { mirror: "test/podinfo-east", method: "GET", path: "/a" }))).toEqual([
    "GET podinfo-east.test.svc.cluster.local:9898/a",
  ]);
  const optIn = (value) => {
    pair.source.find("Service", "podinfo-east").metadata.annotations = { "mirrorpath/request": value };
    return requestsIn(planOf(pair));
  };
  expect(optIn("HEAD :9999/healthz")).toEqual(["HEAD podinfo-east.test.svc.cluster.local:9999/healthz"]);
  for (const refused of ["POST /", ":22/", "http://elsewhere/", "/a b"]) expect(optIn(refused)).toEqual([]);
});

test("a request is a round of its own, so a slow application holds up no Link", () => {
  const rounds = planOf(nodePortPair(), { mirror: "test/podinfo-east", method: "GET", path: "/" }).map(
    ({ round }) => round,
  );
  expect(rounds.filter((round) => round === rounds.at(-1))).toHaveLength(1);
});

test("a NodePort that has gone to an application gets no GET", () => {
  const pair = nodePortPair();
  pair.target.find("Service", "linkerd-gateway").spec.ports[1].nodePort = 30001;
  pair.target.add(service("shop", "web", { type: "NodePort", ports: [{ port: 80, nodePort: 31501 }] }));
  expect(planOf(pair).filter(({ target }) => target.port === 31501)).toEqual([]);
});

test("a target's own Links are not dialled from outside it", () => {
  const snapshot = probedSnapshot(nodePortPair());
  snapshot.clusters[0].farSide = { credentials: "kubeconfig", origin: "a file", links: [] };
  const ways = planProbes(snapshot).probes.map(({ fromOutside }) => fromOutside);
  expect([ways.includes("mention"), ways.includes("dial")]).toEqual([true, false]);
});
