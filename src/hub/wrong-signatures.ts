import type { Delivery } from "../cluster/delivery.ts";
import type { Coverage } from "../correlate/output/coverage.ts";
import { isWithin } from "../incident/team-view.ts";
import { DAY_MS, MINUTE_MS } from "../incident/time.ts";
import { Table } from "../rows/rows.ts";
import type { HubParts } from "./parts.ts";

/** Anybody can send a wrong signature under any name, and about any namespace. */
const MAX_NAMES = 100;
export const MAX_REFUSED_NAMESPACES = 20;

interface Stored extends Partial<Record<Delivery, number>> {
  /** When an event about each namespace was last refused. */
  namespaces?: [namespace: string, at: number][];
  /** Spares asking the cluster again until the next refusal. */
  cured?: true;
}

/** The last refusal of a cluster's events or snapshots, held against what has been accepted. */
export interface WrongSignature {
  input: Delivery;
  at: number;
  acceptedSince: boolean;
  /** The namespaces about which the last event was refused. */
  namespaces: string[];
}

const lastOf = ({ events = 0, snapshots = 0 }: Stored): number => Math.max(events, snapshots);

const isAfter = (accepted: string | null | undefined, at: number): boolean => Date.parse(accepted ?? "") > at;

/** The names under which a signature was refused in the last day. */
export class WrongSignatures {
  readonly #now: () => number;
  /** The first release stored one time for both kinds. */
  readonly #table: Table<Stored | number>;

  constructor({ rows, now }: HubParts) {
    this.#now = now;
    this.#table = new Table(rows, "refused");
  }

  #get(name: string): Stored {
    const stored = this.#table.get(name) ?? {};
    return typeof stored === "number" ? { events: stored } : stored;
  }

  lastAt(name: string): number | undefined {
    return lastOf(this.#get(name)) || undefined;
  }

  names(): string[] {
    for (const name of this.#table.keys()) if (this.#now() - lastOf(this.#get(name)) >= DAY_MS) this.delete(name);
    return this.#table.keys();
  }

  uncuredNames(): string[] {
    return this.names().filter((name) => !this.#get(name).cured);
  }

  markCured(name: string): void {
    if (this.lastAt(name)) this.#table.put(name, { ...this.#get(name), cured: true });
  }

  delete(name: string): void {
    this.#table.delete(name);
  }

  /** A known cluster's every refusal counts, since a request of its own may have been accepted in between. */
  note(name: string, { input, at, namespaces }: Omit<WrongSignature, "acceptedSince">, known: boolean): void {
    const { cured, ...before } = this.#get(name);
    const isNew = at - (before[input] ?? 0) >= 5 * MINUTE_MS;
    if (!known && !(isNew && (this.lastAt(name) || this.names().length < MAX_NAMES))) return;
    const others = (before.namespaces ?? []).filter(([namespace, last]) => !namespaces.includes(namespace) && at - last < DAY_MS);
    const latest = [...others, ...namespaces.map((namespace): [string, number] => [namespace, at])];
    this.#table.put(name, { ...before, [input]: at, namespaces: latest.slice(-MAX_REFUSED_NAMESPACES) });
  }

  of(name: string, { lastEventAt, lastSnapshotAt, heardIn }: Coverage, within?: string[]): WrongSignature[] {
    const { events, snapshots, namespaces = [] } = this.#get(name);
    const unheard = namespaces
      .filter(([namespace, at]) => !isAfter(heardIn[namespace], at))
      .flatMap(([namespace]) => (isWithin(within, { namespace }) ? namespace : []));
    const all: WrongSignature[] = [
      { input: "events", at: events ?? 0, acceptedSince: isAfter(lastEventAt, events ?? 0), namespaces: unheard },
      { input: "snapshots", at: snapshots ?? 0, acceptedSince: isAfter(lastSnapshotAt, snapshots ?? 0), namespaces: [] },
    ];
    return all.filter(({ at }) => at > 0);
  }
}
