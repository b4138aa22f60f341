// Builds the Dockerfile with no registry, on bases made from this machine's own Node.js. npm needs the network, so
// this runs before a lab is sealed.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { findProgram, TOOL_PATH } from "../tools.js";
import { addProgram } from "./programs.js";

export const PRODUCT_IMAGE = "lab.local/mirrorpath:1";
export const PRODUCT_ARCHIVE = resolve("test-results/image/mirrorpath.tar");

const STAMP = `${PRODUCT_ARCHIVE}.built-from`;
const BUILD_PROGRAMS = ["sh", "chmod", "find", "mkdir", "mv", "rm"];
/** Parts of glibc that any real base has. SQLite, Next.js and Tailwind load them. */
const C_LIBRARIES = /\/lib(dl|rt|util|pthread)\.so\.\d$/;

function filesIn(path) {
  return fs.statSync(path).isDirectory() ? fs.readdirSync(path).flatMap((name) => filesIn(join(path, name))) : [path];
}

function inputsHash() {
  const context = fs.readFileSync(".dockerignore", "utf8").match(/(?<=^!).+/gm);
  const files = ["Dockerfile", ".dockerignore", "scripts/lab/product-image.js", ...context].flatMap(filesIn);
  const hash = createHash("sha256").update(process.version);
  for (const file of files.filter((name) => !name.endsWith(".test.ts")).sort())
    hash.update(file).update(fs.readFileSync(file));
  return hash.digest("hex");
}

function addNode(root) {
  addProgram(root, process.execPath, "node");
  const libraries = execFileSync(findProgram("ldconfig"), ["-p"], { encoding: "utf8" }).match(/\/\S+/g);
  for (const library of libraries.filter((path) => C_LIBRARIES.test(path)))
    fs.cpSync(library, join(root, library), { dereference: true });
}

function addBuildTools(root) {
  for (const name of BUILD_PROGRAMS) addProgram(root, findProgram(name), name);
  const npm = dirname(dirname(fs.realpathSync(findProgram("npm"))));
  fs.cpSync(npm, join(root, "npm"), { recursive: true, dereference: true });
  fs.writeFileSync(join(root, "bin/npm"), '#!/bin/sh\nexec node /npm/bin/npm-cli.js "$@"\n', { mode: 0o755 });
  fs.mkdirSync(join(root, "tmp"));
}

/** This machine's way to npm's registry, as a secret and mounts, none of which reaches the image. */
function registryFlags(folder) {
  const setting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
  const [userConfig, cache] = [setting("userconfig"), setting("cache")];
  const authorities = [setting("cafile"), process.env.NODE_EXTRA_CA_CERTS].find((file) => fs.existsSync(file ?? ""));
  const npmrc = [
    fs.existsSync(userConfig) ? fs.readFileSync(userConfig, "utf8") : "",
    `registry=${setting("registry")}`,
    "cache=/npm-cache",
    "prefer-offline=true",
    authorities ? "cafile=/npm-authorities.pem" : "",
  ];
  fs.writeFileSync(join(folder, "npmrc"), npmrc.join("\n"));
  fs.mkdirSync(cache, { recursive: true });
  return [
    `--secret=id=npmrc,src=${join(folder, "npmrc")}`,
    `--volume=${cache}:/npm-cache`,
    ...(authorities ? [`--volume=${authorities}:/npm-authorities.pem:ro`] : []),
  ];
}

function build(folder) {
  const storage = ["--storage-driver=vfs", `--root=${folder}/storage`, `--runroot=${folder}/run`];
  const buildah = (...args) =>
    execFileSync("buildah", [...storage, ...args], { stdio: "inherit", env: { ...process.env, PATH: TOOL_PATH } });
  const root = join(folder, "root");
  const commitBase = (name) => {
    buildah("from", `--name=${name}`, "scratch");
    buildah("copy", "--quiet", name, root, "/");
    buildah("config", "--env=PATH=/bin", name);
    buildah("commit", "--quiet", "--rm", name, `localhost/${name}`);
  };
  addNode(root);
  commitBase("base");
  addBuildTools(root);
  commitBase("build-base");
  buildah(
    ...["build", "--isolation=chroot", "--pull-never", ...registryFlags(folder)],
    ...["--build-arg=BASE=localhost/base", "--build-arg=BUILD_BASE=localhost/build-base"],
    ...[`--tag=docker-archive:${PRODUCT_ARCHIVE}:${PRODUCT_IMAGE}`, "."],
  );
}

/** Writes the image's archive, unless the one that is there was built from the same files. */
export function buildProductImage() {
  const hash = inputsHash();
  if (fs.existsSync(STAMP) && fs.readFileSync(STAMP, "utf8") === hash) return;
  fs.rmSync(dirname(PRODUCT_ARCHIVE), { recursive: true, force: true });
  fs.mkdirSync(dirname(PRODUCT_ARCHIVE), { recursive: true });
  const folder = fs.mkdtempSync(join(tmpdir(), "mirrorpath-image-"));
  try {
    build(folder);
    fs.writeFileSync(STAMP, hash);
  } catch (error) {
    // The test that needs the image fails without it, and the others still run.
    console.error(`The image was not built: ${error.message}`);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
