// What the outboxes of statuses and of comments share.

import { TIMEOUT_MS } from "../destinations/http.ts";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import type { Refusal } from "../notify/destination.ts";
import { type Rows, Table } from "../rows/rows.ts";
import type { Budget } from "./budget.ts";
import type { GitHost } from "./host.ts";

/** A call that got no clear answer may still take effect, so nothing follows it sooner than this after it began. */
export const UNSURE_MS = TIMEOUT_MS + 5 * SECOND_MS;

/** What the host refuses is tried this often, over six hours. An outage is waited out however long it takes. */
const MAX_TRIES = 8;

/** A commit can take weeks to reach the last cluster, or to get past a fault. */
export const KEPT_MS = 30 * DAY_MS;

/** What an outbox is lent. */
export interface Surroundings {
  rows: Rows;
  /** Put before the names of its tables. */
  prefix: string;
  host: GitHost;
  budget: Budget;
  now: () => number;
  atomically: <T>(work: () => T) => T;
}

export interface Outbox {
  dueAt(): number | undefined;
  /** Takes the step that is due. Gives what it was about if it called the host, and throws the host's `Refusal`. */
  step(): Promise<Record<string, unknown> | undefined>;
  /** How many things are owed. */
  backlog(): number;
  /** Lets go of what is old. */
  tidy(now: number): void;
}

/** When to try again what has failed this often, if at all. What always fails must not stand in the way of the rest. */
export function retryAt({ remedy }: Refusal, tries: number, triedAt: number): number | undefined {
  if (remedy === "message") return tries < MAX_TRIES ? triedAt + 4 ** tries * SECOND_MS : undefined;
  if (tries >= MAX_TRIES) return triedAt + 5 * MINUTE_MS;
  return triedAt + (remedy === "unsure" ? UNSURE_MS : 0);
}

/** Keys in the order of their times, so that the first is found without reading the others. */
export class Agenda {
  readonly #table: Table<[key: string, at: number]>;

  constructor(rows: Rows, bucket: string) {
    this.#table = new Table(rows, bucket);
  }

  static #place(key: string, at: number): string {
    return `${String(Math.ceil(at)).padStart(15, "0")} ${key}`;
  }

  add(key: string, at: number): void {
    this.#table.put(Agenda.#place(key, at), [key, at]);
  }

  delete(key: string, at: number): void {
    this.#table.delete(Agenda.#place(key, at));
  }

  first(): { key: string; at: number } | undefined {
    const [entry] = this.#table.values(1);
    return entry && { key: entry[0], at: entry[1] };
  }

  size(): number {
    return this.#table.keys().length;
  }
}
