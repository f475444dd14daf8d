import { Replayer } from "../src/cli/diagnosing/replayer.ts";
import { longLife, MeasuredRows } from "../test/simulator/long-life.ts";
import { heartbeat, MINUTE, START, stamped, timesOut } from "../test/support/flux.ts";
import { processorMs } from "../test/support/processor.ts";
import { policy } from "../test/support/timetable.ts";
import { median, report, whole } from "./rig.js";

/** By then Holdup has begun to forget what is old. */
const SECOND_MONTH = [30, 60];
const LAST_MONTH = [335, 365];
const MOST_GROWTH = 1.25;

export function year() {
  for (const delivery of ["noisy", "no-heartbeat"]) {
    const days = Array.from(longLife(365, { delivery, apps: 12 }), ({ events, ms, rows }) => ({
      events,
      "µs for an event": (1000 * ms) / events,
      "rows stored": rows.sizes.size,
      "bytes stored": rows.bytes,
    }));
    report(`A year of 12 apps (${delivery}), events`, whole(days.reduce((sum, { events }) => sum + events, 0)));
    for (const figure of ["µs for an event", "rows stored", "bytes stored"]) {
      const [early, late] = [SECOND_MONTH, LAST_MONTH].map((span) => median(days.slice(...span).map((day) => day[figure])));
      report(
        `Its ${figure}, on a median day of the second and the last month`,
        `${whole(early)}, ${whole(late)}`,
        late <= early * MOST_GROWTH,
      );
    }
  }
}

/** One workload fails and recovers, every 20 minutes. */
function flap(times) {
  const rows = new MeasuredRows();
  const replayer = new Replayer(policy(), { rows });
  const events = Array.from({ length: times }, (_, turn) => [
    stamped(timesOut("web", "a", 2 * MINUTE + turn, "Deployment/apps/web"), START + 20 * turn * MINUTE, 2 * turn + 1),
    stamped(heartbeat("web", "a"), START + (20 * turn + 5) * MINUTE, 2 * turn + 2),
  ]).flat();
  const start = processorMs();
  for (const event of events) replayer.take({ type: "event", event });
  const ms = processorMs() - start;
  const [{ episodeCount }] = replayer.finish().incidents;
  if (episodeCount !== times) throw new Error(`The incident has ${episodeCount} episodes, not ${times}`);
  return { ms, bytes: rows.bytes };
}

export function reopenings() {
  flap(200);
  const rounds = Array.from({ length: 3 }, () => [flap(200), flap(2000)]);
  const [few, many] = [0, 1].map((index) => median(rounds.map((round) => round[index].ms)));
  report(
    "An incident that reopens 200 and 2,000 times",
    `${whole(few)} ms and ${whole(many)} ms: ${(many / few).toFixed(1)} times`,
    many / few <= 12,
  );
  report("The bytes that it leaves stored", rounds[0].map(({ bytes }) => whole(bytes)).join(" and "));
}
