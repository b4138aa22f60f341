// Control groups are the one thing of a lab's that outlives its namespaces, so they all go under one name.
import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";

const ROOT = "/sys/fs/cgroup";

/** One hierarchy with cgroup v2, and one per controller with v1. */
export function cgroupHierarchies() {
  if (existsSync(join(ROOT, "cgroup.controllers"))) return [ROOT];
  return readdirSync(ROOT, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(ROOT, name));
}

function removeTree(group) {
  for (const entry of readdirSync(group, { withFileTypes: true }))
    if (entry.isDirectory()) removeTree(join(group, entry.name));
  rmdirSync(group);
}

/** Throws while a process is still in one of them. */
export function removeCgroups(name) {
  for (const group of cgroupHierarchies().map((hierarchy) => join(hierarchy, name)))
    if (existsSync(group)) removeTree(group);
}
