// Bundles the Worker, the command and the agent into dist/.
import { copyFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { nodeOptions, workerOptions } from "./options.js";

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({ ...workerOptions, entryPoints: ["src/worker.ts", "src/driven-worker.ts"] }),
  // Split, so that what only the service needs is not loaded by every command.
  build({ ...nodeOptions, entryPoints: { cli: "src/cli/main.ts", polyfills: "scripts/polyfills.js" }, splitting: true }),
  build({
    ...nodeOptions,
    entryPoints: { agent: "src/agent/main.ts" },
    outExtension: { ".js": ".mjs" },
    minify: true,
    // It is unpacked into memory, where a module has no path of its own.
    banner: workerOptions.banner,
  }),
]);
copyFileSync("test/real-node/demo.jsonl.br", "dist/demo.jsonl.br");
