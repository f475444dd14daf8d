import { Replayer } from "../src/cli/diagnosing/replayer.ts";
import { readPolicy } from "../src/config.ts";
import * as f from "../test/support/flux.ts";
import { load, median, percentile, report, signed, start, timed, until, whole } from "./rig.js";

const AGENT = "DaemonSet/security/agent";

/** Each dependent reconciles, waits behind a gate that times out, and moves on after the fix. */
function* cascade(dependents, startAt) {
  const all = function* (minute, make) {
    for (let index = 0; index < dependents; index++)
      yield f.stamped(make(`team-${index % 200}/app-${index}`), startAt + minute * f.MINUTE);
  };
  const at = (minute, event) => f.stamped(event, startAt + minute * f.MINUTE);
  yield* all(0, (name) => f.heartbeat(name, "a"));
  yield at(1, f.applies("gate", "b", `${AGENT} configured`));
  yield* all(1, (name) => f.waits(name, "b"));
  yield at(4, f.timesOut("gate", "b", 3 * f.MINUTE, AGENT));
  yield at(6, f.passes("gate", "c"));
  yield* all(6.5, (name) => f.heartbeat(name, "c"));
}

function heapMb() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

function replayed(dependents, atPeak) {
  const replayer = new Replayer(readPolicy());
  for (const event of cascade(dependents, f.START)) {
    replayer.take({ type: "event", event });
    if (event.message.startsWith("Health check passed")) atPeak?.();
  }
  const { slack, incidents } = replayer.finish();
  if (slack.filter(({ method }) => method === "post").length !== 1 || incidents[0].affectedCount !== dependents + 1)
    throw new Error("The cascade was not one post");
}

async function served(dependents) {
  await using holdup = await start("src/worker.ts", { settle: "5s", stuckAfter: "1h" });
  const requests = [...cascade(dependents, Date.now() - 7 * f.MINUTE)].map((event) => signed(event));
  const fix = 2 * dependents + 2;
  const fault = await load(holdup.url, requests.slice(0, fix));
  const incidents = async () => (await holdup.call("/v1/incidents")).incidents;
  await until(() => holdup.slack.posts.length > 0, "the post");
  // The fix comes minutes later in a cluster, by when every waiter has been placed.
  await until(async () => (await incidents())[0]?.affectedCount === dependents + 1, "every waiter to be counted");
  const repair = await load(holdup.url, requests.slice(fix));
  await until(async () => (await incidents())[0]?.status === "resolved", "the recovery");
  const whole = holdup.slack.posts.length === 1 && (await incidents())[0].affectedCount === dependents + 1;
  return { ms: fault.ms + repair.ms, p99: percentile([...fault.times, ...repair.times], 0.99), whole };
}

export async function cascades() {
  const times = { 2000: [], 20000: [] };
  for (let round = 0; round < 5; round++) for (const size of [2000, 20_000]) times[size].push(await timed(() => replayed(size)));
  const [small, large] = [median(times[2000]), median(times[20000])];
  report(
    "Cascades of 2,000 and 20,000 in replay, one post each",
    `${whole(small)} ms and ${whole(large)} ms, ${(large / small).toFixed(1)} times`,
    large / small <= 12,
  );
  const before = heapMb();
  replayed(20_000, () => {
    const mb = heapMb() - before;
    report("The engine's state with 20,000 held", `${whole(mb)} MB of heap`, mb < 64);
  });
  const [few, many] = [await served(2000), await served(20_000)];
  report(
    "The same through the Worker, one post each",
    `${whole(few.ms)} ms and ${whole(many.ms)} ms, ${(many.ms / few.ms).toFixed(1)} times`,
    few.whole && many.whole && many.ms / few.ms <= 12,
  );
  report("Their p99 answer with 32 senders", `${whole(few.p99)} ms and ${whole(many.p99)} ms`, Math.max(few.p99, many.p99) < 100);
}
