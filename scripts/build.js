// Bundles the Worker, the command and the snapshot script into dist/.
import { copyFileSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, format: "esm", outdir: "dist", logLevel: "warning", legalComments: "eof" };

export const workerOptions = {
  ...common,
  conditions: ["workerd", "worker", "browser"],
  platform: "browser",
  external: ["cloudflare:*", "node:*"],
  loader: { ".yaml": "text", ".css": "text" },
  // Some dependencies are CommonJS, and require Node's modules, which workerd has too.
  banner: { js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire("/");' },
};

const nodeOptions = {
  ...common,
  platform: "node",
  mainFields: ["module", "main"],
  banner: { js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);' },
};

await Promise.all([
  build({ ...workerOptions, entryPoints: ["src/worker.ts", "src/driven-worker.ts"] }),
  build({ ...nodeOptions, entryPoints: { cli: "src/cli/main.ts" }, external: ["miniflare"] }),
  build({
    ...nodeOptions,
    entryPoints: { snapshot: "src/cli/snapshot-job.ts" },
    outExtension: { ".js": ".mjs" },
    minify: true,
    lineLimit: 200,
  }),
]);
copyFileSync("test/recordings/waiting-parent/events.jsonl.br", "dist/demo.jsonl.br");
