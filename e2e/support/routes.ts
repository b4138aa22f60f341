import { readdirSync } from "node:fs";
import { join } from "node:path";
import { PROBE_NOW_ROUTE } from "@/lib/evidence/on-demand";
import { VIEWS } from "@/lib/views";

function filesIn(root: string): string[] {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(root.length));
}

/** Every route but health and sign-in: those in app/, the files that are served, and the server's own. */
export const ROUTES = [
  ...filesIn("app")
    .filter((file) => /\/(page|route)\.tsx?$/.test(file))
    .map((file) => file.replace(/\/[^/]+$/, "") || "/")
    .flatMap((route) =>
      route.includes("[view]") ? Object.keys(VIEWS).map((view) => route.replace("[view]", view)) : [route],
    )
    .map((route) => route.replace(/\[\w+\]/g, "x"))
    .filter((route) => !["/healthz", "/readyz"].includes(route)),
  ...filesIn("public"),
  ...filesIn(".next/static").map((file) => `/_next/static${file}`),
  "/metrics",
  "/api/ui/stream",
];

/** These name what no dashboard has. */
export const ROUTES_TO_NOTHING = ["/api/v1/incidents/x", "/api/v1/incidents/x/snapshot", "/api/v1/mirrors/x/x/x"];

export function methodsOf(route: string): string[] {
  return route === PROBE_NOW_ROUTE ? ["POST"] : ["GET", "HEAD"];
}
