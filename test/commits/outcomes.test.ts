// Each way in which a commit could be called live while something that it changed is broken, beside its counterpart.
import { describe, expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { beats, follow, KNOWN, liveAt } from "./support.ts";

const RELEASE = "HelmRelease/apps/web configured";
const DEPLOYMENT = "Deployment/apps/web configured";
const WEB = "Deployment/apps/web";
const all = (revision) => beats(revision, "infra", "web", "api");
const change = (revision, ...lines) => [
  f.commit(revision, `Commit ${revision}`),
  f.applies("web", revision, ...lines),
  all(revision),
];
const sent = (sentAt, ...events) => events.flat().map((event) => ({ ...event, sentAt }));
const of = (revision, event) => ({ ...event, metadata: { revision } });

const digest = (version) => version.replaceAll(".", "").repeat(22).slice(0, 64);
const oci = (version) => `${version}+${digest(version).slice(0, 12)}`;
const upgrades = (version, path = "apps/web") => of(version, f.upgrades(path));
const upgradeFails = (version, path = "apps/web") => of(version, f.upgradeTimesOut(path, WEB));
const tested = (version) =>
  of(version, f.release("apps/web", "info", "TestSucceeded", "Helm test succeeded for release apps/web.v2"));
const testFails = (version) =>
  of(
    version,
    f.release("apps/web", "error", "TestFailed", "Helm test failed for release apps/web.v2 with chart app@1: pod smoke failed"),
  );
const pulls = (version) => of(version, f.event("HelmChart", "apps-web", "info", "ChartPullSucceeded", "pulled 'app' chart"));
const fetches = (path, version) =>
  of(`${version}@sha256:${digest(version)}`, f.event("OCIRepository", path, "info", "NewArtifact", "stored artifact"));
const noSuchTag = (path) =>
  f.event(
    "OCIRepository",
    path,
    "error",
    "OCIArtifactPullFailed",
    "failed to determine artifact digest: GET https://r.example.com/v2/web/manifests/9: MANIFEST_UNKNOWN: manifest unknown",
  );

/** The Kustomization web has installed the release web, from chart 1.0.0. */
const INSTALLED = [
  ["0:00", f.commit("a", "First"), f.applies("web", "a", "HelmRelease/apps/web created"), all("a")],
  ["0:20", upgrades("1.0.0")],
];

const READY = [{ type: "Ready", status: "True" }];
const item = (apiVersion, kind, path, spec, status, owner = "web") => {
  const [name, namespace = "flux-system"] = path.split("/").reverse();
  const labels = { "kustomize.toolkit.fluxcd.io/name": owner, "kustomize.toolkit.fluxcd.io/namespace": "flux-system" };
  return { apiVersion, kind, metadata: { namespace, name, labels }, spec, status };
};
const releaseItem = (spec = {}, status = {}) =>
  item(
    "helm.toolkit.fluxcd.io/v2",
    "HelmRelease",
    "apps/web",
    { interval: "10m", ...spec },
    { conditions: READY, lastAttemptedRevision: "1.0.0", ...status },
  );
const deployment = (ready) =>
  item("apps/v1", "Deployment", "apps/web", { replicas: 1 }, { replicas: 1, updatedReplicas: 1, readyReplicas: ready });
const snapshot = (revision, more = [], spec = {}) => ({
  items: [
    ...["infra", "web", "api"].map((name) =>
      item(
        "kustomize.toolkit.fluxcd.io/v1",
        "Kustomization",
        name,
        { interval: "10m", sourceRef: { kind: "GitRepository", name: "flux-system" }, ...spec },
        { lastAppliedRevision: f.sha(revision), conditions: READY },
        "infra",
      ),
    ),
    ...more,
  ],
});
const eachMinute = (from, to, body) => Array.from({ length: to - from + 1 }, (_, index) => [`${from + index}:30`, body]);

const neverLive = (status) => ({ status, firstLiveAt: null });
const takenBack = { status: "held", liveAt: null, firstLiveAt: expect.any(String), broke: [expect.any(String)] };

/** Each row has a name, a timetable, a time, and what each commit must then be. */
function table(rows) {
  test.each(rows)("%s", (_, timetable, time, expected) => {
    const cluster = follow(timetable);
    expect(Object.fromEntries(Object.keys(expected).map((name) => [name, cluster.at(time, name)]))).toMatchObject(expected);
  });
}

describe("a release", () => {
  const silent = [...INSTALLED, ["2:00", change("b", RELEASE), f.passes("web", "b")]];
  const awaited = [
    ...INSTALLED,
    ["2:00", f.commit("b", "Upgrade"), f.applies("web", "b", RELEASE), beats("b", "infra", "api")],
    ["2:37", upgrades("1.1.0")],
    ["2:40", f.passes("web", "b", 40 * f.SECOND), beats("b", "web")],
  ];
  const label = (time) => [time, change("c", RELEASE), f.passes("web", "c", 0.05 * f.SECOND)];
  const withTests = [...INSTALLED, ["0:40", tested("1.0.0")]];
  const quietWeek = Array.from({ length: 9 * 4 }, (_, index) => [`${index * 6 + 6}:00:00`, all("a")]);
  table([
    [
      "that says nothing is overdue, though a check has passed",
      silent,
      "12:30",
      { b: { ...neverLive("unverified"), missing: [{ kind: "HelmRelease", why: "silent" }] } },
    ],
    ["that reports late goes live then", [...silent, ["30:00", upgrades("1.1.0")]], "30:10", { b: liveAt("30:00") }],
    [
      "that needed no upgrade is paid for by its next one",
      [...silent, ["30:00", change("c", RELEASE)], ["31:00", upgrades("1.1.0")]],
      "31:10",
      { b: liveAt("31:00"), c: liveAt("31:00") },
    ],
    ["is paid for by a check that was seen to wait for it", [...awaited, label("5:00")], "5:10", { c: liveAt("5:00") }],
    [
      "is not once that check has been changed",
      [
        ...awaited,
        ["4:00", f.commit("x", "Loosen"), f.applies("infra", "x", "Kustomization/flux-system/web configured")],
        ["4:05", all("x")],
        label("5:00"),
      ],
      "6:00",
      { c: neverLive("rolling") },
    ],
    [
      "is not if its chart is fetched just after the check",
      [...awaited, label("5:00"), ["5:02", pulls("1.2.0")], ["10:00", upgradeFails("1.2.0")]],
      "10:10",
      { c: neverLive("held") },
    ],
    [
      "that is changed during a long upgrade owes another",
      [
        ...INSTALLED,
        ["2:00", change("b", RELEASE)],
        ["2:02", pulls("1.1.0")],
        ["17:00", change("c", RELEASE)],
        ["22:00", upgrades("1.1.0")],
      ],
      "23:00",
      { b: liveAt("22:00"), c: neverLive("rolling") },
    ],
    [
      "that waits for a dependency makes one upgrade for two changes",
      [
        ...INSTALLED,
        ["2:00", change("b", RELEASE)],
        ["2:01", f.release("apps/web", "info", "DependencyNotReady", "dependency 'apps/db' is not ready")],
        ["3:00", change("c", RELEASE)],
        ["4:00", upgrades("1.1.0")],
      ],
      "4:10",
      { b: liveAt("4:00"), c: liveAt("4:00") },
    ],
    [
      "that is mended soon after it failed pays for both commits",
      [
        ...INSTALLED,
        ["2:00", change("b", RELEASE)],
        ["3:00", upgradeFails("1.1.0")],
        ["4:00", change("c", RELEASE)],
        ["5:00", upgrades("1.1.1")],
      ],
      "5:20",
      { b: liveAt("5:00"), c: liveAt("5:00") },
    ],
    [
      "that is rolled back has not paid",
      [...INSTALLED, ["2:00", change("b", RELEASE)], ["3:00", upgradeFails("1.1.0")], ["3:10", f.rollsBack("apps/web")]],
      "30:00",
      { b: neverLive("held") },
    ],
    [
      "is not paid for by a success that arrives after a later failure",
      [...withTests, ["2:00", change("b", RELEASE)], ["3:00", testFails("1.1.0")], ["3:05", sent("2:55", upgrades("1.1.0"))]],
      "4:00",
      { b: neverLive("held") },
    ],
    [
      "is known to run tests after a quiet week",
      [
        ...withTests,
        ...quietWeek,
        ["217:00:00", change("b", RELEASE)],
        ["217:01:00", upgrades("1.1.0")],
        ["217:03:00", testFails("1.1.0")],
      ],
      "217:04:00",
      { b: neverLive("held") },
    ],
    [
      "whose first tests ever fail is taken back",
      [...INSTALLED, ["2:00", change("b", RELEASE)], ["3:00", upgrades("1.1.0")], ["5:00", testFails("1.1.0")]],
      "5:10",
      { b: takenBack },
    ],
    [
      "goes live again when those pass",
      [
        ...INSTALLED,
        ["2:00", change("b", RELEASE)],
        ["3:00", upgrades("1.1.0")],
        ["5:00", testFails("1.1.0")],
        ["8:00", change("c", RELEASE)],
        ["9:00", upgrades("1.1.1")],
        ["9:30", tested("1.1.1")],
      ],
      "9:45",
      { b: { ...liveAt("9:30"), firstLiveAt: liveAt("3:00").liveAt }, c: liveAt("9:30") },
    ],
    [
      "that applied beside an error still owes its upgrade",
      [
        ...INSTALLED,
        [
          "2:00",
          f.commit("b", "Both"),
          f.fails(
            "web",
            "b",
            "ReconciliationFailed",
            `Service/apps/web dry-run failed (Invalid): spec.ports: Required value\n${RELEASE}`,
          ),
        ],
        ["3:00", change("c", "Service/apps/web configured")],
        ["7:00", upgradeFails("1.1.0")],
      ],
      "7:10",
      { b: neverLive("held") },
    ],
    [
      "whose chart is in the commit itself owes its upgrade",
      [
        ...INSTALLED,
        ["2:00", f.commit("b", "Edit the chart"), all("b")],
        ["2:02", pulls("1.0.1")],
        ["7:00", upgradeFails("1.0.1")],
      ],
      "7:10",
      { b: neverLive("held") },
    ],
    [
      "that upgrades by itself holds no commit",
      [...INSTALLED, ["2:00", change("b", DEPLOYMENT)], ["3:00", pulls("1.0.1")], ["8:00", upgradeFails("1.0.1")]],
      "8:10",
      { b: liveAt("2:00") },
    ],
    [
      "that a later commit prunes owes nothing more",
      [
        ...INSTALLED,
        ["2:00", change("b", RELEASE)],
        ["3:00", upgradeFails("1.1.0")],
        ["5:00", change("c", "HelmRelease/apps/web deleted")],
      ],
      "5:20",
      { b: { status: "live" }, c: liveAt("5:00") },
    ],
  ]);
});

describe("a source", () => {
  const CHART = "OCIRepository/apps/chart configured";
  const known = [...KNOWN, ["0:10", fetches("apps/chart", "1.0.0")], ["0:30", upgrades(oci("1.0.0"))]];
  const bumped = [
    ["2:00", change("b", CHART)],
    ["2:02", fetches("apps/chart", "1.1.0")],
  ];
  table([
    [
      "that needs no new artifact owes a minute without an error",
      [...KNOWN, ["2:00", change("b", "HelmRepository/apps/charts configured")]],
      "3:10",
      { b: liveAt("3:00") },
    ],
    [
      "that was failing before is not paid for by silence",
      [...KNOWN, ["1:00", noSuchTag("apps/chart")], ["2:00", change("b", CHART)]],
      "8:00",
      { b: neverLive("held") },
    ],
    [
      "whose error comes before the list holds its commit",
      [...KNOWN, ["2:00", f.commit("b", "Bump"), noSuchTag("apps/chart")], ["2:01", change("b", CHART).slice(1)]],
      "8:00",
      { b: neverLive("held") },
    ],
    [
      "passes its debt to the release that has had its digest",
      [...known, ...bumped, ["22:00", upgradeFails(oci("1.1.0"))]],
      "22:10",
      { b: { ...neverLive("held"), broke: [expect.any(String)] } },
    ],
    [
      "does so if its artifact comes before the list",
      [
        ...known,
        ["2:00", f.commit("b", "Bump"), fetches("apps/chart", "1.1.0")],
        ["2:01", change("b", CHART).slice(1)],
        ["2:40", upgrades(oci("1.1.0"))],
      ],
      "2:50",
      { b: liveAt("2:40") },
    ],
    [
      "is not paid for by an upgrade to the chart before",
      [...known, ["1:00", fetches("apps/chart", "1.0.1")], ...bumped, ["3:00", upgrades(oci("1.0.1"))]],
      "4:00",
      { b: neverLive("rolling") },
    ],
    [
      "is not paid for by a check, which sees the release still ready",
      [
        ...known,
        ["1:00", f.timesOut("web", "a", f.MINUTE, "HelmRelease/apps/web")],
        ["1:30", f.passes("web", "a")],
        ...bumped,
        ["2:03", f.passes("web", "b")],
      ],
      "4:00",
      { b: neverLive("rolling") },
    ],
    [
      "that no known release uses waits for one to name its chart",
      [...KNOWN, ...bumped, ["7:05", upgradeFails(oci("1.1.0"))]],
      "7:15",
      { b: { ...neverLive("held"), broke: [expect.any(String)] } },
    ],
    ["goes live when that one succeeds", [...KNOWN, ...bumped, ["2:40", upgrades(oci("1.1.0"))]], "2:50", { b: liveAt("2:40") }],
    ["goes live in the end if none does", [...KNOWN, ...bumped], "8:30", { b: { status: "live" } }],
    [
      "is not taken for another's that has the same chart",
      [
        ...KNOWN,
        ["0:10", fetches("apps/chart", "1.0.0"), fetches("apps/other", "1.0.0")],
        ["0:30", upgrades(oci("1.0.0"), "apps/other")],
        ...bumped,
        ["2:40", upgrades(oci("1.1.0"))],
      ],
      "2:50",
      { b: liveAt("2:40") },
    ],
  ]);
});

describe("values", () => {
  const SETTINGS = "ConfigMap/apps/settings configured";
  const reading = (revision) => snapshot(revision, [releaseItem({ valuesFrom: [{ kind: "ConfigMap", name: "settings" }] })]);
  const changed = [...INSTALLED, ["1:00", reading("a")], ["2:00", change("b", SETTINGS)]];
  table([
    [
      "are owed for until the release has read them",
      [...changed, ...eachMinute(2, 10, reading("b"))],
      "11:00",
      { b: neverLive("rolling") },
    ],
    [
      "are paid for by its upgrade",
      [...changed, ["2:30", reading("b")], ["3:00", upgrades("1.0.0")]],
      "3:10",
      { b: liveAt("3:00") },
    ],
    [
      "that need no upgrade are paid for by a snapshot after its interval",
      [...changed, ...eachMinute(2, 13, reading("b"))],
      "13:40",
      { b: liveAt("13:30") },
    ],
    [
      "are known by their name from webhooks alone",
      [...INSTALLED, ["2:00", change("b", "Secret/apps/web-values configured")], ["9:00", upgradeFails("1.0.0")]],
      "9:10",
      { b: neverLive("held") },
    ],
    [
      "of another name are taken back when the same chart fails",
      [...INSTALLED, ["2:00", change("b", SETTINGS)], ["9:00", upgradeFails("1.0.0")]],
      "9:10",
      { b: takenBack },
    ],
    [
      "are not blamed for a new chart",
      [...INSTALLED, ["2:00", change("b", SETTINGS)], ["9:00", upgradeFails("1.1.0")]],
      "9:10",
      { b: liveAt("2:00") },
    ],
  ]);
});

describe("a workload", () => {
  const broken = [
    ...KNOWN,
    ["2:00", f.commit("b", "Break"), f.applies("web", "b", DEPLOYMENT), beats("b", "infra", "api")],
    ["4:00", f.timesOut("web", "b", 2 * f.MINUTE, WEB)],
  ];
  const dropped = [
    ...broken,
    ["5:00", f.commit("c", "Drop the check"), f.applies("infra", "c", "Kustomization/flux-system/web configured")],
    ["5:05", all("c")],
  ];
  const unchecked = [...KNOWN, ["1:00", snapshot("a", [deployment(1)])], ["2:00", change("b", DEPLOYMENT)]];
  table([
    [
      "that recovers under its check has paid",
      [...broken, ["6:00", f.passes("web", "b"), beats("b", "web")]],
      "6:10",
      { b: liveAt("6:00") },
    ],
    [
      "whose check is dropped has not",
      dropped,
      "20:00",
      { b: { firstLiveAt: null, status: expect.stringMatching(/held|unverified/) }, c: { status: "live" } },
    ],
    [
      "has not if the old check fails once more first",
      [...dropped.slice(0, -1), ["6:00", f.timesOut("web", "b", 2 * f.MINUTE, WEB)], ["6:05", all("c")]],
      "20:00",
      { b: { firstLiveAt: null } },
    ],
    [
      "has not if that check began as the spec was changed",
      [...dropped.slice(0, -1), ["7:00", f.timesOut("web", "c", 2 * f.MINUTE, WEB)], ["7:05", all("c")]],
      "20:00",
      { b: { firstLiveAt: null } },
    ],
    ["pays when it is changed again", [...dropped, ["9:00", change("d", DEPLOYMENT)]], "9:20", { b: { status: "live" } }],
    [
      "that nothing checks is waited for while snapshots show it unready",
      [...unchecked, ...eachMinute(2, 13, snapshot("b", [deployment(0)]))],
      "14:00",
      { b: { ...neverLive("unverified"), missing: [{ kind: "Deployment" }] } },
    ],
    [
      "is not paid for by the end of those snapshots",
      [...unchecked, ["2:30", snapshot("b", [deployment(0)])]],
      "20:00",
      { b: { firstLiveAt: null } },
    ],
    ["pays when one shows it ready", [...unchecked, ["2:30", snapshot("b", [deployment(1)])]], "2:40", { b: liveAt("2:30") }],
    [
      "that is checked waits for no snapshot",
      [
        ...KNOWN,
        ["1:00", snapshot("a", [deployment(1)], { wait: true })],
        ["2:00", change("b", DEPLOYMENT), f.passes("web", "b")],
      ],
      "2:10",
      { b: liveAt("2:00") },
    ],
  ]);
});

describe("with snapshots", () => {
  const changed = (spec?) => [...INSTALLED, ["1:00", snapshot("a", [releaseItem(spec)])], ["2:00", change("b", RELEASE)]];
  const suspended = snapshot("b", [releaseItem({ suspend: true })]);
  const conditions = [{ type: "Ready", status: "False", reason: "UpgradeFailed", message: upgradeFails("1.1.0").message }];
  const failed = snapshot("b", [releaseItem({ suspend: true }, { conditions })]);
  const unwaited = { upgrade: { disableWait: true } };
  const pod = (ready) => ({
    ...deployment(ready),
    metadata: {
      namespace: "apps",
      name: "web",
      labels: { "helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": "apps" },
    },
  });
  table([
    [
      "a release that needs no upgrade is seen to be ready",
      [...changed(), ["2:30", snapshot("b", [releaseItem()])]],
      "2:40",
      { b: liveAt("2:30") },
    ],
    [
      "one of the moment of the change shows nothing",
      [...changed(), ["2:01", snapshot("b", [releaseItem()])]],
      "2:40",
      { b: neverLive("rolling") },
    ],
    [
      "a release's first tests are waited for",
      [...changed({ test: { enable: true } }), ["2:20", upgrades("1.1.0")]],
      "2:40",
      { b: neverLive("rolling") },
    ],
    [
      "a release that does not wait owes its workloads",
      [...changed(unwaited), ["2:05", upgrades("1.1.0")], ...eachMinute(2, 8, snapshot("b", [releaseItem(unwaited), pod(0)]))],
      "9:00",
      { b: { firstLiveAt: null } },
    ],
    [
      "and pays when they are ready",
      [...changed(unwaited), ["2:05", upgrades("1.1.0")], ["2:30", snapshot("b", [releaseItem(unwaited), pod(1)])]],
      "2:40",
      { b: liveAt("2:30") },
    ],
    [
      "a commit that suspends a release is live",
      [...changed(), ["2:30", suspended]],
      "2:40",
      { b: { status: "live", uncounted: [{ why: "suspended" }] } },
    ],
    [
      "one that changes a suspended release is not",
      [...changed({ suspend: true }), ...eachMinute(2, 12, suspended)],
      "13:00",
      { b: { ...neverLive("unverified"), missing: [{ why: "suspended" }] } },
    ],
    [
      "suspending what failed mends nothing",
      [...changed(), ["2:20", upgradeFails("1.1.0")], ...eachMinute(2, 12, failed)],
      "13:00",
      { b: neverLive("held") },
    ],
  ]);
});

describe("a Kustomization or a ResourceSet", () => {
  const tenant = (time, ...events) => [time, ...events.map((event) => of(f.sha("theirs"), event))];
  const edited = [
    ...KNOWN,
    tenant("0:00", f.heartbeat("tenant", "a")),
    ["2:00", change("b", "Kustomization/flux-system/tenant configured")],
  ];
  const set = f.event("ResourceSet", "teams", "info", "ApplySucceeded", RELEASE);
  table([
    [
      "passes its debt to what it changes in turn",
      [...edited, tenant("2:03", f.applies("tenant", "a", RELEASE), f.heartbeat("tenant", "a")), ["7:00", upgradeFails("1.1.0")]],
      "7:10",
      { b: neverLive("held") },
    ],
    [
      "and is live when that has reported",
      [...edited, tenant("2:03", f.applies("tenant", "a", RELEASE), f.heartbeat("tenant", "a")), ["3:00", upgrades("1.1.0")]],
      "3:10",
      { b: liveAt("3:00") },
    ],
    ["that says nothing after its change is overdue", edited, "13:00", { b: neverLive("unverified") }],
    [
      "is in doubt if it waits as its last run ends, in any order",
      [
        ...KNOWN,
        ["2:00", f.commit("b", "Edit"), beats("b", "api")],
        ["2:03", sent("2:02", f.waits("web", "b"))],
        [
          "2:05",
          sent("2:00", f.applies("infra", "b", "Kustomization/flux-system/web configured"), beats("b", "infra")),
          sent("2:02", beats("b", "web")),
        ],
      ],
      "4:00",
      { b: { firstLiveAt: null } },
    ],
    [
      "is not paid for by the run before, which ends in the same second",
      [
        ...KNOWN,
        ["1:00", f.commit("x", "Docs"), beats("x", "infra", "api")],
        ["2:00", f.commit("b", "Break"), f.applies("web", "b", DEPLOYMENT), beats("x", "web"), beats("b", "infra", "api")],
      ],
      "3:00",
      { b: neverLive("rolling") },
    ],
    [
      "a ResourceSet pays with its list, and passes the debt on",
      [...KNOWN, ["2:00", change("b", "ResourceSet/flux-system/teams configured")], ["2:02", set], ["3:00", upgrades("1.1.0")]],
      "3:10",
      { b: liveAt("3:00") },
    ],
    [
      "one whose old check fails takes a commit after a passing outage",
      [
        ...KNOWN,
        ["1:00", f.timesOut("web", "a", f.MINUTE, WEB)],
        ["2:00", f.commit("b", "Docs"), beats("b", "infra", "api"), f.webhookFails("web", "b")],
        ["5:00", f.timesOut("web", "b", f.MINUTE, WEB)],
      ],
      "5:10",
      { b: liveAt("5:00") },
    ],
  ]);
});

test("a commit that the branch was reset past stays unverified, and a later one goes live", () => {
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "Break"), beats("b", "infra", "api"), f.buildFails("web", "b")],
    ["4:00", f.commit("a", "First"), all("a")],
    ["6:00", change("c", DEPLOYMENT)],
  ]);
  expect(["a", "b", "c"].map((name) => cluster.at("30:00", name))).toMatchObject([
    { ...liveAt("4:00"), firstLiveAt: liveAt("0:45").liveAt },
    { ...neverLive("unverified"), doubt: "reset" },
    liveAt("6:00"),
  ]);
  expect(
    cluster
      .reader()
      .summaries("all")[0][1]
      .filter(({ unverified }) => unverified),
  ).toHaveLength(1);
});

test("a reset to a commit from before Holdup ran is a reset too", () => {
  const cluster = follow([
    ["0:00", all("old")],
    ["2:00", f.commit("b", "Break"), beats("b", "infra", "api"), f.buildFails("web", "b")],
    ["4:00", f.commit("old", "Old"), all("old")],
  ]);
  expect([cluster.at("9:00", "b"), cluster.at("9:00", "old")]).toMatchObject([neverLive("unverified"), { status: "live" }]);
});
