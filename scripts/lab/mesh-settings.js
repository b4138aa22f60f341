// Where the mesh lab finds Linkerd and inlets. docs/mesh.md describes the file.
import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

const FILE = resolve(process.env.MESH_SETTINGS ?? "mesh.json");

/** Throws an error that names what is missing. Relative paths start at the file's own folder. */
export function meshSettings() {
  if (!existsSync(FILE)) throw new Error(`${FILE}, which says where Linkerd and inlets are (see docs/mesh.md)`);
  let settings;
  try {
    settings = JSON.parse(readFileSync(FILE, "utf8"));
  } catch (error) {
    throw new Error(`valid JSON in ${FILE}: ${error.message}`, { cause: error });
  }
  const path = (value, key) => {
    if (typeof value !== "string") throw new Error(`a path for "${key}" in ${FILE}`);
    const found = resolve(dirname(FILE), value);
    if (!existsSync(found)) throw new Error(`${found}, which is "${key}" in ${FILE}`);
    return found;
  };
  const images = (key) => [settings?.[key]?.images].flat().map((value) => path(value, `${key}.images`));
  const release = (key) => ({ cli: path(settings?.[key]?.cli, `${key}.cli`), images: images(key) });
  return { current: release("current"), old: release("old"), inlets: { images: images("inlets") } };
}

export function lackingMeshSettings() {
  try {
    meshSettings();
    return undefined;
  } catch (error) {
    return error.message;
  }
}
