import { expect, test } from "vitest";
import { fixOf, reportOf, SAMPLE_TIME, scale, verdict } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

const EDGE = "mirror-endpoints-stale traffic:mirror>endpoints";

function withEndpoints(edit) {
  const pair = nodePortPair();
  edit(pair.source.find("Endpoints", "podinfo-east"));
  return pair;
}

test.each([
  ["address", ({ subsets }) => (subsets[0].addresses = [{ ip: "192.168.111.77" }])],
  ["port", ({ subsets }) => (subsets[0].ports[0].port = 30000)],
])("another %s than the Link's is unknown, even when the Link's own address passes", (_, edit) => {
  expect(verdict(withEndpoints(edit), {})).toEqual(["unknown", `warning ${EDGE}`]);
});

const IDENTITY = "mirror.linkerd.io/remote-gateway-identity";
const naming = (identity) =>
  withEndpoints(({ metadata }) => (metadata.annotations = identity && { [IDENTITY]: identity }));

test.each([undefined, "other.example"])(
  "the identity %s fails, even when a handshake with the Link's passes",
  (identity) => {
    expect(verdict(naming(identity), {})).toEqual(["failing", `error ${EDGE}`]);
  },
);

test("another identity may be right if the gateway is unread, or the address is another too", () => {
  expect(verdict({ source: naming("other.example").source })).toEqual(["unknown", `warning ${EDGE}`]);
  expect(verdict({ source: naming(undefined).source })).toEqual(["failing", `error ${EDGE}`]);
  const moved = naming("other.example");
  moved.source.find("Endpoints", "podinfo-east").subsets[0].addresses = [{ ip: "192.168.111.77" }];
  expect(verdict(moved)).toEqual(["unknown", `warning ${EDGE}`]);
});

test("an empty mirror of an export with ready pods fails", () => {
  expect(verdict(withEndpoints((endpoints) => (endpoints.subsets = [])))).toEqual(["failing", `error ${EDGE}`]);
});

test("a headless mirror's Endpoints are its per-pod mirrors by design", () => {
  const pair = withEndpoints(
    ({ subsets }) => (subsets[0] = { addresses: [{ ip: "10.43.5.99", hostname: "a" }], ports: [{ port: 9898 }] }),
  );
  pair.source.find("Service", "podinfo-east").spec.clusterIP = "None";
  expect(verdict(pair)).toEqual(["untested"]);
});

test("a running controller gets a minute to follow a change of its Link, and a change of status is none", () => {
  const changed = (managedFields) => {
    const pair = nodePortPair();
    pair.source.find("Endpoints", "podinfo-east").subsets[0].addresses = [{ ip: "192.168.111.99" }];
    Object.assign(pair.source.find("Link", "east").metadata, { managedFields });
    return verdict(pair).slice(1);
  };
  expect(changed([{ time: SAMPLE_TIME }])).toEqual([]);
  expect(changed([{ time: "2026-01-01T00:00:00Z" }, { time: SAMPLE_TIME, subresource: "status" }])).toEqual([
    `warning ${EDGE}`,
  ]);
});

test("a controller that is scaled to zero is scaled up, not restarted", () => {
  const pair = nodePortPair();
  scale(pair.source, "controller-east", 0);
  pair.source.find("Link", "east").spec.gatewayAddress = "192.168.111.10";
  expect(fixOf(reportOf(pair), "mirror-endpoints-stale")).toContain('{"spec":{"replicas":1}}');
});
