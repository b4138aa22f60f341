/** Makes a TypeScript program of this checkout runnable by Node.js, and gives its path. Call it once all is installed. */
export async function bundled(entryPoint, name) {
  const { build } = await import("esbuild");
  const outfile = `node_modules/.cache/${name}.mjs`;
  await build({
    entryPoints: [entryPoint],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    alias: { "@": "." },
  });
  return outfile;
}
