import { describe, expect, test } from "vitest";
import { namesIn, readCase, readJson } from "../support/cases.ts";
import { faultsOf } from "../support/judge.ts";
import { playLines, recording } from "../support/timetable.ts";

const NOISY_SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 3) }, (_, index) => index + 1);
const RECORDED = namesIn("recordings");

function expectRight(path, mode, seed) {
  const { lines, incidents } = readCase(path, mode, seed);
  expect(faultsOf(playLines(lines), incidents)).toEqual([]);
}

describe.each(RECORDED)("%s", (name) => {
  test.each(["webhooks", "snapshots", "errors-only", "no-heartbeat", "chronic"])("%s", (mode) =>
    expectRight(`recordings/${name}`, mode),
  );
  test.each(NOISY_SEEDS)("noisy, seed %i", (seed) => expectRight(`recordings/${name}`, "noisy", seed));
});

const follows = (name) => readJson(`recordings/${name}/expected.json`).follows;
const lastOfTheirCluster = RECORDED.filter((name) => follows(name) && !RECORDED.some((other) => follows(other) === name));

test.each(lastOfTheirCluster)("%s, after all that its cluster recorded earlier", (name) =>
  expectRight(`recordings/${name}`, "history"),
);

test.each(namesIn("modelled"))("%s, a modelled case", (name) => expectRight(`modelled/${name}`));

test("long-rollout names its workload within 7 minutes of the commit, with the 28 that wait, and as a wait", () => {
  const [post, ...others] = playLines(recording("long-rollout")).posts;
  expect(others).toEqual([]);
  expect(Date.parse(post.at) - Date.parse("2026-12-25T21:20:43Z")).toBeLessThan(7 * 60_000);
  expect(post.text.split("\n")[0]).toBe("🟡 prod: 28 Kustomizations are waiting, probably for crowdsec-lapi");
});

test("the digest ranks a flapping workload with its flakes, and a fixed one with none", () => {
  expect(playLines(recording("flapping")).digest.ranking[0]).toMatchObject({
    root: { name: "mosquitto" },
    episodes: 3,
    flakes: 3,
  });
  expect(playLines(recording("waiting-parent")).digest.ranking[0]).toMatchObject({
    root: { name: "envoy-gateway" },
    episodes: 1,
    flakes: 0,
  });
});

test("a timeline reads as a story", () => {
  const { incidents, story } = playLines(recording("waiting-parent"));
  const entries = story(incidents[0].id);
  expect([...new Set(entries.map(({ type }) => type))]).toEqual([
    "commit",
    "waiting",
    "applied",
    "failure",
    "opened",
    "rollback",
    "slack",
    "recovered",
    "resolved",
  ]);
  expect(entries.filter(({ type }) => type === "commit").map(({ text }) => text)).toEqual([
    'Commit "chore(deps): update envoy-gateway" (b6bb788) arrived.',
    expect.stringContaining("fix(envoy-gateway): pin"),
  ]);
  expect(entries.find(({ type }) => type === "rollback").count).toBe(2);
});

test.each(["webhooks", "snapshots", "noisy"])("75 minutes of a cluster that people live in, %s", (mode) =>
  expectRight("hours/lived-in", mode),
);
