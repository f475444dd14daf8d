import fc from "fast-check";
import { expect, test } from "vitest";
import { Engine } from "../../src/correlate/engine.ts";
import { BufferedRows } from "../../src/rows/buffered-rows.ts";
import { MapRows } from "../../src/rows/rows.ts";
import * as f from "../support/flux.ts";
import { sqlRows } from "../support/sqlite.ts";
import { policy } from "../support/timetable.ts";

const BUCKETS = ["objects", "pending"];

test("buffered SQL rows read as a Map does, and a step that throws leaves nothing behind", () => {
  const call = fc.record({
    method: fc.constantFrom("get", "put", "delete", "list"),
    bucket: fc.constantFrom(...BUCKETS),
    key: fc.constantFrom(..."abcde"),
    limit: fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined }),
    length: fc.constantFrom(2, 2000),
  });
  const make = (rows, { method, bucket, key, limit, length }) =>
    method === "list" ? rows.list(bucket, limit) : rows[method](bucket, key, `${key}${limit}`.padEnd(length));
  const steps = fc.array(fc.record({ calls: fc.array(call), fails: fc.boolean() }));
  const agrees = fc.property(steps, (all) => {
    const rows = new BufferedRows(sqlRows().rows, (work) => work());
    const kept = [];
    for (const { calls, fails } of [...all, { calls: BUCKETS.map((bucket) => ({ method: "list", bucket })) }]) {
      const model = new MapRows();
      for (const each of kept) make(model, each);
      const step = () =>
        rows.atomically(() => {
          for (const each of calls) expect(make(rows, each)).toEqual(make(model, each));
          if (fails) throw new Error("The step fails");
          kept.push(...calls);
        });
      if (fails) expect(step).toThrow("The step fails");
      else step();
    }
  });
  fc.assert(agrees, { seed: 20260105 });
});

test.each([10, 1000])("among %i objects, a routine success writes one row and reads two", (count) => {
  const calls = [];
  const rows = new Proxy(new MapRows(), {
    get:
      (target, method) =>
      (...args) =>
        calls.push(method) && target[method](...args),
  });
  const engine = new Engine({ rows, cluster: "prod", settings: policy() });
  const beat = (index, at) => engine.ingest({ type: "event", event: f.stamped(f.heartbeat(`app-${index}`, "a"), at) }, at);
  for (let index = 0; index < count; index++) beat(index, f.START);
  calls.length = 0;
  beat(0, f.START + 10 * f.MINUTE);
  expect(calls).toEqual(["get", "get", "put"]);
});
