import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { beats, follow, hex, KNOWN, liveAt, waitsFor } from "./support.ts";

const RELEASE = "HelmRelease/apps/web configured";
const all = (revision) => beats(revision, "infra", "web", "api");

const sent = (sentAt, ...events) => events.flat().map((event) => ({ ...event, sentAt }));

const item = (name, revision, spec = {}) => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { namespace: "flux-system", name },
  spec: { interval: "10m", ...spec },
  status: { lastAppliedRevision: f.sha(revision), conditions: [{ type: "Ready", status: "True" }] },
});

test("a commit is live when the last Kustomization has applied it and passed its check", () => {
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Second"), f.applies("infra", "b", "Deployment/a/b configured"), f.waits("web", "b")],
  ]);
  expect(cluster.at("2:20", "b")).toMatchObject({
    ...waitsFor("rolling", { infra: "checks", web: "waits", api: "unheard" }),
    subject: "Second",
    revision: f.sha("b"),
    source: { kind: "GitRepository", name: "flux-system" },
  });
  cluster.play([
    ["2:30", f.passes("infra", "b"), beats("b", "infra", "api")],
    ["3:00", beats("b", "web")],
  ]);
  expect(cluster.at("3:05", "b")).toMatchObject({ ...liveAt("3:00"), takenCount: 3, heldBy: [] });
});

test("the first commit waits until no new Kustomization has reported for 45 s", () => {
  const cluster = follow([
    ["0:00", f.commit("a", "First"), beats("a", "infra")],
    ["0:30", beats("a", "web")],
  ]);
  expect(cluster.at("1:10", "a")).toMatchObject({ status: "rolling", doubt: "first-commit" });
  expect(cluster.at("1:16", "a")).toMatchObject(liveAt("1:15"));
});

test("the first commit also waits for those that shared the revision before it, and for no other source's", () => {
  const cluster = follow([
    ["0:00", all("old"), beats("elsewhere", "tenant")],
    ["1:00", f.commit("a", "First"), beats("a", "infra", "web")],
  ]);
  expect(cluster.at("4:00", "a")).toMatchObject(waitsFor("rolling", { api: "unheard" }));
  expect(cluster.play([["4:10", beats("a", "api")]]).at("4:20", "a")).toMatchObject(liveAt("4:10"));
});

test("a commit waits for a Kustomization that it creates, and not for one that it deletes or that a later one creates", () => {
  const changes = ["Kustomization/flux-system/new created", "Kustomization/flux-system/api deleted"];
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Swap"), f.applies("infra", "b", ...changes), beats("b", "infra", "web")],
  ]);
  expect(cluster.at("4:00", "b")).toMatchObject(waitsFor("rolling", { new: "unheard" }));
  cluster.play([
    [
      "4:10",
      f.commit("c", "Add"),
      f.applies("infra", "c", "Kustomization/flux-system/newer created"),
      beats("c", "infra", "web"),
    ],
    ["4:20", f.waits("newer", "c"), beats("c", "new")],
  ]);
  expect(cluster.at("4:30", "b")).toMatchObject(liveAt("4:20"));
  expect(cluster.at("4:30", "c")).toMatchObject(waitsFor("rolling", { newer: "waits" }));
});

test("a Kustomization whose spec the commit changes must run again", () => {
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Change"), beats("b", "web", "api")]]);
  cluster.play([["2:05", f.applies("infra", "b", "Kustomization/flux-system/web configured"), beats("b", "infra")]]);
  expect(cluster.at("2:30", "b").status).toBe("rolling");
  expect(cluster.play([["2:31", beats("b", "web")]]).at("2:40", "b")).toMatchObject(liveAt("2:31"));
});

test("a release goes on after a Kustomization that does not wait, and an upgrade finishes no change that came during it", () => {
  const change = (revision) => [f.commit(revision, "Upgrade"), f.applies("web", revision, RELEASE), all(revision)];
  const cluster = follow([...KNOWN, ["2:00", change("b")], ["3:00", change("c")]]);
  expect(cluster.at("3:30", "b").pending).toMatchObject([{ name: "web", why: "release", release: { kind: "HelmRelease" } }]);
  cluster.play([["4:00", f.upgrades("apps/web")]]);
  expect([cluster.at("4:30", "b"), cluster.at("4:30", "c")]).toMatchObject([liveAt("4:00"), { status: "rolling" }]);
  expect(cluster.play([["6:00", f.upgrades("apps/web")]]).at("6:10", "c")).toMatchObject(liveAt("6:00"));
});

test("a list of changes that arrives after its run's outcome still counts, and one of drift does not", () => {
  const late = { ...f.applies("web", "b", RELEASE), sentAt: "2:00" };
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Upgrade"), all("b")], ["2:12", late]]);
  expect(cluster.at("2:20", "b")).toMatchObject(waitsFor("rolling", { web: "release" }));
  cluster.play([
    ["2:30", f.applies("api", "b", "HelmRelease/apps/api configured"), beats("b", "api")],
    ["3:00", f.upgrades("apps/web")],
  ]);
  expect(cluster.at("3:20", "b")).toMatchObject(liveAt("3:00"));
});

test("where events come late, a commit is not live while a list of changes may be on its way", () => {
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Upgrade")], ["2:03", sent("2:00", all("b"))]]);
  expect(cluster.at("2:14", "b").status).toBe("rolling");
  expect(cluster.at("2:17", "b")).toMatchObject(liveAt("2:00"));
});

test("a run that began as its spec was changed may have had the old spec", () => {
  const change = [f.commit("b", "Change"), f.applies("infra", "b", "Kustomization/flux-system/web configured")];
  const timetable = [...KNOWN, ["2:00", change], ["2:01", all("b")]];
  expect(follow(timetable).at("2:20", "b").status).toBe("live");
  expect(follow([...timetable, ["2:02", f.waits("web", "b")]]).at("4:00", "b")).toMatchObject(
    waitsFor("rolling", { web: "waits" }),
  );
});

test("a silent Kustomization goes on counting while its health check may wait for what failed, for at most an hour", () => {
  const cluster = follow([
    ...KNOWN,
    ["1:00", f.buildFails("web", "a")],
    ["2:00", f.commit("b", "Second"), f.buildFails("web", "b")],
  ]);
  const fails = (minute) => [`${minute}:00`, beats("b", "infra"), f.buildFails("web", "b")];
  const pending = (time) => cluster.at(time, "b").pending.map(({ name }) => name);
  cluster.play([3, 13, 23].map(fails));
  expect(pending("30:00")).toEqual(["web", "api"]);
  cluster.play([33, 43, 53, 63, 73].map(fails));
  expect(pending("75:00")).toEqual(["web"]);
});

test("an overtaken commit goes live with the one that overtook it", () => {
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Second"), beats("b", "infra")],
    ["2:20", f.commit("c", "Third")],
    ["2:30", all("c")],
  ]);
  expect([cluster.at("2:40", "b"), cluster.at("2:40", "c")]).toMatchObject([liveAt("2:30"), liveAt("2:30")]);
});

test("a Kustomization that falls silent stops counting after a cycle, stays so, and counts again when it speaks", () => {
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Second"), beats("b", "infra", "web")],
    ["12:00", beats("b", "infra", "web")],
  ]);
  expect(cluster.at("12:30", "b")).toMatchObject(waitsFor("unverified", { api: "unheard" }));
  const uncounted = [{ name: "api", why: "silent" }];
  expect(cluster.at("13:30", "b")).toMatchObject({ status: "live", takenCount: 2, uncounted });
  cluster.play([["14:00", f.commit("c", "Third"), beats("c", "infra", "web")]]);
  expect(cluster.at("14:10", "c")).toMatchObject({ status: "live", uncounted });
  cluster.play([
    ["15:00", beats("c", "api")],
    ["16:00", f.commit("d", "Fourth"), beats("d", "infra", "web")],
  ]);
  expect(cluster.at("17:00", "d")).toMatchObject(waitsFor("rolling", { api: "unheard" }));
});

test("when the controller stops half way, the commit never goes live", () => {
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Second"), beats("b", "infra")]]);
  expect(cluster.at("3:00:00", "b")).toMatchObject({ status: "unverified", pendingCount: 2 });
});

test("a snapshot shows a suspension at once, and makes up for a lost heartbeat", () => {
  const items = [item("infra", "b"), item("web", "b"), item("api", "a", { suspend: true })];
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Second"), beats("b", "infra")], ["2:30", { items }]]);
  expect(cluster.at("2:40", "b")).toMatchObject({
    status: "live",
    takenCount: 2,
    uncounted: [{ name: "api", why: "suspended" }],
  });
});

test("a commit whose source's event is late or lost is followed all the same", () => {
  const cluster = follow([...KNOWN, ["2:00", beats("b", "infra")], ["2:10", { ...f.commit("b", "Late"), sentAt: "2:00" }]]);
  expect(cluster.at("2:20", "b")).toMatchObject({ subject: "Late", pendingCount: 2 });
  expect(cluster.play([["3:00", all("c")]]).at("3:20", "c")).toMatchObject({ ...liveAt("3:00"), subject: null });
  expect(cluster.reader().list().items).toHaveLength(3);
});

test("a branch that is reset to an earlier commit rolls it out again", () => {
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Second"), all("b")],
    ["4:00", f.commit("a", "First"), beats("a", "infra")],
  ]);
  expect(cluster.at("4:30", "a")).toMatchObject({ status: "rolling", pendingCount: 2 });
  expect(cluster.play([["4:40", all("a")]]).at("4:50", "a")).toMatchObject(liveAt("4:40"));
  expect(cluster.reader().list().items).toHaveLength(2);
});

test("of two sources at one commit, the one that stays behind keeps the other's next commit back only until that shows", () => {
  const pinned = f.event("GitRepository", "pinned", "info", "NewArtifact", "stored artifact for commit 'First'", {
    revision: f.sha("a"),
  });
  const cluster = follow([
    ["0:00", pinned, KNOWN[0].slice(1).flat()],
    ["2:00", f.commit("b", "Second"), beats("b", "infra", "web")],
  ]);
  expect(cluster.at("3:00", "b")).toMatchObject(waitsFor("rolling", { api: "unheard" }));
  expect(cluster.play([["4:00", beats("a", "api")]]).at("5:30", "b")).toMatchObject({
    status: "live",
    takenCount: 2,
    uncounted: [],
  });
  expect(
    cluster
      .reader()
      .list()
      .items.map(({ source }) => source.name)
      .sort(),
  ).toEqual(["flux-system", "flux-system", "pinned"]);
});

test("an OCI artifact is found by its Git commit, and a chart's versions are not listed", () => {
  const artifact = (name, revision) => f.event("OCIRepository", name, "info", "NewArtifact", "stored artifact", { revision });
  const revision = `latest@sha256:${"ab".repeat(32)}`;
  const beat = f.heartbeat("web", "a");
  const cluster = follow([
    ["0:00", artifact("fleet", revision), artifact("chart", `1.0.0@sha256:${"cd".repeat(32)}`)],
    ["0:01", { ...beat, metadata: { revision, originRevision: f.sha("a") } }],
  ]);
  expect(cluster.at("1:00", "a")).toMatchObject({ status: "live", revision, originRevision: f.sha("a") });
  expect(cluster.reader().list().items).toHaveLength(1);
});

test("where a cluster sends too little, no commit is live, and it says why", () => {
  const noHeartbeats = follow([["0:00", f.commit("a", "First"), f.applies("web", "a", RELEASE), f.passes("web", "a")]]);
  expect(noHeartbeats.at("30:00", "a")).toMatchObject({ status: "unverified", doubt: "no-heartbeats" });
  const uncovered = follow([["0:00", f.commit("a", "First"), beats("elsewhere", "web")]]);
  expect(uncovered.at("30:00", "a")).toMatchObject({ status: "unverified", doubt: "no-kustomizations" });
  expect(
    follow([["0:00", f.buildFails("web", "a")]])
      .reader()
      .list(),
  ).toEqual({ items: [], doubt: "errors-only" });
  expect(
    follow([["0:00", all("a")]])
      .reader()
      .list(),
  ).toEqual({ items: [], doubt: "no-commits" });
});

test("digits that fit two commits are refused, and both are named", () => {
  const twin = (last) => ({ ...f.commit("a", "Twin"), metadata: { revision: `main@sha1:${hex("a").slice(0, 39)}${last}` } });
  const reader = follow([
    ["0:00", twin(1)],
    ["1:00", twin(2)],
  ]).reader();
  expect(() => reader.find(hex("a").slice(0, 7))).toThrow(/fits 2 commits: \w{39}2 and \w{39}1/);
});

test("a release that finishes before its Kustomization has sent its list is not waited for", () => {
  const quick = ["2:00", f.commit("b", "Upgrade"), f.upgrades("apps/web")];
  expect(follow([...KNOWN, quick, ["2:01", f.applies("web", "b", RELEASE), all("b")]]).at("2:10", "b")).toMatchObject(
    liveAt("2:01"),
  );
});

test("events that come an hour late give each commit its own time, and make nobody silent", () => {
  const burst = [
    sent("0:00", f.commit("a", "First"), all("a")),
    sent("2:00", f.commit("b", "Second"), all("b")),
    sent("4:00", f.commit("c", "Third"), f.applies("web", "c", RELEASE), beats("c", "web", "infra")),
  ];
  const cluster = follow([["60:00", burst]]);
  expect(cluster.at("61:00", "b")).toMatchObject(liveAt("2:00"));
  expect(cluster.at("61:00", "c")).toMatchObject(waitsFor("unverified", { web: "release", api: "unheard" }));
});

test.each([
  ["waits", f.waits("api", "b"), "live"],
  ["is in its health check", f.applies("api", "b", "Deployment/apps/api configured"), "unverified"],
  ["fails", f.buildFails("api", "b"), "held"],
])("one that is suspended or deleted by hand while it %s keeps back only the commit that it owes", (_, last, status) => {
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Second"), last], ["5:00", f.commit("c", "Third")]]);
  for (let minute = 5; minute < 240; minute += 10) cluster.play([[`${minute}:00`, beats("c", "infra", "web")]]);
  const live = { status: "live", uncounted: [{ name: "api", why: "silent" }] };
  expect([cluster.at("240:00", "b"), cluster.at("240:00", "c")]).toMatchObject([{ status }, live]);
});
