import type { Fault } from "../../flux/fault.ts";
import type { Evidence } from "../../incident/evidence.ts";
import type { Ref } from "../../incident/ref.ts";
import type { End } from "./incident.ts";

// What the engine stores of an object that fails, waits or runs. Times are in milliseconds, and are event times unless a comment says otherwise.

/** An input's place among those of its object. */
export interface Order {
  at: number;
  version: number;
  /** Set where a snapshot decided. A ready object has no run under way, so no event with a lower version is newer. */
  sighted?: "ready" | "failed";
}

/** The commit to blame for a failure: `revision`, or one of those since the last good revision, `after`. */
export interface Blame {
  revision: string;
  after?: string;
}

/** A fault that an object has reported, and that no evidence has ended. */
export interface Standing {
  /** Tells it from the object's other standing faults. */
  id: number;
  fault: Fault;
  since: number;
  /** When it was last reported. */
  lastAt: number;
  /** The revision at which it began, and that of its latest report. */
  revision?: string;
  lastRevision?: string;
  /** The revision to blame, if the fault came with one. */
  commit?: string;
  commitAfter?: string;
  /** What the failing run changed. */
  changed?: Ref[];
  /** Flux has not reported it: a long wait or a sick pod is the evidence. */
  early?: Evidence["early"];
  timeouts: number;
  /** The receipt time of an upgrade that has succeeded since its tests failed, and that no test has followed yet. */
  untestedAt?: number;
  /** The latest run failed sooner, or on something else, and so said nothing of it. */
  masked?: boolean;
  /** The keys of the blockers that a health check has stopped listing. One that is listed again is no news. */
  former?: string[];
  /** Where it lists only waiters that no incident holds: what a placement found behind them, if anything. */
  behind?: { id?: string; end?: End };
}

/** An object's time of failing. Its own fields are those of the standing fault that was reported last. */
export interface Failure extends Standing {
  others?: Standing[];
  /** When it stopped being ready, which is earlier if it waited first. */
  blockedSince: number;
  /** How Helm undid its failed action. */
  rolledBack?: Evidence["rolledBack"];
  failedUndo?: Evidence["failedUndo"];
  /** A release's action failed, and Flux has been seen not to try it again. */
  givenUp?: boolean;
  /** Flux has reported it more than once. */
  retried?: boolean;
  /** Its generation when a snapshot first showed it failing. */
  generation?: number;
  /** It still fails, but the health check that waited for it was changed so that it no longer does. */
  bypassed?: boolean;
}

/** Every standing fault of a failure, the one that was reported last first. */
export function standingOf(failure: Failure | undefined): Standing[] {
  if (!failure) return [];
  const { others = [], blockedSince, rolledBack, failedUndo, givenUp, retried, generation, bypassed, ...latest } = failure;
  return [latest, ...others];
}

/** The same failure with other standing faults. */
export function withStanding(failure: Omit<Failure, keyof Standing>, latest: Standing, others: Standing[]): Failure {
  const { blockedSince, rolledBack, failedUndo, givenUp, retried, generation, bypassed } = failure;
  const whole = { blockedSince, rolledBack, failedUndo, givenUp, retried, generation, bypassed };
  return { ...latest, ...whole, others: others.length > 0 ? others : undefined };
}

/** Why a failing object is in an incident. */
export interface Link {
  id: string;
  /** The standing fault that leads there. */
  of: number;
  /** Better evidence moves the object, where it would otherwise count as recovered. */
  guess: boolean;
  /** The key of the failing object that it fails on. */
  via?: string;
  /** A health check waits for `via`, so the passing of that check is the recovery of `via`. */
  proves?: boolean;
}

export interface Wait {
  since: number;
  last: Order;
  revision?: string;
  firstRevision?: string;
  /** It has said again that it waits, so the wait is not just one whose end was lost. */
  repeated?: boolean;
  /** How many newer revisions it has waited at, up to the two that make a repeat. */
  laterRevisions?: number;
  /** The receipt time from which the wait is believed enough to open an incident with no suspect. */
  confirmedAt?: number;
  /** When something that it may wait for last moved on. */
  movedAt?: number;
  on?: Ref;
  missing?: boolean;
  /** A snapshot blames the `readyExpr` on a dependency. */
  readyExpr?: boolean;
  /** The incidents among which it is undecided. */
  among?: string[];
}

/** A reconciliation that has begun and not finished. */
export interface Run {
  since: number;
  blockedSince: number;
  last: Order;
  revision?: string;
  changed: Ref[];
  /** When a release that it applies last finished. */
  movedAt?: number;
}

/** Since when a wait has stood still. */
export function stillSince({ since, movedAt = since }: Wait): number {
  return Math.max(since, movedAt);
}

/** Starts the clock of a wait again. A wait that was not heard of since may have ended unseen, so it must be repeated. */
export function restartClock(wait: Wait, at: number): void {
  if (at <= stillSince(wait)) return;
  wait.movedAt = at;
  if (at >= wait.last.at) wait.confirmedAt = undefined;
}
