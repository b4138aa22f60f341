import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { delimiter, join, resolve } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { verdictOf } from "../scenarios/edits";
import { nodePortReport } from "../scenarios/pairs";
import { dependencies } from "../../package.json";
import { scratchFolder, type Ran } from "../support/programs";
import { ServerPair } from "../support/server-pair";
import { gitUrl, installFromGit, installTarball, type Installed } from "./installs";
import { NODE_MAJORS, pathWithNode } from "./nodes";

/** `npm test` tries the tarball on the oldest Node.js, and leaves the other ways to `npm run test:slow`. */
const SOURCES = [
  { source: "a tarball", tags: [], install: () => installTarball(folder, 20) },
  { source: "a git URL", tags: ["slow"], install: async () => installFromGit(folder, await gitUrl(folder, "."), 24) },
];
const folder = scratchFolder();
const installed: Record<string, Installed> = {};

const servers = new ServerPair();
beforeAll(() => servers.load(nodePortReport()));

/** As a user's shell would find it: by name, and away from the checkout. */
function shellOf(source: string, major: number) {
  const PATH = [installed[source].bin, pathWithNode(major)].join(delimiter);
  return { cwd: folder, env: { PATH, HOME: folder, ...servers.env } };
}

function typed(shell, line: string): Promise<Ran> {
  const [program, ...args] = line.split(" ");
  return new Promise((done) =>
    execFile(program, args, { ...shell, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      done({ status: error ? Number(error.code) : 0, stdout, stderr }),
    ),
  );
}

async function serve(shell, args: string[]) {
  const child = spawn("mirrorpath", ["serve", "--port", "0", ...args], shell);
  const closed = once(child, "close");
  onTestFinished(async () => void (await Promise.all([closed, child.kill()])));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  await expect.poll(() => output.stdout + output.stderr).toContain("mirrorpath is at");
  const address = /http\S+/.exec(output.stdout)[0];
  const get = async (path: string) => {
    const response = await fetch(new URL(path, address));
    expect(response.status, path).toBe(200);
    return response.text();
  };
  return { output, get };
}

function ownFiles({ root }: Installed): string[] {
  return readdirSync(root)
    .filter((name) => name !== "node_modules")
    .flatMap((name) =>
      statSync(join(root, name)).isDirectory()
        ? readdirSync(join(root, name), { recursive: true }).map((inner) => join(name, inner))
        : [name],
    )
    .filter((file) => statSync(join(root, file)).isFile());
}

for (const { source, tags, install } of SOURCES)
  describe(`from ${source}`, { tags }, () => {
    beforeAll(async () => {
      installed[source] = await install();
    });

    test("it holds no sources, no cache and no path of the machine that built it", () => {
      const files = ownFiles(installed[source]);
      expect(files.filter((file) => /^(lib|server|app|\.next\/cache)\/|\.(map|tsx?)$/.test(file))).toEqual([]);
      const places = [`${resolve(".")}/`, `"${resolve(".")}"`, "git-clone"];
      const tells = (file) => places.some((place) => readFileSync(join(installed[source].root, file)).includes(place));
      expect(files.filter(tells)).toEqual([]);
    });

    test("whatever its code imports is a dependency, or Node's own", () => {
      const imported = ownFiles(installed[source])
        .filter((file) => /^dist\/.*\.js$/.test(file))
        .flatMap((file) => [
          ...readFileSync(join(installed[source].root, file), "utf8").matchAll(
            /(?:^import [^;]*? from |\bimport\()"((?:@[^/"]+\/)?[^./"]+)[^"]*"/gm,
          ),
        ])
        .map(([, name]) => name);
      expect(imported).toContain("next");
      expect(imported.filter((name) => !isBuiltin(name) && !(name in dependencies))).toEqual([]);
    });

    for (const major of NODE_MAJORS)
      describe(`on Node ${major}`, { tags: major === 20 ? [] : ["slow"] }, () => {
        test("it diagnoses real API servers, under each of its names", async () => {
          const shell = shellOf(source, major);
          expect((await typed(shell, "node --version")).stdout).toMatch(`v${major}.`);
          const { status, stdout, stderr } = await typed(shell, "mirrorpath diagnose --probes off -o json");
          expect([status, stderr]).toEqual([1, ""]);
          expect(verdictOf(JSON.parse(stdout))).toEqual([
            "failing",
            "error networks-omit-services traffic:client>mirror",
          ]);
          expect((await typed(shell, "linkerd-mirrorpath check --probes off")).stdout).toContain("× Mirror is outside");
          expect((await typed(shell, "kubectl mirrorpath explain link-port-wrong")).stdout).toMatch(/^# /);
        });

        test("it serves its pages, all that they load, and the API", async () => {
          const { get, output } = await serve(shellOf(source, major), ["--demo"]);
          const { mirrors, links } = JSON.parse(await get("/api/v1/report"));
          const pathOf = ({ cluster, namespace, name }) => `${cluster}/${namespace}/${name}`;
          const pages = ["/", "/wall", `/mirrors/${pathOf(mirrors[0])}`, `/links/${pathOf(links[0])}`];
          const html = (await Promise.all(pages.map(get))).join();
          const assets = [...new Set([...html.matchAll(/(?:src|href)="(\/[^"]+\.\w+)[?"]/g)].map(([, path]) => path))];
          const fonts = await Promise.all(
            assets.map(async (path) =>
              [...(await get(path)).matchAll(/url\(([^)]+\.woff2)\)/g)].map(([, font]) => resolve(path, "..", font)),
            ),
          );
          const kinds = [...assets, ...fonts.flat()].map((path) => path.split(".").at(-1));
          expect(kinds).toEqual(expect.arrayContaining(["js", "css", "woff2"]));
          await Promise.all([...fonts.flat(), "/api/v1/openapi.json", "/metrics", "/healthz", "/readyz"].map(get));
          expect(output.stderr).toBe("");
        });

        test.each(["install", "prober manifest"])("%s finds the files that it prints", async (command) => {
          const flags = command === "install" ? " --image example.test/mirrorpath:1" : "";
          const { stdout, stderr } = await typed(shellOf(source, major), `mirrorpath ${command}${flags}`);
          expect(stdout, stderr).toContain("kind: Deployment");
        });
      });
  });
