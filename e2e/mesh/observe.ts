// What really happens, as seen without mirrorpath: requests from pods, and Linkerd's own word on the gateway.
import { groupBy, unique } from "@/lib/collections";
import type { MeshLab } from "./mesh-lab";
import type { Observed, RequestTruth } from "./truth";
import { APP_PORT } from "./workloads";

export type Call = Pick<RequestTruth, "mirror" | "caller" | "via">;

export const MESHED_CALLER = "test/frontend";
const TRIES = 3;
/** Enough that a split sends some each way. */
const TRIES_VIA = 32;
/** Runs in the caller's pod. A proxy gives up after 3 s, and its answer says more than a time-out. */
const CLIENT = `
  const get = (url) => new Promise((done) => {
    const request = http.get(url, { agent: false, signal: AbortSignal.timeout(6000) }, ({ statusCode, headers }) => {
      done([statusCode, headers["l5d-proxy-error"]].filter(Boolean).join(" "));
      request.destroy();
    });
    request.on("error", ({ code }) => done(code === "ABORT_ERR" ? "timed out" : code));
  });
  const tries = (url) => Promise.all(Array.from({ length: Number(new URL(url).hash.slice(1)) }, () => get(url)));
  Promise.all(process.argv.slice(1).map(tries)).then((results) => console.log(JSON.stringify(results)));
`;

export function hostOf({ mirror, via }: Call): string {
  return `${via ?? mirror.split("/").reverse().join(".")}.svc.cluster.local`;
}

async function requestsFrom(lab: MeshLab, caller: string, calls: Call[]): Promise<[Call, string[]][]> {
  const [namespace, name] = caller.split("/");
  const urls = calls.map((call) => `http://${hostOf(call)}:${APP_PORT}/#${call.via ? TRIES_VIA : TRIES}`);
  const results = await lab.paste(
    `kubectl --context ${lab.source.name} -n ${namespace} exec deployment/${name} -c app -- node -e '${CLIENT}' ${urls.join(" ")}`,
  );
  return JSON.parse(results).map((tries, index) => [calls[index], tries]);
}

async function gatewayAlive(lab: MeshLab): Promise<boolean | null> {
  const table = await lab.paste(`linkerd --context ${lab.source.name} multicluster gateways --wait=5s || true`);
  const word = new RegExp(`^${lab.target.name} +(True|False)`, "m").exec(table)?.[1];
  return word === undefined ? null : word === "True";
}

export async function observe(lab: MeshLab, calls: Call[]): Promise<Observed> {
  const byCaller = [...groupBy(calls, ({ caller }) => caller ?? MESHED_CALLER)];
  const [alive, ...answers] = await Promise.all([
    gatewayAlive(lab),
    ...byCaller.map(([caller, own]) => requestsFrom(lab, caller, own)),
  ]);
  const triesOf = new Map(answers.flat());
  const requests = calls.map((call) => ({
    mirror: call.mirror,
    caller: call.caller,
    via: call.via,
    ok: triesOf.get(call).some((result) => result === "200"),
    detail: unique(triesOf.get(call)).join("; "),
  }));
  return { requests, gatewayAlive: alive };
}

/** What `linkerd multicluster check` says. With no time to wait, an old CLI gives up on the controller's metrics. */
export async function linkerdCheck(lab: MeshLab): Promise<{ passed: boolean; failed: string[] }> {
  const command = `linkerd --context ${lab.source.name} multicluster check --wait=3s --output=json || true`;
  const { success, categories } = JSON.parse(await lab.source.main.run(...lab.shell(command)));
  const failed = categories.flatMap(({ checks }) => checks).filter(({ result }) => result === "error");
  return { passed: success, failed: failed.map(({ description }) => description) };
}
