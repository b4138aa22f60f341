// A handshake ends at the gateway. It makes a mirror `working` only while all else that could fail was checked.
import { present } from "../collections";
import { FILE_GOOD_FOR_MS, isOldFile } from "../evidence/old-files";
import { gapLinesOf } from "./gap-lines";
import { memoize } from "../memo";
import type { ReadState } from "../model/snapshot";
import { asCode, duration, utcTime } from "../text";
import type { LinkPath, MirrorPath } from "../trace/types";
import type { Skip } from "./run-rules";

/** A dump has no object of a kind that the cluster does not use, so what a dump lacks raises no doubt. */
const UNUSED: (ReadState | null)[] = ["not-in-dump", "not-served"];

export class Doubts {
  /** Why a handshake is not enough for the mirrors behind a Link's gateway, as a sentence. */
  readonly behindGateway = memoize((link: LinkPath) => this.on(link, false));
  private readonly onFlatNetwork = memoize((link: LinkPath) => this.on(link, true));
  private readonly skips: readonly Skip[];

  constructor(
    skips: readonly Skip[],
    private readonly now: number,
  ) {
    // Each Link goes through these, and a fleet's dumps skip several rules for every Link.
    this.skips = skips.filter(({ gap }) => !UNUSED.includes(gap.state));
  }

  about({ link, mode, members }: MirrorPath): string | undefined {
    if (members.length > 0) return members.map((member) => this.about(member)).find(present);
    return link && (mode === "remote-discovery" ? this.onFlatNetwork(link) : this.behindGateway(link));
  }

  private on({ source, target }: LinkPath, isFlat: boolean): string | undefined {
    const old = [target, source].find((cluster) => cluster && isOldFile(cluster, this.now));
    if (old?.snapshot.savedAt)
      return `The data from ${asCode(old.name)} is stale: its file was saved at ${utcTime(Date.parse(old.snapshot.savedAt))}, more than ${duration(FILE_GOOD_FOR_MS)} ago.`;
    const relevant = this.skips.filter(
      ({ rule: { couldFail }, side, gap }) =>
        (couldFail === undefined || (couldFail === "flat mirrors" && isFlat)) &&
        gap.cluster === (side === "source" ? source : target)?.name,
    );
    const [gap] = gapLinesOf(relevant.map(({ gap, rule }) => ({ ...gap, codes: [rule.code] })));
    return gap && `Some rules could not be checked in ${asCode(gap.cluster)}: ${gap.reason.replace(/\.$/, "")}.`;
  }
}
