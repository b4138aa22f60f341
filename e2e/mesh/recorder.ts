// The words that a mesh scenario is written in. It records first and judges after, so a wrong verdict leaves its evidence.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { afterEach, beforeAll, expect } from "vitest";
import type { Finding, Report } from "@/lib/model/report";
import { diagnoseJson } from "../support/programs";
import { snapshotUnderLoad, underLoad, type Load } from "./load";
import { MeshLab, type MeshOptions } from "./mesh-lab";
import { linkerdCheck, observe, type Call } from "./observe";
import { filesOf, passesAtTimes, type Observed, type Truth } from "./truth";
import { UNMESHED_CALLER } from "./workloads";

/** Long enough for the controller's repair, which runs once a minute. */
const PATIENCE_MS = 100_000;
/** After 5 idle seconds a proxy closes its connections, which can outlive a fault, and tries a dead backend again. */
export const IDLE_MS = 6000;
const LIVE = ["--probes", "pod"];

/** The state to wait for. What is recorded is what was seen, whether or not that state came. */
export interface Awaited {
  /** Defaults to the meshed caller's request to the podinfo mirror. */
  requests: "pass" | "fail" | (Partial<Call> & { ok: boolean | "at times" })[];
  /** What Linkerd says of the gateway. Defaults to true. */
  alive?: boolean | null | "either";
}

export interface Scenario extends Awaited {
  fault: string;
  codes?: string[];
  /** By default, the meshed callers' requests are kept up where one of them fails, or nothing is wrong. */
  load?: Load[];
  rotation?: Truth["rotation"];
  /** Pastes a fix of this finding, by default its first, and waits for that state. `caller` is passed to `diagnose`. */
  fix?: Awaited & { code: string; caller?: string; index?: number };
}

/** The usual end of a scenario: the fix is pasted, and all is well. */
export function mendedBy(code: string, caller?: string): Pick<Scenario, "codes" | "fix"> {
  return { codes: [code], fix: { code, caller, requests: "pass" } };
}

/** A request to a mirror that does not exist yet is not settled. */
function stateOf({ requests, gatewayAlive }: Observed, { alive }: Awaited): object {
  return {
    requests: requests.map((request) =>
      passesAtTimes(request) ? "at times" : request.detail.includes("ENOTFOUND") ? request.detail : request.ok,
    ),
    alive: alive === "either" ? alive : gatewayAlive,
  };
}

function listOf({ requests }: Awaited): Exclude<Awaited["requests"], string> {
  return typeof requests === "string" ? [{ ok: requests === "pass" }] : requests;
}

function usualLoad(scenario: Scenario): Load[] {
  const meshed = listOf(scenario).filter(({ caller, via }) => caller !== UNMESHED_CALLER && !via);
  const isWanted = meshed.some(({ ok }) => ok !== true) || !scenario.codes?.length;
  return isWanted ? meshed.map(({ mirror, caller }) => ({ ...(mirror && { mirror }), ...(caller && { caller }) })) : [];
}

function wantedState(awaited: Awaited): object {
  const { alive = true } = awaited;
  return { requests: listOf(awaited).map(({ ok }) => ok), alive };
}

function expectState(seen: Observed, awaited: Awaited): void {
  expect(stateOf(seen, awaited), JSON.stringify(seen)).toEqual(wantedState(awaited));
}

export class RecordingLab extends MeshLab {
  constructor(options: MeshOptions, setUp?: (lab: RecordingLab) => Promise<unknown>) {
    super(options);
    beforeAll(async () => {
      await this.start();
      await setUp?.(this);
    });
    afterEach(async () => {
      await this.undoAll();
      await this.podsReady();
    });
  }

  /** Waits for a state, and fails if it does not come. */
  async expect(awaited: Awaited): Promise<void> {
    expectState(await this.settle(awaited), awaited);
  }

  async report(...flags: string[]): Promise<Report> {
    return (await diagnoseJson([...LIVE, ...flags], this.env)).report;
  }

  async reportUnder(load: Load[]): Promise<Report> {
    const [snapshot] = await snapshotUnderLoad(this, load, LIVE);
    return (await diagnoseJson(["--from", this.source.main.file("snapshot.json", snapshot)])).report;
  }

  /** Calls that hang for longer than a sample lasts have no outcome in it. They must not look well. */
  async expectHangingCalls(load: Load): Promise<void> {
    const name = load.mirror ?? `test/podinfo-${this.target.name}`;
    const { mirrors } = await this.reportUnder([load]);
    const { status } = mirrors.find((mirror) => `${mirror.namespace}/${mirror.name}` === name);
    expect(["failing", "unknown"]).toContain(status);
  }

  /** Pastes a finding's first fix, with no recording. */
  async pasteFix(code: string): Promise<void> {
    const { findings } = await this.report();
    const [{ steps }] = findings.find((finding) => finding.code === code).fixes;
    await this.paste(steps.map(({ command }) => command).join("\n"));
    await this.podsReady();
  }

  /** Writes a recording of the present state, pastes the fix if there is one, and gives the report from before that. */
  async record(name: string, scenario: Scenario): Promise<Report> {
    const { fault: description, codes = [], fix } = scenario;
    const before = await this.settle(scenario);
    const load = scenario.load ?? usualLoad(scenario);
    const [snapshot, counted] = await snapshotUnderLoad(this, load, LIVE);
    if (listOf(scenario).some(({ ok }) => ok === "at times")) await sleep(IDLE_MS);
    const [check, after] = await Promise.all([linkerdCheck(this), observe(this, this.callsOf(scenario))]);

    const truth: Truth = {
      linkerd: this.version,
      linkerdCheckPassed: check.passed,
      ...after,
      linkerdCheckFailures: check.failed,
      load: load.length > 0 ? counted : undefined,
      rotation: scenario.rotation,
      fault: { description, codes },
      fix: null,
    };
    const { snapshotFile, truthFile } = filesOf(name);
    const writeTruth = (): void => writeFileSync(truthFile, `${JSON.stringify(truth, null, 2)}\n`);
    mkdirSync(dirname(truthFile), { recursive: true });
    writeFileSync(snapshotFile, snapshot);
    writeTruth();
    for (const seen of [before, after]) expectState(seen, scenario);

    const asked = fix?.caller ? ["--caller", fix.caller] : [];
    const { report } = await diagnoseJson(["--from", snapshotFile, ...asked]);
    if (!fix) return report;
    const findingIn = ({ findings }: Report): Finding | undefined => findings.find(({ code }) => code === fix.code);
    expect(findingIn(report), `the finding ${fix.code}`).toBeDefined();
    const { steps, undo } = findingIn(report).fixes[fix.index ?? 0];
    const commands = steps.map(({ command }) => command);
    await this.paste(commands.join("\n"));
    // What the fix created must not mend the next scenario too.
    const created = undo.filter(
      ({ change }) => change?.op === "delete" && /Authentication|Policy|Server/.test(change.object.kind),
    );
    await this.change("true", created.map(({ command }) => command).join("\n"));
    await this.podsReady();
    const allPass = this.callsOf(scenario).map((call) => ({ ...call, ok: true }));
    const awaited = { ...fix, requests: fix.requests === "pass" ? allPass : fix.requests };
    const mended = await this.settle(awaited);
    // A finding that only calls show would be gone without them.
    const [live] = await underLoad(this, fix.requests === "pass" ? load : [], () => this.report(...asked));
    truth.fix = { code: fix.code, commands, ...mended, findingGone: !findingIn(live) };
    writeTruth();
    expectState(mended, awaited);
    expect(truth.fix.findingGone).toBe(true);
    const errors = live.findings.filter(({ severity }) => severity === "error");
    expect(
      errors.map(({ summary }) => summary),
      "no error may be left once the requests pass",
    ).toEqual([]);
    return report;
  }

  private callsOf(awaited: Awaited): Call[] {
    return listOf(awaited).map(({ mirror = `test/podinfo-${this.target.name}`, caller, via }) => ({
      mirror,
      caller,
      via,
    }));
  }

  private async settle(awaited: Awaited): Promise<Observed> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const seen = await observe(this, this.callsOf(awaited));
      if (isDeepStrictEqual(stateOf(seen, awaited), wantedState(awaited)) || Date.now() > deadline) return seen;
      await sleep(seen.requests.some(({ ok }, index) => ok && listOf(awaited)[index].ok !== true) ? IDLE_MS : 1000);
    }
  }
}
