import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { holdup } from "../support/command.ts";
import { heartbeat } from "../support/flux.ts";
import { API_TOKEN, expectProblem, startService } from "../support/service.ts";
import { recording } from "../support/timetable.ts";
import { found, inCluster, inFile, ks, needs, object, read } from "./specs.ts";

const MONOLITH = "test/advice/built/monolith.yaml";
const CYCLE = [ks("a", needs("b")), ks("b", needs("a"))].map((item) => stringify(item)).join("---\n");

describe("holdup check", () => {
  test("a warning exits with 0, and the report has its patch and what was not judged", async () => {
    const { code, stdout } = await holdup(`check ${MONOLITH}`);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^warning: wide-gate\n.* 28 other Kustomizations.*wait: false.*Not judged:\n {2}tight-liveness: It needs a cluster/s,
    );
  });

  test("an error exits with 2", async () => {
    const { code, stdout } = await holdup("check - --json", { input: CYCLE });
    expect([code, JSON.parse(stdout).hazards]).toMatchObject([
      2,
      [{ id: "dependency-cycle", severity: "error", object: { name: "a" } }],
    ]);
  });

  test.each([
    ["nothing", ""],
    ["a Deployment", stringify(object("apps/v1", "Deployment", "web"))],
    ["kustomize's own Kustomization", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a]\n"],
  ])("%s is no clean bill", async (_, input) => {
    expect(await holdup("check -", { input })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("no Flux object"),
    });
  });

  test("under GitHub Actions a finding is also an annotation, and JSON stays JSON", async () => {
    const env = { GITHUB_ACTIONS: "true" };
    const annotation =
      /^::warning file=test\/advice\/built\/monolith.yaml,line=13,title=wide-gate::Kustomization .*%0ATo prevent it/m;
    expect((await holdup(`check ${MONOLITH}`, { env })).stdout).toMatch(annotation);
    const { stdout, stderr } = await holdup(`check ${MONOLITH} --json`, { env });
    expect([found(JSON.parse(stdout)), stderr]).toEqual([["wide-gate infrastructure"], expect.stringMatching(annotation)]);
  });

  test("a manifest's text gives GitHub's runner no command", async () => {
    const input = stringify(ks("a", { wait: true, healthCheckExprs: [{ kind: "A", current: "(\n::notice::x ##[group]x" }] }));
    const { stdout } = await holdup("check -", { input, env: { GITHUB_ACTIONS: "true" } });
    expect(stdout.match(/^\s*::\w+|##\[/gm)).toEqual(["::error"]);
  });

  test("JSON gives the runner no command either, and keeps its value", async () => {
    const name = "\\##[error]a###[group]";
    const input = stringify(ks(name, needs(name)));
    const { stdout, stderr } = await holdup("check - --json", { input, env: { GITHUB_ACTIONS: "true" } });
    expect([(stdout + stderr).match(/^\s*::\w+|##\[/gm), found(JSON.parse(stdout))]).toEqual([
      ["::error"],
      [`dependency-cycle ${name}`],
    ]);
  });

  test("ten hazards of each level are annotated, and a notice counts the rest", async () => {
    const broken = Array.from({ length: 13 }, (_, index) => ks(`a${index}`, needs(`a${index}`)));
    const input = JSON.stringify({ items: [...broken, ks("db", { healthCheckExprs: [{ kind: "A", current: "true" }] })] });
    const { stdout } = await holdup("check -", { input, env: { GITHUB_ACTIONS: "true" } });
    expect(stdout.match(/^::\w+/gm)).toEqual([...Array(10).fill("::error"), "::warning", "::notice"]);
    expect(stdout).toMatch(/^::notice .*3 more hazards/m);
  });
});

describe("a file", () => {
  const chainOfAliases = (length, around) =>
    Array.from({ length }, (_, index) => `x${index}: &a${index} ${around(index > 0 ? `*a${index - 1}` : "x")}`).join("\n");

  test.each([
    [
      "YAML that does not parse",
      `# built\n---\n${CYCLE}---\na: 1\n b: [hunter2\n`,
      /^in.yaml, document 3, line 24: it is not valid YAML \([^[]*\)$/,
    ],
    ["a field of the wrong type", `${CYCLE}  wait: [1]\n`, /document 2, line 10: this Kustomization cannot be read: spec.wait/],
    [
      "a misspelt kind",
      CYCLE.replace("kind: Kustomization", "kind: kustomisation"),
      /document 1, line 1: .* Write Kustomization/,
    ],
    ["text that is no object", `${CYCLE}---\nError: no such path`, /document 3, line 20: .* no kind/],
    ["deep nesting", "[".repeat(10_000), /document 1, line 1: it is nested more than 100 levels deep/],
    [
      "aliases that multiply",
      `${CYCLE}---\n${chainOfAliases(10, (last) => `[${Array(9).fill(last)}]`)}`,
      /document 3, line 20: .*at most 10 MiB/,
    ],
    [
      "a long text that aliases repeat",
      `a: &a ${"x".repeat(100_000)}\nb: [${Array(200).fill("*a")}]`,
      /document 1, line 1: .*at most 10 MiB/,
    ],
    [
      "aliases that are too much only together",
      `---\n${chainOfAliases(7, (last) => `[${Array(8).fill(last)}]`)}\n`.repeat(9),
      /document 3, .*at most 10 MiB/,
    ],
    ["aliases that nest", chainOfAliases(200, (last) => `[${last}]`), /document 1, line 1: .*100 levels/],
    ["an alias that holds itself", "a: &a [*a]", /document 1, line 1: .*100 levels/],
  ])("%s is named by document and line", (_, text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  test("a BOM, CRLF, empty documents and end marks change nothing", () => {
    const text = readFileSync(MONOLITH, "utf8");
    const saved = `\uFEFF# built\n---\n\n${text.replaceAll("\n---\n", "\n...\n--- # next\n---\n")}\n---\n`.replaceAll(
      "\n",
      "\r\n",
    );
    expect([read(saved).snapshot.flux, read(saved).rendering]).toEqual([read(text).snapshot.flux, read(text).rendering]);
  });

  test("a BOM before a later document, or before its first key, changes nothing", () => {
    for (const joint of ["\uFEFF---\n", "---\n\uFEFF", "\uFEFF# next\n---\n"])
      expect(read(CYCLE.replace("---\n", joint)).snapshot.flux).toEqual(read(CYCLE).snapshot.flux);
  });

  test("anchors and merges are read as people use them", () => {
    const text = "kind: Kustomization\nx: &x {wait: true}\nmetadata: {name: &app web}\nspec: {<<: *x, targetNamespace: *app}";
    expect(read(text).snapshot.flux).toMatchObject([{ spec: { wait: true, targetNamespace: "web" } }]);
  });

  test("fields that no hazard needs may be absent, null or still a variable", () => {
    const bare = (name, other) => ({
      kind: "Kustomization",
      metadata: { name },
      spec: { ...needs(other), timeout: null, suspend: `$\{OFF}` },
    });
    expect(found(inFile(bare("a", "b"), bare("b", "a"), { kind: "Deployment", spec: { replicas: "many" } }))).toEqual([
      "dependency-cycle a",
    ]);
  });
});

test("a report lists the worst hazards, and counts them all", () => {
  const report = inCluster(
    Array.from({ length: 1200 }, (_, index) => ks(`app-${index}`, needs("gone"))),
    ks("last", needs("app-1199")),
  );
  expect([report.hazards.length, report.hazardCount, report.hazards[0].object.name]).toEqual([1000, 1200, "app-1199"]);
});

test("the API and the cluster's page have what the command finds in the latest snapshot", async () => {
  const service = await startService();
  const headers = { authorization: `Bearer ${API_TOKEN}` };
  await expectProblem(fetch(`${service.url}/v1/clusters/prod/hazards`, { headers }), 404, "There is no cluster prod");
  await service.send([heartbeat("apps", "a")]);
  await service.advance("0:30");
  await expectProblem(fetch(`${service.url}/v1/clusters/prod/hazards`, { headers }), 404, "has sent no snapshot");

  const { items } = recording("install-monolith", "snapshots").at(-1);
  await service.send([{ items }]);
  await service.advance("1:00");
  const input = JSON.stringify({ observedAt: "2026-01-05T14:00:00Z", items });
  const report = await service.get("/v1/clusters/prod/hazards");
  expect(report).toEqual(JSON.parse((await holdup("check - --json", { input })).stdout));
  expect(found(report)).toEqual(["wide-gate infrastructure"]);

  const signIn = await fetch(`${service.url}/sign-in`, {
    method: "POST",
    body: new URLSearchParams({ token: API_TOKEN, name: "Tester" }),
    headers: { origin: service.url },
    redirect: "manual",
  });
  const page = await fetch(`${service.url}/clusters/prod`, {
    headers: { cookie: signIn.headers.get("set-cookie").split(";")[0] },
  });
  expect(await page.text()).toMatch(/infrastructure: wide-gate.*28 other Kustomizations.*wait: false/s);

  await service.send([{ items: recording("install-perApp", "snapshots").at(-1).items }]);
  expect((await service.get("/v1/clusters/prod/hazards")).hazards).toEqual([]);
});
