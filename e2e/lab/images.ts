// Builds the lab's images from this machine's own Node.js, so that no registry is needed.
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { addProgram } from "../../scripts/lab/programs.js";
import { sh, WORK_FOLDER } from "./machine";

const standIn = (name: string): string[] => ["node", `/stand-ins/${name}.js`];

export const IMAGES = {
  pause: { name: "lab.local/pause:1", entrypoint: ["sleep", "infinity"] },
  node: { name: "lab.local/node:1", entrypoint: ["node"] },
  app: { name: "lab.local/app:1", entrypoint: standIn("app") },
  gateway: { name: "lab.local/stand-in/gateway:1", entrypoint: standIn("gateway") },
  sidecar: { name: "lab.local/stand-in/sidecar:1", entrypoint: standIn("sidecar") },
  tunnel: { name: "lab.local/stand-in/inlets:1", entrypoint: standIn("tunnel") },
  serviceMirror: { name: "lab.local/stand-in/service-mirror:1", entrypoint: standIn("service-mirror") },
};

/** Writes an archive of all the images, which share one layer, and gives its path. */
export async function buildImages(): Promise<string> {
  const folder = join(WORK_FOLDER, "images");
  const root = join(folder, "root");
  addProgram(root, process.execPath, "node");
  addProgram(root, "/bin/sleep", "sleep");
  await build({
    entryPoints: ["e2e/lab/stand-ins/*.ts"],
    outdir: join(root, "stand-ins"),
    bundle: true,
    platform: "node",
  });
  await sh("tar", "-C", root, "-cf", join(folder, "layer.tar"), ".");
  rmSync(root, { recursive: true });

  const layer = `sha256:${createHash("sha256")
    .update(readFileSync(join(folder, "layer.tar")))
    .digest("hex")}`;
  const manifest = Object.entries(IMAGES).map(([key, { name, entrypoint }]) => {
    const config = {
      architecture: process.arch === "x64" ? "amd64" : process.arch,
      os: "linux",
      config: { Env: ["PATH=/bin"], Entrypoint: entrypoint },
      rootfs: { type: "layers", diff_ids: [layer] },
    };
    writeFileSync(join(folder, `${key}.json`), JSON.stringify(config));
    return { Config: `${key}.json`, RepoTags: [name], Layers: ["layer.tar"] };
  });
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  await sh("tar", "-C", folder, "-cf", `${folder}.tar`, ".");
  return `${folder}.tar`;
}
