import { expect, test, vi } from "vitest";
import { Runner } from "../../src/hub/runner.ts";

function start(jobs) {
  const wakes = [];
  vi.spyOn(console, "log").mockImplementation(() => {});
  const runner = new Runner({ now: () => 1000, wake: (at) => wakes.push(at) }, jobs);
  runner.start();
  return { runner, wakes };
}

function counting(left) {
  const job = { name: "good", left, dueAt: () => (job.left > 0 ? 0 : undefined), run: async () => job.left-- };
  return job;
}

const fail = () => {
  throw new Error("a bad row");
};

test.each([
  ["runs", { dueAt: () => 0, run: fail }],
  ["is asked when it is due", { dueAt: fail, run: fail }],
])("a job that throws when it %s stops no other, is reported, and is tried again", async (_, bad) => {
  const good = counting(3);
  const { runner, wakes } = start([{ name: "bad", ...bad }, good]);
  await runner.idle();
  expect([good.left, runner.states()[0]]).toEqual([0, { name: "bad", failures: 1, error: "Error: a bad row" }]);
  expect(wakes).toContain(3000);
});

test("what does not fit into one alarm's requests is done by the next, which is set at once", async () => {
  const job = counting(60);
  const { runner, wakes } = start([job]);
  await runner.idle();
  expect([job.left, wakes.at(-1)]).toEqual([24, 0]);
  runner.start();
  await runner.idle();
  expect(job.left).toBe(0);
});
