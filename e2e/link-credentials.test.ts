// The recordings of real Linkerd and the healthy samples, with their targets cut down to what a Link's credentials show of them.
import { describe, expect, test } from "vitest";
import { LINK_READABLE_KINDS } from "@/lib/model/link-credentials";
import { probedSnapshot } from "./scenarios/edits";
import { federatedPair, headlessPair } from "./scenarios/modes";
import { flatPair, inletsPair, inletsProPair, loadBalancerPair, nodePortPair } from "./scenarios/pairs";
import { seenWith } from "./scenarios/refusals";
import { RELAY_PAIRS } from "./scenarios/relays";
import { replay, replays, statusOf } from "./mesh/replay";

/** These say that a hop fails and leave open why, which is all that can be said when the cause is out of sight. */
const SYMPTOMS = ["network-blocked", "mirror-not-ready", "remote-pods-unready", "calls-failing"];
const PAIRS = [loadBalancerPair, nodePortPair, flatPair, inletsPair, inletsProPair, federatedPair, headlessPair];

const faultsIn = ({ findings }) => findings.filter(({ severity }) => severity !== "info").map(({ code }) => code);

describe.each([
  ["Linkerd's role", LINK_READABLE_KINDS],
  ["the role before Linkerd 2.14", ["Service", "Endpoints"]],
])("with %s", (_, kinds) => {
  describe.each([
    ["and probes", (snapshot) => snapshot],
    ["and no probes", (snapshot) => ({ ...snapshot, probes: [] })],
  ])("%s", (_, prepared) => {
    test.each(replays())("$name gets no fault that is not there", ({ snapshot: recorded, truth }) => {
      const snapshot = prepared(recorded);
      const partial = seenWith(kinds, snapshot);
      for (const request of truth.requests) {
        const [whole, part] = [snapshot, partial].map((one) => replay(one, request.caller));
        const known = faultsIn(whole);
        const allowed = known.length > 0 ? [...known, ...SYMPTOMS] : [];
        expect(faultsIn(part).filter((code) => !allowed.includes(code))).toEqual([]);

        const status = statusOf(part, request);
        if (status === statusOf(whole, request)) continue;
        if (request.ok) expect(status).not.toBe("failing");
        else expect(status).not.toBe("working");
      }
    });

    test.each([...PAIRS, ...RELAY_PAIRS].map((build) => [build.name, build]))("a healthy %s stays so", (_, build) => {
      const snapshot = prepared(probedSnapshot(build()));
      const report = replay(seenWith(kinds, snapshot));
      expect(faultsIn(report)).toEqual(faultsIn(replay(snapshot)).filter((code) => faultsIn(report).includes(code)));
      expect(report.mirrors.filter(({ status }) => ["failing", "degraded"].includes(status))).toEqual([]);
      expect(report.clusters[1].notice.title).toContain("Only part of");
    });
  });
});
