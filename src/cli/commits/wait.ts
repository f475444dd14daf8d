import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { shaSchema } from "../../incident/commit.ts";
import { clusterNameSchema } from "../../incident/incident.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { durationSchema, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";
import { span } from "../../incident/words.ts";
import type { Client } from "../client.ts";
import { say, warn } from "../terminal.ts";
import { LocalCommit } from "./git.ts";
import { print, reportOf, summaryOf } from "./wait-report.ts";
import { Watch } from "./watch.ts";

const EXIT_CODES = { live: 0, held: 2, timeout: 3 };
const POLL_MS = { least: SECOND_MS, most: 5 * SECOND_MS };
const MAX_TOLD_INCIDENTS = 5;

/** How long Holdup may be away. An address that has never answered is more likely wrong. */
const OUTAGE_MS = { atFirst: 30 * SECOND_MS, later: 5 * MINUTE_MS };

/** How long a request may run past the timeout. */
const GRACE_MS = 5 * SECOND_MS;

type Outcome = keyof typeof EXIT_CODES;

/** A connection that breaks in the middle of an answer fails with a TypeError. */
function isOutage(error: unknown): boolean {
  return error instanceof Problem ? error.status >= 500 || error.status === 429 : error instanceof TypeError;
}

async function lookAtAll(watches: Watch[], endsAt: number): Promise<void> {
  const late = sleep(Math.min(2 * MINUTE_MS, Math.max(0, endsAt - Date.now()) + GRACE_MS), undefined, { ref: false }).then(() => {
    throw new Problem("Holdup does not answer.", 503);
  });
  await Promise.race([late, Promise.all(watches.filter(({ commit }) => commit?.status !== "live").map((watch) => watch.look()))]);
}

/** Looks until the commit is live everywhere or held somewhere, and prints each change. */
async function follow(watches: Watch[], timeoutMs: number): Promise<Outcome> {
  const startedAt = Date.now();
  const endsAt = startedAt + timeoutMs;
  const printed = new Map<Watch, string>();
  let awaySince: number | undefined;
  for (;;) {
    try {
      await lookAtAll(watches, endsAt);
      awaySince = undefined;
    } catch (error) {
      const hasAnswered = printed.size > 0;
      const hasLasted = Date.now() - (awaySince ?? Date.now()) >= (hasAnswered ? OUTAGE_MS.later : OUTAGE_MS.atFirst);
      if (!isOutage(error) || hasLasted || (!hasAnswered && Date.now() >= endsAt)) throw error;
      if (!awaySince) warn(`${(error as Error).message} Trying again.`);
      awaySince ??= Date.now();
    }
    for (const watch of awaySince ? [] : watches) {
      const lines = watch.report();
      if (printed.get(watch) !== String(lines)) print({ lines });
      printed.set(watch, String(lines));
    }
    const isOver = Date.now() >= endsAt;
    if (watches.some(({ commit }) => commit?.status === "held" && (isOver || !commit.mayMend))) return "held";
    if (watches.every(({ commit }) => commit?.status === "live")) return "live";
    if (isOver) return "timeout";
    await sleep(Math.min(endsAt - Date.now(), POLL_MS.most, POLL_MS.least + (Date.now() - startedAt) / 20));
  }
}

export interface WaitOptions {
  cluster: string[];
  only?: string[];
  timeout: string;
}

/** Gives the exit code. */
export async function waitForCommit(client: Client, given: string, options: WaitOptions): Promise<number> {
  const sha = checked(shaSchema, given.trim(), "SHA");
  const timeoutMs = checked(durationSchema, options.timeout, "--timeout");
  const sought = { sha, local: await LocalCommit.find(sha), only: options.only?.join(",") };
  const clusters = new Set(options.cluster.map((name) => checked(clusterNameSchema, name, "--cluster")));
  const watches = [...clusters].map((cluster) => new Watch(client, cluster, sought));
  const outcome = await follow(watches, timeoutMs);

  const ids = watches.flatMap(({ commit }) => (commit?.status === "held" ? commit.heldBy : []));
  const incidents = await Promise.all(ids.slice(0, MAX_TOLD_INCIDENTS).map((id) => reportOf(client, id)));
  for (const report of incidents) print(report);
  const state = { live: "is live", held: "is held", timeout: `is not live after ${span(timeoutMs)}` }[outcome];
  const title = `Commit ${sha.slice(0, 7)} ${state}`;
  say(`${title}.`);
  const { GITHUB_STEP_SUMMARY: summaryFile } = process.env;
  if (summaryFile)
    appendFileSync(summaryFile, summaryOf(title, [...watches.map((watch) => ({ lines: watch.report() })), ...incidents]));
  return EXIT_CODES[outcome];
}
