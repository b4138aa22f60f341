// Decides which of the clusters that were read is a Link's target.
import type { ClusterView } from "../cluster/view";
import { credentialsServer, linkId, linkPort, targetNameOf } from "../linkerd/link";
import { exportNameOf, mirrorsOfLink } from "../linkerd/mirror";
import { memoize } from "../memo";
import { REMOTE_RESOURCE_VERSION } from "../model/linkerd-keys";
import type { Link, Service } from "../model/objects";
import { asCode, listedAsCode } from "../text";
import { addressesOf } from "./dial/addresses";
import type { LinkEnds } from "./dial/dial";
import { traceRoute } from "./route";

type Candidate = LinkEnds & { target: ClusterView };

function addressLeadsThere(ends: Candidate): boolean {
  const port = linkPort(ends.link, "traffic") ?? 0;
  return addressesOf(ends.source, ends.link).addresses.some((address) => {
    const { arrival, relays, gateway } = traceRoute(ends, { ...address, lane: "traffic", port });
    const isFollowed = gateway !== undefined && relays.every(({ relay }) => !relay.isGuessed);
    return arrival !== undefined || isFollowed || relays.some(({ relay }) => relay.control?.isPaired);
  });
}

/** Worked out once for a Link, since every cluster is held against it. */
const recordedVersions = memoize((mirrors: Service[]) =>
  mirrors.flatMap((mirror) => {
    const { namespace, annotations } = mirror.metadata;
    const version = annotations?.[REMOTE_RESOURCE_VERSION];
    return version === undefined ? [] : [{ namespace, name: exportNameOf(mirror).name, version }];
  }),
);

function holdsTheMirroredVersion({ source, link, target }: Candidate): boolean {
  return recordedVersions(mirrorsOfLink(source, link)).some(
    ({ namespace, name, version }) => target.get("Service", namespace, name)?.metadata.resourceVersion === version,
  );
}

function hasTheCredentialsServer({ source, link, target }: Candidate): boolean {
  const server = credentialsServer(source, link);
  return server !== undefined && server === target.snapshot.server;
}

function isReadWithItsCredentials({ source, link, target }: Candidate): boolean {
  return target.snapshot.farSide?.links.includes(linkId(source, link)) ?? false;
}

/** Strongest first. Where one kind of evidence fits several clusters, the next narrows them down. */
const EVIDENCE: [description: string, fits: (candidate: Candidate) => boolean][] = [
  ["the Link's own credentials", isReadWithItsCredentials],
  ["the API server in the Link's credentials", hasTheCredentialsServer],
  ["the resource version that a mirror records", holdsTheMirroredVersion],
  ["name", ({ link, target }) => [targetNameOf(link), link.metadata.name].includes(target.name)],
  ["the gateway's address", addressLeadsThere],
];

export function chosenTarget(targets: Record<string, string>, link: Link): string | undefined {
  const key = [link.metadata.name, targetNameOf(link)].find((name) => Object.hasOwn(targets, name));
  return key === undefined ? undefined : targets[key];
}

export function matchTarget(
  clusters: ClusterView[],
  source: ClusterView,
  link: Link,
  targets: Record<string, string>,
): { target: ClusterView | undefined; note: string } {
  const chosenName = chosenTarget(targets, link);
  const chosen = clusters.find(({ name }) => name === chosenName);
  if (chosen) return { target: chosen, note: "Chosen with `--target`." };

  let doubt: ClusterView[] | undefined;
  for (const [description, fits] of EVIDENCE) {
    const fitting = (doubt ?? clusters).filter(
      (target) => target !== source && fits({ clusters, source, link, target }),
    );
    if (fitting.length === 1) return { target: fitting[0], note: `Matched by ${description}.` };
    if (fitting.length > 1) doubt = fitting;
  }
  const trouble = doubt
    ? `${listedAsCode(doubt.map(({ name }) => name))} match this Link equally well.`
    : "No cluster that was read matches this Link.";
  return {
    target: undefined,
    note: `${trouble} Read the target cluster too, and name it with ${asCode(`--target ${link.metadata.name}=CONTEXT`)}. In a pod, see \`mirrorpath kubeconfig --help\`.`,
  };
}
