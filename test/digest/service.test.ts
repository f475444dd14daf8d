import { expect, test } from "vitest";
import { BROKEN, beats, mended } from "../commits/support.ts";
import * as f from "../support/flux.ts";
import { expectProblem, startWithSlack } from "../support/service.ts";

const WEEK = 7 * 24 * f.HOUR;

const dependingOn = (name, missing) => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { namespace: "flux-system", name },
  spec: { interval: "10m", dependsOn: [{ name: missing }] },
});

test("the posted digest has the chosen clusters' delivery, names a hazard once, and has no record of a cluster before it spoke", async () => {
  const { service, slack } = await startWithSlack({ policy: { silentAfter: "100d", digest: { clusters: ["prod*"] } } });
  await service.play([...BROKEN, ["6:00", mended("b")], ["7:00"]]);
  await service.send({ items: [dependingOn("shop", "databse")] }, { cluster: "prod-eu" });
  await service.play([["7:00", f.commit("x", "Try"), beats("x", "web"), { items: [dependingOn("lab", "nothing")] }], ["9:00"]], {
    cluster: "dev",
  });

  const digestOf = (cluster) => service.get(`/v1/digest?week=2026-W02&cluster=${cluster}`);
  expect((await digestOf("")).delivery.current).toMatchObject({ commits: 3, held: 1, slowestSeconds: 240 });
  expect(await digestOf("dev")).toMatchObject({ delivery: { current: { commits: 1 } }, hazard: { cluster: "dev" }, ranking: [] });
  expect((await digestOf("prd")).coverage).toBe("none");

  await service.advance(f.START + 2 * WEEK);
  const [first, second] = slack.posts.filter(({ text }) => text.startsWith("📊")).map(({ text }) => text);
  expect(first).toMatch(
    /^📊 2026-W02 in prod\*: 1 incident.*Delivery: 2 commits, .* 1 held.*worst hazard not named before \(in prod-eu\).*databse/s,
  );
  expect(second).toMatch(
    /was quiet.*\nLast week's no. 1, Deployment infra.dns .*no incident this week.\nDelivery: No commits. The week before: 2 commits.*held.$/,
  );
  expect((await digestOf("prod-*")).hazard).toMatchObject({ id: "missing-dependency", cluster: "prod-eu" });

  await service.play([["336:00:00", beats("x", "web")], ["336:01:00"]], { cluster: "new" });
  const coverageOf = async (cluster) => (await service.get(`/v1/digest?week=2026-W03&cluster=${cluster}`)).coverage;
  expect([await coverageOf("dev"), await coverageOf("new")]).toEqual(["whole", "none"]);
});

test("a week in which no cluster was connected is not called quiet, and not posted", async () => {
  const { service, slack } = await startWithSlack();
  await service.advance(f.START + 2 * WEEK);
  expect([(await service.get("/v1/digest?week=2026-W03")).coverage, slack.posts]).toEqual(["none", []]);
});

test("each team's digest goes to its channel, once", async () => {
  const teams = Object.fromEntries(
    ["shop", "base"].map((team) => [team, { holds: { metadata: { team } }, channel: `C0${team.toUpperCase()}` }]),
  );
  const { service, slack } = await startWithSlack({ policy: { silentAfter: "100d", digest: { teams } } });
  for (const { channel } of Object.values(teams)) slack.channels.add(channel);
  const failure = f.timesOut("infra", "a", f.MINUTE, "Deployment/net/dns");
  failure.metadata.team = "base";
  const waiting = [f.waits("cart", "a", { team: "shop" }), f.waits("docs", "a")];
  const beating = ["infra", "cart", "docs"].map((name) => f.heartbeat(name, "a"));
  await service.play([["1:00", failure, waiting], ["3:00", waiting], ["10:00", f.passes("infra", "a"), beating], ["11:00"]]);
  await service.advance(f.START + WEEK);
  await service.restart();
  await service.advance(f.START + WEEK + f.HOUR);
  const textsIn = (channel) => slack.posts.filter((post) => post.channel === channel).map(({ text }) => text);
  expect(textsIn("C0BASE")).toEqual([
    expect.stringMatching(/your 1 incident cost 30 min.*\n1\. Deployment net\/dns \(prod, team base\)/),
  ]);
  expect(textsIn("C0SHOP")).toEqual([
    expect.stringMatching(/you caused no incident; the faults of others cost you 10 min\nHeld up by/),
  ]);
  expect((await service.get("/v1/digest?team=Shop")).suffered.totals.blockedMinutes).toBe(10);
  await expectProblem(service.call("GET", "/v1/digest?team=constructor"), 404, /has no team constructor/);
});
