import { expect, test } from "vitest";
import { diagnose } from "../verdict/diagnose";
import { edgesOf, runsOf } from "../layout/path-parts";
import { findingsOf, linkOf, markedLanes } from "../display/lanes";
import { editLink, probedSnapshot, readWhole, scale, snapshotOfPair } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { chainedPair } from "@/e2e/scenarios/relays";
import { callersView } from "./callers";
import { inspect } from "./inspect";
import { linkView } from "./link";
import { mirrorView } from "./mirror";
import { objectView } from "./object";

const MIRROR = { cluster: "west", namespace: "test", name: "podinfo-east" };
const momentOf = (snapshot) => ({ snapshot, report: diagnose(snapshot), isLive: false, isPast: false });
const twoAddresses = () => editLink(nodePortPair(), { gatewayAddress: "192.168.111.10,192.168.111.6" });

function lanesOf(snapshot, query = MIRROR) {
  const view = mirrorView(momentOf(snapshot), query);
  const [mirror] = view.mirrors;
  return markedLanes(linkOf(view, mirror), mirror, findingsOf(view, mirror));
}

const markedIn = ([traffic]) =>
  edgesOf(runsOf(traffic)).flatMap(({ id, findings }) => (findings.length > 0 ? [id] : []));

test("a port that the export lacks is not drawn as another", () => {
  const pair = nodePortPair();
  pair.target.find("Service", "podinfo").spec.ports.pop();
  const { hops } = mirrorView(momentOf(snapshotOfPair(pair)), { ...MIRROR, port: "9999" }).mirrors[0];
  expect(hops.at(-2)).toMatchObject({ in: { port: null }, resolved: false, note: "The Service has no port 9999" });
  expect(hops[0].out.port).toBe(9999);
});

test.each(["1", "http", ""])("the port %j, which the mirror lacks, draws its first", (port) => {
  const moment = momentOf(snapshotOfPair(nodePortPair()));
  expect(mirrorView(moment, { ...MIRROR, port }).mirrors).toEqual(moment.report.mirrors);
});

test("a link of release 0.1.0 still selects a second relay", () => {
  const snapshot = snapshotOfPair(chainedPair());
  const [{ cluster, namespace, name }] = diagnose(snapshot).mirrors;
  const selected = (id) => inspect(lanesOf(snapshot, { cluster, namespace, name }), [], id)?.part.id;
  expect(selected("traffic:ingress")).toBe("traffic:second-relay");
  expect(selected("traffic:loadbalancer>ingress")).toBe("traffic:loadbalancer>second-relay");
});

test("each address has a status of its own", () => {
  const [{ fork }] = lanesOf(probedSnapshot(twoAddresses(), { "192.168.111.6:31500": "refused" }));
  expect(fork.branches.map(({ name, status }) => [name, status])).toEqual([
    ["192.168.111.10", "working"],
    ["192.168.111.6", "failing"],
  ]);
});

test("a fault of the gateway lies on every branch, and one past it on none", () => {
  const [down, empty] = [twoAddresses(), twoAddresses()];
  scale(down.target, "linkerd-gateway", 0);
  scale(empty.target, "podinfo", 0);
  expect(markedIn(lanesOf(snapshotOfPair(down)))).toEqual([
    "traffic:nodeport>gateway@192.168.111.10",
    "traffic:nodeport>gateway@192.168.111.6",
  ]);
  expect(markedIn(lanesOf(snapshotOfPair(empty)))).toEqual(["traffic:service>pods"]);
});

test("a member's fault lies on its own branch", () => {
  const pair = federatedPair("podinfo@east,podinfo@gone");
  scale(pair.target, "podinfo", 0);
  const marked = markedIn(lanesOf(snapshotOfPair(pair), { ...MIRROR, name: "podinfo-federated" }));
  expect(marked.filter((id) => id.includes(">pods"))).toEqual(["traffic:service>pods@east"]);
});

test("an edge opens on the object that its finding names, and a hop on its own", () => {
  const lanes = lanesOf(snapshotOfPair(editLink(nodePortPair(), { gatewayPort: "30000" })));
  const [edge] = markedIn(lanes);
  expect(inspect(lanes, [], edge).objects[0]).toMatchObject({
    kind: "Link",
    evidence: [{ field: "spec.gatewayPort" }],
  });
  expect(inspect(lanes, [], "traffic:endpoints").objects[0].kind).toBe("Endpoints");
  expect(inspect(lanes, [], "traffic:gone")).toBeUndefined();
});

test("an object is absent only where it was looked for", () => {
  const [live, dump] = [readWhole, snapshotOfPair].map((read) => momentOf(read(nodePortPair())));
  const isAbsent = (moment, kind) =>
    objectView(moment, { cluster: "west", kind, namespace: "other", name: "x" }).isAbsent;
  expect([isAbsent(live, "Pod"), isAbsent(dump, "Pod")]).toEqual([true, false]);
  expect([isAbsent(live, "Secret"), isAbsent(live, "StatefulSet"), isAbsent(live, "__proto__")]).toEqual([
    false,
    false,
    false,
  ]);
});

test("callers are the calling cluster's workloads", () => {
  const { callers } = callersView(momentOf(snapshotOfPair(nodePortPair())), MIRROR);
  expect(callers).toContain("test/frontend");
  expect(callers).not.toContain("test/podinfo");
});

test("a request proves only its own port, and a port that the export lacks is unknown", () => {
  const snapshot = probedSnapshot(nodePortPair());
  const target = { type: "request", cluster: "west", host: "podinfo-east", port: 9898, mirror: "test/podinfo-east" };
  const moment = momentOf({ ...snapshot, probes: [...snapshot.probes, { ...snapshot.probes[0], target }] });
  const statusOn = (at, port) => mirrorView(at, { ...MIRROR, port }).mirrors[0].status;
  expect([statusOn(moment, "9898"), statusOn(moment, "9999")]).toEqual(["working", "untested"]);

  const pair = nodePortPair();
  pair.target.find("Service", "podinfo").spec.ports.pop();
  expect(statusOn(momentOf(probedSnapshot(pair)), "9999")).not.toMatch(/working|untested/);
});

test("a dead probe lane is not held against the traffic lane", () => {
  const snapshot = probedSnapshot(nodePortPair(), { 31501: "refused" });
  expect(momentOf(snapshot).report.mirrors[0].status).toBe("degraded");
  expect(lanesOf(snapshot).map(({ status }) => status)).toEqual(["working", "failing", "working"]);
});

test("a Link's traffic lane looks no better than its mirrors, and has an edge for a fault past the gateway", () => {
  const pair = nodePortPair();
  scale(pair.target, "podinfo", 0);
  const moment = momentOf(probedSnapshot(pair));
  const { summary, lanes } = linkView(moment, {
    cluster: "west",
    namespace: "linkerd-multicluster",
    name: "east",
  }).link;
  expect([summary.lanes.traffic, lanes[0].status, ...markedIn(lanes)]).toEqual([
    "failing",
    "failing",
    "traffic:service>pods",
  ]);
});
