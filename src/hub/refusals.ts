import type { Delivery } from "../cluster/delivery.ts";
import type { Coverage } from "../correlate/output/coverage.ts";
import { type Check, error, warning } from "../incident/check.ts";
import { DAY_MS } from "../incident/time.ts";
import { counted, span } from "../incident/words.ts";
import { Table } from "../rows/rows.ts";
import { family, type Sample } from "./metrics.ts";
import type { HubParts } from "./parts.ts";
import { MAX_REFUSED_NAMESPACES } from "./wrong-signatures.ts";

/** Anybody can be refused under any name. Past this many rows, names that Holdup does not know are counted without one. */
const MAX_STRANGERS_ROWS = 100;

/** Each costs a call to its cluster's object. */
const MAX_CHECKS = 10;

/** Events or snapshots of one cluster that got one status. The detail is that of the latest. */
export interface Refusal {
  cluster: string;
  input: Delivery;
  status: number;
  detail: string;
  /** What events with a wrong signature claimed to be about. */
  namespaces?: string[];
  count: number;
  lastAt: number;
}

/** Nothing, for a cluster whose store cannot be read. */
type CoverageOf = (cluster: string) => Promise<Coverage | undefined>;

const keyOf = ({ cluster, input, status }: Refusal): string => `${cluster} ${input} ${status}`;

/** Adds up those of one cluster, input and status. The last of each gives the other fields. */
export function tally(refusals: Refusal[]): Refusal[] {
  return [...Map.groupBy(refusals, keyOf).values()].map((same) =>
    same.reduce((sum, next) => ({
      ...next,
      namespaces: [...new Set([...(sum.namespaces ?? []), ...(next.namespaces ?? [])])].slice(-MAX_REFUSED_NAMESPACES),
      count: sum.count + next.count,
    })),
  );
}

/** What ingest has refused, for `holdup doctor` and /metrics. */
export class Refusals {
  readonly #parts: HubParts;
  readonly #table: Table<Refusal>;

  constructor(parts: HubParts) {
    this.#parts = parts;
    this.#table = new Table(parts.rows, "refusals");
  }

  /** Removes the counts of names that Holdup does not know after a day without a refusal, and says how many are left. */
  #tidyStrangers(known: Set<string>): number {
    const strangers = this.#table.values().filter(({ cluster }) => cluster && !known.has(cluster));
    const old = strangers.filter(({ lastAt }) => this.#parts.now() - lastAt >= DAY_MS);
    for (const refusal of old) this.#table.delete(keyOf(refusal));
    return strangers.length - old.length;
  }

  /** The Worker's clock can be ahead of the Hub's. */
  #onOwnClock(refusals: Refusal[]): Refusal[] {
    return refusals.map((refusal) => ({ ...refusal, lastAt: Math.min(refusal.lastAt, this.#parts.now()) }));
  }

  /** Gives them back, with their times on the Hub's clock. */
  add(reported: Refusal[], known: Set<string>): Refusal[] {
    const refusals = this.#onOwnClock(reported);
    for (const { namespaces, ...refusal } of refusals) {
      const { cluster } = refusal;
      const hasRoom = known.has(cluster) || this.#table.get(keyOf(refusal)) || this.#tidyStrangers(known) < MAX_STRANGERS_ROWS;
      const named = { ...refusal, cluster: hasRoom ? cluster : "" };
      this.#table.put(keyOf(named), { ...named, count: named.count + (this.#table.get(keyOf(named))?.count ?? 0) });
    }
    return refusals;
  }

  /** A cluster's, of the last day. */
  of(name: string): Refusal[] {
    return this.#table.values().filter(({ cluster, lastAt }) => cluster === name && this.#parts.now() - lastAt < DAY_MS);
  }

  delete(name: string): void {
    for (const refusal of this.#table.values()) if (refusal.cluster === name) this.#table.delete(keyOf(refusal));
  }

  #all(unreported: Refusal[]): Refusal[] {
    return tally([...this.#table.values(), ...this.#onOwnClock(unreported)]);
  }

  /** In Prometheus's text format. */
  metrics(unreported: Refusal[]): string {
    const samples = this.#all(unreported).map(
      ({ cluster, input, status, count }): Sample => [{ cluster, input, status: String(status) }, count],
    );
    return family(
      "holdup_refused_events_total",
      "counter",
      "Events and snapshots that were refused, by the status that they got",
      samples,
    );
  }

  /** The last day's, Holdup's own failures first. A wrong signature is told with its cluster, and so is left out. */
  checks(unreported: Refusal[], sees: (cluster: string) => boolean, coverageOf: CoverageOf): Promise<Check[]> {
    const recent = this.#all(unreported)
      .filter(({ cluster, status, lastAt }) => status !== 401 && this.#parts.now() - lastAt < DAY_MS && sees(cluster))
      .sort((a, b) => b.status - a.status || b.lastAt - a.lastAt);
    return Promise.all(recent.slice(0, MAX_CHECKS).map((refusal) => this.#check(refusal, coverageOf)));
  }

  async #check({ cluster, input, status, detail, count, lastAt }: Refusal, coverageOf: CoverageOf): Promise<Check> {
    const ago = span(this.#parts.now() - lastAt);
    const text = `Holdup has refused ${counted(count, input.slice(0, -1))}${cluster && ` of ${cluster}`} with status ${status}, the last ${ago} ago: ${detail}`;
    if (status < 500) return warning(text, "They are not sent again. Read the sender's log for what they were.");
    const coverage = await coverageOf(cluster);
    if (Date.parse((input === "events" ? coverage?.lastEventAt : coverage?.lastSnapshotAt) ?? "") > lastAt)
      return warning(text, "It has stored others since. Its log says what was wrong.");
    return error(text, `Check that Holdup's disk has room. If its log tells of a damaged store, run: holdup forget ${cluster}`);
  }
}
