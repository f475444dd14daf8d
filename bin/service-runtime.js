// Finds what the service runs on: miniflare with its workerd, and Node 24. They take over 300 MB, so the package leaves them
// out. A checkout and the image have them, and anywhere else they are installed at first use.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const isNodeNewEnough = Number.parseInt(process.versions.node, 10) >= 24;

function runtimeIn(folder) {
  const modules = join(folder, "node_modules");
  const own = ["node", "node.exe"].map((name) => join(modules, "node", "bin", name)).find(existsSync);
  const node = isNodeNewEnough ? process.execPath : own;
  return node && existsSync(join(modules, "miniflare")) ? { node, modules } : undefined;
}

/** Works in a folder beside `folder`, so that an install that is cut short leaves nothing that looks whole. */
function install(folder, manifest) {
  const draft = mkdtempSync(`${folder}-`);
  try {
    writeFileSync(join(draft, "package.json"), JSON.stringify(manifest));
    spawnSync("npm install --no-audit --no-fund --loglevel=error", { cwd: draft, shell: true, stdio: ["ignore", 2, 2] });
    if (runtimeIn(draft) && !runtimeIn(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function installedRuntime() {
  const { devDependencies, allowScripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const names = isNodeNewEnough ? ["miniflare"] : ["miniflare", "node"];
  const packages = names.map((name) => `${name}@${devDependencies[name]}`);
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "holdup");
  const folder = join(cache, packages.join("+"));
  if (!runtimeIn(folder)) {
    console.error(`holdup: the service needs ${packages.join(" and ")}. Installing with npm, once, in ${cache}.`);
    mkdirSync(cache, { recursive: true });
    install(folder, { dependencies: Object.fromEntries(names.map((name) => [name, devDependencies[name]])), allowScripts });
  }
  const runtime = runtimeIn(folder);
  if (!runtime) throw new Error("that install failed. It needs npm on PATH, its registry, and no ignore-scripts setting.");
  return runtime;
}

/** The Node to start, and the folder of modules that holds miniflare. */
export function serviceRuntime() {
  return runtimeIn(root) ?? installedRuntime();
}
