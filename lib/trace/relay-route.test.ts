import { expect, test } from "vitest";
import fc from "fast-check";
import {
  annotatePods,
  crash,
  editLink,
  editService,
  fixOf,
  readWhole,
  replaceInArgs,
  reportOf,
  snapshotOfPair,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import * as relays from "@/e2e/scenarios/relays";
import { snapshotSchema } from "../ingest/parse-snapshot";
import { ALL_KINDS } from "../model/kinds";
import { reportSchema } from "../model/report";
import { diagnose } from "../verdict/diagnose";

const { RELAY_PAIRS, RELAY_SECRET } = relays;
const named = RELAY_PAIRS.map((build) => [build.name, build]);
const SEEDED = { seed: 5, numRuns: 100 };

test.each([
  ["uplinkPair", "tunnel-service:6143 tunnel-server:6143 ingress:443 tunnel-client:6143"],
  ["operatorPair", "tunnel-server:4143 tunnel-client:4143"],
  ["frpPair", "tunnel-server:6143 tunnel-client:6143"],
  ["chiselPair", "tunnel-service:6143 tunnel-server:6143 tunnel-client:6143"],
  ["ratholePair", "tunnel-service:6143 tunnel-server:6143 tunnel-client:6143"],
  ["cloudflaredPair", "tunnel-service:6143 tunnel-server:6143 tunnel-client:6143"],
  ["tailscalePair", "tunnel-server:4143 tunnel-client:4143"],
  ["ngrokPair", "tunnel-server:6143 tunnel-client:6143"],
  ["egressSocatPair", "tunnel-service:6143 relay:6143 loadbalancer:4143"],
  ["chainedPair", "tunnel-service:6143 relay:6143 loadbalancer:6143 ingress:6143"],
  ...["socat", "ingressNginx", "haproxy", "traefik", "gatewayApi"].map((name) => [
    `${name}Pair`,
    "loadbalancer:6143 relay:6143",
  ]),
])("%s is followed to the gateway", (name, hops) => {
  for (const report of [reportOf(relays[name]()), diagnose(readWhole(relays[name]()))]) {
    expect(verdictOf(report)).toEqual(["untested"]);
    const { traffic, probe } = report.links[0].lanes;
    expect(traffic.hops.map((hop) => `${hop.kind}:${hop.in.port}`).join(" ")).toBe(`${hops} gateway:4143`);
    expect(traffic.hops.at(-2).out.port).toBe(4143);
    expect(probe.status).toBe("untested");
  }
  expect(verdict(relays[name](), {})).toEqual(["working"]);
});

test.each(named)("the snapshot of %s holds no secret, and reads back as it was", (_, build) => {
  const pair = build();
  const written = JSON.stringify(snapshotOfPair(pair));
  expect(JSON.stringify(pair)).toContain(RELAY_SECRET);
  expect(written).not.toContain(RELAY_SECRET);
  expect(snapshotSchema.parse(JSON.parse(written))).toEqual(JSON.parse(written));
});

test.each(named)("%s raises nothing as rendered manifests", (_, build) => {
  expect(reportOf(relays.rendered(build())).findings).toEqual([]);
});

test.each(named)("%s raises nothing when any one kind was not read", (_, build) => {
  for (const side of ["source", "target"]) {
    for (const kind of new Set(build()[side].objects.map((object) => object.kind))) {
      const pair = build();
      pair[side].remove(kind);
      expect([side, kind, ...verdict(pair).filter((line) => line.includes(" "))]).toEqual([side, kind]);
    }
  }
});

test("kinds that were not read raise nothing, in any combination", () => {
  fc.assert(
    fc.property(fc.constantFrom(...RELAY_PAIRS), fc.subarray(ALL_KINDS), fc.subarray(ALL_KINDS), (build, near, far) => {
      const pair = build();
      for (const kind of near) pair.source.remove(kind);
      for (const kind of far) pair.target.remove(kind);
      expect(reportOf(pair).findings).toEqual([]);
    }),
    SEEDED,
  );
});

test("no mistyped field makes tracing throw, or puts two hops of one kind in a lane", () => {
  const fieldsOf = (value) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[value, key], ...fieldsOf(value[key])])
      : [];
  const odd = fc.constantFrom(undefined, null, "", "constructor", "--constructor=x", 0, true, [], [null], {});
  fc.assert(
    fc.property(
      fc.constantFrom(...RELAY_PAIRS),
      fc.array(fc.tuple(fc.noBias(fc.nat()), odd), { minLength: 5, maxLength: 30 }),
      (build, edits) => {
        const pair = build();
        const fields = [...pair.source.objects, ...pair.target.objects].flatMap(fieldsOf);
        for (const [index, value] of edits) {
          const [holder, key] = fields[index % fields.length];
          holder[key] = structuredClone(value);
        }
        const { notEvaluated, mirrors } = reportSchema.parse(reportOf(pair, {}));
        expect(notEvaluated.filter(({ reason }) => reason.includes("bug"))).toEqual([]);
        for (const { hops } of mirrors) expect(new Set(hops.map(({ kind }) => kind)).size).toBe(hops.length);
      },
    ),
    SEEDED,
  );
});

const EXITS = [
  ["frpPair", "frpc", "tunnel-server>tunnel-client"],
  ["chiselPair", "chisel-client", "tunnel-server>tunnel-client"],
  ["ratholePair", "rathole-client", "tunnel-server>tunnel-client"],
  ["cloudflaredPair", "cloudflared", "tunnel-server>tunnel-client"],
  ["ngrokPair", "ngrok-agent", "tunnel-server>tunnel-client"],
  ["uplinkPair", "gateway-client", "ingress>tunnel-client"],
  ["socatPair", "socat", "loadbalancer>relay"],
  ["ingressNginxPair", "nginx", "loadbalancer>relay"],
  ["chainedPair", "nginx", "loadbalancer>ingress"],
  ["haproxyPair", "haproxy", "loadbalancer>relay"],
  ["traefikPair", "traefik", "loadbalancer>relay"],
  ["gatewayApiPair", "envoy", "loadbalancer>relay"],
];

test.each([...EXITS, ["tailscalePair", "ts-ingress", "tunnel-server>tunnel-client"]])(
  "%s with no ready pod of %s",
  (name, workload, edge) => {
    const pair = relays[name]();
    crash(pair.target, workload);
    expect(verdict(pair)).toEqual(["failing", `error tunnel-disconnected traffic:${edge}`]);
  },
);

test.each(EXITS)("%s with %s meshed, until it skips the gateway's ports", (name, workload, edge) => {
  const pair = relays[name]();
  annotatePods(pair.target, workload, { "linkerd.io/inject": "enabled" });
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual([
    "failing",
    `error tunnel-client-intercepted traffic:${edge.split(">")[1]}>gateway`,
  ]);
  expect(fixOf(report, "tunnel-client-intercepted")).toMatch(new RegExp(`deployment/${workload} .*"4143,4191"`));
  annotatePods(pair.target, workload, { "config.linkerd.io/skip-outbound-ports": "4143,4191" });
  expect(verdict(pair)).toEqual(["untested"]);
});

test.each(["frp", "chisel", "rathole", "cloudflared", "socat", "ingressNginx", "haproxy", "traefik", "gatewayApi"])(
  "a Link that dials the gateway's own port on %s is told the relay's",
  (name) => {
    const report = reportOf(editLink(relays[`${name}Pair`](), { gatewayPort: "4143" }));
    expect(verdictOf(report)).toEqual(["failing", expect.stringContaining("error tunnel-port-missing traffic:")]);
    expect(fixOf(report, "tunnel-port-missing")).toContain('{"gatewayPort":"6143"}');
  },
);

test("a relay's NodePorts beside the gateway's own are no wrong port", () => {
  const pair = relays.ingressNginxPair();
  const nodePorts = (name, first) =>
    pair.target.find("Service", name).spec.ports.map((port, index) => ({ ...port, nodePort: first + index }));
  editService(pair.target, "linkerd-gateway", { type: "NodePort", ports: nodePorts("linkerd-gateway", 31500) });
  editService(pair.target, "nginx", { ports: nodePorts("nginx", 32000) });
  const dial = (port) =>
    editLink(pair, {
      gatewayAddress: "192.168.111.6",
      gatewayPort: port,
      probeSpec: { path: "/ready", port: "32001" },
    });
  editService(pair.source, "probe-east", { ports: [{ name: "mc-probe", port: 32001 }] });
  expect(verdict(dial("32000"))).toEqual(["untested"]);
  expect(verdict(dial("31500"))).toEqual(["untested"]);
  expect(verdict(dial("31999"))).toEqual(["failing", "error link-port-wrong traffic:endpoints>nodeport"]);
});

test("a relay that only shares the Link's address, and does not serve the gateway, is not drawn", () => {
  const pair = relays.socatPair();
  replaceInArgs(pair.target, "socat", /TCP:.*/, "TCP:podinfo.test:9898");
  const report = reportOf(editLink(pair, { gatewayPort: "4143" }));
  expect(report.links[0].lanes.traffic.hops[0].kind).toBe("external");
});

test("a relay's route matches a Link to a target of another name", () => {
  const snapshot = snapshotOfPair(relays.frpPair());
  snapshot.clusters[1].name = "prod";
  expect(diagnose(snapshot).links[0].target).toMatchObject({
    cluster: "prod",
    note: "Matched by the gateway's address.",
  });
});
