import { expect, test } from "vitest";
import { planProbes } from "./plan";
import { GATEWAY_IDENTITY } from "../scenarios/cluster";
import { editLink, probedSnapshot, snapshotOfPair } from "../scenarios/edits";
import { service } from "../scenarios/manifest";
import { inletsPair, inletsProPair, nodePortPair } from "../scenarios/pairs";

test("probes follow endpoints, not mirrors", () => {
  const pair = nodePortPair();
  pair.source.add(service("test", "more-east", {}, pair.source.find("Service", "podinfo-east").metadata)).settle();
  expect(planProbes(probedSnapshot(pair)).map(({ target }) => target)).toEqual([
    { type: "handshake", cluster: "west", host: "192.168.111.6", port: 31500, identity: GATEWAY_IDENTITY },
    { type: "http", cluster: "west", host: "192.168.111.6", port: 31501, path: "/ready" },
  ]);
});

test("a dump gives no targets", () => {
  expect(planProbes(snapshotOfPair(nodePortPair()))).toEqual([]);
});

test("a pod's address is dialled only from inside", () => {
  expect(planProbes(probedSnapshot(inletsPair())).map(({ insideOnly }) => insideOnly)).toEqual([true, true]);
  expect(planProbes(probedSnapshot(inletsProPair())).map(({ insideOnly }) => insideOnly)).toEqual([false, false]);
});

test("a path or identity that could smuggle bytes is not sent", () => {
  const pair = editLink(nodePortPair(), {
    gatewayIdentity: "a\r\nb",
    probeSpec: { port: "31501", path: "/ HTTP/1.1\r\nX: y" },
  });
  expect(planProbes(probedSnapshot(pair))).toEqual([]);
});

test("with Links both ways, the second cluster is the far side", () => {
  const pair = nodePortPair();
  pair.source.withGateway("NodePort").settle();
  pair.target.linkTo(pair.source, {
    address: "192.168.111.15",
    port: 31500,
    probePort: 31501,
    apiServer: "https://west",
  });
  expect(
    planProbes(probedSnapshot(pair)).map(({ target, isFromFarSide }) => `${target.cluster} ${isFromFarSide}`),
  ).toEqual(["west false", "west false", "east true", "east true"]);
});
