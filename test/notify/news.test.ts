// Bad news notifies: it is never only an edit of an older message.
import { describe, expect, test } from "vitest";
import { HOUR, MINUTE, sha } from "../support/flux.ts";
import { deployment, Told } from "./told.ts";

const PAGED = { destinations: { oncall: { type: "pagerduty" } }, routes: [{ to: ["slack", "oncall"], mention: "here" }] };
const [WEB, DB, CACHE] = ["web", "db", "cache"].map(deployment);
const blaming = (name, range?) => ({ evidence: { commit: { revision: sha(name), range } } });
const reasons = (calls) => calls.map(({ reason }) => reason);
const loud = (text) => [{ broadcast: true, text: expect.stringContaining(text) }];

/** An incident whose post is some time ago. */
function posted(fields = {}, { settings = PAGED, ago = HOUR } = {}) {
  const told = new Told(settings);
  told.fails("a", fields);
  told.wait(ago);
  for (const call of told.sent) call.seen = true;
  return told;
}

describe("clusters", () => {
  const OOM = { why: "web is killed for memory" };

  test.each([
    ["another commit", blaming("x"), blaming("y"), 2],
    ["another reason", OOM, { why: "the image web:2 does not exist" }, 2],
    ["another exit code", { why: "web exits with 1" }, { why: "web exits with 137" }, 2],
    ["the same commit", blaming("x"), blaming("x"), 1],
    ["the same commit among later ones", blaming("x"), blaming("z", { count: 3, from: sha("x") }), 1],
    ["nothing known of one", { ...blaming("x"), ...OOM }, {}, 1],
    ["a deeper form of one reason", { why: "web exits with 1" }, { why: 'web exits with 1: "no config"' }, 1],
    ["one reason on more nodes", { why: "0/3 nodes fit: 3 Insufficient cpu" }, { why: "0/9 nodes fit: 9 Insufficient cpu" }, 1],
  ])("with %s", (_, staging, prod, count) => {
    const told = new Told(PAGED);
    told.fails("a", { cluster: "staging", ...staging });
    told.fails("b", prod);
    told.wait(HOUR);
    for (const to of ["slack", "oncall"]) expect(reasons(told.notified(to))).toEqual(Array(count).fill("new-incident"));
  });

  test.each(["a", "b"])("a difference that is learnt later, of %s, gives the later cluster a message of its own", (last) => {
    const told = posted({ cluster: "staging" });
    told.fails("b");
    told.wait(10 * MINUTE);
    for (const id of [last === "a" ? "b" : "a", last]) told.change(id, { why: `the reason of ${id}` });
    told.wait(HOUR);
    for (const to of ["slack", "oncall"])
      expect(told.notified(to).filter(({ method }) => method === "post")).toMatchObject([
        { ids: ["b"], text: expect.stringMatching(/^🔴 prod:/) },
      ]);
    expect(told.sent.findLast(({ method }) => method === "update").text).toMatch(/^🔴 staging:/);
  });

  test("two commits on four clusters are two messages", () => {
    const told = new Told();
    for (const [index, name] of [..."xyxy"].entries()) told.fails(`i${index}`, { cluster: `edge-${index}`, ...blaming(name) });
    told.wait(HOUR);
    expect(told.notified().map(({ ids }) => ids.join())).toEqual(["i0,i2", "i1,i3"]);
  });

  test.each([
    [2 * MINUTE, []],
    [5 * MINUTE, [{ ...loud("It has now reached edge-0, edge-1 and edge-2.")[0], mentions: ["here"] }]],
  ])("those that join a message after %i ms", (ago, expected) => {
    const told = posted({ cluster: "staging" }, { ago });
    for (const index of [0, 1, 2]) {
      told.fails(`i${index}`, { cluster: `edge-${index}` });
      told.wait(0.6 * MINUTE);
    }
    told.wait(HOUR);
    expect(told.notified()).toMatchObject(expected);
  });

  test("one that fails beside a silenced message gets its own, however fresh that is", () => {
    const told = posted({ cluster: "staging" }, { ago: MINUTE });
    told.silence({ cluster: "staging" }, HOUR);
    told.fails("b");
    told.wait(MINUTE);
    expect(told.notified()).toMatchObject([{ reason: "new-incident", ids: ["b"] }]);
  });

  test("one that recovers and fails again, while the others keep the message open, is told", () => {
    const told = posted({ cluster: "staging" }, { ago: 0 });
    const prod = told.fails("b");
    told.wait(HOUR);
    told.end(prod);
    told.wait(10 * MINUTE);
    told.reopen("b");
    told.wait(HOUR);
    expect(told.notified().slice(1)).toMatchObject(loud("reached prod"));
  });
});

describe("one incident", () => {
  test("a new blocker is named to the channel, and pages, though the incident was acknowledged", () => {
    const told = posted({ acknowledged: { by: "oncall", at: "2026-01-05T14:00:00Z" } });
    told.change("a", { blockers: [WEB, DB] });
    told.wait(HOUR);
    expect(told.notified()).toMatchObject(loud("Newly in the way: Deployment apps/db."));
    expect(told.notified("oncall")).toMatchObject([{ reason: "new-fault", worse: { faults: [{ ref: DB }] } }]);
  });

  test("a list that flaps is told once, and one that grows without end ever more rarely", () => {
    const told = posted();
    for (let round = 0; round < 10; round++) {
      told.change("a", { blockers: round % 2 ? [WEB] : [WEB, DB] });
      told.wait(5 * MINUTE);
    }
    expect(told.notified()).toHaveLength(1);
    const blockers = [WEB];
    for (let minute = 0; minute < 120; minute += 3) {
      told.change("a", { blockers: [...blockers, deployment(`job-${minute}`)] });
      blockers.push(deployment(`job-${minute}`));
      told.wait(3 * MINUTE);
    }
    expect(told.notified().length).toBeLessThanOrEqual(6);
  });

  test.each([
    [3 * MINUTE, "other", 0],
    [3 * MINUTE, "web", 1],
    [HOUR, "other", 1],
  ])("another workload of the same release, after %i ms and a silence of %s", (ago, name, count) => {
    const told = posted({ evidence: { reporter: { kind: "HelmRelease", namespace: "apps", name: "web" } } }, { ago });
    told.silence({ name }, HOUR);
    told.change("a", { blockers: [WEB, DB] });
    told.wait(HOUR);
    expect(told.notified()).toHaveLength(count);
  });

  test("a blocker that a merged incident's message has named is no news", () => {
    const told = posted();
    told.fails("b", { name: "db" });
    told.wait(10 * MINUTE);
    told.change("a", { blockers: [WEB, DB] });
    told.change("b", { status: "merged", mergedInto: "a" });
    told.wait(HOUR);
    expect(reasons(told.notified())).toEqual(["new-incident"]);
  });

  test.each([
    [10 * MINUTE, []],
    [2 * HOUR, loud("Now failing too: GitRepository flux-system/platform.")],
  ])("an outage that widens after %i ms", (ago, expected) => {
    const source = (name) => ({ kind: "GitRepository", namespace: "flux-system", name, role: "failing", link: "stated" });
    const root = { kind: "Host", name: "git.example.com" };
    const told = posted({ cause: "source-unavailable", root, blockers: [root], affected: [source("legacy")] }, { ago });
    told.change("a", { affected: [source("legacy"), source("platform")] });
    told.wait(HOUR);
    expect(told.notified()).toMatchObject(expected);
  });

  test.each([
    ["another cause", { cause: "build-failed" }, { cause: "invalid-manifest" }, loud("It now fails in another way.")],
    ["a later commit", blaming("x"), blaming("abc1234"), loud("It now fails after abc1234.")],
    ["a workload that stalls", {}, { cause: "workload-failed" }, []],
    ["a vague cause that is named", { cause: "other" }, { cause: "forbidden" }, []],
    ["a commit that is found", {}, blaming("x"), []],
  ])("the same root, with %s", (_, before, change, expected) => {
    const told = posted(before);
    told.change("a", change);
    told.wait(HOUR);
    expect(told.notified()).toMatchObject(expected);
  });

  test("every change of root is told, and one to another fault is told to the channel", () => {
    const told = posted({ confidence: "likely" });
    told.change("a", { root: DB, blockers: [DB], confidence: "certain" });
    told.wait(MINUTE);
    told.change("a", { root: CACHE, blockers: [CACHE] });
    told.wait(HOUR);
    expect(told.notified()).toMatchObject([
      { reason: "root-changed", broadcast: false, minutes: 60 },
      { reason: "root-changed", ...loud("apps/cache")[0], minutes: 65 },
    ]);
  });

  test("a blocker outside a silence is told, and one inside it when the silence ends", () => {
    const told = posted();
    told.silence({ cluster: "dev,prod", name: "web" }, 2 * HOUR);
    told.silence({ name: "cache" }, HOUR);
    told.change("a", { blockers: [WEB, DB, CACHE] });
    told.wait(30 * MINUTE);
    expect(told.notified()).toMatchObject(loud("Newly in the way: Deployment apps/db."));
    told.wait(HOUR);
    expect(told.notified()).toMatchObject(loud("Newly in the way: Deployment apps/cache."));
  });

  test.each([0, 3])("a muted incident with %i waiters that gains a blocker outside the rule is told", (waitingCount) => {
    const told = posted({ muted: true, ignored: [WEB], waitingCount });
    told.change("a", { muted: false, blockers: [WEB, DB] });
    told.wait(HOUR);
    expect(told.notified()).toMatchObject([{ text: expect.stringContaining("db") }]);
  });

  test.each([
    ["the same fault", {}, 0],
    ["another reason", { why: "the image does not exist" }, 1],
    ["another commit", blaming("y"), 1],
    ["another blocker", { blockers: [WEB, DB] }, 1],
    ["another root", { root: DB, blockers: [DB] }, 1],
  ])("an incident that flaps, and comes back with %s", (_, change, count) => {
    const told = posted({ why: "its probe fails", ...blaming("x") }, { ago: MINUTE });
    const flap = (fields?) => {
      told.end({ id: "a" });
      told.wait(10 * MINUTE);
      told.reopen("a", fields);
      told.wait(10 * MINUTE);
    };
    for (let episode = 2; episode <= 4; episode++) flap();
    expect(reasons(told.notified()).at(-1)).toBe("flapping");
    flap(change);
    flap(change);
    expect(told.notified()).toMatchObject(Array(count).fill({ broadcast: true }));
  });
});

describe("a burst", () => {
  const burst = (told) => {
    for (let index = 0; index < 8; index++) told.fails(`i${index}`, { name: `app-${index}`, why: `reason ${index}` });
  };

  test("the message that gathers it gives each one's why", () => {
    const told = new Told(PAGED);
    burst(told);
    told.wait(5 * MINUTE);
    for (const to of ["slack", "oncall"])
      expect(told.notified(to).at(-1).text).toMatch(/app-5.*Why: reason 5\n.*app-6.*Why: reason 6\n.*app-7.*Why: reason 7/);
  });

  test("an incident that is added to that message after its post is told too", () => {
    const told = new Told();
    burst(told);
    told.wait(MINUTE / 3);
    told.fails("late", { name: "late" });
    told.wait(5 * MINUTE);
    expect(told.notified().slice(6)).toMatchObject(loud("apps/late"));
  });
});

test("a why that is learnt after the post is sent once to where nothing can be edited", () => {
  const told = posted({}, { settings: { destinations: { phone: { type: "ntfy" } }, routes: [{ to: ["slack", "phone"] }] } });
  for (const why of ["web exits with 1", "web exits with 1: no config"]) {
    told.change("a", { why });
    told.wait(HOUR);
  }
  expect([reasons(told.notified("phone")), told.notified()]).toEqual([["explained"], []]);
});

describe("a wait that becomes a failure", () => {
  const becomes = (routes) => {
    const told = posted({ confidence: "likely", evidence: { early: "wait" } }, { settings: { ...PAGED, routes } });
    told.change("a", { confidence: "certain", evidence: { early: undefined } });
    told.wait(HOUR);
    return told;
  };

  test("is a warning first, and then pages", () => {
    const { sent } = becomes([{ to: ["oncall"] }]);
    expect(sent.map(({ reason, severity, worse }) => [reason, severity, Boolean(worse)])).toEqual([
      ["new-incident", "warning", false],
      ["escalated", undefined, true],
    ]);
  });

  test.each([
    [{ to: ["oncall"], severity: "critical" }, "oncall", { reason: "new-incident", severity: "critical" }],
    [{ channel: "C0PAGES" }, "slack", { reason: "new-incident", channel: "C0PAGES" }],
    [{ mention: "here" }, "slack", { broadcast: true, mentions: ["here"] }],
  ])("notifies the route for failures %j", (route, to, expected) => {
    expect(becomes([{ state: "failed", ...route }]).notified(to)).toMatchObject([expected]);
  });

  test("and one that ends as a wait only ends", () => {
    const told = posted({ evidence: { early: "wait" } });
    told.end({ id: "a" });
    told.wait(MINUTE);
    expect(told.notified("oncall")).toMatchObject([{ reason: "recovered", worse: undefined }]);
  });

  test("pages nobody where only waits are routed", () => {
    expect(becomes([{ state: "waiting", to: ["oncall"] }]).notified("oncall")).toEqual([]);
  });
});

test("a route's `after` is counted for each episode, with no word from the cluster", () => {
  const told = new Told({ ...PAGED, routes: [{ after: "10m", to: ["oncall", "slack"], mention: "here" }] });
  const incident = told.fails("a");
  told.wait(20 * MINUTE);
  told.end(incident);
  told.wait(10 * MINUTE);
  told.reopen("a");
  told.wait(5 * MINUTE);
  told.end(incident);
  told.wait(HOUR);
  expect(told.notified("oncall").map(({ reason, minutes }) => [reason, minutes])).toEqual([
    ["new-incident", 10],
    ["recovered", 20],
  ]);
  expect(told.notified().flatMap(({ mentions, minutes }) => (mentions.length > 0 ? minutes : []))).toEqual([10]);
});
