import { expect, test } from "vitest";
import { lineText } from "../../src/wording/content.ts";
import { changeLine } from "../../src/wording/since.ts";
import * as f from "../support/flux.ts";
import { beats, follow, hex, KNOWN } from "./support.ts";

const RELEASE = "HelmRelease/apps/web configured";
const all = (revision) => beats(revision, "infra", "web", "api");
const change = (revision, line, subject = "Any") => [
  f.commit(revision, subject),
  f.applies("web", revision, line),
  all(revision),
];
const chart = (revision, event) => ({ ...event, metadata: { revision } });
const timesOut = (version) => chart(version, f.upgradeTimesOut("apps/web", "Deployment/apps/web"));
const INSTALLED = [...KNOWN, ["0:20", f.upgrades("apps/web")]];
const revert = (name) => `To undo it: git revert ${hex(name).slice(0, 7)}`;

test.each([
  [
    "an upgrade names both versions and its commit, and not a later one",
    [
      ["2:00", change("b", RELEASE)],
      ["3:00", change("c", "Service/apps/other configured")],
      ["22:00", timesOut("1.2.0")],
    ],
    `What changed: chart 1.0.0 → 1.2.0. ${revert("b")}`,
  ],
  [
    "a change that came during the upgrade is not blamed for it",
    [
      ["2:00", change("b", RELEASE)],
      ["4:00", change("c", RELEASE)],
      ["7:00", timesOut("1.0.0")],
    ],
    revert("b"),
  ],
  [
    "values are named",
    [
      ["2:00", change("b", "Secret/apps/web-values configured")],
      ["7:00", timesOut("1.0.0")],
    ],
    `What changed: Secret apps/web-values. ${revert("b")}`,
  ],
  [
    "a merge is reverted as one",
    [
      ["2:00", change("b", RELEASE, "Merge pull request #7")],
      ["7:00", timesOut("1.0.0")],
    ],
    revert("b").replace("revert", "revert -m 1"),
  ],
  [
    "an error that comes before the list of changes is blamed all the same",
    [
      ["2:00", f.commit("b", "Any"), f.chartMissing("apps-web")],
      ["2:01", change("b", RELEASE).slice(1)],
    ],
    revert("b"),
  ],
  ["an upgrade that no commit brought has no revert", [["7:00", timesOut("1.0.1")]], "What changed: chart 1.0.0 → 1.0.1."],
  [
    "nor has a failed migration",
    [
      ["2:00", change("b", RELEASE)],
      ["3:00", f.upgradeFails("apps/web", "pre-upgrade hooks failed: job schema failed: BackoffLimitExceeded")],
    ],
    undefined,
  ],
  ["nor an outage", [["2:00", f.commit("b", "Any"), f.webhookFails("web", "b")]], undefined],
  [
    "nor a fault that has ended",
    [
      ["2:00", f.commit("b", "Any"), f.buildFails("web", "b")],
      ["5:00", change("c", "Service/apps/web configured")],
    ],
    undefined,
  ],
])("%s", (_, timetable, expected) => {
  const [incident] = follow([...INSTALLED, ...timetable, ["23:00"]]).incidents();
  const line = changeLine(incident);
  expect(line && lineText(line)).toBe(expected);
});

test("of several commits that may be at fault none is blamed, and one that only waits behind them broke nothing", () => {
  const cluster = follow([
    ...KNOWN,
    ["2:00", f.commit("b", "One")],
    ["2:05", f.commit("c", "Two"), f.buildFails("web", "c"), beats("c", "infra", "api")],
    [
      "4:00",
      f.commit("d", "Three"),
      f.buildFails("web", "d"),
      f.applies("api", "d", "Service/apps/api configured"),
      beats("d", "infra", "api"),
    ],
  ]);
  const commits = ["b", "c", "d"].map((name) => cluster.at("6:00", name));
  const [incident] = cluster.incidents();
  const suspect = { status: "held", broke: [], mayHaveBroken: [incident.id] };
  expect(commits).toMatchObject([suspect, suspect, { ...suspect, mayHaveBroken: [] }]);
  expect(changeLine(incident)).toBeUndefined();
  expect(["c", "d"].map((name) => cluster.at("6:00", name, undefined, true).status)).toEqual(["held", "live"]);
});

test("a commit that has changed nothing so far is not live by what it changed, while something is kept from it", () => {
  const failing = (revision) => [f.commit(revision, "Any"), f.buildFails("web", revision), beats(revision, "infra", "api")];
  expect(follow([...KNOWN, ["2:00", failing("b")], ["4:00", failing("c")]]).at("6:00", "c", undefined, true).status).toBe("held");
});
