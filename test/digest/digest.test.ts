import { expect, test } from "vitest";
import { digestText } from "../../src/cli/print.ts";
import { iso } from "../../src/incident/time.ts";
import { HOUR, MINUTE, SECOND } from "../support/flux.ts";
import { digestOf, hour, period, previous, summary } from "./support.ts";

test("a row has all its incidents, and what is still open is listed, oldest first", () => {
  const digest = digestOf([
    summary("a", "web", hour(1), hour(4)),
    summary("b", "web", hour(9), hour(9) + 3 * MINUTE),
    summary("c", "newer", hour(160)),
    summary("d", "older", previous.from),
    summary("e", "next-week", period.to + MINUTE),
  ]);
  expect(digest.ranking.find(({ root }) => root.name === "web")).toMatchObject({
    incident: "b",
    incidents: ["b", "a"],
    blockedMinutes: 183,
  });
  expect(digestText(digest)).toContain("183 min blocked, 2 episodes in 2 incidents, 2 flakes, new (workload-not-ready)");
  expect(digestText(digest)).toContain(
    "Still open: Deployment apps/older (prod, since 2025-12-29) and Deployment apps/newer (prod, since 2026-01-11).",
  );
});

test("a start in 1970 counts from when Holdup learnt of the incident, and in no earlier week", () => {
  const digest = digestOf([summary("a", "web", 0, hour(2), { openedAt: iso(hour(1)) })]);
  expect([digest.totals.blockedMinutes, digest.previous.incidents]).toEqual([60, 0]);
});

test("an incident that was silenced, or routed to nobody, is no blip", () => {
  const unposted = (id, lengthMs, more?) => summary(id, id, hour(1), hour(1) + lengthMs, { posted: false, ...more });
  const silenced = { until: iso(hour(9)), by: "Ann", reason: "a move" };
  const digest = digestOf([unposted("a", SECOND), unposted("b", SECOND, { silenced }), unposted("c", HOUR)], {
    postedWithinMs: () => MINUTE,
  });
  expect(digestText(digest)).toContain("Not posted: 1 silenced incident and 1 blip.");
});

test.each([
  [{}, "2026-W02 was quiet"],
  [{ recordedSince: hour(50) }, "in the part that Holdup's records cover"],
  [{ recordedSince: period.to }, "Holdup has no record of 2026-W02"],
  [{ now: period.from - HOUR }, "2026-W02 has not begun"],
])("a week without incidents, given %o, says: %s", (options, words) => {
  expect(digestText(digestOf([], options))).toContain(words);
});

test("delivery counts a commit once however many clusters it went to, and by the slowest of them", () => {
  const commit = (sha, seconds, more?) => ({ sha, at: hour(1), tookMs: seconds && seconds * SECOND, ...more });
  const commits = [
    commit("a", 10),
    commit("a", 30),
    commit("b", 50),
    commit("c", 600, { held: true }),
    commit("d", 5),
    commit("d", undefined),
    commit("u", undefined, { unverified: true }),
    commit("e", 20, { at: hour(-1) }),
  ];
  expect(digestText(digestOf([], { commits }))).toContain(
    "Delivery: 5 commits, live in a median of 50 s and at most 10 min, 1 held, 1 unverified, 1 more not seen to go live. The week before: 1 commit, live in 20 s, none held.",
  );
});
