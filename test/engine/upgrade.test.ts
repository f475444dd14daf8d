// The rows were written by the engine of format 1, eight minutes into three incidents, one of them in its second episode.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { parseInput } from "../../src/flux/recording.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { at, every, held, policy } from "../support/timetable.ts";

function goOn(timetable) {
  const rows = new MapRows();
  for (const row of JSON.parse(readFileSync(new URL("./format-1-rows.json", import.meta.url), "utf8"))) rows.put(...row);
  const replayer = new Replayer(policy(), { rows });
  for (const [time, body] of timetable) replayer.take(parseInput(JSON.stringify(f.stamped(body, at(time)))));
  const { incidents } = replayer.finish();
  return (name) => incidents.find(({ root }) => root.name === name);
}

test("an open incident keeps its waiters, its episodes and the change that fixes it", () => {
  const incident = goOn([["9:00", f.heartbeat("db", "b")]])("postgres");
  expect([incident.episodes.map(({ recovery }) => recovery), held(incident)]).toEqual([
    ["self-healed", "fixed"],
    ["db", "x"],
  ]);
});

test("its episodes survive the next reopening", () => {
  const again = f.timesOut("db", "b", 30 * f.SECOND, "StatefulSet/db/postgres");
  expect(
    goOn([
      ["9:00", f.heartbeat("db", "b")],
      ["20:00", again],
    ])("postgres").episodes,
  ).toHaveLength(3);
});

test("what Flux does not retry is not closed for its silence", () => {
  const recoveries = [
    ["200:00", f.upgrades("apps/web")],
    ["200:00", f.upgrades("apps/shop")],
  ];
  const find = goOn([...every(10, 9, 199, f.heartbeat("db", "b")), ...recoveries]);
  expect(["web", "apps-shop"].map((name) => find(name).resolvedAt)).toEqual(["2026-01-05T17:20:00Z", "2026-01-05T17:20:00Z"]);
});
