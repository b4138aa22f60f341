import { describe, expect, test } from "vitest";
import { replay, replays, withoutProbes } from "@/e2e/mesh/replay";
import { annotatePods, probedSnapshot, readWhole } from "@/e2e/scenarios/edits";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";
import { server } from "@/e2e/scenarios/policies";
import { onPort } from "../views/ports";
import { withoutProofs } from "./unproved";

const REPLAYS = replays();
const recorded = (name) => REPLAYS.find((one) => one.name === name).snapshot;
const portsOf = ({ mirrors: [{ portStatuses }] }) =>
  portStatuses.map(({ port, status, trafficStatus, findings }) => [port, status, trafficStatus, findings.length]);

describe("a fault on one port", () => {
  const ONE_FAILS = [
    [9898, "failing", "failing", 1],
    [9999, "untested", "untested", 0],
  ];

  function denied() {
    const pair = loadBalancerPair();
    pair.target.add(server("test", "podinfo", 9898));
    return readWhole(pair);
  }

  test("a Server fails its own port, and degrades the mirror", () => {
    const report = checkedReport(denied());
    expect(portsOf(report)).toEqual(ONE_FAILS);
    expect(report.mirrors[0].status).toBe("degraded");
    expect(report.findings.map(({ summary }) => summary)).toEqual([
      "The policy of `test/podinfo` in `east` denies the gateway on port 9898.",
    ]);
    expect(portsOf(withoutProofs(report))).toEqual(ONE_FAILS);
  });

  function requested(port, outcome) {
    const pair = loadBalancerPair();
    pair.target.add(server("test", "podinfo", 9898));
    pair.source.find("Service", "podinfo-east").metadata.annotations = { "mirrorpath/request": `:${port}/healthz` };
    return checkedReport({ ...readWhole(pair), probes: probedSnapshot(pair, { request: outcome }).probes });
  }

  test("a request that fails on the denied port is no second finding", () => {
    const report = requested(9898, "reset");
    expect(report.mirrors[0].request).toMatchObject({ outcome: "reset", counts: true });
    expect(report.findings.map(({ code }) => code)).toEqual(["remote-policy-denies"]);
    expect(portsOf(report)).toEqual([ONE_FAILS[0], [9999, "working", "working", 0]]);
  });

  test("a request proves only its own port, and outranks the prediction there", () => {
    const statuses = (port) => portsOf(requested(port, "passed")).map(([, status]) => status);
    expect(statuses(9999)).toEqual(["failing", "working"]);
    expect(statuses(9898)).toEqual(["degraded", "untested"]);
  });

  test("the page of the other port has no finding and no cause", () => {
    const snapshot = denied();
    const report = checkedReport(snapshot);
    const [{ id }] = report.findings;
    const picked = (port) => onPort({ snapshot, report, isLive: false, isPast: false }, report.mirrors[0], port);
    expect(picked(9898)).toMatchObject({ status: "failing", findings: [id], cause: id });
    expect(picked(9999)).toMatchObject({ status: "untested", findings: [], cause: null });
  });

  test("a caller that skips its proxy on one port fails there only", () => {
    const pair = loadBalancerPair();
    annotatePods(pair.source, "frontend", { "config.linkerd.io/skip-outbound-ports": "9898" });
    const report = checkedReport(readWhole(pair), { caller: { namespace: "test", name: "frontend" } });
    expect(portsOf(report)).toEqual(ONE_FAILS);
  });

  test("a targetPort that no pod declares fails its own port", () => {
    const pair = loadBalancerPair();
    pair.target.find("Service", "podinfo").spec.ports[0].targetPort = "nowhere";
    expect(portsOf(checkedReport(readWhole(pair)))).toEqual(ONE_FAILS);
  });
});

describe("a warning on the traffic lane", () => {
  test("a lost member leads the reason, and leaves the status alone", () => {
    const { mirrors, findings } = replay(recorded("federated-member-lost"));
    const mirror = mirrors.find((one) => one.findings.length > 0);
    expect(mirror.status).toBe("untested");
    expect(mirror.reason).toBe(`${findings[0].summary} No probe from the calling cluster has confirmed the path.`);
  });

  test.each(REPLAYS)("$name: no mirror with one says that no fault was found", ({ snapshot }) => {
    const reports = [replay(snapshot), replay(withoutProbes(snapshot)), withoutProofs(replay(snapshot))];
    const wrong = reports.flatMap(({ mirrors, findings }) => {
      const warnings = findings.filter(({ severity, lane }) => severity === "warning" && lane === "traffic");
      return mirrors.filter(
        (mirror) => /no fault/i.test(mirror.reason) && warnings.some(({ id }) => mirror.findings.includes(id)),
      );
    });
    expect(wrong).toEqual([]);
  });

  test.each([
    [["podinfo-east"], "Mirror `test/podinfo-east` is left over."],
    [["cart-east", "podinfo-east"], "Mirrors `test/cart-east` and `test/podinfo-east` are left over."],
  ])("the mirrors of a deleted Link say so first: %j", (names, leftOver) => {
    const pair = loadBalancerPair();
    const mirror = pair.source.find("Service", "podinfo-east");
    pair.source.objects = pair.source.objects.filter((one) => one.kind !== "Link" && one !== mirror);
    pair.source.add(...names.map((name) => ({ ...mirror, metadata: { ...mirror.metadata, name } })));
    const lead = `The Link to \`east\` is gone. ${leftOver}`;
    const { mirrors } = checkedReport(readWhole(pair));
    expect(mirrors.map(({ reason }) => reason.slice(0, lead.length))).toEqual(names.map(() => lead));
  });
});
