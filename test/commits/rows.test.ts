import { expect, test } from "vitest";
import { Engine } from "../../src/correlate/engine.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { policy } from "../support/timetable.ts";
import { beats, follow, KNOWN } from "./support.ts";

class CountedRows extends MapRows {
  keys = new Map();
  writes = 0;

  put(bucket, key, value) {
    this.writes++;
    this.keys.set(`${bucket} ${key}`, value.length);
    super.put(bucket, key, value);
  }

  delete(bucket, key) {
    this.keys.delete(`${bucket} ${key}`);
    super.delete(bucket, key);
  }
}

test("a heartbeat that takes a commit writes one row", () => {
  const rows = new CountedRows();
  const cluster = follow([...KNOWN, ["2:00", f.commit("b", "Second"), beats("b", "infra")]], rows);
  rows.writes = 0;
  cluster.play([["2:00", beats("b", "web", "api")]]);
  expect(rows.writes).toBe(2);
});

test.each([
  ["go live", (revision) => beats(revision, "web")],
  ["are all held", (revision) => [f.buildFails("web", revision)]],
])("twice as many commits that %s store no more", (_, outcome) => {
  const rows = new CountedRows();
  const cluster = follow([], rows);
  const sizeAfter = (from, to) => {
    for (let index = from; index < to; index++)
      cluster.play([
        [
          `${index * 2}:00:00`,
          f.commit(`${index}`, "Bot"),
          f.heartbeat("infra", `${index}`, 1000, 3 * f.HOUR),
          outcome(`${index}`),
        ],
      ]);
    const ofCommits = [...rows.keys].filter(([key]) =>
      /^(commits|commit-logs|commit-summaries|live:\S+|objects|cluster) /.test(key),
    );
    return [ofCommits.length, ofCommits.reduce((sum, [, length]) => sum + length, 0)];
  };
  const [count, length] = sizeAfter(0, 220);
  const [laterCount, laterLength] = sizeAfter(220, 440);
  expect(laterCount).toBeLessThanOrEqual(count);
  expect(laterLength).toBeLessThan(length * 1.05);
});

test("a commit that never went live is forgotten with the live ones of its time, and is not live before", () => {
  const rows = new MapRows();
  const cluster = follow(
    [
      ...KNOWN,
      [
        "2:00",
        f.commit("b", "Bump"),
        f.applies("web", "b", "HelmRelease/apps/web configured"),
        beats("b", "infra", "web", "api"),
      ],
    ],
    rows,
  );
  const statuses = new Set();
  for (let hour = 1; hour <= 230; hour++) {
    cluster.play([
      [
        `${hour}:00:00`,
        f.commit(`${hour}`, "Bot"),
        ["infra", "web", "api"].map((name) => f.heartbeat(name, `${hour}`, 1000, f.HOUR)),
      ],
    ]);
    statuses.add(cluster.at(`${hour}:05:00`, "b")?.status);
  }
  expect([...statuses]).toEqual(["unverified", undefined]);
  expect(rows.list("debts")).toEqual([]);
});

test("a cluster that is forgotten keeps nothing of its commits", () => {
  const rows = new CountedRows();
  follow([...KNOWN, ["2:00", f.commit("b", "Second"), beats("b", "web")], ["3:00"]], rows);
  const stored = () => [...rows.keys.keys()].filter((key) => /^(commits|commit-logs|commit-summaries|live:)/.test(key));
  expect(stored()).toHaveLength(5);
  new Engine({ rows, cluster: "prod", settings: policy() }).forget("Ann", f.START + f.HOUR);
  expect(stored()).toEqual([]);
});
