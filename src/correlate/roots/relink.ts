import { isApplier, isRelease } from "../../flux/kinds.ts";
import { DNS } from "../../flux/network.ts";
import { refKey } from "../../incident/ref.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import type { Link } from "../store/trouble.ts";
import { LOOKUP_KEY } from "./dns.ts";
import { claimsOf } from "./follow.ts";
import { link } from "./link.ts";
import { reasonKey } from "./shared-roots.ts";

const MAX_VISITS = 4;

/** The objects whose own links depend on this one. */
export function watchersOf(store: Store, object: FluxObject): string[] {
  const fault = object.failure?.fault;
  const workloads = isRelease(object.ref) && fault?.inCheck ? fault.blockers.map(refKey) : [];
  const inDns = fault?.lookup && object.failsIn?.some(({ id }) => id === store.roots.get(refKey(DNS)));
  const keys = [refKey(object.ref), ...claimsOf(object), ...workloads, ...(inDns ? [LOOKUP_KEY] : [])];
  // Only the first to fail for a reason has yet to learn that the reason is shared.
  const sharers = fault?.shared ? store.set(`watchers:${reasonKey(fault.shared)}`).keys(3) : [];
  const first = sharers.length === 2 ? sharers.filter((key) => key !== refKey(object.ref)) : [];
  return [...keys.flatMap((key) => store.set(`watchers:${key}`).keys()), ...first];
}

/** Links the objects again, and after them each that depends on one whose links changed. */
export function relink(store: Store, keys: string[], fresh: boolean, onOver: (object: FluxObject, links: Link[]) => void): void {
  const queue = new Set(keys);
  const visits = new Map<string, number>();
  for (const key of queue) {
    queue.delete(key);
    const object = store.objects.get(key);
    visits.set(key, (visits.get(key) ?? 0) + 1);
    // Objects can list each other, so the walk has a bound.
    if (!object?.failure || object.failure.bypassed || (visits.get(key) ?? 0) > MAX_VISITS) continue;
    const before = object.failsIn;
    const over = link(store, object, object.failure, fresh && key === keys[0] && visits.get(key) === 1);
    if (over.length > 0) onOver(object, over);
    if (JSON.stringify(object.failsIn) === JSON.stringify(before)) continue;
    // A parent that lists a thousand children need not be traced anew for each that joins an incident that it is in.
    const knows = (watcher: string): boolean =>
      !before &&
      isApplier(object.ref) &&
      (object.failsIn ?? []).every(({ id }) =>
        store.objects.get(watcher)?.failsIn?.some((link) => link.id === id && !link.guess),
      );
    for (const watcher of watchersOf(store, object)) if (!knows(watcher)) queue.add(watcher);
  }
}
