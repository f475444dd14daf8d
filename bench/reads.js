import { Replayer } from "../src/cli/diagnosing/replayer.ts";
import { readPolicy } from "../src/config.ts";
import { weekAt } from "../src/digest/week.ts";
import { iso } from "../src/incident/time.ts";
import * as f from "../test/support/flux.ts";
import { CHECKING, deployment, kustomization, READY } from "../test/support/kubernetes.ts";
import { CRASH_LOOP, FIX } from "../test/support/monolith.ts";
import { load, median, report, signed, start, timed, whole } from "./rig.js";

const WEEK = 7 * 24 * f.HOUR;

/** An incident of 29 Kustomizations, as the engine makes it. */
function sample() {
  const replayer = new Replayer(readPolicy());
  for (const [time, ...events] of [...CRASH_LOOP, ...FIX]) {
    for (const event of events.flat())
      replayer.take({ type: "event", event: f.stamped(event, f.START + Number.parseInt(time, 10) * f.MINUTE) });
  }
  return replayer.finish().incidents[0];
}

export async function history() {
  await using holdup = await start();
  const model = sample();
  const busy = Date.parse(`${iso(Date.now() - 3 * WEEK).slice(0, 10)}T00:00:00Z`);
  const changes = Array.from({ length: 10_000 }, (_, index) => {
    const at = index < 2000 ? busy + index * 30_000 : busy - WEEK - (index - 2000) * 30 * f.MINUTE;
    const times = { startedAt: iso(at), resolvedAt: iso(at + 20 * f.MINUTE) };
    const id = at.toString(36).padStart(9, "0") + index;
    return {
      incident: {
        ...model,
        ...times,
        id,
        updatedAt: times.resolvedAt,
        cluster: `edge-${index % 20}`,
        root: { ...model.root, name: `app-${index % 300}` },
        episodes: [{ ...model.episodes[0], ...times }],
      },
      entries: [],
    };
  });
  for (let from = 0; from < changes.length; from += 100)
    await holdup.call("/v1/import", { changes: changes.slice(from, from + 100) });
  const week = `/v1/digest?week=${weekAt(busy, "UTC")}`;
  if ((await holdup.call(week)).totals.incidents !== 2000) throw new Error("The week does not have its 2,000 incidents");
  for (const [name, path] of [
    ["a page of 100", "/v1/incidents?limit=100"],
    ["a page whose filter matches nothing", "/v1/incidents?root=nothing"],
    ["the digest of a week of 2,000", week],
  ]) {
    const times = [];
    for (let round = 0; round < 21; round++) times.push(await timed(() => holdup.call(path)));
    report(`With 10,000 incidents stored, ${name}`, `${whole(median(times))} ms`, median(times) < 100);
  }
}

export async function snapshots() {
  await using holdup = await start();
  const items = (ready) =>
    Array.from({ length: 2500 }, (_, index) => [
      kustomization(`app-${index}`, ready ? 1 : 2, ready || index % 50 ? READY : CHECKING, { wait: true }),
      deployment(`app-${index}`, `app-${index}`, 1),
    ]).flat();
  const requests = [true, true, false].map((ready, index) =>
    signed({ observedAt: iso(Date.now() - (3 - index) * 1000), items: items(ready) }, "prod", "snapshots"),
  );
  const { times } = await load(holdup.url, requests, 1);
  report(
    "A snapshot of 5,000 objects: the first, an unchanged one, one with 50 changes",
    times.map((ms) => `${whole(ms)} ms`).join(", "),
    Math.max(...times) < 1000,
  );
}
