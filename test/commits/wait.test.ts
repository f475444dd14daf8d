import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { holdup } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { listen, sendJson, serverOf } from "../support/http.ts";
import { scratch, startService } from "../support/service.ts";
import { BROKEN, beats, hex, KNOWN, mended } from "./support.ts";

const CI = {
  policy: { tokens: { ci: { access: "read", clusters: ["prod*"] } } },
  variables: { HOLDUP_TOKEN_CI: "ci-token-0123456789" },
};

const wait = ({ url }, args, { env = {}, cwd = scratch() } = {}) =>
  holdup(`wait ${args}`, { cwd, env: { HOLDUP_URL: url, HOLDUP_API_TOKEN: "ci-token-0123456789", ...env } });

/** Stands between the command and the service. `before` is given the number of each request, and can answer it. */
async function proxyOf(service, before) {
  let count = 0;
  const server = serverOf(async (request, response) => {
    if (await before(++count, response)) return;
    const answer = await fetch(service.url + request.url, { headers: { authorization: request.headers.authorization } });
    sendJson(response, await answer.json(), answer.status, { "content-type": answer.headers.get("content-type") });
  });
  return { url: await listen(server) };
}

test("a hold ends it with 2, the incident's message and its link, which the job's summary has too", async () => {
  const service = await startService(CI);
  await service.play([...BROKEN, ["5:00"]]);
  const summary = join(scratch(), "summary.md");
  const [held, part, changed] = await Promise.all([
    wait(service, `${hex("b")} --cluster prod`, { env: { GITHUB_STEP_SUMMARY: summary } }),
    wait(service, `${hex("b")} --cluster prod --only api`),
    wait(service, `${hex("b")} --cluster prod --changed`),
  ]);
  expect([held.code, part.code, changed.code]).toEqual([2, 0, 2]);
  expect(held.stdout).toMatch(
    /is held: 1 of 3.*infra fails; .*web waits.*dns.* holding up 2 .*Next: kubectl.*\/incidents\/\w+\n/s,
  );
  expect(readFileSync(summary, "utf8")).toMatch(/^### Commit \w{7} is held\n.*Break \\<b\\>.*\[The incident's page\]\(<http/s);
});

test("it shows progress, rides out an outage, gives a fix its chance, and ends with 0", async () => {
  const service = await startService(CI);
  await service.play([...BROKEN, ["5:00", f.commit("c", "Fix ##[error]it"), f.waits("web", "c")], ["5:05"]]);
  const proxy = await proxyOf(service, async (count, response) => {
    if (count === 2) return response.destroy();
    if (count === 3) return response.writeHead(502).end();
    if (count === 4) await service.play([["5:20", mended("c")], ["5:30"]]);
  });
  const { code, stdout, stderr } = await wait(proxy, `${hex("c")} --cluster prod`);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^Cannot reach Holdup.*Trying again.\n$/)]);
  expect(stdout).toMatch(/is held.*It may be the fix.*is live, after 20 s/s);
  expect(stdout).not.toContain("##[");
});

test("it ends with 3 while one of several clusters lacks the commit, and with 1 on an error", async () => {
  const service = await startService(CI);
  await service.play(KNOWN);
  for (const cluster of ["prod-eu", "hidden"]) await service.send(beats("old", "web"), { cluster });
  await service.advance("1:00");
  const away = await proxyOf(service, (_, response) => response.writeHead(503).end());
  const [timeout, unknown, short, token, down] = await Promise.all([
    wait(service, `${hex("a")} --cluster prod,prod-eu --timeout 1s`),
    wait(service, `${hex("a")} --cluster prod --cluster hidden`),
    wait(service, "abc --cluster prod"),
    wait(service, `${hex("a")} --cluster prod`, { env: { HOLDUP_API_TOKEN: "wrong" } }),
    wait(away, `${hex("a")} --cluster prod --timeout 1s`),
  ]);
  expect(timeout).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/🟢 prod:.*prod-eu: Holdup has not seen.*not live after 1 s/s),
  });
  expect(unknown).toMatchObject({ code: 1, stderr: "holdup: There is no cluster hidden. The known ones: prod and prod-eu.\n" });
  expect([short, token, down].map(({ code, stderr }) => [code, /too short|token is wrong|503/.exec(stderr)?.[0]])).toEqual([
    [1, "too short"],
    [1, "token is wrong"],
    [1, "503"],
  ]);
});

test("it takes patterns, prints JSON, and ends with 4 only when its own timeout finds the commit unverified", async () => {
  const service = await startService(CI);
  const change = [
    f.commit("b", "Label"),
    f.applies("web", "b", "HelmRelease/apps/web configured"),
    beats("b", "infra", "web", "api"),
  ];
  await service.play([...KNOWN, ["2:00", ...change]]);
  await service.send([f.commit("b", "Label"), ...beats("b", "web")], { cluster: "prod-eu" });
  await service.advance("13:00");
  const [told, json, none] = await Promise.all([
    wait(service, `${hex("b")} --cluster prod --timeout 1s`),
    wait(service, `${f.sha("b")} --cluster prod* --timeout 0s --json`),
    wait(service, `${hex("b")} --cluster prod,dev-*`),
  ]);
  expect([told.code, json.code, none.code]).toEqual([4, 4, 1]);
  expect(told.stdout).toMatch(/is unverified.*HelmRelease apps.web has not reported.*Send snapshots.*unverified after 1 s/s);
  expect(JSON.parse(json.stdout)).toMatchObject({
    outcome: "unverified",
    clusters: [
      { cluster: "prod", commit: { missing: [{ name: "web" }] } },
      { cluster: "prod-eu", commit: { status: "live" } },
    ],
  });
  expect(none.stderr).toMatch(/No cluster fits dev-\*/);
  const late = await proxyOf(service, async (count) => {
    if (count === 2) await service.play([["14:00", f.upgrades("apps/web")], ["14:10"]]);
  });
  expect((await wait(late, `${hex("b")} --cluster prod`)).code).toBe(0);
});

test("the Action runs wait and check with its inputs, as text", async () => {
  const service = await startService(CI);
  const mine = [
    f.commit("c", "Mine"),
    f.applies("api", "c", "ConfigMap/apps/api configured"),
    beats("c", "api"),
    f.waits("web", "c"),
  ];
  await service.play([...BROKEN, ["5:00", ...mine], ["12:00"]]);
  const { inputs, runs } = parse(readFileSync("action.yml", "utf8"));
  const { env, run } = runs.steps.at(-1);
  const act = (given) => {
    const filled = Object.entries(env).map(([name, expression]) => {
      const input = /inputs\.([\w-]+)/.exec(expression)[1];
      return [name, given[input] ?? inputs[input].default ?? ""];
    });
    const variables = { ...Object.fromEntries(filled), PATH: process.env.PATH, GITHUB_ACTION_PATH: process.cwd() };
    return promisify(execFile)("bash", ["-eo", "pipefail", "-c", run], { cwd: scratch(), env: variables }).catch(
      (error) => error,
    );
  };
  const gate = { url: service.url, token: CI.variables.HOLDUP_TOKEN_CI, cluster: "prod*", sha: hex("c") };
  const [whole, changed, odd, bare, check] = await Promise.all([
    act(gate),
    act({ ...gate, changed: "true" }),
    act({ ...gate, sha: "$(exit 7)" }),
    act({}),
    act({ command: "check", path: resolve("test/advice/built/monolith.yaml"), "fail-on": "warning" }),
  ]);
  expect([whole, changed, odd, bare, check].map(({ code = 0 }) => code)).toEqual([2, 0, 1, 1, 2]);
  expect(changed.stdout).toMatch(/Not counted: Kustomization flux-system.infra \(held\)/);
  expect(bare.stdout).toContain("needs the inputs url, token and cluster");
});

test("in a shallow checkout, a later commit that contains a skipped one counts, and one that does not contain it does not", async () => {
  const [origin, checkout] = [scratch(), scratch()];
  const env = { PATH: process.env.PATH, HOME: origin };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Ann", "-c", "user.email=ann@example.com", ...args], {
      cwd: origin,
      env,
      encoding: "utf8",
    }).trim();
  const push = (subject) => git("commit", "--allow-empty", "-qm", subject) || git("rev-parse", "HEAD");
  const at = (sha, event) => ({ ...event, metadata: { revision: `main@sha1:${sha}` } });
  git("init", "-q");
  git("config", "uploadpack.allowFilter", "true");
  const [earlier, skipped] = [push("Earlier"), push("Skipped")];
  git("clone", "-q", "--depth=1", `file://${origin}`, checkout);
  writeFileSync(join(origin, "large"), randomBytes(2_000_000));
  git("add", "large");
  const later = push("Later");

  const service = await startService({ ...CI, start: Date.now() - 5 * f.MINUTE });
  const rollOut = (sha, time, after) =>
    service.play([[time, at(sha, f.commit("a", "Any")), at(sha, f.heartbeat("web", "a"))], [after]]);
  await rollOut(earlier, "0:00", "1:00");
  expect((await wait(service, `${skipped} --cluster prod --timeout 0s`, { cwd: checkout, env })).code).toBe(3);
  await rollOut(later, "2:00", "2:10");
  git("-C", checkout, "remote", "rename", "origin", "elsewhere");
  const blind = await wait(service, `${skipped} --cluster prod --timeout 0s`, { cwd: checkout, env });
  expect(blind).toMatchObject({ code: 3, stdout: expect.stringContaining(`${later.slice(0, 7)}, which git cannot fetch`) });
  git("-C", checkout, "remote", "rename", "elsewhere", "origin");
  const state = () => [readdirSync(join(checkout, ".git"), { recursive: true }), git("-C", checkout, "config", "-l")];
  const [before, pack] = [state(), join(scratch(), "pack")];
  const traced = { ...env, GIT_TRACE_PACKFILE: pack };
  const { code, stdout } = await wait(service, `${skipped} --cluster prod --timeout 20s`, { cwd: checkout, env: traced });
  expect(readFileSync(pack).length).toBeLessThan(5000);
  expect(state()).toEqual(before);
  expect([code, stdout]).toEqual([0, expect.stringContaining(`${later.slice(0, 7)} contains ${skipped.slice(0, 7)}`)]);
});
