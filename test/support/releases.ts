// Builds a released commit from the repository's history.
import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { scratch } from "./service.ts";

const BUILT_FROM = ["src", "scripts", "holdup.yaml", "package.json", "tsconfig.json", "test/recordings/waiting-parent"];

/** A shallow clone lacks the released commits. */
export const isInHistory = (commit) => spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`]).status === 0;

/** Gives the scripts of its driven Worker and of its command. */
export function buildRelease(commit) {
  const folder = scratch();
  execFileSync("tar", ["-x", "-C", folder], {
    input: execFileSync("git", ["archive", commit, ...BUILT_FROM], { maxBuffer: 2 ** 26 }),
  });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  execFileSync(process.execPath, ["scripts/build.js"], { cwd: folder });
  return { worker: join(folder, "dist/driven-worker.js"), command: join(folder, "dist/cli.js") };
}
