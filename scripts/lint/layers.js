// The order in which the parts of each folder may import one another, and the ESLint rule that keeps it.
import { existsSync } from "node:fs";
import { posix, relative, sep } from "node:path";

/**
 * From the bottom. A part is a folder without its subfolders, or a file at the top. It may import itself and the parts
 * in the rows above its own in this list.
 */
const LAYERS = {
  lib: [
    ["collections", "steps", "text"],
    ["memo"],
    ["net", "stream"],
    ["model"],
    ["cluster", "edits"],
    ["charts"],
    ["linkerd"],
    ["trace/dial"],
    ["trace/relays"],
    ["trace/flavours/inlets"],
    ["trace/flavours"],
    ["trace"],
    ["evidence/traffic"],
    ["ingest", "evidence"],
    ["fixes"],
    ["rules/shared"],
    ["rules/inlets"],
    ["rules"],
    ["verdict"],
    ["preview", "history", "naming"],
    ["incidents", "hand-over"],
    ["display"],
    ["layout", "formats"],
    ["views"],
  ],
  server: [
    ["clock-watch", "input-error", "pace", "package-version", "program-name", "slicer", "source", "v8-tuning"],
    ["get-metrics", "moments"],
    ["warn", "auth", "history", "metrics", "observers", "probes", "sources/files"],
    ["sources/live", "sources/repository", "traffic", "database"],
    ["sources/far-side", "incidents"],
    ["sources", "install", "prober", "engine"],
    ["patch/yaml", "fleet"],
    ["patch"],
    ["views"],
    ["stream"],
    ["http"],
    ["cli"],
  ],
  components: [
    ["data"],
    ["common", "hand-over"],
    ["graph", "mirror-list", "tables", "timeline"],
    ["traffic", "history"],
    ["inspector", "preview", "search"],
    ["finding", "frame"],
    ["incidents", "link", "mirror", "wall"],
    ["overview"],
  ],
};

const ROOT = `${import.meta.dirname}/../..`;

/** Takes a path from the repository's root, with no extension. */
function partOf(path) {
  const [folder, ...rest] = (existsSync(`${ROOT}/${path}/index.ts`) ? `${path}/index` : path).split("/");
  const name = (rest.length > 1 ? rest.slice(0, -1) : rest).join("/");
  return { folder, name, layer: LAYERS[folder]?.findIndex((parts) => parts.includes(name)) };
}

export const oneWay = {
  meta: {
    messages: {
      unlisted: "Give {{name}} a place in scripts/lint/layers.js.",
      upward: "{{from}} may not import {{to}}, which is not below it in scripts/lint/layers.js.",
    },
  },
  create(context) {
    const file = relative(ROOT, context.filename).replaceAll(sep, "/");
    const own = partOf(file.replace(/\.tsx?$/, ""));

    function check({ source }) {
      const target = source?.value;
      if (typeof target !== "string" || !/^(\.|@\/)/.test(target)) return;
      const other = partOf(target.startsWith("@/") ? target.slice(2) : posix.join(posix.dirname(file), target));
      if (other.folder === own.folder && other.name !== own.name && other.layer >= own.layer)
        context.report({ node: source, messageId: "upward", data: { from: own.name, to: other.name } });
    }

    if (own.layer === -1) return { Program: (node) => context.report({ node, messageId: "unlisted", data: own }) };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      TSImportType: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};
