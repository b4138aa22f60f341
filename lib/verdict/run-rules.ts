import { groupBy, sortBy, unique } from "../collections";
import type { ClusterView } from "../cluster/view";
import { resourceName } from "../model/kinds";
import type { Kind } from "../model/objects";
import type { ReadState } from "../model/snapshot";
import type { Measurements } from "../evidence/measurements";
import type { Fault, Reads, Rule } from "../rules/kit/rule";
import { targetLabel } from "../trace/dial/far-end";
import type { ClusterPaths, LinkPath } from "../trace/types";
import type { NotEvaluated } from "../model/report";

export interface RuledFault extends Fault {
  rule: Rule;
}

const REASONS: Record<ReadState, string> = {
  read: "",
  stale: "",
  loading: "are still being read",
  forbidden: "may not be listed with these credentials",
  unauthorized: "were not read, because the credentials are rejected",
  unreachable: "could not be read",
  "not-served": "are not served by this cluster",
  "not-in-dump": "are not in the dump",
};

type Gap = Omit<NotEvaluated, "codes">;

function permissionFor({ snapshot }: ClusterView, kind: Kind): string | null {
  // With a Link's credentials other kinds are never asked for, so a wider role would not help.
  if (snapshot.farSide?.credentials === "link") return null;
  return `get, list and watch ${resourceName(kind)} in ${kind === "Secret" ? "the Links' namespace" : "all namespaces"}`;
}

function kindGaps(cluster: ClusterView, kinds: Kind[]): Gap[] {
  return kinds
    .filter((kind) => !cluster.hasRead(kind))
    .map((kind) => {
      const state = cluster.snapshot.reads[kind]?.state ?? "not-in-dump";
      const permission = state === "forbidden" ? permissionFor(cluster, kind) : null;
      return { cluster: cluster.name, kind, reason: `${resourceName(kind)} ${REASONS[state]}`, permission };
    });
}

function linkGaps(path: LinkPath, { source = [], target }: Partial<Reads>): Gap[] {
  const unmatched = { cluster: targetLabel(path), kind: null, reason: path.targetNote, permission: null };
  const far = target ? (path.target ? kindGaps(path.target, target) : [unmatched]) : [];
  return [...kindGaps(path.source, source), ...far];
}

/** Runs rules where what they read was read, and keeps a list of where they could not run. */
export class RuleRunner {
  private readonly skipped: { gap: Gap; code: string }[] = [];

  run(rule: Rule, cluster: ClusterView, gaps: Gap[], check: () => Fault[]): RuledFault[] {
    this.skip(rule, gaps);
    if (gaps.length > 0) return [];
    try {
      return check()
        .filter(({ places }) => places.length > 0)
        .map((fault) => ({ ...fault, rule }));
    } catch (error) {
      const reason = `the rule failed, which is a bug in mirrorpath: ${String(error)}`;
      this.skip(rule, [{ cluster: cluster.name, kind: null, reason, permission: null }]);
      return [];
    }
  }

  onConfiguration(rule: Rule, paths: ClusterPaths, measurements: Measurements): RuledFault[] {
    const { cluster, links, mirrors, fleet } = paths;
    const { reads, alsoReads = {} } = rule;
    if (rule.scope === "link") {
      const isLinkedTo = fleet.some((other) => other.links.some(({ target }) => target === cluster));
      return [
        ...links.flatMap((path) => {
          this.skip(rule, linkGaps(path, alsoReads));
          return this.run(rule, cluster, linkGaps(path, reads), () => rule.check(path, measurements));
        }),
        ...this.run(rule, cluster, [], () => (isLinkedTo ? [] : (rule.checkUnlinked?.(cluster) ?? []))),
      ];
    }
    if (rule.scope === "probe" || mirrors.length + links.length === 0) return [];
    this.skip(rule, [
      ...kindGaps(cluster, alsoReads.source ?? []),
      ...links.flatMap((path) => linkGaps(path, { target: alsoReads.target })),
    ]);
    return this.run(rule, cluster, kindGaps(cluster, reads.source), () => rule.check(paths, measurements));
  }

  get notEvaluated(): NotEvaluated[] {
    const groups = groupBy(this.skipped, ({ gap }) => `${gap.cluster}\n${gap.reason}`);
    return sortBy(groups, ([key]) => key).map(([, group]) => ({
      ...group[0].gap,
      codes: unique(group.map(({ code }) => code)),
    }));
  }

  private skip({ code }: Rule, gaps: Gap[]): void {
    for (const gap of gaps) this.skipped.push({ gap, code });
  }
}
