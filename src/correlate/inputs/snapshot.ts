import { operatorsIn } from "../../flux/operators.ts";
import { readSnapshot } from "../../flux/sightings.ts";
import type { Snapshot } from "../../flux/snapshot.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { Problem } from "../../incident/problem.ts";
import { refKey } from "../../incident/ref.ts";
import { iso, SECOND_MS } from "../../incident/time.ts";
import { followSnapshot } from "../commits/inputs.ts";
import { admit, believedTime } from "../objects/order.ts";
import { remove } from "../objects/remove.ts";
import { type FluxObject, notReadySince } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import {
  CLOCK_TOLERANCE_MS,
  MISSED_SNAPSHOTS,
  REGULAR_SNAPSHOTS,
  SIGHT_LASTS_MS,
  SNAPSHOT_INTERVAL_MS,
} from "../store/timings.ts";
import { hear } from "../timers/silent-cluster.ts";
import { noteSickRoots } from "./sick-roots.ts";
import { noteOperators, noteSickSince } from "./sick-since.ts";
import { noteReadyBlockers, noteSickPods, noteSpec, noteState, noteWait } from "./sighting.ts";
import { noteWorkloads, updateFindings } from "./workloads.ts";

/** One snapshot that lacks an object may be wrong, so it takes several to show that the object was deleted. */
function noteAbsent(store: Store, absent: FluxObject[], listedKinds: Set<string>, at: number): void {
  for (const { ref, sight, deletedAt, unlisted, lastAt = 0, reconfigured } of absent) {
    const settled = Math.max(lastAt, reconfigured?.at ?? 0) < at - (sight ? 0 : SNAPSHOT_INTERVAL_MS);
    if (deletedAt || unlisted || !settled || listedKinds.size === 0 || !(sight || listedKinds.has(ref.kind))) continue;
    const object = store.object(ref);
    object.missedSnapshots = (object.missedSnapshots ?? 0) + 1;
    if (object.missedSnapshots < MISSED_SNAPSHOTS[listedKinds.has(ref.kind) ? "object" : "kind"]) continue;
    remove(store, object, at);
    object.presumedDeleted = true;
  }
}

export function onSnapshot(store: Store, snapshot: Snapshot): void {
  const { state, now } = store;
  const observedAt = Date.parse(snapshot.observedAt);
  const last = state.snapshot;
  if (observedAt === last?.observedAt) return;
  // A snapshot from a clock that was ahead must not lock out those that follow.
  if (last && observedAt < last.observedAt && last.observedAt <= last.receivedAt + CLOCK_TOLERANCE_MS) {
    throw new Problem(`The snapshot of ${snapshot.observedAt} is older than the last one, of ${iso(last.observedAt)}`, 409);
  }
  const intervalMs = last && now - last.receivedAt;
  const inRow = intervalMs !== undefined && intervalMs < SIGHT_LASTS_MS ? Math.min((last?.inRow ?? 1) + 1, REGULAR_SNAPSHOTS) : 1;
  state.snapshot = { observedAt, receivedAt: now, inRow, intervalMs };
  const at = believedTime(observedAt, now);
  const { sightings, workloads, controllers } = readSnapshot(snapshot);
  const sick = noteWorkloads(store, workloads);
  const sickSince = noteSickSince(store, sick, controllers, at);
  noteOperators(store, operatorsIn(snapshot, workloads), sickSince);
  const unseen = new Map(store.objects.scan().map((object) => [refKey(object.ref), object]));

  const changed = sightings.flatMap((sighting) => {
    const { ref, uid, generation, state: sighted, suspended, dependsOn, owner, metadata } = sighting;
    const known = unseen.get(refKey(ref));
    unseen.delete(refKey(ref));
    const plainAt = sighting.freeOfSecrets && sighting.revision;
    const hash = fingerprint([uid, generation, sighted.type, suspended, dependsOn, owner, metadata, plainAt]);
    if (known?.sight?.hash === hash && sighted.type === "ready" && !notReadySince(known) && !known.missedSnapshots) return [];
    const object = store.object(ref);
    if (!admit(store, object, uid, at)) return [];
    Object.assign(object, { missedSnapshots: undefined, unlisted: undefined });
    noteSpec(store, object, sighting, hash, at);
    return [{ object, sighting }];
  });
  updateFindings(store, workloads, new Map(changed.map(({ sighting }) => [refKey(sighting.ref), sighting])), at);
  for (const { object, sighting } of changed) noteState(store, object, sighting, at);
  for (const { object, sighting } of changed) {
    noteWait(store, object, sighting, at);
    noteSickPods(store, object, sighting, sick, at);
    noteReadyBlockers(store, object, workloads, at);
    if (object.failure) object.failure.generation ??= sighting.generation;
  }

  // A snapshot that lists none of Flux's objects is not believed.
  if (sightings.length > 0) noteSickRoots(store, { workloads, controllers, sickSince }, at);
  const unread = new Set(snapshot.unread?.flatMap(({ verb, kind }) => (verb === "list" && kind) || []));
  noteAbsent(
    store,
    [...unseen.values()].filter(({ ref }) => !unread.has(ref.kind)),
    new Set(sightings.map(({ ref }) => ref.kind)),
    at,
  );
  if (changed.some(({ object }) => object.wait || object.run)) {
    state.placeAll = true;
    store.wake("placeAt", now + SECOND_MS);
  }
  followSnapshot(store, sightings, workloads, at);
  if (state.standstill || changed.some(({ object }) => object.sight?.unobservedSince))
    store.wake("standstillAt", now + SECOND_MS);
  hear(store);
}
