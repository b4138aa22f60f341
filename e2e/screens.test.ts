// What the screens are given, over every recording of real Linkerd.
import { describe, expect, test } from "vitest";
import { findingsOf, linkOf, markedLanes, probesOf } from "@/lib/display/lanes";
import { layOutPath } from "@/lib/layout/path-layout";
import { idOf } from "@/lib/model/mirror-id";
import { parsePastedName } from "@/lib/naming/pasted-name";
import { partAbout } from "@/lib/naming/subject";
import { sentenceParts } from "@/lib/text";
import { predict } from "@/lib/preview/predict";
import { VIEWS } from "@/lib/views";
import { inspect } from "@/lib/views/inspect";
import { demoSnapshot } from "@/server/sources/demo";
import { textReport } from "@/server/cli/text-report";
import { replays, withoutFarSide } from "./mesh/replay";
import { momentOf } from "./scenarios/linked-fleet";

/** A window of 1280 px, less the page's margins and a scroll bar. */
const LAPTOP_WIDTH = 1217;
const REJECTED_WORDS =
  /(?<![\w.])(mend(s|ed)?|lies on|turned down|passed over|dial(s|led)?|anew|blames|out of date|not current|disturbs)\b/i;

const recorded = replays().map(({ name, snapshot }) => ({ name, moment: momentOf(snapshot) }));
const momentNamed = (name: string) => recorded.find((one) => one.name === name).moment;

describe.each(recorded)("$name", ({ moment }) => {
  const { report } = moment;

  test("every link from a cause reaches that cause's fix", () => {
    const reached = VIEWS.overview(moment).causes.items.map(({ id, shownOn, finding }) => {
      if (!shownOn) return finding;
      const query = { ...idOf(shownOn), finding: id };
      if (shownOn.page === "link")
        return VIEWS.link(moment, query).link.findings.items.find((one) => one.finding.id === id)?.finding;
      const view = VIEWS.mirror(moment, query);
      return findingsOf(view, view.mirrors[0]).find((one) => one.finding.id === id)?.finding;
    });
    const fixesById = (findings) => Object.fromEntries(findings.map((one) => [one?.id, one?.fixes]));
    expect(fixesById(reached)).toEqual(fixesById(report.findings));
    expect(report.findings.filter(({ fixes }) => fixes.length === 0)).toEqual([]);
  });

  test("the finding in the headline is the first, and a Link that is not well never says that all is", () => {
    const [first] = VIEWS.overview(moment).causes.items;
    if (first && first.severity !== "info") expect(report.headline.cause).toContain(first.summary);
    const unwell = report.links.filter(({ status }) => !["working", "untested"].includes(status));
    for (const link of unwell) expect(VIEWS.link(moment, idOf(link)).link.reason).not.toMatch(/No fault|working/);
  });

  test("each path fits a laptop", () => {
    const widths = report.mirrors.map(
      (mirror) => layOutPath(markedLanes(linkOf(report, mirror), mirror, []), LAPTOP_WIDTH).width,
    );
    expect(widths.filter((width) => width > LAPTOP_WIDTH)).toEqual([]);
  });

  test("the headline is a few words, and all that is printed is plain, with or without the target", () => {
    for (const one of [report, momentOf(withoutFarSide(moment.snapshot)).report]) {
      expect(one.headline.title.split(" ").length).toBeLessThanOrEqual(8);
      const lines = textReport(one, "everything", false).split("\n");
      const prose = lines
        .filter((line) => /^[ ✖▲?○✔]/.test(line))
        .flatMap(sentenceParts)
        .filter(({ isCode }) => !isCode);
      expect(prose.filter(({ text }) => REJECTED_WORDS.test(text) || /`|\d{4}-\d\d-\d\dT/.test(text))).toEqual([]);
    }
  });
});

test("a hop beside an error shows that error's field and probes, and no other finding's", () => {
  const { report } = momentNamed("inlets-report");
  const [mirror] = report.mirrors;
  const findings = findingsOf(report, mirror);
  expect(findings.map(({ number, finding }) => `${number} ${finding.severity}`)).toEqual([
    "1 error",
    "2 warning",
    "3 warning",
    "4 warning",
  ]);
  const lanes = markedLanes(linkOf(report, mirror), mirror, findings);
  const { objects, measured } = inspect(lanes, probesOf(report.links, mirror), "traffic:tunnel-client");
  expect(objects.map(({ kind, evidence }) => [kind, ...evidence.map(({ field }) => field)])).toEqual([
    ["Pod", 'metadata.annotations["config.linkerd.io/skip-outbound-ports"]'],
    ["Deployment"],
  ]);
  expect(measured.map(({ observed }) => observed)).toContainEqual(expect.stringContaining("ECONNRESET"));
});

test("a mirror's page shows no other mirror's address, probe or calls as its own", () => {
  const moment = momentOf(demoSnapshot("."));
  const [opaque, podinfo] = ["opaque-east", "podinfo-east"].map((name) => {
    const view = VIEWS.mirror(moment, { cluster: "west", namespace: "test", name });
    const [mirror] = view.mirrors;
    const shown = JSON.stringify([mirror.reason, view.findings, probesOf(view.links, mirror)]);
    return { address: mirror.hops[1].in.address, shown };
  });
  expect(podinfo.shown).toContain(podinfo.address);
  expect(podinfo.shown).not.toContain(opaque.address);
  expect(podinfo.shown).not.toContain("opaque-east");
  expect(opaque.shown).toContain(`"host":"${opaque.address}"`);
});

test("a preview warns of a fix that makes its mirror worse", () => {
  const moment = momentNamed("inlets-report-step-2");
  const { id } = moment.report.findings.find(({ code }) => code === "probe-service-replaced");
  expect(VIEWS.preview(moment, { ...idOf(moment.report.mirrors[0]), finding: id })).toMatchObject({
    isHarmful: true,
    sentence: "This would make things worse. 1 mirror would become degraded.",
  });
});

test("a lost member of a federated Service leads", () => {
  const { headline, findings } = momentNamed("federated-member-lost").report;
  const { title, summary } = findings.find(({ code }) => code === "federated-member-absent");
  expect([headline.title, headline.cause]).toEqual([title, expect.stringContaining(summary)]);
});

test("of several warnings, the one that degrades a mirror has the first number and the printed fix", () => {
  const { snapshot, report: before } = momentNamed("inlets-report-step-2");
  const restore = before.findings.find(({ code }) => code === "probe-service-replaced");
  const moment = momentOf(predict(snapshot, restore.id, restore.fixes[0]).snapshot);
  const { report } = moment;
  const onPages = [
    findingsOf(report, report.mirrors[0]),
    VIEWS.link(moment, idOf(report.links[0])).link.findings.items,
  ];
  expect(onPages.map((findings) => findings.map(({ finding }) => finding.code))).toEqual(
    Array(2).fill(["tunnel-port-as-http", "address-is-cluster-ip"]),
  );
  expect(textReport(report, "worst cause", false)).toMatch(/\[1\] .*tunnel-port-as-http[^]*\nkubectl [^]*\[2\]/);
});

test.each([
  ["store-1.store-east.test.svc.cluster.local", "store-1-east failing"],
  ["store-1.store-east", "store-1-east failing"],
  ["store-7.store-east.test", "test/store-east has no mirror for the host store-7."],
])("the headless host %s gives %s", (name, answer) => {
  const part = partAbout(momentNamed("headless-host-missing").report, { name: parsePastedName(name) });
  expect(part.problem ?? part.report.mirrors.map((one) => `${one.name} ${one.status}`).join()).toBe(answer);
});
