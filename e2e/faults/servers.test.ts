// Faults of the API server itself, or of its etcd. Every reader meets them, so these take turns.
import { beforeAll, expect, test } from "vitest";
import { clusterWideRules } from "@/lib/model/permissions";
import { MULTICLUSTER } from "../scenarios/cluster";
import { nodePortPair } from "../scenarios/pairs";
import { TOKENS } from "../support/api-server";
import { linkCrd } from "../support/crds";
import { installLinkCrd, ServerPair } from "../support/server-pair";
import { Drill, DRILL, LONG_DRILL } from "./drill";
import { pass } from "./tls-pass-through";

const servers = new ServerPair();
beforeAll(() => servers.load(nodePortPair()));

const link = (version, name = "east") => {
  const model = nodePortPair().source.find("Link", "east");
  const spec = { ...model.spec, targetClusterName: name, clusterCredentialsSecret: `cluster-credentials-${name}` };
  return { ...model, apiVersion: `multicluster.linkerd.io/${version}`, metadata: { ...model.metadata, name }, spec };
};

test(
  "one is killed and restarted, under a dashboard that ran and one that starts meanwhile",
  DRILL,
  async (context) => {
    const [running, starting] = [new Drill(servers, context), new Drill(servers, context)];
    const proxy = await running.tcpProxy();
    await Promise.all([running.start({ cluster: proxy.entry }), starting.prepare()]);
    // These changes are made before the crash and not delivered, so that the restarted server has no history of them.
    proxy.silenceAll();
    await Promise.all([running.change(), starting.change()]);
    await servers.source.crash();
    proxy.dropAll();
    await starting.open();
    await Promise.all([
      running.expectOutage(/closed the connection/),
      starting.expectOutage(/refused the connection/, "unreachable"),
    ]);
    await Promise.all([servers.source.resume(), running.expectRecovery(), starting.expectRecovery()]);
  },
);

test("one loses its etcd, and keeps its watches open", DRILL, async (context) => {
  const drill = new Drill(servers, context, "east");
  await drill.start();
  drill.server.freeze("etcd", true);
  try {
    await drill.expectOutage(/etcd check fails/);
  } finally {
    drill.server.freeze("etcd", false);
  }
  await drill.expectUnchanged();
});

test("one is restored from a backup, so that its versions go back", DRILL, async (context) => {
  const drill = new Drill(servers, context, "east");
  await drill.start();
  const restore = await drill.server.backUp();
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: "east-node-1" } };
  // More versions than the restarted server uses up by itself.
  for (let turn = 0; turn < 200; turn++)
    await drill.server.api.patch(node, { metadata: { annotations: { turn: `${turn}` } } });
  await drill.change();
  await drill.expectCurrent();
  await restore();
  await drill.expectOutage(/refused the connection/, "stale", 0);
  await drill.server.resume();
  await drill.expectUnchanged();
});

test("searches end with the Links that called for them", DRILL, async (context) => {
  const drill = new Drill(servers, context);
  const front = await drill.passThrough();
  await drill.start({ cluster: front.entry });
  const searches = () => front.openWatches.filter(({ path, query }) => `${path}?${query}`.includes("passing"));
  const links = Array.from({ length: 60 }, (_, index) => {
    const one = link("v1alpha3", `passing-${index}`);
    return { ...one, metadata: { ...one.metadata, namespace: index === 0 ? "passing" : MULTICLUSTER } };
  });
  await drill.server.api.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "passing" } });
  for (const one of links) await drill.server.api.create(one);
  // A Secret and a Lease each, and the credentials of the one new namespace.
  await expect.poll(() => searches().length).toBe(121);
  for (const one of links) await drill.server.api.delete(one);
  await expect.poll(searches).toEqual([]);
  await expect.poll(front.listener.open).toBe(1);
  await drill.change();
  await drill.expectCurrent();
});

test("the Link CRD is removed, installed and upgraded", LONG_DRILL, async (context) => {
  const drill = new Drill(servers, context);
  const { api } = drill.server;
  const front = await drill.passThrough();
  await drill.start({ cluster: front.entry });
  const watched = () => front.openWatches.flatMap(({ path }) => /(\w+)\/links$/.exec(path)?.[1] ?? []);
  const serve = (versions) => {
    const served = linkCrd().spec.versions.map((one) => ({ ...one, served: versions.includes(one.name) }));
    return api.patch(linkCrd(), { spec: { versions: served } });
  };

  await api.delete(linkCrd());
  await drill.poll((report) => [drill.clusterIn(report).state, report.links]).toEqual(["no-link-crd", []]);
  await drill.change();
  await installLinkCrd(api, ["v1alpha1"]);
  await api.create(link("v1alpha1"));
  await drill.expectCurrent();

  // First a newer version joins the one in use; then the one in use is withdrawn.
  for (const [index, versions] of [["v1alpha1", "v1alpha2"], ["v1alpha3"]].entries()) {
    await serve(versions);
    const added = link(versions.at(-1), `added-${index}`);
    await expect.poll(() => api.create(added)).toBeUndefined();
    await expect.poll(watched, { timeout: 90_000 }).toEqual([versions.at(-1)]);
    await drill.poll(({ links }) => links.map(({ name }) => name).sort()).toEqual([`added-${index}`, "east"]);
    await api.delete(added);
    await drill.poll(({ links }) => links.length).toBe(1);
    await drill.expectCurrent();
  }
});

test("a CRD that the role does not cover is installed, and makes nothing stale", DRILL, async (context) => {
  const drill = new Drill(servers, context, "east");
  const { api } = drill.server;
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: "narrow" } };
  const rules = clusterWideRules().filter(({ resources }) => !resources.includes("links"));
  await api.create({ ...rbac, kind: "ClusterRole", rules });
  await api.create({
    ...rbac,
    kind: "ClusterRoleBinding",
    roleRef: { kind: "ClusterRole", name: "narrow" },
    subjects: [{ kind: "User", name: "viewer" }],
  });
  await drill.start({ user: { token: TOKENS.viewer } });
  await installLinkCrd(api);
  await drill.poll((report) => drill.clusterIn(report)).toMatchObject({ state: "ready", reads: { Link: "forbidden" } });
});

test("etcd is compacted under a list's page token, and then under a watch", DRILL, async (context) => {
  const drill = new Drill(servers, context, "east");
  const { server } = drill;
  // Without its cache, the server has only the history that etcd has.
  await server.crash();
  await server.resume(["--watch-cache=false"]);
  await drill.prepare();
  const filler = (index) => ({
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: `filler-${index}`, namespace: "test" },
    spec: { type: "ExternalName", externalName: "example.invalid" },
  });
  await Promise.all(Array.from({ length: 520 }, (_, index) => server.api.create(filler(index))));

  const front = await drill.passThrough();
  front.spoil(
    ({ query }) => query.has("continue"),
    async (exchange) => {
      front.mend();
      await drill.change();
      await server.compact();
      await pass(exchange);
    },
  );
  await drill.open({ cluster: front.entry });
  await drill.expectRecovery();
  expect(front.lists("services").map(({ status }) => status)).toEqual([200, 410, 200, 200]);

  front.spoil(
    ({ path, isWatch }) => isWatch && path.endsWith("/services"),
    async (exchange) => {
      front.mend();
      await server.api.delete({ ...filler(0), metadata: { name: "later", namespace: drill.namespace } });
      await server.api.delete(filler(0));
      await server.compact();
      await pass(exchange);
    },
  );
  await drill.expectCurrent();
  expect(front.lists("services").map(({ status }) => status)).toEqual([200, 410, 200, 200, 200, 200]);
});
