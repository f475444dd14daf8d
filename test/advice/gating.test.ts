// `holdup check` as a repository's gate: folders, --fail-on and --baseline.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { baselineOf, findHazards } from "../../src/advice/check.ts";
import { baselineKey } from "../../src/incident/hazard.ts";
import { holdup } from "../support/command.ts";
import { scratch } from "../support/service.ts";
import { found, ks, needs, read } from "./specs.ts";

const MONOLITH = "test/advice/built/monolith.yaml";

function folder(files) {
  const top = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), typeof content === "string" ? content : stringify(content));
  }
  return top;
}

describe("a folder", () => {
  test("it gives what one file of its manifests gives, whatever else it holds", async () => {
    const documents = readFileSync(MONOLITH, "utf8").split(/^---\n/m);
    const top = folder({
      ...Object.fromEntries(documents.map((text, index) => [`all/${1000 + index}/it.${index % 2 ? "yml" : "yaml"}`, text])),
      "README.md": "kind: [",
      ".github/workflows/ci.yaml": "kind: [",
      "renovate.json": "// no YAML\n{ a: 1 }\n}",
      "all/kustomization.yaml": "resources: [a]\n",
      "chart/Chart.yaml": "name: web\n",
      "chart/values.yaml": "kind: Kustomization\nresources: {}\n",
      "chart/templates/web.yaml": "{{- if .Values.on }}\nkind: Deployment\n{{- end }}\n",
    });
    symlinkSync(top, join(top, "all/loop"));
    expect(await holdup(["check", top, "--json"])).toEqual(await holdup(["check", MONOLITH, "--json"]));
  });

  test("an annotation names the object's own file, and patches that were not applied are named", async () => {
    const cwd = folder({
      "apps/a.yaml": `# a\n---\n${stringify(ks("a", needs("b")))}`,
      "b.json": JSON.stringify(ks("b", needs("a"))),
      "kustomization.yaml": { patches: [{ patch: "[]" }] },
    });
    expect(await holdup("check .", { cwd, env: { GITHUB_ACTIONS: "true" } })).toEqual({
      code: 2,
      stdout: expect.stringContaining("::error file=apps/a.yaml,line=2,title=dependency-cycle::"),
      stderr: expect.stringContaining("without patches, such as those of kustomization.yaml"),
    });
  });

  test.each([
    ["two clusters", { "prod/a.yaml": ks("a", needs("b")), "dev/a.yaml": ks("a") }, "both dev/a.yaml and prod/a.yaml"],
    ["a broken manifest", { "a.yaml": ks("a"), "b.yaml": "kind: [" }, "b.yaml, document 1, line 1: it is not valid YAML"],
    [
      "a Flux object without metadata",
      { "a.yaml": ks("a"), "b.yaml": { ...ks("b"), metadata: undefined } },
      "b.yaml, document 1",
    ],
    ["no Flux object", { "values.yaml": "a: 1" }, "has no Flux object"],
  ])("one with %s is refused", async (_, files, message) => {
    expect(await holdup("check .", { cwd: folder(files) })).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });
});

test("--fail-on warning fails on a warning, and on an error too", async () => {
  const runs = [
    await holdup(`check ${MONOLITH} --fail-on warning`),
    await holdup("check - --fail-on warning", { input: stringify(ks("a", needs("a"))) }),
    await holdup("check - --fail-on warning", { input: stringify(ks("a")) }),
  ];
  expect(runs.map(({ code }) => code)).toEqual([2, 2, 0]);
});

describe("--baseline", () => {
  const snapshot = (...items) => JSON.stringify({ observedAt: "2026-01-05T14:00:00Z", items });
  const before = snapshot(ks("web", needs("vanished")));

  test("old hazards pass, even as their counts change, and a new one of the same object does not", async () => {
    const report = (await holdup("check - --json", { input: before })).stdout;
    const cwd = folder({ "report.json": report, "before.json": before });
    for (const baseline of ["report.json", "before.json"]) {
      const run = (...items) => holdup(`check - --baseline ${baseline}`, { cwd, input: snapshot(...items) });
      expect(await run(ks("web", needs("vanished")), ks("shop", needs("web")))).toMatchObject({
        code: 0,
        stdout: expect.stringContaining("No new hazards found in 2 Flux objects, and 1 in the baseline."),
      });
      expect(await run(ks("web", needs("vanished", "another")))).toMatchObject({
        code: 2,
        stdout: expect.stringMatching(/flux-system\/another.*1 error and 0 warnings/s),
      });
    }
  });

  test("a new hazard is found behind more old ones than a report lists", () => {
    const old = Array.from({ length: 1100 }, (_, index) => ks(`app-${index}`, needs("vanished")));
    const baseline = baselineOf(read(snapshot(...old)).snapshot);
    const report = findHazards(read(snapshot(...old, ks("new", needs("vanished")))).snapshot, undefined, baseline);
    expect([found(report), report.baselineCount]).toEqual([["missing-dependency new"], 1100]);
  });

  test("too few workers stay an old hazard when another Kustomization waits longest", () => {
    const [a, b] = ["a", "b"].map((name) => baselineKey({ id: "few-workers", object: { kind: "Kustomization", name } }));
    expect(a).toBe(b);
  });

  test.each([
    ["is not there", {}, "Cannot read old.json"],
    ["lists only the worst", { "old.json": { hazards: [], hazardCount: 3 } }, "lists only 0 of its 3 hazards"],
    ["is no report", { "old.json": { hazards: [{ id: "x" }] } }, "is no report"],
  ])("one that %s is refused", async (_, files, message) => {
    expect(await holdup("check - --baseline old.json", { cwd: folder(files), input: before })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  });
});
