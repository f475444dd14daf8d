import { Replayer } from "../src/cli/diagnosing/replayer.ts";
import { readPolicy } from "../src/config.ts";
import * as f from "../test/support/flux.ts";
import { report } from "./rig.js";

const COMMITS = 100;
const COMMIT_GAP_MS = 5 * f.MINUTE;
const WAVE_MS = f.MINUTE;

/** Gives the microseconds of processor time for each event, timers included. Every Kustomization takes every commit within a minute. */
function microsPerEvent(size) {
  const replayer = new Replayer(readPolicy());
  const beats = Array.from({ length: size }, (_, index) => f.heartbeat(`team-${index % 200}/app-${index}`, "a"));
  const before = process.cpuUsage();
  for (let number = 0; number < COMMITS; number++) {
    const at = f.START + number * COMMIT_GAP_MS;
    const commit = f.commit(`commit-${number}`, "A bot's change");
    replayer.take({ type: "event", event: f.stamped(commit, at) });
    for (const [index, beat] of beats.entries())
      replayer.take({
        type: "event",
        event: f.stamped({ ...beat, metadata: commit.metadata }, at + Math.floor((WAVE_MS * index) / size)),
      });
  }
  const taken = replayer.finish().commits.filter(({ status, takenCount }) => status === "live" && takenCount === size);
  if (taken.length !== COMMITS) throw new Error(`Only ${taken.length} of ${COMMITS} commits went live`);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / (COMMITS * (size + 1));
}

export function commits() {
  microsPerEvent(200);
  const [small, large] = [microsPerEvent(2000), microsPerEvent(20_000)];
  report(
    "An event among 2,000 and 20,000 Kustomizations, over 100 commits",
    `${small.toFixed(0)} µs and ${large.toFixed(0)} µs, ${(large / small).toFixed(2)} times`,
    // A tenth is what runs differ by.
    large / small <= 1.1,
  );
}
