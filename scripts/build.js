// Bundles the Worker, the command and the snapshot script into dist/.
import { copyFileSync } from "node:fs";
import { build } from "esbuild";
import { nodeOptions, workerOptions } from "./options.js";

await Promise.all([
  build({ ...workerOptions, entryPoints: ["src/worker.ts", "src/driven-worker.ts"] }),
  build({ ...nodeOptions, entryPoints: { cli: "src/cli/main.ts" }, external: ["miniflare"] }),
  build({
    ...nodeOptions,
    entryPoints: { snapshot: "src/agent/snapshot-job.ts" },
    outExtension: { ".js": ".mjs" },
    minify: true,
    lineLimit: 200,
  }),
]);
copyFileSync("test/recordings/waiting-parent/events.jsonl.br", "dist/demo.jsonl.br");
