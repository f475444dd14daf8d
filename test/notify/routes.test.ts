import { expect, test } from "vitest";
import { holdup, jsonLines } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { at, every, play } from "../support/timetable.ts";

const destinations = { oncall: { type: "pagerduty" } };
const failing = (metadata?) => ({
  ...f.timesOut("infra", "a", f.MINUTE, "DaemonSet/security/agent"),
  metadata: { revision: f.sha("a"), ...metadata },
});
const apps = (count) => Array.from({ length: count }, (_, index) => f.waits(`app-${index}`, "a"));
const BILLING = f.waits("shop/billing", "a", { team: "payments" });
const CASCADE = [
  ["0:01", apps(6), BILLING],
  ["1:00", failing({ team: "platform" })],
];

/** Where each post went. */
const places = ({ posts, elsewhere }) =>
  [
    ...posts.map(({ channel = "default" }) => channel),
    ...elsewhere.filter(({ method }) => method === "post").map(({ to }) => to),
  ].sort();

test.each([
  ["no routes", [], ["default"]],
  ["the first match", [{ cluster: "dev", channel: "C0DEV" }, { channel: "C0ONE" }, { channel: "C0TWO" }], ["C0ONE"]],
  ["several clusters", [{ cluster: "dev, pro*", channel: "C0ONE" }], ["C0ONE"]],
  ["several other clusters", [{ cluster: "dev,staging", channel: "C0ONE" }], ["default"]],
  ["state: failed", [{ state: "failed", to: ["oncall"] }], ["oncall"]],
  ["state: waiting", [{ state: "waiting", to: ["oncall"] }], ["default"]],
  ["after, reached", [{ after: "5m", to: ["oncall"] }], ["default", "oncall"]],
  ["after, not reached", [{ after: "15m", to: ["oncall"] }], ["default"]],
  ["after, for a channel", [{ after: "5m", channel: "C0LATE" }], ["C0LATE", "default"]],
  ["to: []", [{ cluster: "prod", to: [] }, { to: ["slack"] }], []],
  ["another destination alone", [{ to: ["oncall"] }], ["oncall"]],
  ["only routes that continue", [{ to: ["oncall"], continue: true }], ["default", "oncall"]],
  ["continue, then to: []", [{ to: ["oncall"], continue: true }, { to: [] }], ["oncall"]],
  ["one channel twice", [{ channel: "C0ONE", continue: true }, { channel: "C0ONE" }], ["C0ONE"]],
  ["minHeld, reached", [{ minHeld: 8, to: ["oncall"] }], ["oncall"]],
  ["minHeld, not reached", [{ minHeld: 9, to: ["oncall"] }], ["default"]],
  ["holds, by metadata", [{ holds: { metadata: { team: "pay*" } }, channel: "C0PAY", continue: true }], ["C0PAY", "default"]],
  ["holds, by namespace and name", [{ holds: { namespace: "shop", name: "bill*" }, channel: "C0PAY" }], ["C0PAY"]],
  ["holds, whose fields no one object fits", [{ holds: { namespace: "shop", name: "app-*" }, channel: "C0PAY" }], ["default"]],
])("%s", (_, routes, expected) => {
  const result = play(CASCADE, { destinations, routes });
  expect([places(result), result.incidents.length]).toEqual([expected, 1]);
});

test("a team that is held up learns that it is not their fault, and whose it is", () => {
  const { posts } = play(CASCADE, { routes: [{ holds: { metadata: { team: "payments" } }, channel: "C0PAY", continue: true }] });
  const textIn = (wanted) => posts.find(({ channel }) => channel === wanted).text;
  expect(textIn("C0PAY")).toContain(
    "billing only waits for this, and is not at fault. The fault is in DaemonSet security/agent (team: platform).",
  );
  expect(textIn(undefined)).not.toContain("not at fault");
  const own = play(CASCADE, { routes: [{ holds: { name: "*" } }] });
  expect(own.posts[0].text).not.toContain("not at fault");
});

test("a team whose wait has no known cause is not told that it is blameless", () => {
  const rows = [["0:00", f.heartbeat("other", "a")], ["0:01", apps(1)], ...every(1, 1, 8, [...apps(1), BILLING])];
  const { posts } = play(rows, { routes: [{ holds: { name: "billing" } }] });
  expect(posts[0].text).toContain("Those that wait include billing.");
  expect(posts[0].text).not.toContain("not at fault");
});

test("a team that only an earlier episode held is not told that it waits", () => {
  const rows = [
    ...CASCADE,
    ["3:00", apps(6), BILLING],
    ["5:00", f.passes("infra", "a"), f.heartbeat("infra", "a"), f.heartbeat("shop/billing", "a")],
    ["5:10", apps(6).map((_, index) => f.heartbeat(`app-${index}`, "a"))],
    ["20:00", failing(), apps(9)],
    ["23:00", apps(9)],
  ];
  const routes = [{ minHeld: 9, holds: { name: "billing" }, channel: "C0PAY", continue: true }];
  const result = play(rows, { routes });
  expect(result.incidents).toMatchObject([{ episodeCount: 2, heldCount: 10 }]);
  expect(places(result)).toEqual(["default"]);
});

test("routes that share a channel each get their mention", () => {
  const routes = [{ holds: { name: "billing" }, mention: "S0PAYMENTS", continue: true }, { mention: "here" }];
  expect(play(CASCADE, { routes }).posts).toMatchObject([{ text: expect.stringMatching(/<!subteam\^S0PAYMENTS> <!here>$/) }]);
});

test("an incident that grows past minHeld is then sent, and ended wherever it was told", () => {
  const routes = [{ minHeld: 5, to: ["oncall", "slack"], channel: "C0BIG" }];
  const { slack, elsewhere } = play(
    [
      ["1:00", failing()],
      ["3:00", apps(6)],
      ["9:00", f.passes("infra", "a")],
    ],
    { destinations, routes },
  );
  expect(elsewhere.map(({ reason }) => reason)).toEqual(["new-incident", "recovered"]);
  expect(Date.parse(elsewhere[0].at)).toBeGreaterThan(at("3:00"));
  expect(
    slack
      .filter(({ reason }) => reason === "recovered")
      .map(({ channel }) => channel)
      .sort(),
  ).toEqual(["C0BIG", undefined]);
});

test("a later episode that stays below minHeld pages nobody", () => {
  const well = [f.passes("infra", "a"), ...apps(6).map(({ involvedObject }) => f.heartbeat(involvedObject.name, "a"))];
  const routes = [{ minHeld: 5, to: ["oncall"], continue: true }];
  const { replies, elsewhere } = play(
    [
      ["1:00", failing(), apps(6)],
      ["5:00", well],
      ["20:00", failing()],
    ],
    { destinations, routes },
  );
  expect([replies, elsewhere].map((sent) => sent.map(({ reason }) => reason))).toEqual([
    ["recovered", "reopened"],
    ["new-incident", "recovered"],
  ]);
});

test("a mention that a grown incident earns comes as a reply, not as a second message", () => {
  const { posts, replies } = play(
    [
      ["1:00", failing()],
      ["3:00", apps(6)],
    ],
    { routes: [{ minHeld: 5, mention: "here" }] },
  );
  expect([posts.length, posts[0].text.includes("<!here>")]).toEqual([1, false]);
  expect(replies).toMatchObject([{ reason: "mention-added", text: expect.stringContaining("<!here>") }]);
});

test("a posted incident keeps its channel when its revised root fits another route", () => {
  const rows = [
    ["1:00", f.timesOut("web", "a", f.MINUTE, "HelmRelease/apps/web")],
    ["3:00", f.upgradeTimesOut("apps/web", "StatefulSet/database/pg")],
  ];
  const result = play(rows, { routes: [{ namespace: "database", channel: "C0DATA" }] });
  expect([result.roots, places(result)]).toEqual([["StatefulSet/database/pg"], ["default"]]);
});

test("replay shows where each message would go, and needs no key", async () => {
  const policy = { destinations, routes: [{ to: ["oncall", "slack"], channel: "C0OPS" }] };
  const input = jsonLines([f.stamped(failing(), f.START)]);
  const { stdout } = await holdup("replay -", { input, env: { HOLDUP_CONFIG: JSON.stringify(policy) } });
  expect(stdout).toMatch(/post \(new-incident\) to slack, channel C0OPS\n.*post \(new-incident\) to oncall\n/s);
});
