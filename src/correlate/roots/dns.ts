import { hasCommits, reachesHost } from "../../flux/kinds.ts";
import { DNS } from "../../flux/network.ts";
import { refKey } from "../../incident/ref.ts";
import { Table } from "../../rows/rows.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { LONGEST_BACK_OFF_MS } from "../store/timings.ts";
import type { Standing } from "../store/trouble.ts";

// DNS is the root only when no host resolves. Otherwise each name that does not resolve is a host of its own.

export const LOOKUP_KEY = "lookup";

interface Lookup {
  host: string;
  denied: boolean;
  since: number;
  lastAt?: number;
}

/** The objects that fail because a name does not resolve. */
export function lookupsTable(store: Store): Table<Lookup> {
  return new Table(store.rows, "lookups");
}

/** Whether another name has resolved while this one has not. A resolver that is merely unwell may have recovered since. */
function isAlone({ state: { resolvedAt = 0 } }: Store, { denied, since, lastAt = since }: Lookup): boolean {
  return since < resolvedAt && (denied || lastAt > resolvedAt);
}

export function dnsFails(store: Store, object: FluxObject, { fault: { lookup }, since, lastAt }: Standing): boolean {
  if (!lookup) return false;
  const near = (other: number): boolean => Math.abs(other - since) <= LONGEST_BACK_OFF_MS;
  const outage = store.ifOpen(store.roots.get(refKey(DNS)));
  // A resolver that serves some of its victims, and then fails others again, is still the root.
  if (outage?.episode.releasedAt && !lookup.denied) return true;
  if (isAlone(store, { ...lookup, since, lastAt })) return false;
  if (outage) return !lookup.denied || near(outage.episode.since);
  const others = lookupsTable(store)
    .entries()
    .filter(([, other]) => other.host !== lookup.host && !isAlone(store, other))
    .filter(([, other]) => !(other.denied || lookup.denied) || near(other.since));
  if (others.length === 0) return false;
  // Git is asked every minute or so. Where it has not failed, two names that do not exist are two dead domains.
  const failing = [object, ...store.objects.all(others.map(([key]) => key))];
  const onlyDenials = lookup.denied && others.every(([, { denied }]) => denied);
  const gitIsWell = store.state.commitAt !== undefined && !failing.some(({ ref }) => hasCommits(ref));
  return !(onlyDenials && gitIsWell && new Set(others.map(([, { host }]) => host)).size < 2);
}

/** A source has reached its host. Gives the objects for which that rules DNS out. */
export function noteResolved(store: Store, { ref, failure }: FluxObject, at: number): string[] {
  const lookups = reachesHost(ref) ? lookupsTable(store).entries() : [];
  if (lookups.length === 0) return [];
  store.state.resolvedAt = Math.max(store.state.resolvedAt ?? 0, at);
  // When one of the victims resolves again, the others have only not been tried yet.
  return failure?.fault.lookup ? [] : lookups.flatMap(([key, { denied }]) => (denied ? key : []));
}
