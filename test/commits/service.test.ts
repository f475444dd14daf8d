import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { against } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { expectProblem, startService } from "../support/service.ts";
import { BROKEN, beats, hex, mended } from "./support.ts";

const COMMITS = "/v1/clusters/prod/commits";

async function brokenService(options?) {
  const service = await startService(options);
  await service.play([...BROKEN, ["5:00"]]);
  return service;
}

test("the routes list commits newest first, find one by its digits, and keep them across a restart", async () => {
  const service = await brokenService();
  const [{ id, keptCommits }] = await service.incidents();
  expect(keptCommits).toMatchObject({ count: 1, commits: [{ revision: f.sha("b") }] });
  await service.restart();
  expect(await service.all(`${COMMITS}?limit=1`, "commits")).toMatchObject([
    { revision: f.sha("b"), status: "held", liveAt: null, pendingCount: 2, heldBy: [id] },
    { revision: f.sha("a"), status: "live", arrivedAt: "2026-01-05T14:00:00Z", liveAt: "2026-01-05T14:00:45Z" },
  ]);
  await service.play([["6:00", mended("b")], ["6:10"]]);
  expect(await service.get(`${COMMITS}/${hex("b").slice(0, 7).toUpperCase()}`)).toMatchObject({ status: "live", heldBy: [id] });
});

test("a bad SHA gets 400 and says which fault it has, and what is unknown gets 404 and says why", async () => {
  const service = await startService();
  const twin = (last) => ({ ...f.commit("a", "Twin"), metadata: { revision: `main@sha1:${"a".repeat(39)}${last}` } });
  await service.play([
    ["0:00", twin(1)],
    ["1:00", twin(2)],
  ]);
  await service.play([["1:00", f.buildFails("web", "a")], ["2:00"]], { cluster: "terse" });
  const get = (path) => service.call("GET", path);
  await expectProblem(get(`${COMMITS}/abc123`), 400, /too short/);
  await expectProblem(get(`${COMMITS}/main`), 400, /not hex/);
  await expectProblem(get(`${COMMITS}/${"a".repeat(65)}`), 400, /too long/);
  await expectProblem(get(`${COMMITS}/aaaaaaa`), 400, /fits 2 commits/);
  await expectProblem(get(`${COMMITS}/bbbbbbb`), 404, /not seen bbbbbbb in prod. Flux has not fetched it/);
  await expectProblem(get("/v1/clusters/terse/commits/bbbbbbb"), 404, /only errors/);
  await expectProblem(get("/v1/clusters/prd/commits"), 404, /no cluster prd. The known ones: prod and terse/);
});

test("/holdup SHA says where a commit is live, and what holds it", async () => {
  const service = await brokenService({
    variables: { SLACK_SIGNING_SECRET: "signing", HOLDUP_PUBLIC_URL: "https://holdup.example.com" },
  });
  await service.play([["5:00", f.commit("b", "Break <b>it</b>"), beats("b", "web")], ["6:00"]], { cluster: "dev" });
  const ask = async (text) => {
    const [body, timestamp] = [String(new URLSearchParams({ text })), String(Math.floor(Date.now() / 1000))];
    const signature = `v0=${createHmac("sha256", "signing").update(`v0:${timestamp}:${body}`).digest("hex")}`;
    const headers = { "x-slack-request-timestamp": timestamp, "x-slack-signature": signature };
    return (await (await fetch(`${service.url}/slack/commands`, { method: "POST", headers, body })).json()).text;
  };
  expect(await ask(hex("b"))).toMatch(
    /^🔴 "Break &lt;b&gt;it.* is live in 1 of 2 clusters.*\n🔴 prod: it is held: 1 of 3.*\nHeld by: .*dns.*\n.*web waits.*\n🟢 dev/,
  );
  expect(await ask(`${hex("a")} pr*`)).toMatch(/^🟢 prod: "First" \(\w{7}\) is live, after 45 s, in 3 Kustomizations$/);
  expect(await ask("abcdef0")).toMatch(/^⚪ Holdup has not seen abcdef0 in dev and prod/);
  expect(await ask("abcde")).toMatch(/too short/);
  expect(await ask("abcdefz")).toMatch(/is not hex.*Nor is it a cluster. The known ones: dev and prod/);
  expect(await ask("abcdef0 prd")).toMatch(/no cluster prd/);
  expect(await ask("dev")).toBe("Nothing is held up in dev.");
});

test("one commit is told across the fleet, and a cluster that lacks it gives the true reason", async () => {
  const service = await brokenService();
  await service.send([f.commit("b", "Break ##[error]it"), beats("b", "web")].flat(), { cluster: "dev" });
  await service.send([f.buildFails("web", "a")], { cluster: "terse" });
  await service.send([f.commit("a", "First"), f.gitFails("flux-system", "git.example.com", "i/o timeout")], {
    cluster: "cut-off",
  });
  await service.advance("7:00");
  const { clusters } = await service.get(`/v1/commits/${encodeURIComponent(f.sha("b"))}`);
  expect(clusters.map(({ cluster, commit, doubt }) => [cluster, commit?.status ?? doubt])).toEqual([
    ["prod", "held"],
    ["dev", "live"],
    ["cut-off", "source-fails"],
    ["terse", "errors-only"],
  ]);
  await expectProblem(service.call("GET", `/v1/commits/${hex("b")}?cluster=dev,prd*`), 404, /no cluster prd\*/);
  const run = against(service);
  const [all, list] = await Promise.all([run(`commits ${f.sha("b")}`), run("commits --cluster dev")]);
  expect(all.stdout).toMatch(
    /is live in 1 of 4 clusters\n🔴 prod: it is held.*🟢 dev.*⚪ cut-off: not seen. A source .*only errors/s,
  );
  expect(list.stdout).toContain("Break ## [error]it");
});

test("commits prints each commit, and show --markdown writes an incident up with a cluster's text as text", async () => {
  const service = await brokenService();
  await service.play([["6:00", mended("b")], ["7:00"]]);
  const run = against(service);
  const [{ id }] = await service.incidents();
  const [list, one, writeUp] = await Promise.all([
    run("commits"),
    run(`commits ${hex("b")} --cluster prod`),
    run(`show ${id} --markdown`),
  ]);
  expect(list.stdout).toMatch(new RegExp(`live +4 min +3/3 +${id} +Break.*\\n.* live +45 s +3/3 +First`));
  expect(one.stdout).toContain(`It caused an incident: holdup show ${id}`);
  expect(writeUp.stdout.match(/^## .*/gm)).toEqual(
    ["What happened", "Impact", "Timeline", "Commits held", "The change that prevents it"].map((title) => `## ${title}`),
  );
  expect(writeUp.stdout).toContain("It held 2 Kustomizations: 8 min of blocked delivery");
  expect(writeUp.stdout).toContain(`| ${hex("b").slice(0, 7)} | 2026-01-05 14:02:00 | Break \\<b\\>it\\</b\\> |`);
  expect(writeUp.stdout).not.toContain("<b>");
});

test("incidents takes a search, a length of time and a pattern of clusters, and shows a silence", async () => {
  const service = await startService({ start: Date.now() - 10 * f.MINUTE });
  await service.call("POST", "/v1/silences", { cluster: "prod-eu", duration: "1h", author: "Ann", reason: "a move" });
  for (const cluster of ["prod-eu", "dev"])
    await service.send([f.timesOut("gate", "a", f.MINUTE, "Deployment/net/envoy"), f.buildFails("shop", "a")], { cluster });
  await service.play([["1:00", beats("a", "web")], ["2:00"]]);
  const run = against(service);
  const [found, none] = await Promise.all([
    run("incidents --search Envoy --since 7d --cluster prod-*"),
    run("incidents --search nginx"),
  ]);
  expect(found.stdout.trim().split("\n").slice(1)).toEqual([expect.stringMatching(/prod-eu .* open, silenced .*envoy$/)]);
  expect(none.stdout).toBe("No incidents fit.\n");
});
