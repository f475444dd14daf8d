import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { holdup, jsonLines, SECRETS } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { scratch } from "../support/service.ts";
import { recording } from "../support/timetable.ts";

const EVENTS = jsonLines(recording("waiting-parent"));

function file(name, text) {
  const path = join(scratch(), name);
  writeFileSync(path, text);
  return path;
}

test("--help and --version", async () => {
  expect((await holdup("--help")).stdout).toMatch(/serve.*demo.*replay.*explain/s);
  expect((await holdup("--version")).stdout.trim()).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
});

test("replay is readable, and gives the same JSON for a file with a BOM, CRLF and blank lines", async () => {
  const clean = await holdup("replay - --json", { input: EVENTS });
  const saved = await holdup(["replay", file("saved.jsonl", `\uFEFF${EVENTS.replaceAll("\n", "\r\n\r\n").trimEnd()}`), "--json"]);
  expect(saved).toEqual(clean);
  expect(JSON.parse(clean.stdout)).toMatchObject({
    incidents: [{ cluster: "prod", recovery: "fixed" }],
    slack: expect.any(Array),
    digest: { ranking: [{ root: { name: "envoy-gateway" } }] },
  });
  expect((await holdup("replay -", { input: EVENTS })).stdout).toMatch(
    /🔴 prod: envoy-gateway failed and its release was rolled back.*124 inputs, 1 incident, 1 channel message\./s,
  );
});

test("replay reads the policy file, with HOLDUP_CONFIG laid over it, and lists unused rules", async () => {
  const config = file("policy.yaml", "\uFEFFsettle: 1h\r\nignore:\r\n  rules:\r\n    - name: nothing\r\n");
  const posts = async (env) => (await holdup(["replay", "-", "--config", config], { input: EVENTS, env })).stdout;
  expect(await posts({})).toMatch(/Unused ignore rule: name=nothing.* 0 channel messages/s);
  expect(await posts({ HOLDUP_CONFIG: '{"settle": "10s", "ignore": {"default": {}}}' })).toMatch(
    /Unused ignore rule.* 1 channel message/s,
  );
});

test.each([
  ["{broken", /line 3: .*not valid JSON/],
  ['{"observedAt": "9026-01-01T00:00:00Z", "items": []}', /line 3: .*more than 1000 days/],
  ['{"severity": "error"}', /line 3: Not a Flux event: involvedObject/],
  ['{"observedAt": "now", "items": []}', /line 3: Not a snapshot: observedAt/],
])("replay names the line that it cannot read: %s", async (line, error) => {
  expect(await holdup("replay -", { input: `${EVENTS.split("\n")[0]}\n\n${line}\n` })).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(error),
  });
});

test("a first line from 1970 does not start the replay's clock", async () => {
  const input = jsonLines([f.stamped(f.heartbeat("other", "a"), 0)]) + EVENTS;
  const [{ incidents, digest }, clean] = await Promise.all(
    [input, EVENTS].map(async (text) => JSON.parse((await holdup("replay - --json", { input: text })).stdout)),
  );
  expect([incidents.length, digest]).toEqual([1, clean.digest]);
});

const utf16 = (text) => Buffer.from(text, "utf16le");

test.each([
  ["check", "UTF-16", utf16("\uFEFFkind: Kustomization\n")],
  ["replay", "UTF-16", utf16(`\uFEFF${EVENTS}`).swap16()],
  ["explain", "UTF-16", utf16(EVENTS)],
  ["import --url http://127.0.0.1:1", "UTF-16", utf16("\uFEFF{}")],
  ["config check", "UTF-16", Buffer.concat([Buffer.from("settle: 1s\n"), utf16("blip: 1m\n")])],
  ["check", "UTF-32", Buffer.from([..."kind: List"].join("\0\0\0"))],
])("%s names the encoding %s", async (command, encoding, bytes) => {
  expect(await holdup([...command.split(" "), file("saved", bytes)], { env: SECRETS })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`saved is encoded as ${encoding}. Save it as UTF-8.`),
  });
});

test("files that were joined, each with its BOM, are read as one", async () => {
  const config = file("policy.yaml", "\uFEFFsettle: 10s\n\uFEFFignore: { rules: [{ name: nothing }] }\n");
  const { stdout } = await holdup(["replay", "-", "--config", config], { input: EVENTS.replaceAll("\n", "\n\uFEFF") });
  expect(stdout).toMatch(/Unused ignore rule.*124 inputs/s);
});

test("no command's output, and no error, gives GitHub's runner a command", async () => {
  const input = jsonLines([f.stamped(f.heartbeat("a\n ::error::b ##[group]c", "a"), f.START)]);
  const runs = [await holdup("explain -", { input }), await holdup(["replay", "a\n::error::b ##[group]c"])];
  for (const { stdout, stderr } of runs) expect(stdout + stderr).toMatch(/^ ?: :error::b ## \[group\]c/m);
});

test("a file that is not there is named, and an empty one has no incidents", async () => {
  expect(await holdup("replay nowhere.jsonl")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Cannot read nowhere.jsonl"),
  });
  expect(JSON.parse((await holdup("replay - --json")).stdout)).toMatchObject({ incidents: [], slack: [] });
});

test("explain gives a line for each event, and no control character reaches the terminal", async () => {
  const input = jsonLines(
    [f.timesOut("web", "a", 1000, "Job/apps/seed"), f.heartbeat("web\u001b[2J", "a")].map((event) => f.stamped(event, f.START)),
  );
  expect((await holdup("explain - --json", { input })).stdout).toBe(
    '{"cause":"workload-not-ready","blockers":[{"kind":"Job","namespace":"apps","name":"seed"}]}\n{"cause":null,"blockers":[]}\n',
  );
  expect((await holdup("explain -", { input })).stdout).toMatch(/blocked by Job\/apps\/seed.*web \[2J: nothing is wrong/s);
});

test.each([
  ["settle: 30s\nblip: soon\n", /line 2: blip: must be a duration, such as 30s/],
  ["ignore:\n  rules:\n    - name: a\n      ignoreFaild: true\n", /line 4: ignore\.rules\.0: .*ignoreFaild/],
  ["routes:\n  - channel: '#deploys'\n", /line 2: routes\.0\.channel: must be a channel's ID/],
  ["timeZone: Mars/Olympus\n", /line 1: timeZone: must be an IANA/],
  ["settle: 1s\nsettle: 2s\n", /line 2: .*unique/],
  [`a: ${"[".repeat(100_000)}`, /policy\.yaml/],
  [`# ${"x".repeat(300_000)}`, /at most 256 KiB/],
])("config check names the line at fault: %#", async (text, error) => {
  expect(await holdup(["config", "check", file("policy.yaml", text)])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(error),
  });
});

test("the policy file's examples are valid, and the published schema is the one in use", async () => {
  const examples = readFileSync("holdup.yaml", "utf8").split("\n\n").slice(1).join("\n").replace(/^# /gm, "");
  const env = { HOLDUP_DESTINATION_ONCALL_KEY: "0".repeat(32) };
  const { stdout } = await holdup(["config", "check", file("policy.yaml", examples)], { env });
  expect(stdout).toContain("valid: 2 routes, 1 ignore rule, 1 destination");
  expect((await holdup("config schema")).stdout).toBe(readFileSync("infra/holdup.schema.json", "utf8"));
});
