// Passages through inlets, whose flags are known well enough for fixes of their own.
import { groupBy, type NonEmpty } from "../../collections";
import { isDeniedAsStrict } from "../../fixes/inlets";
import type { Evidence } from "../../model/report";
import { flagSetting, isInletsLeg, type InletsLeg } from "../../trace/flavours/inlets";
import type { TunnelClient, TunnelEnd } from "../../trace/flavours/inlets/tunnel-end";
import { settingEvidence, type Passage } from "../shared/passages";

export type InletsPassage = Passage & InletsLeg;
export type ClientPassage = InletsPassage & { tunnel: { client: TunnelClient } };

export function hasInletsClient(passage: Passage): passage is ClientPassage {
  return isInletsLeg(passage) && passage.tunnel.client !== undefined;
}

export function byClient(passages: Passage[]): [TunnelClient, NonEmpty<ClientPassage>][] {
  return [...groupBy(passages.filter(hasInletsClient), ({ tunnel }) => tunnel.client)];
}

/** The fork drops its whole tunnel, and exits, whenever it denies a connection. */
export function deniesOwnUpstream({ tunnel: { client, forward } }: ClientPassage): boolean {
  return forward?.mode === "tcp" && isDeniedAsStrict(client, forward);
}

export function flagEvidence(
  end: TunnelEnd,
  names: NonEmpty<string>,
  observed: string | undefined,
  expected: string,
): Evidence {
  return settingEvidence(flagSetting(end, names, observed), { expected });
}
