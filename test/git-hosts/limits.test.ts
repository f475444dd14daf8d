// The Hub's jobs for a repository, without workerd, so that hours of a large fleet take seconds.
import { expect, test, vi } from "vitest";
import { readConfig } from "../../src/config.ts";
import { Metrics } from "../../src/hub/metrics.ts";
import { Records } from "../../src/hub/records.ts";
import { Repositories } from "../../src/hub/repositories.ts";
import { repositoryJobs } from "../../src/hub/repository-jobs.ts";
import { Runner } from "../../src/hub/runner.ts";
import { MapRows } from "../../src/rows/rows.ts";
import { HOUR, MINUTE, START } from "../support/flux.ts";
import { startGithub, startGitlab } from "./servers.ts";

const CLUSTERS = Array.from({ length: 50 }, (_, index) => `edge-${index}`);
const SOURCE = { kind: "GitRepository", namespace: "flux-system", name: "flux-system" };

function fleetOn(host, { gapless = false } = {}) {
  vi.spyOn(console, "log").mockImplementation(() => {});
  const fleet = { now: START, alarmAt: Number.POSITIVE_INFINITY, mostRequests: 0 };
  host.now = () => fleet.now;
  const wake = (at = Number.POSITIVE_INFINITY) => {
    fleet.alarmAt = Math.min(fleet.alarmAt, at);
  };
  const object = { rows: new MapRows(), now: host.now, atomically: (work) => work(), wake };
  const policy = { repositories: { fleet: { ...host.settings, ...(gapless && { type: "gitea" }) } } };
  const config = readConfig({ HOLDUP_CONFIG: JSON.stringify(policy), HOLDUP_REPOSITORY_FLEET_TOKEN: host.token });
  const repositories = new Repositories(object, config, new Records(object.rows, () => undefined));
  const runner = new Runner(object, repositoryJobs({ ...object, repositories, metrics: new Metrics(object.rows) }));
  return Object.assign(fleet, {
    async pass(ms) {
      const until = fleet.now + ms;
      for (runner.arm(); fleet.alarmAt <= until; ) {
        Object.assign(fleet, { now: Math.max(fleet.now, fleet.alarmAt), alarmAt: Number.POSITIVE_INFINITY });
        const before = host.gate.calls.length;
        runner.start();
        await runner.idle();
        fleet.mostRequests = Math.max(fleet.mostRequests, host.gate.calls.length - before);
      }
      fleet.now = until;
    },
    /** A commit arrives in every cluster, and a minute later it is live, or has broken something. */
    async rollOut(name, end = { status: "live" }) {
      const news = { source: SOURCE, sha: host.push(name).sha, arrivedAt: fleet.now, incidents: [], uncountedCount: 0 };
      for (const cluster of CLUSTERS) repositories.accept(cluster, [{ ...news, status: "rolling" }]);
      await fleet.pass(MINUTE);
      for (const cluster of CLUSTERS) repositories.accept(cluster, [{ ...news, ...end }]);
      return news.sha;
    },
    shown: (sha) => [...new Set(CLUSTERS.map((cluster) => host.statuses(sha, cluster).at(-1)?.state))],
  });
}

test("a bot's commits to 50 clusters stay within GitHub's limits: failures first, then the newest commit's end", async () => {
  const github = await startGithub();
  const fleet = fleetOn(github);
  const shas = [];
  for (let count = 0; count < 25; count++) {
    shas.push(await fleet.rollOut(`bump ${count}`));
    await fleet.pass(2 * MINUTE);
  }
  expect(github.statuses(shas[0], "edge-49").map(({ state }) => state)).toEqual(["pending", "success"]);
  expect(github.written.filter(({ at, state }) => at > START + 10 * MINUTE && state === "pending")).toEqual([]);

  const broken = await fleet.rollOut("broken", { status: "held", blame: "alone" });
  await fleet.pass(MINUTE);
  expect(fleet.shown(broken)).toEqual(["failure"]);

  const [newest, calmAt] = [await fleet.rollOut("fix"), fleet.now];
  await fleet.pass(20 * MINUTE);
  expect(fleet.shown(newest)).toEqual(["success"]);
  expect(github.written.filter(({ at, sha }) => at > calmAt && sha !== newest)).toEqual([]);

  // What was overtaken is dropped, but no commit is left pending.
  await fleet.pass(3 * HOUR);
  expect(shas.flatMap(fleet.shown)).not.toContain("pending");
  expect(github.written.length).toBeLessThan(700);
  expect(github.violations).toEqual([]);
});

test("a limit that another program has used up is left alone for a minute", async () => {
  const github = await startGithub();
  const fleet = fleetOn(github);
  github.limitedUntil = START + 90_000;
  const sha = await fleet.rollOut("a");
  await fleet.pass(0.99 * MINUTE);
  expect(github.gate.calls).toHaveLength(2);
  await fleet.pass(MINUTE);
  expect(fleet.shown(sha)).toEqual(["success"]);
});

test("a host with room gets every status", async () => {
  const gitlab = await startGitlab();
  const fleet = fleetOn(gitlab);
  const shas = [await fleet.rollOut("a"), await fleet.rollOut("b"), await fleet.rollOut("c")];
  await fleet.pass(MINUTE);
  expect([shas.flatMap(fleet.shown), gitlab.violations]).toEqual([["success", "success", "success"], []]);
});

test("one alarm stays within Cloudflare's 50 requests, on a host that needs no pause between them", async () => {
  const host = await startGithub();
  host.settings.api = `${host.gate.origin}/api/v3`;
  const fleet = fleetOn(host, { gapless: true });
  expect(fleet.shown(await fleet.rollOut("a"))).toEqual(["pending"]);
  expect(fleet.mostRequests).toBeLessThanOrEqual(36);
});
