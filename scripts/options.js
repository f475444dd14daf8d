// How esbuild bundles for workerd, and for Node.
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

export const nodeOptions = {
  ...common,
  platform: "node",
  mainFields: ["module", "main"],
  banner: { js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);' },
};
