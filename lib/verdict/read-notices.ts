// What to say of a cluster that cannot be read.
import type { ClusterView } from "../cluster/view";
import { shellQuote } from "../fixes/shell";
import { ALL_KINDS, DUMP_COMMAND } from "../model/kinds";
import type { Kind } from "../model/objects";
import type { Notice } from "../model/report";
import { READ_FAILURES, type Read, type ReadFailure } from "../model/snapshot";
import { asCode } from "../text";
import { notice, type StateAndNotice } from "./notice";

/** Without these nothing can be drawn, though a target needs no Links. Any other kind only leaves some rules not evaluated. */
const ESSENTIAL: Kind[] = ["Link", "Service"];
const RBAC_FILE = "mirrorpath-rbac.yaml";

/** An API server's 403 names the user whom it saw, after any impersonation. */
function refusedUser(message: string): string {
  return /User "([^"\\]+)" cannot/.exec(message)?.[1] ?? "YOUR_USER";
}

function failureNotice(cluster: ClusterView, failure: ReadFailure, message: string): Notice {
  const name = asCode(cluster.name);
  if (failure === "unauthorized") {
    const nextStep = "Sign in again, or renew the credentials in the kubeconfig, until this command works.";
    return notice(cluster, `Cannot sign in to ${name}`, message, nextStep, ["kubectl", "get", "namespaces"]);
  }
  if (failure === "unreachable") {
    const nextStep = "Check the server's address, and any VPN or proxy, until this command works.";
    return notice(cluster, `Cannot connect to ${name}`, message, nextStep, ["kubectl", "get", "--raw", "/version"]);
  }
  return notice(
    cluster,
    `Not allowed to read ${name}`,
    message,
    `This command writes a read-only ClusterRole and its binding to a file. Ask an admin of ${name} to apply the file.`,
    `mirrorpath rbac --user ${shellQuote(refusedUser(message))} > ${RBAC_FILE}`,
  );
}

/** A refusal says more than a watch that was lost along with it. */
export function staleRead({ snapshot }: ClusterView): (Read & { failure: ReadFailure }) | undefined {
  const stale = ALL_KINDS.flatMap((kind) => snapshot.reads[kind] ?? []).filter(({ state }) => state === "stale");
  const read = stale.find(({ failure }) => failure && failure !== "unreachable") ?? stale[0];
  return read && { ...read, failure: read.failure ?? "unreachable" };
}

export function troubleReading(cluster: ClusterView, isTarget: boolean): StateAndNotice | undefined {
  const { name, snapshot } = cluster;
  const stale = staleRead(cluster);
  if (stale) return ["stale", failureNotice(cluster, stale.failure, stale.message ?? "")];
  const essential = (isTarget ? ESSENTIAL.slice(1) : ESSENTIAL).map((kind) => snapshot.reads[kind]);
  for (const failure of READ_FAILURES) {
    const read = essential.find((one) => one?.state === failure);
    if (read) return [failure, failureNotice(cluster, failure, read.message ?? "")];
  }
  if (snapshot.reads.Service?.state === "not-in-dump" && !cluster.isRendered) {
    const cause = "Without Services, no mirror or gateway can be seen.";
    const title = `No Services in the dump of ${asCode(name)}`;
    return ["ready", notice(cluster, title, cause, "Dump the cluster with this command.", DUMP_COMMAND)];
  }
  return Object.values(snapshot.reads).some(({ state }) => state === "loading") ? ["loading", null] : undefined;
}
