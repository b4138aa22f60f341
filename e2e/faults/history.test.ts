// The built dashboard on live clusters, while its database fails in each way.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { nodePortPair } from "../scenarios/pairs";
import { Postgres } from "../support/postgres";
import { diagnoseJson, mirrorpath, startDashboard } from "../support/programs";
import { ServerPair } from "../support/server-pair";
import { runStandInControllers } from "../support/stand-in-controllers";

const SAMPLE = "e2e/databases/0001-incidents/sqlite.db";
const servers = new ServerPair();
const pair = nodePortPair();
beforeAll(() => servers.load(pair));

const newFolder = () => mkdtempSync(join(servers.folder, "history-"));
const textAt = async ({ url }, path) => (await fetch(url + path)).text();
const bannerOf = async (dashboard) => JSON.parse(await textAt(dashboard, "/api/ui/overview")).historyFault;

async function dashboardWith(args, env = {}, wrapper = []) {
  const dashboard = await startDashboard(["--probes", "off", ...args], { ...servers.env, ...env }, wrapper);
  onTestFinished(dashboard.stop);
  await expectStatus(dashboard, "untested");
  return dashboard;
}

function expectStatus(dashboard, status) {
  return expect.poll(async () => (await dashboard.report()).mirrors[0]?.status).toBe(status);
}

/** Each dashboard must go on showing the present. */
async function setPort(gatewayPort, ...dashboards) {
  await servers.source.api.patch(pair.source.find("Link", "east"), { spec: { gatewayPort } });
  await runStandInControllers(servers.source.api);
  for (const dashboard of dashboards) await expectStatus(dashboard, gatewayPort === "31500" ? "untested" : "failing");
}

function breakLink(...dashboards) {
  onTestFinished(() => setPort("31500"));
  return setPort("4143", ...dashboards);
}
const fixLink = (...dashboards) => setPort("31500", ...dashboards);

/** Waits until the one incident is stored with all its evidence. */
async function theIncident(dashboard, hasEnded) {
  const whole = async () => {
    const { incidents } = await dashboard.incidents();
    return Promise.all(incidents.map(async ({ id }) => JSON.parse(await textAt(dashboard, `/api/v1/incidents/${id}`))));
  };
  const port = { fields: expect.arrayContaining([expect.objectContaining({ field: "spec.gatewayPort" })]) };
  const end = hasEnded ? { endedAt: expect.any(String), changesAtEnd: port } : { endedAt: null };
  const broken = expect.objectContaining({ code: "link-port-wrong", changes: expect.objectContaining(port) });
  const scene = expect.objectContaining({ mirror: expect.objectContaining({ status: "failing" }) });
  await expect
    .poll(whole)
    .toMatchObject([
      { link: "east", findings: expect.arrayContaining([broken]), scenes: expect.arrayContaining([scene]), ...end },
    ]);
  return (await whole())[0];
}

test("by default it keeps a private file, and after a kill and a restart an alert's link leads to the incident", async () => {
  const home = newFolder();
  const env = { HOME: home, XDG_STATE_HOME: undefined };
  const first = await dashboardWith([], env);
  await breakLink(first);
  await theIncident(first, false);
  await fixLink(first);
  const incident = await theIncident(first, true);
  const folder = join(home, ".local/state/mirrorpath");
  const modes = ["", ...readdirSync(folder)].map((name) => (statSync(join(folder, name)).mode & 0o777).toString(8));
  expect(modes).toEqual(["700", "600", "600", "600"]);
  await first.kill();

  const second = await dashboardWith([], env);
  expect(await theIncident(second, true)).toEqual(incident);
  const landing = async (query) =>
    new URL((await fetch(`${second.url}/finding?cluster=west&link=linkerd-multicluster/east${query}`)).url).pathname;
  const sentAt = Math.round(Date.parse(incident.endedAt) / 1000);
  for (const query of ["", "&code=link-port-wrong", `&at=${sentAt}`])
    expect(await landing(query)).toBe(`/incidents/${incident.id}`);
  for (const query of ["&code=network-blocked", `&at=${sentAt - 3600}`]) expect(await landing(query)).toBe("/");

  const file = join(home, "incident.json");
  writeFileSync(file, await textAt(second, `/api/v1/incidents/${incident.id}/snapshot`));
  expect((await diagnoseJson(["--from", file])).report.findings).toContainEqual(
    expect.objectContaining({ code: "link-port-wrong" }),
  );
  expect((await mirrorpath(["incidents"], { HOME: home })).stdout).toContain(incident.id);
  expect(await textAt(second, "/metrics")).toContain('mirrorpath_history_up{storage="sqlite"} 1');
  expect([await bannerOf(second), await textAt(second, "/api/v1/incidents?limit=0")]).toEqual([
    undefined,
    "The parameter limit must be a whole number from 1 to 1000.\n",
  ]);
});

test("two processes on one file record an incident once", async () => {
  const flags = ["--database", join(newFolder(), "shared.db")];
  const both = await Promise.all([dashboardWith(flags), dashboardWith(flags)]);
  await breakLink(...both);
  const { id } = await theIncident(both[0], false);
  await fixLink(...both);
  for (const dashboard of both) {
    expect(await theIncident(dashboard, true)).toMatchObject({ id });
    await expect.poll(() => bannerOf(dashboard)).toBeUndefined();
  }
});

test("on a full disk it says so, keeps what it had, and stores the rest once there is room", async () => {
  const disk = newFolder();
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const ownDisk = [
    "unshare",
    "--mount",
    ...asRoot,
    "sh",
    "-c",
    'mount -t tmpfs -o size=4m none "$0" && exec "$@"',
    disk,
  ];
  const dashboard = await dashboardWith(["--database", join(disk, "history.db")], {}, ownDisk);
  await breakLink(dashboard);
  const { id } = await theIncident(dashboard, false);

  const filler = `/proc/${dashboard.pid}/root${disk}/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(2 ** 23))).toThrow("ENOSPC");
  await fixLink(dashboard);
  await expect.poll(() => bannerOf(dashboard)).toContain("full disk");
  expect(await dashboard.incidents()).toMatchObject({
    incidents: [{ id }],
    history: { problem: expect.stringContaining("full disk") },
  });
  expect(await textAt(dashboard, "/metrics")).toContain('mirrorpath_history_up{storage="sqlite"} 0');

  rmSync(filler);
  expect(await theIncident(dashboard, true)).toMatchObject({ id });
  await expect.poll(() => bannerOf(dashboard)).toBeUndefined();
  expect(dashboard.output()).toMatch(/full disk[^]*stored again/);
});

test("replicas outlast PostgreSQL's outage, record what happened meanwhile once, and show its password nowhere", async () => {
  const postgres = new Postgres(newFolder());
  await postgres.start();
  onTestFinished(() => postgres.stop());
  const url = await postgres.newDatabase();
  const first = await dashboardWith([], { MIRRORPATH_DATABASE: `${url}\n` });
  await expect.poll(() => first.incidents()).toMatchObject({ history: { storage: "postgresql", problem: null } });

  await postgres.stop();
  const both = [first, await dashboardWith(["--database", url])];
  await breakLink(...both);
  const shown = [];
  for (const dashboard of both) {
    await expect.poll(() => bannerOf(dashboard)).toMatch(/^PostgreSQL at 127\.0\.0\.1:\d+\/history1 cannot be used/);
    expect((await fetch(`${dashboard.url}/api/v1/incidents`)).status).toBe(503);
    expect((await fetch(`${dashboard.url}/finding?cluster=west&link=linkerd-multicluster/east`)).url).toContain(
      "/mirrors/",
    );
    for (const path of ["/", "/incidents", "/incidents/x", "/api/v1/incidents", "/metrics"])
      shown.push(await textAt(dashboard, path));
  }
  await fixLink(...both);

  await postgres.start();
  for (const dashboard of both) await expect.poll(() => bannerOf(dashboard)).toBeUndefined();
  const { id } = await theIncident(both[0], true);
  expect(await theIncident(both[1], true)).toMatchObject({ id });
  const listed = await mirrorpath(["incidents", "--database", url]);
  const refused = await mirrorpath(["incidents", "--database", url.replace("swordfish", "swordfish2")]);
  expect([listed.stdout, refused]).toMatchObject([
    expect.stringContaining(id),
    { status: 2, stderr: expect.stringContaining("authentication failed") },
  ]);
  expect((await mirrorpath(["incidents", "--database", url.replace(/:swordfish.*@/, "@")])).stderr).toContain(
    "asks for a password",
  );
  expect(JSON.stringify([shown, listed, refused, both.map((one) => one.output())])).not.toContain("swordfish");
});

function editedSample(path, sql) {
  writeFileSync(path, readFileSync(SAMPLE));
  const database = new Libsql(path);
  database.exec(sql);
  database.close();
}

test("a file that it cannot read is left as it is, and incidents are kept in memory", async () => {
  const folder = newFolder();
  const sample = readFileSync(SAMPLE);
  const files = [
    ["is damaged", (path) => writeFileSync(path, "apiVersion: v1\nkind: Config\n".repeat(100))],
    ["is damaged", (path) => writeFileSync(path, Buffer.from(sample).fill(7, 8192, 60_000))],
    ["is damaged", (path) => writeFileSync(path, sample.subarray(0, sample.length / 2))],
    [
      "from a newer release",
      (path) => editedSample(path, "insert into mirrorpath_migration values ('9999-later', '')"),
    ],
    ["belongs to another program", (path) => editedSample(path, "drop table mirrorpath_migration")],
  ].map(([words, write], index) => {
    const path = join(folder, `${index}.db`);
    write(path);
    return { words, path, bytes: readFileSync(path) };
  });
  const dashboards = await Promise.all(files.map(({ path }) => dashboardWith(["--database", path])));
  await breakLink(...dashboards);
  for (const [index, { words, path, bytes }] of files.entries()) {
    const dashboard = dashboards[index];
    await theIncident(dashboard, false);
    expect([await bannerOf(dashboard), dashboard.output()]).toEqual([
      expect.stringContaining(words),
      expect.stringContaining(words),
    ]);
    expect(await dashboard.stop()).toBe(0);
    expect(await mirrorpath(["incidents", "--database", path])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(words),
    });
    expect(readFileSync(path).equals(bytes), words).toBe(true);
  }
});

test("where the default place cannot be written it runs on in memory, and says so with no banner", async () => {
  const dashboard = await dashboardWith([], { HOME: "/dev/null", XDG_STATE_HOME: undefined });
  await breakLink(dashboard);
  await theIncident(dashboard, false);
  const inMemory = expect.stringContaining("kept in memory, and a restart loses them");
  expect([
    (await dashboard.incidents()).history,
    dashboard.output(),
    await textAt(dashboard, "/incidents"),
    await bannerOf(dashboard),
  ]).toEqual([{ storage: "memory", problem: inMemory }, inMemory, inMemory, undefined]);
});

test("the demo and files write nothing", async () => {
  const home = newFolder();
  const path = join(home, "history.db");
  for (const flags of [["--demo"], ["--from", "demo/inlets-report.json", "--database", path]]) {
    const dashboard = await startDashboard(flags, { HOME: home, XDG_STATE_HOME: undefined });
    expect(await dashboard.incidents()).toEqual({
      incidents: [],
      total: 0,
      history: { storage: "none", problem: null },
    });
    await dashboard.stop();
  }
  expect(readdirSync(home)).toEqual([]);
});
