import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { Engine } from "../../src/correlate/engine.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { at, policy } from "../support/timetable.ts";
import { BROKEN, follow, liveAt, mended } from "./support.ts";

/** The rows that 5d50aea stored at 7:00, and its answers: a is live, b broke infra, and c has changed a release since. */
const RELEASED = JSON.parse(brotliDecompressSync(readFileSync(new URL("released.json.br", import.meta.url))).toString());

test("the commits that 5d50aea stored open whole, and still owe what they owed", () => {
  const rows = new MapRows();
  for (const [bucket, key, value] of RELEASED.rows) rows.put(bucket, key, JSON.stringify(value));
  const cluster = follow([["7:00"]], rows);
  const answers = cluster.reader().list().items;
  const lasting = RELEASED.commits.map(({ pending, mayMend, ...rest }) => rest);
  expect(answers).toMatchObject(lasting);
  expect(answers.map(({ status, firstLiveAt }) => [status, firstLiveAt])).toEqual([
    ["held", null],
    ["held", null],
    ["live", liveAt("0:45").liveAt],
  ]);
  cluster.play([["8:00", mended("c")]]);
  expect([cluster.at("9:00", "b"), cluster.at("9:00", "c")]).toMatchObject([
    liveAt("8:00"),
    { status: "rolling", pending: [{ name: "api", why: "release" }] },
  ]);
  expect(cluster.play([["9:30", f.upgrades("apps/api")]]).at("9:40", "c")).toMatchObject(liveAt("9:30"));
});

test("imported commits stay as they stood, once each, until the cluster tells of them itself", () => {
  const exported = follow([...BROKEN, ["5:00", f.commit("c", "Later")], ["5:01"]])
    .reader()
    .list().items;
  const rows = new MapRows();
  const engine = new Engine({ rows, cluster: "prod", settings: policy() });
  for (const items of [exported, exported]) engine.importCommits(items, at("6:00"));
  expect(() => engine.importCommits([{ revision: 1 }], at("6:00"))).toThrow(/revision/);
  const cluster = follow([["10:00", f.commit("c", "Later"), mended("c")], ["12:00"]], rows);
  expect(cluster.reader().list().items).toMatchObject([
    { subject: "Later", status: "live" },
    { status: "held", doubt: "imported" },
    liveAt("0:45"),
  ]);
});
