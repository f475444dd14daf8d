import { SECOND_MS } from "../../incident/time.ts";
import { lastSeenUnready, surelyUnreadySince } from "../objects/runs.ts";
import type { FluxObject } from "../store/object.ts";
import { RUN_START_MS, SAME_RUN_MS } from "../store/timings.ts";

// What one good run proves. Flux starts a run only when every dependency is ready, and when those of the same source have
// applied the revision. So a Kustomization does not depend directly on anything that was otherwise when its good run began.

/** When its `dependsOn` may last have changed. Runs from before that prove nothing. */
export function specChangedAt({ reconfigured, createdAt }: FluxObject): number {
  return reconfigured && reconfigured.at !== createdAt ? reconfigured.at + SECOND_MS : 0;
}

/** When its latest good run began, if that was under its present spec. */
export function lastGoodStart(object: FluxObject): number | undefined {
  return object.ok && object.ok.runAt > specChangedAt(object) ? object.ok.runAt : undefined;
}

export interface Proof {
  /** Whether only one source has had the revision. Kustomizations of two sources do not wait for each other's revisions. */
  hasOneSource: (revision: string) => boolean;
  /** Takes what has not been seen to recover as still not ready. That is too weak to be remembered, as an event may be on its way. */
  now: boolean;
  /** Without heartbeats, a wait ends and a revision is applied unseen. Then only errors show that an object was not ready. */
  heartbeats: boolean;
}

/** What is known of one object's runs. It is worked out once, since every object is compared with every other. */
export interface Runs {
  /** When its latest good runs began, under its present spec. */
  starts: number[];
  /** The times in which it surely was not ready, or did not exist. A run that began within one did not wait for it. */
  unready: { after: number; until: number }[];
  /** Its first run of a revision, if that had to wait until its dependencies had applied the revision too. */
  began?: { revision: string; at: number; leftAt: number };
  /** When it had first applied a revision, if that is sure. */
  applied?: { revision: string; at: number };
}

function unreadyTimes(object: FluxObject, { now, heartbeats }: Proof): Runs["unready"] {
  const { unready, failure, createdAt = 0 } = object;
  const span = (from: number | undefined, to: number): Runs["unready"] =>
    from === undefined ? [] : [{ after: from + SAME_RUN_MS, until: to - RUN_START_MS }];
  const unborn = { after: Number.NEGATIVE_INFINITY, until: createdAt - SAME_RUN_MS - 1 };
  if (!heartbeats) return [unborn, ...span(failure?.since, failure?.lastAt ?? 0)];
  return [
    unborn,
    ...span(unready?.sure?.from, unready?.sure?.to ?? 0),
    ...span(surelyUnreadySince(object), now ? Number.POSITIVE_INFINITY : lastSeenUnready(object)),
  ];
}

export function runsOf(object: FluxObject, proof: Proof): Runs {
  const { hasOneSource, heartbeats } = proof;
  const { firstRun } = object;
  const [latest, specAt] = [lastGoodStart(object), specChangedAt(object)];
  const first = latest !== undefined && firstRun && firstRun.from > specAt ? firstRun : undefined;
  return {
    starts: [latest ?? 0, first?.from ?? 0, first?.startBefore ?? 0].filter((start) => start > specAt),
    unready: unreadyTimes(object, proof),
    began:
      first && hasOneSource(first.revision)
        ? { revision: first.revision, at: first.from, leftAt: first.leftAt ?? Number.POSITIVE_INFINITY }
        : undefined,
    applied: heartbeats && firstRun && !firstRun.doubtful ? { revision: firstRun.revision, at: firstRun.to } : undefined,
  };
}

/** Whether the latest good runs of one object show that it does not depend directly on another. */
export function ranWithout({ starts, began }: Runs, { unready, applied }: Runs): boolean {
  for (const { after, until } of unready) for (const start of starts) if (after < start && start <= until) return true;
  if (!began || !applied || applied.at > began.leftAt) return false;
  return began.at + RUN_START_MS <= applied.at && began.revision === applied.revision;
}

/** Those that some run of another could show independence of. Most objects were ready whenever any other ran. */
export function canRuleOut<T extends { runs: Runs }>(all: T[]): T[] {
  const starts = all.flatMap(({ runs }) => runs.starts);
  const [first, last] = [Math.min(...starts), Math.max(...starts)];
  return all.filter(
    ({ runs: { unready, applied } }) =>
      unready.some(({ after, until }) => after < last && first <= until) || first + RUN_START_MS <= (applied?.at ?? 0),
  );
}
