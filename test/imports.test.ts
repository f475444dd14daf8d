import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

/** A file in src/, its one line, and whether the linter takes it. */
const CASES = [
  ["flux/a.ts", 'import "../incident/ref.ts";', true],
  ["incident/a.ts", 'import "../flux/event.ts";', false],
  ["rows/a.ts", 'export type { Ref } from "../incident/ref.ts";', false],
  ["notify/a.ts", 'import "../correlate/engine.ts";', false],
  ["notify/b.ts", 'await import("../destinations/slack/client.ts");', false],
  ["destinations/slack/a.ts", 'import "../destination.ts";', true],
  ["destinations/slack/b.ts", 'import "../../hub/hub.ts";', false],
  ["web/a.tsx", 'import "../cli/main.ts";', false],
  ["cli/a.ts", 'import "../cluster/cluster.ts";', false],
  ["unlisted/a.ts", 'import "../incident/ref.ts";', false],
  ["cli/commands/a.ts", 'import "node:fs";', true],
  ["hub/a.ts", 'import "node:fs";', false],
  ["worker.ts", 'import "miniflare";', false],
  ["correlate/inputs/a.ts", 'import "../store/store.ts";', true],
  ["correlate/roots/a.ts", 'import "../waiters/place.ts";', false],
  ["correlate/store/a.ts", 'import "../engine.ts";', false],
  ["correlate/store/b.ts", 'import "../../wording/incident.ts";', false],
];

test("the linter refuses the imports that imports.grit does not allow, and no others", () => {
  const folder = mkdtempSync(join(tmpdir(), "holdup-imports-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const file of ["biome.json", "imports.grit", ".gitignore"]) copyFileSync(file, join(folder, file));
  for (const [file, line] of CASES) {
    mkdirSync(dirname(join(folder, "src", file)), { recursive: true });
    writeFileSync(join(folder, "src", file), `${line}\n`);
  }
  const { stdout, status } = spawnSync(resolve("node_modules/.bin/biome"), ["lint", "--reporter=github"], {
    cwd: folder,
    encoding: "utf8",
  });
  const refused = [...stdout.matchAll(/title=plugin,file=.*?src\/([^,]+)/g)].map(([, file]) => file);
  expect(status).toBe(1);
  expect(refused.sort()).toEqual(CASES.flatMap(([file, , taken]) => (taken ? [] : file)).sort());
});
