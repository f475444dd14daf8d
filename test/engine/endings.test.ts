import { describe, expect, test } from "vitest";
import { Engine } from "../../src/correlate/engine.ts";
import { parseInput } from "../../src/flux/recording.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { kustomization, notReady, READY, snapshot } from "../support/kubernetes.ts";
import { at, every, held, inOrder, play, policy } from "../support/timetable.ts";

const { MINUTE } = f;
const WEB = "Deployment/apps/web";
const DAY = 24 * 60;
const talking = (minutes, step = 10) => every(step, 0, minutes, f.heartbeat("root", "a", 1300, step * MINUTE));
const noValues = (path) =>
  f.release(
    path,
    "error",
    "ValuesError",
    `could not resolve ConfigMap chart values reference 'apps/common' with key 'values.yaml': configmaps "common" not found`,
  );
const NO_ARTIFACT =
  "failed to download archive: GET http://source-controller.flux-system.svc.cluster.local./gitrepository/a.tar.gz giving up after 10 attempt(s): dial tcp 10.0.0.9:80: connect: connection refused";

describe("what stops complaining", () => {
  test.each([
    ["a source", f.gitFails("fleet", "git.example.com", "status code: 502")],
    ["a release before its Helm action", noValues("apps/web")],
  ])("%s is closed after three back-offs, and not while it goes on", (_, error) => {
    const once = play(inOrder(...talking(120), ["1:00", error]));
    expect(once.incidents).toMatchObject([{ recovery: "unknown", evidence: { closedAs: "silent" } }]);
    expect(play(inOrder(...talking(120), ...every(15, 1, 120, error))).incidents).toMatchObject([{ status: "open" }]);
  });

  test("an error on which Flux stalls stays open until staleAfter", () => {
    const later = (days) => play(inOrder(...talking(days * DAY, 60), ["1:00", f.chartMissing("apps-web")])).incidents;
    expect(later(6)).toMatchObject([{ status: "open" }]);
    expect(later(8)).toMatchObject([{ recovery: "unknown", evidence: { closedAs: "stale" } }]);
  });

  test("and past it, for as long as anything waits", () => {
    const waits = f.release("apps/shop", "info", "DependencyNotReady", "dependency 'apps/web' is not ready");
    const rows = inOrder(...talking(300), ["1:00", f.upgradeTimesOut("apps/web", WEB)], ...every(5, 2, 300, waits));
    expect(play(rows, { staleAfter: "1h" }).incidents).toMatchObject([{ status: "open" }]);
  });
});

describe("an outage", () => {
  const interrupted = ["1:00", f.upgradeFails("apps/web", "etcdserver: leader changed")];

  test("that left a release stalled lasts, names it, and is fixed by whoever retries it", () => {
    const rows = inOrder(...talking(90), interrupted);
    expect(play(rows).incidents).toMatchObject([{ status: "open", evidence: { stalled: [{ name: "web" }] } }]);
    expect(play([...rows, ["91:00", f.upgrades("apps/web")]]).incidents).toMatchObject([{ recovery: "fixed" }]);
  });

  test("heals by itself where Flux retries the release", () => {
    expect(play([interrupted, ["2:00", f.upgrades("apps/web")]]).incidents).toMatchObject([{ recovery: "self-healed" }]);
  });

  test("is over for the silent victims when it has served one", () => {
    const rows = [
      ["1:00", f.release("apps/web", "error", "ArtifactFailed", NO_ARTIFACT), f.fails("db", "a", "ArtifactFailed", NO_ARTIFACT)],
      ["8:00", f.heartbeat("db", "a")],
    ];
    expect(play(rows).incidents).toMatchObject([{ recovery: "self-healed", resolvedAt: "2026-01-05T14:08:00Z" }]);
  });

  test("is blamed on no commit", () => {
    const rows = [
      ["0:00", f.heartbeat("web", "a")],
      ["1:00", f.commit("b", "docs"), f.webhookFails("web", "b")],
    ];
    expect(play(rows).incidents[0].evidence.commit).toBeUndefined();
  });
});

test("one missing ConfigMap is the root from the second release that needs it, in the first one's message", () => {
  const first = ["1:00", noValues("apps/a")];
  expect(play([first]).roots).toEqual(["HelmRelease/apps/a"]);
  const { roots, posts, incidents } = play([first, ["3:00", noValues("apps/b")], ["3:10", noValues("apps/c")]]);
  expect([roots, posts.length, incidents[0].affectedCount]).toEqual([["ConfigMap/apps/common"], 1, 3]);
});

test.each([0, 1])("a Helm wait that a newer revision cancels is not posted, in either order of its events (%i)", (first) => {
  const events = [
    f.upgradeFails("apps/web", "context canceled"),
    f.release("apps/web", "info", "HealthCheckCanceled", "Health checks canceled due to new reconciliation"),
  ];
  expect(
    play([
      ["1:00", events[first], events[1 - first]],
      ["6:00", f.upgrades("apps/web")],
    ]).posts,
  ).toEqual([]);
});

describe("the commit to blame", () => {
  const commits = [
    ["0:00", f.commit("aaaaaaa", "a"), f.heartbeat("web", "aaaaaaa")],
    ["1:00", f.commit("bbbbbbb", "b")],
    ["2:00", f.commit("ccccccc", "c")],
  ];
  const blamed = (change) =>
    play([...commits, ["2:01", f.applies("web", "ccccccc", change)], ["5:01", f.timesOut("web", "ccccccc", 3 * MINUTE, WEB)]])
      .incidents[0].evidence.commit;

  test("is a range where several arrived since the last good one", () => {
    expect(blamed(`${WEB} configured`)).toMatchObject({
      revision: f.sha("ccccccc"),
      subject: "c",
      range: { count: 2, from: f.sha("bbbbbbb") },
    });
  });

  test("is none where the commit changed something else", () => {
    expect(blamed("Deployment/apps/other configured")).toBeUndefined();
  });
});

describe("a snapshot is not trusted blindly", () => {
  const broken = (version, more = {}) =>
    kustomization("web", version, [{ ...notReady("BuildFailed", "kustomize build failed: no")[0], ...more }]);

  test("empty ones remove nothing", () => {
    const rows = [...every(1, 0, 2, snapshot(broken(5))), ...every(1, 3, 25, snapshot())];
    expect(play(rows).incidents).toMatchObject([{ status: "open" }]);
  });

  test("an object that was taken for deleted is back at once", () => {
    const other = kustomization("other", 1, READY);
    const rows = [
      ...every(1, 0, 2, snapshot(broken(5), other)),
      ...every(1, 3, 4, snapshot(other)),
      ["5:00", snapshot(broken(5), other)],
    ];
    expect(play(rows).incidents).toMatchObject([{ status: "open", episodeCount: 2 }]);
  });

  test("one snapshot does not make an hourly cluster silent, and regular ones that stop do", () => {
    const one = snapshot(kustomization("root", 1, READY));
    expect(play(inOrder(["0:00", one], ...talking(300, 60))).incidents).toEqual([]);
    expect(play(inOrder(...every(1, 0, 90, one), ...talking(60, 60), ["130:00"])).roots).toEqual(["Cluster/prod"]);
  });

  test("after etcd is restored, lower versions count again, in snapshots and in events", () => {
    const before = [
      ["0:00", { ...f.heartbeat("web", "a"), version: 9000 }],
      ["1:00", snapshot(kustomization("web", 9001, READY))],
    ];
    for (const after of [snapshot(broken(40)), { ...f.buildFails("web", "a"), version: 40 }])
      expect(play([...before, ["4:00", after]]).roots).toEqual(["Kustomization/flux-system/web"]);
  });

  test("a time from 1970 is not when the failure began", () => {
    const { incidents } = play([["1:00", snapshot(broken(5, { lastTransitionTime: "1970-01-01T00:00:01Z" }))]]);
    expect(incidents[0].startedAt).toBe("2026-01-05T14:01:00Z");
  });
});

describe("a timeline is bounded, and still ends in the fix", () => {
  const fix = (minute) => [`${minute}:00`, f.applies("web", "fix", `${WEB} configured`), f.heartbeat("web", "fix")];
  const ending = ({ story, incidents }) =>
    story(incidents[0].id)
      .map(({ text }) => text)
      .join("\n");

  test("after an error has repeated 1,200 times, with a change each time", () => {
    const errors = every(1, 0, 1200, (minute) => [
      f.applies("web", `r${minute}`, `ConfigMap/apps/c${minute} configured`),
      f.timesOut("web", `r${minute}`, 1000, WEB),
    ]);
    const result = play([...errors, fix(1201)]);
    expect(result.story(result.incidents[0].id).length).toBeLessThan(150);
    expect(ending(result)).toMatch(/applied Deployment apps\/web.*a change fixed it/s);
  });

  test("after 400 episodes", () => {
    const flaps = every(1, 0, 800, (minute) => (minute % 2 ? f.heartbeat("web", "a") : f.timesOut("web", "a", 1000, WEB)));
    const result = play([...flaps, fix(801)]);
    expect(result.incidents[0].episodeCount).toBe(401);
    expect(result.story(result.incidents[0].id).filter(({ type }) => type !== "slack" && type !== "sent").length).toBeLessThan(
      1020,
    );
    expect(ending(result)).toContain("a change fixed it");
  });
});

describe("a person's closing", () => {
  function closed() {
    const engine = new Engine({ rows: new MapRows(), cluster: "prod", settings: policy() });
    const send = (time, body) => engine.ingest(parseInput(JSON.stringify(f.stamped(body, at(time)))), at(time));
    const read = (time) => engine.changes(at(time))[0].incident;
    for (const name of ["db", "x"]) send("0:00", f.heartbeat(name, "a"));
    send("1:00", f.buildFails("db", "b"));
    send("1:00", f.waits("x", "b"));
    engine.tick(at("3:00"));
    const { id } = read("3:00");
    engine.close(id, "on-call", undefined, at("4:00"));
    return { engine, send, read, id };
  }

  test("can be undone, and the episode then goes on to its real end", () => {
    const { engine, send, read, id } = closed();
    expect(engine.reopen(id, "on-call", at("5:00"))).toBe(true);
    expect(read("5:00")).toMatchObject({ status: "open", episodeCount: 1, resolvedAt: null });
    send("6:00", f.heartbeat("db", "c"));
    expect([read("6:00").recovery, held(read("6:00"))]).toEqual(["fixed", ["db", "x"]]);
  });

  test("is followed by the recovery, when that comes", () => {
    const { send, read } = closed();
    send("6:00", f.heartbeat("x", "a"));
    expect(read("6:00").evidence.recoveredAt).toBeUndefined();
    send("7:00", f.heartbeat("db", "c"));
    expect(read("7:00")).toMatchObject({ recovery: "unknown", evidence: { recoveredAt: "2026-01-05T14:07:00Z" } });
  });

  test("stands where the failure has recovered since", () => {
    const { engine, send, id } = closed();
    send("4:30", f.heartbeat("db", "c"));
    expect(engine.reopen(id, "on-call", at("5:00"))).toBe(false);
  });
});

describe("a chart that does not exist", () => {
  const changes = (revision) => f.applies("web", revision, "HelmRelease/my-apps/web configured");
  const broken = [
    ["0:00", f.heartbeat("web", "a")],
    ["1:00", f.commit("b", "update web"), changes("b")],
    ["1:01", f.chartMissing("my-apps-web")],
  ];

  test("is blamed on the commit that changed its release", () => {
    expect(play(broken).incidents).toMatchObject([{ evidence: { commit: { subject: "update web" } } }]);
  });

  test("is not blamed on a commit that was taken long before the release was changed", () => {
    const [incident] = play([broken[0], ["9:00", changes("a")], ["9:01", f.chartMissing("my-apps-web")]]).incidents;
    expect(incident.evidence.commit).toBeUndefined();
  });

  test("was fixed, though the commit's event comes after the recovery", () => {
    const pulled = f.event("HelmChart", "my-apps-web", "info", "ChartPullSucceeded", "pulled 'app' chart with version '1.1.0'");
    const rows = [
      ...broken,
      ["1:02", f.heartbeat("web", "b")],
      ["9:01", pulled],
      ["9:10", { ...f.commit("c", "fix web"), sentAt: "9:00" }],
    ];
    expect(play(rows).incidents).toMatchObject([{ recovery: "fixed" }]);
  });
});
