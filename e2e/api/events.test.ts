import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { DUMP_COMMAND, KINDS } from "@/lib/model/kinds";
import { eventsOf } from "@/lib/views/events";
import { nodePortReport } from "../scenarios/pairs";
import { openSource } from "@/server/sources/open";
import { TOKENS } from "../support/api-server";
import { writeKubeconfig } from "../support/kubeconfig";
import { mirrorpath, runProgram } from "../support/programs";
import { ServerPair } from "../support/server-pair";

const servers = new ServerPair();
const MIRROR = { cluster: "west", kind: "Service", namespace: "test", name: "podinfo-east" };
const MARKUP = "<img src=x onerror=alert(1)>";

function announce(name, message) {
  return servers.source.api.create({
    apiVersion: "v1",
    kind: "Event",
    metadata: { name, namespace: MIRROR.namespace },
    involvedObject: { kind: MIRROR.kind, namespace: MIRROR.namespace, name: MIRROR.name },
    type: "Warning",
    reason: "ServiceMirroringSkipped",
    count: 3,
    message,
  });
}

const snapshotText = async (args, env) => (await mirrorpath(["snapshot", "--probes", "off", ...args], env)).stdout;

beforeAll(async () => {
  await servers.load(nodePortReport());
  await announce("first", `${MARKUP} https://me:hunter2@db.example token=hunter2`);
});

test("a snapshot has the same masked Events from a cluster, from its dump and from its own file", async () => {
  const [dump, file] = [join(servers.folder, "west.yaml"), join(servers.folder, "snapshot.json")];
  writeFileSync(dump, (await runProgram("sh", ["-c", `${DUMP_COMMAND} --context west`], servers.env)).stdout);
  const live = await snapshotText([], servers.env);
  writeFileSync(file, live);
  for (const text of [live, await snapshotText(["--from", `west=${dump}`]), await snapshotText(["--from", file])]) {
    expect(text).not.toContain("hunter2");
    expect(eventsOf(JSON.parse(text), MIRROR).events).toEqual([
      {
        about: "Service podinfo-east",
        type: "Warning",
        reason: "ServiceMirroringSkipped",
        count: 3,
        at: expect.stringMatching(/^\d{4}-/),
        message: `${MARKUP} https://<masked>@db.example token=<masked>`,
      },
    ]);
  }
});

test("a new Event is seen, and is no reason to plan or diagnose again", async () => {
  const options = { kubeconfig: servers.env.KUBECONFIG, context: ["west"], target: {}, from: [], timeout: 30 };
  const source = await openSource(options, { watch: true, readsEvents: true });
  onTestFinished(() => source.stop());
  await source.settled();
  const { revision } = source;
  await announce("second", "Once more");
  await expect
    .poll(() => eventsOf(source.snapshot(), MIRROR).events.map(({ message }) => message))
    .toContain("Once more");
  expect(source.revision).toBe(revision);
});

test("a refusal to list Events changes nothing in the report", async () => {
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "all-but-events" } };
  const resources = Object.values(KINDS).map(({ plural }) => plural);
  await servers.source.api.create({
    ...rbac,
    kind: "ClusterRole",
    rules: [{ apiGroups: ["*"], resources, verbs: ["list", "watch"] }],
  });
  await servers.source.api.create({
    ...rbac,
    kind: "ClusterRoleBinding",
    roleRef: { kind: "ClusterRole", name: rbac.metadata.name },
    subjects: [{ kind: "User", name: "viewer" }],
  });
  const viewer = writeKubeconfig(join(servers.folder, "viewer"), {
    west: { cluster: servers.source.entry, user: { token: TOKENS.viewer } },
    east: servers.admin(servers.target),
  });
  const outcomeFor = async (env) => {
    const file = join(servers.folder, "outcome.json");
    const text = await snapshotText([], env);
    writeFileSync(file, text);
    const { report } = await servers.diagnose(["--from", file]);
    return { isRead: eventsOf(JSON.parse(text), MIRROR).isRead, report: { ...report, takenAt: "" } };
  };
  const allowed = await outcomeFor(servers.env);
  expect([allowed.isRead, await outcomeFor(viewer)]).toEqual([true, { ...allowed, isRead: false }]);
});
