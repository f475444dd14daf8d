import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { GENERATED } from "../../scripts/generate.js";
import { holdup, jsonLines, SECRETS } from "../support/command.ts";
import { scratch } from "../support/service.ts";
import { recording } from "../support/timetable.ts";

/** The package as it is published: no module beside it, and so no Node of its own. */
function installed() {
  const folder = scratch();
  for (const name of ["bin", "dist", "package.json"]) cpSync(name, join(folder, name), { recursive: true });
  return join(folder, "bin/holdup.js");
}

/** The machine's own Node, which npm's scripts hide behind the project's. */
const machineNode = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "node"))
  .find((path) => !path.includes("node_modules") && existsSync(path));

test.runIf(machineNode)("on the machine's own Node, with nothing installed, the light commands say the same", async () => {
  const script = installed();
  const runs = [
    ["replay - --json", jsonLines(recording("waiting-parent"))],
    ["check - --json", readFileSync("test/advice/built/monolith.yaml", "utf8")],
    ["connect prod --url https://holdup.example.com --namespace apps", ""],
  ];
  for (const [args, input] of runs) {
    const { stdout } = spawnSync(machineNode, [script, ...args.split(" ")], { input, env: SECRETS, encoding: "utf8" });
    expect(stdout).not.toBe("");
    expect(stdout).toBe((await holdup(args, { input, env: SECRETS })).stdout);
  }
});

test("serve says what it lacks where it cannot install it, and leaves nothing half done", async () => {
  const cache = scratch();
  const { code, stderr } = await holdup(["serve", "--data", scratch()], { script: installed(), env: { XDG_CACHE_HOME: cache } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/needs miniflare@\d.*needs npm on PATH/s)]);
  expect(readdirSync(join(cache, "holdup"))).toEqual([]);
});

test("the chart has the package's version", () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(parse(readFileSync("infra/chart/Chart.yaml", "utf8"))).toMatchObject({ version, appVersion: version });
});

test.each(Object.keys(GENERATED).filter((path) => path.includes("chart")))("%s is what `npm run generate` writes", (path) => {
  expect(readFileSync(path, "utf8")).toBe(GENERATED[path]);
});
