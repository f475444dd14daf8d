import { refKey } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { forgottenText } from "../../incident/timeline.ts";
import { forgetCommits, forgetObject } from "../commits/forget.ts";
import { resolveIncident, resumeIncident, undoTable } from "../incidents/lifecycle.ts";
import { hold, memberOf, membersOf } from "../incidents/members.ts";
import { addEntry } from "../incidents/timeline.ts";
import { registerFailure } from "../objects/fail.ts";
import { clearFailure, relinkObjects } from "../objects/recover.ts";
import { abandon } from "../objects/wait.ts";
import type { IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { upgradeFailure } from "../store/upgrade.ts";
import { graphTable } from "../waiters/graph.ts";

/** A person ends an incident. If its objects still fail, their next error reopens it. */
export function closeIncident(store: Store, incident: IncidentState, by: string, text: string): void {
  const { id, finding } = incident;
  const { now } = store;
  incident.episode.closedBy = by;
  addEntry(store, incident, { at: now, type: "closed", text });
  resolveIncident(store, incident, now);
  incident.episode.releasedAt ??= now;
  for (const role of ["failing", "waiting"] as const)
    for (const { ref, failure, failsIn, wait, heldBy, ended } of store.objects.all(membersOf(store, id, role).keys()))
      if (heldBy?.includes(id) || failsIn?.some((link) => link.id === id))
        undoTable(store, id).put(refKey(ref), { failure, wait, ended });
  for (const object of store.objects.all(membersOf(store, id, "failing").keys())) {
    const elsewhere = object.failsIn?.filter((link) => link.id !== id) ?? [];
    if (elsewhere.length > 0) object.failsIn = elsewhere;
    else if (object.failsIn) {
      clearFailure(store, object, now);
      abandon(store, object, now);
    }
  }
  // Its waiters would otherwise be found stuck at once. Those that do still wait say so again.
  for (const object of store.objects.all(membersOf(store, id, "waiting").keys())) {
    if (object.heldBy?.includes(id) && !object.heldBy.some((other) => store.ifOpen(other))) abandon(store, object, now);
  }
  if (finding.kind === "silent") store.state.silentIncident = undefined;
}

/** An object has succeeded. An incident that a person closed while it failed says so, once all that failed in it is well. */
export function noteLateRecovery(store: Store, { ended, ok }: FluxObject, before: FluxObject["ok"]): void {
  if (!ended || !ok || (before?.at ?? 0) >= ended.at || ok.at < ended.at - SECOND_MS) return;
  for (const incident of store.incidents.all(ended.ids)) {
    const { closedBy, recoveredAt, resolvedAt = 0 } = incident.episode;
    if (!closedBy || recoveredAt) continue;
    const failed = store.objects.all(
      undoTable(store, incident.id)
        .entries()
        .flatMap(([key, { failure }]) => (failure ? key : [])),
    );
    if (!failed.every((object) => object.deletedAt || (!object.failure && (object.ok?.at ?? 0) >= resolvedAt - SECOND_MS)))
      continue;
    incident.episode.recoveredAt = ok.at;
    addEntry(store, incident, {
      at: ok.at,
      type: "recovered",
      text: "What failed has recovered, after the incident was closed.",
    });
  }
}

/** Takes a person's closing back. Says whether it could: not if all that failed has recovered since, or the incident is forgotten. */
export function undoClose(store: Store, incident: IncidentState, by: string): boolean {
  const { id, episode, finding } = incident;
  const closedAt = episode.resolvedAt ?? 0;
  const saved = undoTable(store, id)
    .entries()
    .flatMap(([key, before]) => {
      const object = store.objects.get(key);
      return object && !object.deletedAt && (object.ok?.at ?? 0) < closedAt - SECOND_MS ? { key, object, before } : [];
    });
  const stillSilent = finding.kind === "silent" && store.state.silentAt === undefined;
  if (!stillSilent && !saved.some(({ before }) => before.failure || finding.kind === "wait")) return false;
  resumeIncident(store, incident);
  addEntry(store, incident, { at: store.now, type: "reopened", text: `${by} reopened this incident.` });
  if (stillSilent) store.state.silentIncident = id;
  for (const { key, object, before } of saved) {
    if (before.failure && !object.failure)
      Object.assign(object, { failure: upgradeFailure(object.ref, before.failure), ended: before.ended });
    if (object.failure) registerFailure(store, object);
    if (!before.wait) continue;
    object.wait ??= before.wait;
    store.set("placed").put(key, 1);
    hold(store, incident, object, { link: memberOf(store, incident, key)?.link ?? "inferred" });
  }
  for (const { key } of saved) relinkObjects(store, [key], true);
  // If its objects turn out to belong elsewhere now, it ends again.
  if (!stillSilent) store.lostMembers.set(id, { at: store.now });
  return true;
}

/** Closes all that is open in a cluster that was taken down, and expects nothing more of it. */
export function forgetCluster(store: Store, by: string): number {
  const open = store.openIncidents();
  for (const incident of open) closeIncident(store, incident, by, forgottenText(by));
  for (const key of store.objects.keys()) {
    const object = store.objects.get(key);
    if (object) clearFailure(store, object, store.now);
    if (object) abandon(store, object, store.now);
    if (object) forgetObject(store, object);
    store.objects.set(key, undefined);
  }
  for (const table of [store.workloads, graphTable(store), store.set("pending")]) table.clear();
  forgetCommits(store);
  const { incidentCount, expireAt } = store.state;
  for (const field of Object.keys(store.state)) Reflect.deleteProperty(store.state, field);
  Object.assign(store.state, { incidentCount, objectCount: 0, expireAt });
  return open.length;
}
