// Cost must follow change: ten times the input may cost at most twelve times the processor time.
import { Replayer } from "../src/cli/diagnosing/replayer.ts";
import { readPolicy } from "../src/config.ts";
import * as f from "../test/support/flux.ts";
import { processorMs } from "../test/support/processor.ts";
import { median, report, whole } from "./rig.js";

const TIMES = 10;
const MOST_TIMES = 12;
const GIVE_UP_TIMES = 30;
/** The first rounds also warm the code up. */
const ROUNDS = 7;

const range = (count) => Array.from({ length: count }, (_, index) => index);
const inOrder = (rows) =>
  rows.sort(([a], [b]) => a - b).map(([minute, event], index) => f.stamped(event, f.START + minute * f.MINUTE, index + 1));

/** Gives the time that a replay took, and its result. One that passes `limitMs` is given up, and has no result. */
function replayed(events, limitMs = Number.POSITIVE_INFINITY) {
  globalThis.gc();
  const start = processorMs();
  const replayer = new Replayer(readPolicy());
  const finished = events.every((event) => {
    replayer.take({ type: "event", event });
    return processorMs() - start < limitMs;
  });
  const ms = processorMs() - start;
  return { ms, result: finished ? replayer.finish() : undefined };
}

/** `found` counts what Holdup must have found one of for each unit of `size`. */
function compare(name, size, eventsOf, found) {
  const [few, many] = [eventsOf(size / TIMES), eventsOf(size)];
  const smallMs = median(range(ROUNDS).map(() => replayed(few).ms));
  const { ms: firstMs, result } = replayed(many, GIVE_UP_TIMES * smallMs);
  const ms = result ? median([firstMs, replayed(many).ms, replayed(many).ms]) : firstMs;
  if (result && found(result) !== size) throw new Error(`${name}: Holdup found ${found(result)} of ${size}`);
  report(
    `${whole(size / TIMES)} and ${whole(size)} ${name}`,
    `${whole(smallMs)} ms and ${whole(ms)} ms${result ? "" : ", when it was given up"}: ${(ms / smallMs).toFixed(1)} times`,
    ms / smallMs <= MOST_TIMES,
  );
}

/** Every 20 minutes a release fails in a new namespace, which is then deleted with no event. */
export function previews() {
  const eventsOf = (count) =>
    inOrder(
      range(count).flatMap((index) => [
        [20 * index, f.heartbeat("flux-system", "a")],
        [20 * index, f.upgradeTimesOut(`pr-${index}/web`, `Deployment/pr-${index}/web`)],
        [20 * index + 10, f.heartbeat("flux-system", "a")],
      ]),
    );
  compare("previews that fail and vanish", 500, eventsOf, ({ incidents }) => incidents.length);
}

/** Every five minutes a new source fetches one commit, and its Kustomization applies it. Both are then deleted with no event. */
export function newSources() {
  const eventsOf = (count) =>
    inOrder(
      range(count).flatMap((index) => {
        const [path, revision] = [`pr-${index}/web`, `commit-${index}`];
        const { message, metadata } = f.commit(revision, "A preview");
        return [
          [5 * index, f.heartbeat("flux-system", "a", f.SECOND, 5 * f.MINUTE)],
          [5 * index, f.event("GitRepository", path, "info", "NewArtifact", message, metadata)],
          [5 * index + 0.1, f.applies(path, revision, `Deployment/${path} created`)],
          [5 * index + 0.3, f.passes(path, revision)],
          [5 * index + 0.3, f.heartbeat(path, revision)],
        ];
      }),
    );
  const wentLive = ({ commits }) => commits.filter(({ source, status }) => source.name === "web" && status === "live").length;
  compare("new sources, one every five minutes", 400, eventsOf, wentLive);
}

/** The apps break within ten minutes, each with one dependent, and Flux goes on reporting both for 20 minutes. */
export function openIncidents() {
  const eventsOf = (count) =>
    inOrder(
      range(count).flatMap((index) => {
        const [db, web, brokeAt] = [`team-${index}/db`, `team-${index}/web`, 5 + (10 * index) / count];
        return [
          [0, f.heartbeat(db, "a", f.SECOND, f.HOUR)],
          [0, f.heartbeat(web, "a")],
          ...range(4).flatMap((turn) => [
            [brokeAt + 5 * turn, f.timesOut(db, "a", 2 * f.MINUTE + turn, `Deployment/${db}`)],
            [brokeAt + 5 * turn + 0.5, f.waits(web, "a")],
          ]),
        ];
      }),
    );
  const failing = ({ incidents }) => incidents.filter(({ status, root }) => status === "open" && root.name === "db").length;
  compare("open incidents with a waiter each", 200, eventsOf, failing);
}
