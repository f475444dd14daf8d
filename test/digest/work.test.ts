import { expect, test } from "vitest";
import { digestText } from "../../src/cli/print.ts";
import { digestSchema } from "../../src/digest/digest.ts";
import { digestOf, hour, summary } from "./support.ts";

const WEEK = 7 * 24;
const NARROW = { id: "narrow-health-checks", summary: "let infra check only what its dependents need." };
const PROBE = { id: "add-startup-probe", summary: "give web a startup probe." };
const fixed = { recovery: "fixed" };

test("a top row says what failed and why, whose it is, what would have prevented it, and what that would have saved", () => {
  const digest = digestOf([
    summary("a", "web", hour(-3 * WEEK), hour(1 - 3 * WEEK)),
    summary("b", "web", hour(1), hour(2), { count: 10, advice: [NARROW] }),
    summary("c", "web", hour(5), hour(7), {
      count: 10,
      advice: [PROBE, NARROW],
      why: "it is killed",
      metadata: { team: "shop" },
    }),
    summary("d", "db", hour(1), hour(2), { count: 3, advice: [NARROW] }),
  ]);
  expect(digestSchema.parse(digest).weeks.map(({ blockedMinutes }) => blockedMinutes)).toEqual([0, 0, 0, 0, 60, 0, 0, 1980]);
  expect(digestText(digest).split("\n").slice(1, 7)).toEqual([
    "1. Deployment apps/web (prod, team shop): 1,800 min blocked, 2 episodes in 2 incidents, 2 flakes, failed in 2 of 8 weeks (workload-not-ready)",
    "Why: it is killed",
    `To prevent it: ${NARROW.summary} That would have saved 1,620 min.`,
    "2. Deployment apps/db (prod, namespace apps): 180 min blocked, 1 episode, 1 flake, new (workload-not-ready)",
    `To prevent it: ${NARROW.summary} That would have saved 120 min.`,
    `One change would have saved 1,740 min over several roots in prod: ${NARROW.summary}`,
  ]);
});

test.each([
  [{ cause: "build-failed", byCommit: true, ...fixed }, /flux build/],
  [{ byCommit: true, ...fixed }, /test cluster/],
  [{ cause: "build-failed", ...fixed }, /^$/],
  [{ byCommit: true }, /^$/],
  [{ cause: "source-auth", byCommit: true, ...fixed }, /^$/],
])("a check before merging is offered only for a bad commit: %o", (facts, words) => {
  expect(digestOf([summary("a", "web", hour(1), hour(2), facts)]).ranking[0].prevention?.summary ?? "").toMatch(words);
});

test("last week's top rows are followed up, and only what was seen fixed is said to have stayed well", () => {
  const lastWeek = (id, name, hours, more?) => summary(id, name, hour(-50), hour(hours - 50), more);
  const longAgo = (id, name, more?) => summary(id, name, hour(-3 * WEEK), hour(1 - 3 * WEEK), { ...fixed, ...more });
  const silent = { cluster: "edge", cause: "cluster-silent", root: { kind: "Cluster", name: "edge" } };
  const summaries = [
    longAgo("a1", "well"),
    longAgo("a2", "back-on-monday"),
    longAgo("a3", "out-of-the-check", { recovered: false }),
    longAgo("a4", "stored-earlier", { recovered: undefined }),
    longAgo("a5", "in-a-silent-cluster", { cluster: "edge" }),
    longAgo("a6", "in-a-forgotten-cluster", { cluster: "lab" }),
    longAgo("a7", "flake", { recovery: "self-healed" }),
    lastWeek("b1", "again", 3),
    lastWeek("b2", "mended", 2, fixed),
    lastWeek("b3", "closed", 1, { recovery: "unknown" }),
    summary("c1", "again", hour(167)),
    summary("c2", "back-on-monday", hour(WEEK + 0.5)),
    summary("c3", "edge", hour(100), undefined, silent),
  ];
  const digest = digestOf(summaries, { followed: ["prod", "edge"] });
  expect(digest.stayedWell.map(({ root }) => root.name)).toEqual(["mended", "well"]);
  expect(digestText(digest).match(/^(Last week|Fixed).*/gm)).toEqual([
    "Last week's no. 1, Deployment apps/again (prod): 60 min blocked, down from 180 min; still open.",
    "Last week's no. 2, Deployment apps/mended (prod): fixed; no incident this week.",
    "Last week's no. 3, Deployment apps/closed (prod): no recovery seen; no incident this week.",
    "Fixed, and no incident since: Deployment apps/well (prod, 2025-12-15).",
  ]);
});

test("two weeks that differ are not called alike because neither blocked a minute", () => {
  const source = (id, from, to) => summary(id, "web", hour(from), hour(to), { count: 0 });
  const text = digestText(digestOf([source("a", -9, -8), source("b", 1, 4), source("c", 5, 6)]));
  expect(text).toContain("2 incidents blocked no delivery, against 1 incident the week before");
  expect(text).toContain("failed for 4 h, up from 1 h");
  expect(text).not.toMatch(/as last week|as much as/);
});

const SHOP = { name: "shop", holds: { metadata: { team: "shop" } } };
const held = (team, ...names) => ({ namespace: "flux-system", metadata: { team }, names });

test("a team's digest has what it caused apart from what it suffered, and an outage is not the fault of who reports it", () => {
  const reporter = { kind: "HelmRelease", namespace: "shop", name: "cart" };
  const outage = { cause: "webhook-unavailable", root: { kind: "Deployment", namespace: "policy", name: "hook" }, reporter };
  const digest = digestOf(
    [
      summary("a", "cart", hour(1), hour(2), {
        count: 3,
        metadata: { team: "shop" },
        held: [held("shop", "cart"), held("ads", "x", "y")],
      }),
      summary("b", "dns", hour(1), hour(2), {
        count: 9,
        advice: [NARROW],
        metadata: { team: "base" },
        held: [held("shop", "cart", "pay")],
      }),
      summary("c", "hook", hour(1), hour(2), { ...outage, metadata: { team: "shop" }, held: [held("shop", "cart")] }),
      summary("d", "ads", hour(1), hour(9), { metadata: { team: "ads" }, held: [held("ads", "x")] }),
    ],
    { team: SHOP },
  );
  const text = digestText(digest);
  expect(text).toContain("for shop: your 1 incident cost 180 min of blocked delivery; the faults of others cost you 180 min");
  expect(text).toContain("Held up by Deployment apps/dns (prod, team base): 120 min blocked");
  expect(text).toContain("Held up by Deployment policy/hook (prod, namespace policy): 60 min blocked");
  expect(text).not.toMatch(/apps\/ads|To prevent/);
});

test("a team is not told of a quiet week by summaries that do not say whom they held", () => {
  const digest = digestOf([summary("a", "dns", hour(1), hour(2), { held: undefined })], { team: SHOP });
  expect(digestText(digest)).toContain("in the part that Holdup's records cover");
});
