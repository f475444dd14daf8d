import { expect, test } from "vitest";
import { HOUR, MINUTE, START } from "../support/flux.ts";
import { hubOn } from "./hub.ts";
import { startGithub, startGitlab } from "./servers.ts";

const CLUSTERS = Array.from({ length: 50 }, (_, index) => `edge-${index}`);
const SOURCE = { kind: "GitRepository", namespace: "flux-system", name: "flux-system" };

function fleetOn(host) {
  const hub = hubOn(host, START);
  return Object.assign(hub, {
    pass: (ms) => hub.advance(hub.now + ms),
    /** A commit arrives in every cluster, and a minute later it is live, or has broken something. */
    async rollOut(name, end = { status: "live" }) {
      const news = { source: SOURCE, sha: host.push(name).sha, arrivedAt: hub.now, incidents: [], uncountedCount: 0 };
      for (const cluster of CLUSTERS) hub.repositories.accept(cluster, [{ ...news, status: "rolling" }]);
      await hub.advance(hub.now + MINUTE);
      for (const cluster of CLUSTERS) hub.repositories.accept(cluster, [{ ...news, ...end }]);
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
  // Gitea takes a status as GitHub does.
  Object.assign(host.settings, { type: "gitea", api: `${host.gate.origin}/api/v3` });
  const fleet = fleetOn(host);
  expect(fleet.shown(await fleet.rollOut("a"))).toEqual(["pending"]);
  expect(fleet.mostRequests).toBeLessThanOrEqual(36);
});

test("what is long done is forgotten", async () => {
  const fleet = fleetOn(await startGitlab());
  await fleet.rollOut("a");
  await fleet.pass(MINUTE);
  const marks = () => fleet.rows.list(`${fleet.repositories.all[0].prefix}statuses`).length;
  fleet.repositories.tidy(fleet.now + HOUR);
  expect(marks()).toBe(50);
  fleet.repositories.tidy(fleet.now + 25 * HOUR);
  expect(marks()).toBe(0);
});
