import type { Fault } from "../../flux/fault.ts";
import { DNS } from "../../flux/network.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { refKey } from "../../incident/ref.ts";
import { Table } from "../../rows/rows.ts";
import { blockerKey } from "../incidents/finding.ts";
import type { End } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { DNS_DENIAL_WINDOW_MS } from "../store/timings.ts";
import type { Standing } from "../store/trouble.ts";
import type { Walk } from "./follow.ts";

// Roots that show only when several objects fail: DNS, and one reason behind several errors.

export const LOOKUP_KEY = "lookup";

export function reasonKey(shared: NonNullable<Fault["shared"]>): string {
  return `reason:${fingerprint(shared.key)}`;
}

export function lookupsTable(store: Store): Table<{ host: string; denied: boolean; since: number }> {
  return new Table(store.rows, "lookups");
}

export function dnsFails(store: Store, { fault: { lookup }, since }: Standing): boolean {
  if (!lookup) return false;
  const near = (other: number): boolean => Math.abs(other - since) <= DNS_DENIAL_WINDOW_MS;
  const outage = store.ifOpen(store.roots.get(refKey(DNS)));
  if (outage) return !lookup.denied || near(outage.episode.since);
  return lookupsTable(store)
    .values()
    .some((other) => other.host !== lookup.host && (!(other.denied || lookup.denied) || near(other.since)));
}

/** A fault of one object becomes a shared one when a second object fails for the very same reason. */
export function sharedEnd(walk: Walk, object: FluxObject, { shared, cause }: Fault): End | undefined {
  if (!shared) return undefined;
  const { store } = walk;
  walk.visited.add(reasonKey(shared));
  // Two rules of one webhook have one root, and are two incidents.
  const blocker = { ...shared.root, reason: fingerprint(shared.key) };
  const second = store
    .set(`watchers:${reasonKey(shared)}`)
    .keys(2)
    .some((key) => key !== refKey(object.ref));
  if (!second && !store.ifOpen(store.roots.get(blockerKey(blocker)))) return undefined;
  return { root: shared.root, blockers: [blocker], cause, confidence: "certain", guess: false };
}
