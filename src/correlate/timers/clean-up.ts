import { refKey } from "../../incident/ref.ts";
import { forgetObject, isNeeded } from "../commits/forget.ts";
import { claimsTable } from "../roots/follow.ts";
import { lastHeard } from "../store/heard.ts";
import { type FluxObject, notReadySince } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { CLEAN_EVERY_MS, FORGET_AFTER_MS, SILENT_CYCLES } from "../store/timings.ts";

/** An object that is forgotten is learned anew from its next event, so only what is in trouble or in use must stay. */
function canForget({ now, hasSnapshots }: Store, object: FluxObject, revisionsInUse: Set<string | undefined>): boolean {
  const { heardAt = 0, knownAt, deletedAt, reconfigured, intervalMs = 0, sight, commits, failure } = object;
  const quietMs = now - Math.max(heardAt, knownAt, reconfigured?.at ?? 0, deletedAt ?? 0);
  if (deletedAt) return quietMs >= CLEAN_EVERY_MS;
  const inTrouble = notReadySince(object) !== undefined && !failure?.bypassed;
  if (inTrouble || (sight && hasSnapshots) || commits?.some((revision) => revisionsInUse.has(revision))) return false;
  return quietMs >= Math.max(FORGET_AFTER_MS, SILENT_CYCLES * intervalMs);
}

/** Forgets the objects that are gone or long quiet, and the rows that point at nothing, so that a year stores no more than a week. */
export function cleanUp(store: Store): void {
  const { state } = store;
  const objects = store.objects.all(store.objects.keys());
  const revisionsInUse = new Set(objects.map(({ revision, deletedAt }) => (deletedAt ? undefined : revision)));
  // The latest that was heard shows since when the cluster has been silent.
  const heardAt = lastHeard(store, objects);
  const kept = objects.filter(
    (object) => object.heardAt === heardAt || isNeeded(store, object) || !canForget(store, object, revisionsInUse),
  );
  for (const object of new Set(objects).difference(new Set(kept))) {
    forgetObject(store, object);
    for (const name of ["pending", "failing"] as const) store.set(name).delete(refKey(object.ref));
    store.objects.set(refKey(object.ref), undefined);
  }
  state.objectCount = kept.length;
  state.deletedCount = kept.filter(({ deletedAt }) => deletedAt).length;
  for (const [claim, key] of claimsTable(store).entries()) if (!store.objects.get(key)?.failure) claimsTable(store).delete(claim);
  for (const [key, id] of store.roots.entries()) if (!store.incidents.get(id)) store.roots.delete(key);
  state.cleanAt = kept.length > 1 ? store.now + CLEAN_EVERY_MS : undefined;
}
