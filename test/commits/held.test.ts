import { expect, test } from "vitest";
import { Engine } from "../../src/correlate/engine.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { at, policy } from "../support/timetable.ts";
import { BROKEN, beats, follow, KNOWN, liveAt, mended, waitsFor } from "./support.ts";

const later = (revision) => [f.commit(revision, `Later ${revision}`), f.waits("web", revision), beats(revision, "api")];

test("an incident holds the commit that broke it and the later ones, and lists them, but not its fix", () => {
  const cluster = follow([...BROKEN, ["5:00", later("c")], ["6:00", later("d")]]);
  const [{ id }] = cluster.incidents();
  expect(cluster.at("7:30", "b")).toMatchObject({
    ...waitsFor("held", { infra: "fails", web: "waits" }),
    heldBy: [id],
    mayMend: undefined,
  });
  expect(cluster.at("7:30", "d")).toMatchObject({ status: "held", heldBy: [id] });
  expect(cluster.incidents()[0].evidence.laterCommits).toBe(2);

  cluster.play([
    ["8:00", later("e")],
    ["8:20", f.applies("infra", "e", "Deployment/infra/dns configured")],
  ]);
  expect(cluster.at("10:00", "e")).toMatchObject({ status: "held", mayMend: true });
  cluster.play([["10:10", mended("e")]]);
  expect(cluster.at("10:20", "b")).toMatchObject({ ...liveAt("10:10"), heldBy: [id] });
  expect(cluster.at("10:20", "e")).toMatchObject({ ...liveAt("10:10"), heldBy: [] });
  const { keptCommits } = cluster.incidents()[0];
  expect([keptCommits.count, keptCommits.commits.map(({ revision }) => revision)]).toEqual([3, ["b", "c", "d"].map(f.sha)]);
  expect(cluster.replayer.finish().digest.delivery.current).toMatchObject({ commits: 5, live: 5, held: 3, slowestSeconds: 490 });
});

test("a new Kustomization that fails does not hold the commit before the one that created it", () => {
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Docs"), beats("b", "infra", "web")],
    ["2:20", f.commit("c", "Add"), f.applies("infra", "c", "Kustomization/flux-system/new created")],
    ["2:21", f.applies("new", "c", "HelmRelease/apps/new created"), beats("c", "infra", "web", "api")],
    ["5:00", f.upgradeTimesOut("apps/new", "Deployment/apps/new")],
  ]);
  expect([cluster.at("6:00", "b"), cluster.at("6:00", "c")]).toMatchObject([liveAt("2:21"), { status: "held" }]);
  expect(cluster.incidents()).toMatchObject([{ keptCommits: { count: 1 } }]);
});

test("closing an incident lets only the later commits go live, once what failed has stayed silent", () => {
  const rows = new MapRows();
  const others = (minute) => [`${minute}:00`, beats("b", "infra", "web")];
  const cluster = follow(
    [...KNOWN, ["2:00", f.commit("b", "Break"), f.buildFails("api", "b")], ...[2, 12, 22].map(others)],
    rows,
  );
  expect(cluster.at("23:00", "b").status).toBe("held");
  new Engine({ rows, cluster: "prod", settings: policy() }).close(cluster.incidents()[0].id, "Ann", undefined, at("23:00"));
  cluster.play([["24:00", f.commit("c", "Later"), beats("c", "infra", "web")]]);
  expect(cluster.at("25:00", "b")).toMatchObject({ status: "held", heldBy: [cluster.incidents()[0].id] });
  expect(cluster.at("25:00", "c")).toMatchObject({ status: "live", uncounted: [{ name: "api" }] });
});

test("a fix that fails too is surely held", () => {
  const cluster = follow([...BROKEN, ["5:00", later("c"), f.applies("infra", "c", "Deployment/infra/dns configured")]]);
  cluster.play([["7:00", f.timesOut("infra", "c", 2 * f.MINUTE, "Deployment/infra/dns")]]);
  expect(cluster.at("7:05", "c")).toMatchObject({ status: "held", mayMend: undefined });
});

test("a fix whose check fails at once, on the status from before it, may still mend", () => {
  const applied = [
    f.applies("infra", "c", "Deployment/infra/dns configured"),
    f.failsEarly("infra", "c", 400, "Deployment/infra/dns"),
  ];
  const cluster = follow([...BROKEN, ["5:00", later("c"), applied]]);
  expect(cluster.at("5:55", "c")).toMatchObject({ status: "held", mayMend: true });
  expect(cluster.play([["6:00", mended("c")], ["7:00"]]).incidents()).toMatchObject([{ keptCommits: { count: 1 } }]);
});

test("the fix of a wait is not surely held while its wave is passing", () => {
  const waits = (revision) => [f.waits("web", revision), f.waits("api", revision)];
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Misspell"), beats("b", "infra"), waits("b")]]);
  cluster.play([
    ["7:00", waits("b")],
    ["9:00", f.commit("c", "Mend"), waits("c")],
    ["9:30", beats("c", "infra")],
  ]);
  expect(cluster.at("10:00", "c")).toMatchObject({ status: "held", mayMend: true });
  expect(cluster.at("10:40", "c")).toMatchObject({ status: "held", mayMend: undefined });
});

test("an app whose check has long been failing holds the commit that changed it, and no other", () => {
  const timesOut = (revision) => f.timesOut("api", revision, 2 * f.MINUTE, "Deployment/apps/api");
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Break"), f.applies("api", "b", "Deployment/apps/api configured"), beats("b", "infra", "web")],
    ["4:00", timesOut("b")],
    ["5:00", f.commit("c", "Unrelated"), beats("c", "infra", "web")],
  ]);
  expect(cluster.at("6:50", "c")).toMatchObject({ status: "rolling", heldBy: [] });
  cluster.play([["7:00", timesOut("c")]]);
  expect([cluster.at("7:10", "b"), cluster.at("7:10", "c")]).toMatchObject([{ status: "held" }, liveAt("7:00")]);
  expect(cluster.incidents()).toMatchObject([{ keptCommits: { count: 1 }, evidence: { laterCommits: undefined } }]);
});

test("a Kustomization that cannot build takes no commit", () => {
  const broken = (revision) => [f.commit(revision, "Any"), f.buildFails("api", revision), beats(revision, "infra", "web")];
  const cluster = follow([...KNOWN, ["2:00", broken("b")], ["3:00", broken("c")]]);
  expect(cluster.at("3:05", "c")).toMatchObject({ ...waitsFor("held", { api: "fails" }), mayMend: undefined });
});

test.each([
  ["its upgrade fails", f.upgradeTimesOut("apps/web", "Deployment/apps/web")],
  ["its chart is missing", f.chartMissing("apps-web")],
])("a release holds its commit when %s, though its Kustomization does not wait", (_, error) => {
  const change = f.applies("web", "b", "HelmRelease/apps/web configured");
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Upgrade"), change, beats("b", "infra", "web", "api")],
    ["3:00", error],
  ]);
  cluster.play([["12:00", beats("b", "infra", "web", "api")]]);
  expect(cluster.at("15:00", "b")).toMatchObject({ ...waitsFor("held", { web: "fails" }), heldBy: [cluster.incidents()[0].id] });
});

test("`only` judges a commit by some Kustomizations", () => {
  const cluster = follow(BROKEN);
  expect(cluster.at("6:00", "b", ["api"])).toMatchObject({ ...liveAt("2:00"), takenCount: 1 });
  expect(cluster.at("6:00", "b", ["api", "flux-system/w*"])).toMatchObject(waitsFor("held", { web: "waits" }));
  // The commit may yet create it.
  expect(cluster.at("6:00", "b", ["api", "unborn"])).toMatchObject(waitsFor("rolling", { unborn: "unheard" }));
  expect(cluster.at("6:00", "b", ["unborn"]).doubt).toBeUndefined();
  expect(() => cluster.at("6:00", "a", ["apu"])).toThrow(/no Kustomization .* fits apu. There are flux-system\/api/);
});

test("a later commit counts only for as long as it has not reached what fails", () => {
  const timesOut = (revision) => f.timesOut("api", revision, 20 * f.MINUTE, "Deployment/apps/api");
  const cluster = follow([...KNOWN, ["22:00", timesOut("a")], ["23:00", f.commit("b", "Unrelated"), beats("b", "infra", "web")]]);
  cluster.play([["42:00", timesOut("a"), beats("b", "infra", "web")], ["43:00"]]);
  expect(cluster.incidents()[0].evidence.laterCommits).toBe(1);
  cluster.play([["62:00", timesOut("b"), beats("b", "infra", "web")], ["63:00"]]);
  expect(cluster.incidents()[0]).toMatchObject({
    status: "open",
    evidence: { laterCommits: undefined },
    keptCommits: { count: 1 },
  });
});
