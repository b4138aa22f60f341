// Work is memoized on objects and kept from one snapshot to the next. A copy has no object in common, and so no such work.
import { expect, test } from "vitest";
import { ClusterView } from "../cluster/view";
import { diagnose, diagnosing } from "./diagnose";
import { ingest } from "../ingest/ingest";
import { sent, served, withReadings } from "@/e2e/scenarios/calls";
import { probedSnapshot, SAMPLE_TIME, scale, snapshotOfPair } from "@/e2e/scenarios/edits";
import { federatedPair, headlessPair, splitPair } from "@/e2e/scenarios/modes";
import { inletsReport, loadBalancerPair, nodePortReport } from "@/e2e/scenarios/pairs";
import { server } from "@/e2e/scenarios/policies";

function frozen(value) {
  if (!Object.isFrozen(value)) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** Thousands of reports are compared, and `toEqual` takes longer than making one. */
function expectSame(report, expected) {
  if (JSON.stringify(report) !== JSON.stringify(expected)) expect(report).toEqual(expected);
}

const relabelled = (object) => ingest({ ...object, metadata: { ...object.metadata, labels: {}, annotations: {} } });
const reowned = (object) => ingest({ ...object, metadata: { ...object.metadata, ownerReferences: [] } });

/** Each copy of a value that differs from it in one place. */
function* nearCopiesOf(value) {
  if (typeof value === "boolean") yield !value;
  else if (typeof value === "number") yield value + 1;
  else if (typeof value === "string") yield value.replace(/\d?$/, (digit) => (digit === "7" ? "8" : "7"));
  else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      yield value.toSpliced(index, 1);
      for (const copy of nearCopiesOf(item)) yield value.with(index, copy);
    }
  } else {
    for (const [key, part] of Object.entries(value ?? {}))
      if (key !== "kind") for (const copy of nearCopiesOf(part)) yield { ...value, [key]: copy };
  }
}

function* changesOf(cluster) {
  yield { name: "renamed" };
  yield { reads: { ...cluster.reads, Service: { state: "stale", since: SAMPLE_TIME } } };
  for (const kind of ["Pod", "Endpoints"]) {
    const objects = cluster.objects.filter((object) => object.kind !== kind);
    yield { objects };
    yield { objects, reads: { ...cluster.reads, [kind]: { state: "stale", since: SAMPLE_TIME } } };
    yield { objects, reads: { ...cluster.reads, [kind]: { state: "forbidden" } } };
  }
  // It faults one mirror, and touches none of that mirror's own objects.
  yield {
    objects: [...cluster.objects, ingest(server("test", "podinfo", 9898))],
    reads: { ...cluster.reads, Server: { state: "read" }, AuthorizationPolicy: { state: "read" } },
  };
  for (const [index, object] of cluster.objects.entries()) {
    yield { objects: cluster.objects.toSpliced(index, 1) };
    yield { objects: cluster.objects.with(index, relabelled(object)) };
    if (object.kind === "Service") yield { objects: cluster.objects.with(index, { ...object }) };
    if (object.kind === "Pod") yield { objects: cluster.objects.with(index, reowned(object)) };
    if (object.kind === "Link" || (object.kind.startsWith("Endpoint") && object.metadata.namespace === "test"))
      for (const copy of nearCopiesOf(object)) yield { objects: cluster.objects.with(index, copy) };
  }
}

function* newMeasurementsOf({ probes, beliefs, traffic, proxies }, { mirrors: [{ cluster, namespace, name }] }) {
  yield { takenAt: "2026-09-01T12:05:00.000Z" };
  yield* nearCopiesOf({ beliefs, traffic });
  // Only one reading is replaced at a time, as when proxies are read in turn.
  yield* nearCopiesOf({ proxies });
  const request = { type: "request", cluster, host: name, port: 80, mirror: `${namespace}/${name}` };
  yield { probes: [...probes, { ...probes[0], target: request }] };
  for (const [index, probe] of probes.entries()) {
    yield { probes: probes.toSpliced(index, 1) };
    for (const change of [
      { outcome: "refused" },
      { outcome: "timed-out" },
      ...nearCopiesOf({ origin: probe.origin }),
      { latencyMs: 7 },
    ])
      yield { probes: probes.with(index, { ...probe, ...change }) };
  }
}

/** With all that can be measured, and a Link whose status names its mirror. */
function observed(pair) {
  const snapshot = probedSnapshot(pair);
  const { links, mirrors } = diagnose(snapshot);
  const [{ cluster, namespace, name }] = mirrors;
  const conditions = [{ status: "True", reason: "Mirrored" }];
  const status = { mirrorServices: [{ remoteRef: { namespace, name: "podinfo" }, conditions }] };
  const withStatus = (object) => (object.kind === "Link" ? ingest({ ...object, status }) : object);
  return {
    ...snapshot,
    clusters: snapshot.clusters.map((one) => ({ ...one, objects: one.objects.map(withStatus) })),
    beliefs: links.map(({ id }) => ({ link: id, alive: true, latencyMs: 3, at: SAMPLE_TIME })),
    traffic: [{ cluster, namespace, name, requestsPerSecond: 2, errorRatio: 0, at: SAMPLE_TIME }],
  };
}

function uncalledPair() {
  const pair = loadBalancerPair();
  pair.source.objects = pair.source.objects.filter(
    ({ kind, metadata }) => kind !== "Pod" || metadata.namespace !== "test",
  );
  return pair;
}

function slicedPair() {
  const pair = loadBalancerPair();
  for (const cluster of [pair.source, pair.target]) {
    cluster.objects = cluster.objects.map((object) => {
      if (object.kind !== "Endpoints" || !object.metadata.name.startsWith("podinfo")) return object;
      const { metadata, subsets } = object;
      return {
        apiVersion: "discovery.k8s.io/v1",
        kind: "EndpointSlice",
        metadata: { ...metadata, labels: { "kubernetes.io/service-name": metadata.name } },
        endpoints: subsets[0].addresses.map(({ ip }) => ({ addresses: [ip], conditions: { ready: true } })),
        ports: subsets[0].ports,
      };
    });
  }
  return pair;
}

/** Two callers, one of which called nothing when it was read, and both proxies of the far side. */
function called() {
  const pair = loadBalancerPair();
  scale(pair.source, "frontend", 2);
  return withReadings(observed(pair), {
    "west/frontend": [{ sent: [sent({ 200: 30, 204: 3 })] }, {}],
    "east/linkerd-gateway": {
      served: [served({ 200: 33 }, { port: 4143 })],
      sent: [sent({ 200: 33 }, { service: "test/podinfo" })],
    },
    "east/podinfo": { served: [served({ 200: 33 })] },
  });
}

const PAIRS = [uncalledPair, slicedPair, splitPair, nodePortReport, inletsReport, headlessPair, federatedPair];

test.each([...PAIRS.map((pair) => () => observed(pair())), called])(
  "after any change and its undoing, a report is what it would have been with nothing remembered (%#)",
  (make) => {
    const snapshot = frozen(make());
    const first = diagnose(structuredClone(snapshot));
    const changes = snapshot.clusters.flatMap((cluster, index) =>
      [...changesOf(cluster)].map((change) => ({ clusters: snapshot.clusters.with(index, { ...cluster, ...change }) })),
    );
    for (const change of [...changes, ...newMeasurementsOf(snapshot, first)]) {
      const changed = { ...snapshot, ...change };
      expectSame(frozen(diagnose(snapshot)), first);
      expectSame(frozen(diagnose(changed)), diagnose(structuredClone(changed)));
    }
  },
  120_000,
);

test("a change in one namespace leaves the lists of the others, and the reports of mirrors elsewhere", () => {
  const snapshot = snapshotOfPair(loadBalancerPair());
  const [source, target] = snapshot.clusters;
  const objects = [...source.objects, ingest({ kind: "Pod", metadata: { name: "job", namespace: "elsewhere" } })];
  const next = { ...snapshot, clusters: [{ ...source, objects }, target] };
  const [before, after] = [source, next.clusters[0]].map(ClusterView.of);
  expect(ClusterView.of(source)).toBe(before);
  expect(after.inNamespace("Pod", "linkerd")).toBe(before.inNamespace("Pod", "linkerd"));
  expect(after.all("Service")).toBe(before.all("Service"));
  expect(after.all("Pod")).toHaveLength(before.all("Pod").length + 1);
  expect(diagnose(next).mirrors[0]).toBe(diagnose(snapshot).mirrors[0]);
});

test("a mirror keeps its report when a caller changes in a way that its path does not show", () => {
  const snapshot = probedSnapshot(loadBalancerPair());
  const [source, target] = snapshot.clusters;
  const isCaller = ({ kind, metadata }) => kind === "Pod" && metadata.namespace === "test";
  const withCallers = (change) => {
    const objects = source.objects.flatMap((object) => (isCaller(object) ? change(object) : object));
    return diagnose({ ...snapshot, clusters: [{ ...source, objects }, target] }).mirrors[0];
  };
  const withMetadata = (pod, fields) => ingest({ ...pod, metadata: { ...pod.metadata, ...fields } });
  const before = withCallers((pod) => pod);
  expect(withCallers((pod) => withMetadata(pod, { labels: { ...pod.metadata.labels, new: "yes" } }))).toBe(before);
  expect(withCallers((pod) => [pod, withMetadata(pod, { name: "second" })]).hops[0].note).toBe("2 meshed pods");
});

test("a called mirror keeps its report when a pod that it does not lead to changes in the target", () => {
  const snapshot = called();
  const [source, target] = snapshot.clusters;
  const objects = [...target.objects, ingest({ kind: "Pod", metadata: { name: "job", namespace: "test" } })];
  const [mirror] = diagnose(snapshot).mirrors;
  expect(mirror.confirmedBy).toBe("traffic");
  expect(diagnose({ ...snapshot, clusters: [source, { ...target, objects }] }).mirrors[0]).toBe(mirror);
});

test("the report of a called mirror is not reused for a caller whose pods are out of sight", () => {
  const snapshot = called();
  const question = { caller: { namespace: "elsewhere", name: "job" } };
  const dumped = { ...snapshot, clusters: snapshot.clusters.map((one) => ({ ...one, source: "dump" })) };
  diagnose(dumped);
  expectSame(diagnose(dumped, question), diagnose(structuredClone(dumped), question));
});

test("diagnoses that take turns step by step give what each gives alone", () => {
  const working = probedSnapshot(loadBalancerPair());
  const [source, target] = working.clusters;
  const withoutPods = {
    ...target,
    objects: target.objects.filter(({ kind }) => kind !== "Pod" && kind !== "Endpoints"),
  };
  const snapshots = [working, { ...working, clusters: [source, withoutPods] }, { ...working, probes: [] }];
  const reports = [];
  for (const all = snapshots.map((one) => diagnosing(one)); reports.filter(Boolean).length < all.length;)
    for (const [index, steps] of all.entries()) reports[index] ??= steps.next().value;
  expect(reports).toEqual(snapshots.map((one) => diagnose(structuredClone(one))));
  expect(new Set(reports.map(({ mirrors }) => mirrors[0].status)).size).toBe(3);
});
