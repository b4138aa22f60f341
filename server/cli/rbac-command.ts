import { createHash } from "node:crypto";
import type { Command } from "commander";
import { clusterWideRules } from "@/lib/model/permissions";
import { InputError } from "../input-error";
import { yamlOf } from "../sources/far-side/account";
import { print } from "./output";

const RBAC = "rbac.authorization.k8s.io";
const ROLE = "mirrorpath-viewer";

type Subjects = Partial<Record<"user" | "group", string>>;

/** Each subject gets a binding of its own, so that applying one person's file takes nothing from another. */
function bindingOf(kind: "User" | "Group", name: string): object {
  const suffix = createHash("sha256").update(`${kind}/${name}`).digest("hex").slice(0, 8);
  return {
    apiVersion: `${RBAC}/v1`,
    kind: "ClusterRoleBinding",
    metadata: { name: `${ROLE}-${suffix}` },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: ROLE },
    subjects: [{ apiGroup: RBAC, kind, name }],
  };
}

function rbacManifest({ user, group }: Subjects): string {
  if (!user && !group)
    throw new InputError("Name who may read, with --user or --group. To see your own name, run kubectl auth whoami.");
  return yamlOf(
    { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata: { name: ROLE }, rules: clusterWideRules() },
    ...(user ? [bindingOf("User", user)] : []),
    ...(group ? [bindingOf("Group", group)] : []),
  );
}

export function addRbacCommand(program: Command): void {
  program
    .command("rbac")
    .description("print a read-only ClusterRole and its binding, for an admin to apply")
    .option("--user <name>", "the user who may read")
    .option("--group <name>", "the group whose members may read")
    .action((subjects: Subjects) => print(rbacManifest(subjects)));
}
