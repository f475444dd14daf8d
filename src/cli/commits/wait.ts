import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { shaSchema } from "../../incident/commit.ts";
import { clusterNameSchema } from "../../incident/incident.ts";
import { fits } from "../../incident/match.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { durationSchema, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";
import { span } from "../../incident/words.ts";
import type { Client } from "../client.ts";
import { sayJson, warn } from "../terminal.ts";
import { clusterNames, knownOnes } from "./commits.ts";
import { LocalCommit } from "./git.ts";
import { print, reportOf, summaryOf } from "./wait-report.ts";
import { Watch } from "./watch.ts";

const EXIT_CODES = { live: 0, held: 2, timeout: 3, unverified: 4 };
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

/** Where it was live it is looked at again too, since that can be taken back. */
async function lookAtAll(find: () => Promise<Watch[]>, watches: Watch[], endsAt: number): Promise<void> {
  const late = sleep(Math.min(2 * MINUTE_MS, Math.max(0, endsAt - Date.now()) + GRACE_MS), undefined, { ref: false }).then(() => {
    throw new Problem("Holdup does not answer.", 503);
  });
  if (watches.length === 0) watches.push(...(await Promise.race([late, find()])));
  await Promise.race([late, Promise.all(watches.map((watch) => watch.look()))]);
}

/** Looks until the commit is live everywhere or held somewhere, and tells of each change. `watches` gets what `find` gives. */
async function follow(find: () => Promise<Watch[]>, watches: Watch[], timeoutMs: number, tell: typeof print): Promise<Outcome> {
  const startedAt = Date.now();
  const endsAt = startedAt + timeoutMs;
  const printed = new Map<Watch, string>();
  let awaySince: number | undefined;
  for (;;) {
    try {
      await lookAtAll(find, watches, endsAt);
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
      if (printed.get(watch) !== String(lines)) tell({ lines });
      printed.set(watch, String(lines));
    }
    const isOver = Date.now() >= endsAt;
    if (watches.some(({ commit }) => commit?.status === "held" && (isOver || !commit.mayMend))) return "held";
    if (watches.length > 0 && watches.every(({ commit }) => commit?.status === "live")) return "live";
    if (isOver) return watches.some(({ commit }) => commit?.status === "unverified") ? "unverified" : "timeout";
    await sleep(Math.min(endsAt - Date.now(), POLL_MS.most, POLL_MS.least + (Date.now() - startedAt) / 20));
  }
}

/** The clusters that are named, and those that fit a pattern now. A pattern that fits none must not pass the gate. */
async function clustersOf(client: Client, patterns: string[]): Promise<string[]> {
  const all = patterns.some((pattern) => pattern.includes("*")) ? await clusterNames(client) : [];
  const names = patterns.flatMap((pattern) => {
    if (!pattern.includes("*")) return checked(clusterNameSchema, pattern, "--cluster");
    const fitting = all.filter((name) => fits(pattern, name));
    if (fitting.length === 0) throw new Problem(`No cluster fits ${pattern}. ${knownOnes(all)}`);
    return fitting;
  });
  return [...new Set(names)];
}

export interface WaitOptions {
  cluster: string[];
  only?: string[];
  changed?: boolean;
  timeout: string;
  json?: boolean;
}

/** Gives the exit code. */
export async function waitForCommit(client: Client, given: string, options: WaitOptions): Promise<number> {
  const { only, changed, json } = options;
  const sha = checked(shaSchema, given, "SHA");
  const timeoutMs = checked(durationSchema, options.timeout, "--timeout");
  const sought = { sha, local: await LocalCommit.find(sha), only: only?.join(","), changed };
  const find = async (): Promise<Watch[]> =>
    (await clustersOf(client, options.cluster)).map((name) => new Watch(client, name, sought));
  const watches: Watch[] = [];
  const outcome = await follow(find, watches, timeoutMs, json ? () => {} : print);

  const ids = watches.flatMap(({ commit }) => (commit?.status === "held" ? commit.heldBy : []));
  const incidents = await Promise.all(ids.slice(0, MAX_TOLD_INCIDENTS).map((id) => reportOf(client, id)));
  const after = `after ${span(timeoutMs)}`;
  const state = { live: "is live", held: "is held", timeout: `is not live ${after}`, unverified: `is unverified ${after}` }[
    outcome
  ];
  const title = `Commit ${sha.slice(0, 7)} ${state}`;
  if (json) sayJson({ sha, outcome, clusters: watches.map(({ cluster, commit = null }) => ({ cluster, commit })) });
  else for (const report of [...incidents, { lines: [`${title}.`] }]) print(report);
  const { GITHUB_STEP_SUMMARY: summaryFile } = process.env;
  if (summaryFile)
    appendFileSync(summaryFile, summaryOf(title, [...watches.map((watch) => ({ lines: watch.report() })), ...incidents]));
  return EXIT_CODES[outcome];
}
