// The words that a scenario is written in: set up, break, expect, mend.
import { afterAll, beforeAll, expect } from "vitest";
import { idOf } from "@/lib/model/mirror-id";
import type { Finding, Report, Status } from "@/lib/model/report";
import type { Preview } from "@/lib/views/preview";
import { foreseeableOf } from "../support/foreseeable";
import { diagnoseJson, startDashboard, type Dashboard } from "../support/programs";
import { Lab } from "./lab";
import { until } from "./until";

const REQUESTS = { pass: 10, fail: 3, "partly fail": 40 };

export interface Expectation {
  requests: keyof typeof REQUESTS;
  status: Status;
  /** Each finding, with every edge that it marks. */
  findings: Record<string, string[]>;
}

type Verdict = Omit<Expectation, "requests">;

function verdictOf({ mirrors, findings }: Report): Verdict {
  const marks = findings.map(({ code, edges }) => [code, edges.map(({ lane, from, to }) => `${lane}:${from}>${to}`)]);
  expect(new Set(marks.map(([code]) => code)).size).toBe(marks.length);
  return { status: mirrors[0]?.status, findings: Object.fromEntries(marks) };
}

/** A lab for a test file, watched by a dashboard that runs outside both clusters and probes through their probers. */
export class WatchedLab extends Lab {
  dashboard: Dashboard;
  /** The state that was expected last. */
  private verdict: Verdict;
  /** What the preview said of the fix that was pasted last, until the next state that is expected has come. */
  private predicted: Report | undefined;

  constructor() {
    super();
    beforeAll(async () => {
      await this.start();
      this.dashboard = await startDashboard(["--probes", "pod"], this.env);
    });
    afterAll(() => this.dashboard?.stop());
  }

  /** Waits until real requests, the running dashboard and a fresh `diagnose` are all as expected at once. */
  expect({ requests, ...verdict }: Expectation, also?: (report: Report) => void): Promise<Report> {
    const { predicted } = this;
    this.predicted = undefined;
    this.verdict = verdict;
    return until(async () => {
      const results = await this.requests(REQUESTS[requests]);
      const passed = results.filter((result) => result === "200").length;
      expect(passed === 0 ? "fail" : passed === results.length ? "pass" : "partly fail", results.join()).toBe(requests);
      await this.expectDashboard();
      const { report, status } = await diagnoseJson(["--probes", "pod"], this.env);
      expect(verdictOf(report)).toEqual(verdict);
      expect(status).toBe(verdict.status === "failing" ? 1 : 0);
      also?.(report);
      // A round that ran while the clusters were changing may have ended since.
      await this.expectDashboard();
      if (predicted) expect(foreseeableOf(predicted), "the fix's preview").toEqual(foreseeableOf(report));
      return report;
    });
  }

  expectWorking(also?: (report: Report) => void): Promise<Report> {
    return this.expect({ requests: "pass", status: "working", findings: {} }, also);
  }

  /** Runs a finding's first fix exactly as it is printed. If it changes anything, it is previewed first. */
  async mend({ id, fixes: [{ steps }] }: Finding): Promise<void> {
    if (steps.some(({ change }) => change)) this.predicted = await until(() => this.preview(id));
    await this.paste(steps.map(({ command }) => command).join("\n"));
  }

  /** The objects alone can give the expected verdict, which the first round of probes may yet overturn. */
  private async expectDashboard(): Promise<Report> {
    const report = await this.dashboard.report();
    expect(report.links[0]?.probes ?? [], "the dashboard's probes").not.toEqual([]);
    expect(verdictOf(report)).toEqual(this.verdict);
    return report;
  }

  /** A preview keeps the faults that its fix does not touch, so it must start from the expected state. */
  private async preview(finding: string): Promise<Report> {
    const { mirrors } = await this.expectDashboard();
    const query = new URLSearchParams({ ...idOf(mirrors[0]), finding, fix: "0" });
    const preview = (await (await fetch(`${this.dashboard.url}/api/ui/preview?${query}`)).json()) as Preview;
    await this.expectDashboard();
    expect(preview.predicted, JSON.stringify(preview)).toBeTruthy();
    return preview.predicted.report;
  }
}

/** One edge, on the traffic lane and the probe lane alike. */
export function onBothLanes(edge: string): string[] {
  return [`traffic:${edge}`, `probe:${edge}`];
}
