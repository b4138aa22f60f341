import { writeFileSync } from "node:fs";

export interface ContextEntry {
  cluster: object;
  user: object;
}

/** Writes a kubeconfig whose current context is the first, and gives the environment that points to it. */
export function writeKubeconfig(path: string, contexts: Record<string, ContextEntry>): { KUBECONFIG: string } {
  const entries = Object.entries(contexts);
  writeFileSync(
    path,
    JSON.stringify({
      apiVersion: "v1",
      kind: "Config",
      "current-context": entries[0]?.[0],
      clusters: entries.map(([, { cluster }], index) => ({ name: `cluster-${index}`, cluster })),
      users: entries.map(([, { user }], index) => ({ name: `user-${index}`, user })),
      contexts: entries.map(([name], index) => ({
        name,
        context: { cluster: `cluster-${index}`, user: `user-${index}` },
      })),
    }),
  );
  return { KUBECONFIG: path };
}
