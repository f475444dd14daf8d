import { isKustomization } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { findingOf } from "../incidents/finding.ts";
import { openIncident, reopenIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { record } from "../incidents/verdict.ts";
import { lastHeard } from "../store/heard.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import {
  CLEAN_EVERY_MS,
  CLOCK_TOLERANCE_MS,
  REGULAR_SNAPSHOTS,
  REPEAT_MS,
  SILENT_CYCLES,
  SNAPSHOT_INTERVAL_MS,
  UNKNOWN_INTERVAL_MS,
} from "../store/timings.ts";
import { checkStandstill } from "./standstill.ts";

/** The cluster has sent something. */
export function hear(store: Store): void {
  const { state, now } = store;
  const incident = store.ifOpen(state.silentIncident);
  if (incident) {
    record(incident, "recovered");
    resolveIncident(store, incident, now);
    state.resumedAt = now;
  }
  state.silentIncident = undefined;
  if (now - (state.heardAt ?? 0) > store.settings.silentAfter / 2) state.heardAt = now;
  state.cleanAt ??= now + CLEAN_EVERY_MS;
  if (state.sendsHeartbeats || state.snapshot) state.silentAt ??= now + Math.max(store.settings.silentAfter, SECOND_MS);
}

/** How often the cluster was speaking when it was last heard. What had stopped before then is no longer expected. */
function shortestInterval(
  { state: { snapshot, sendsHeartbeats } }: Store,
  objects: FluxObject[],
  heardAt: number,
): number | undefined {
  const wasDue = (lastAt: number, intervalMs: number): boolean => heardAt - lastAt <= SILENT_CYCLES * intervalMs;
  const intervals = objects.flatMap(({ ref, deletedAt, intervalMs, heardAt: lastAt = 0 }) =>
    sendsHeartbeats && isKustomization(ref) && !deletedAt && intervalMs && wasDue(lastAt, Math.max(intervalMs, REPEAT_MS))
      ? intervalMs
      : [],
  );
  const everyMs = Math.max(snapshot?.intervalMs ?? 0, SNAPSHOT_INTERVAL_MS);
  if (snapshot && (snapshot.inRow ?? REGULAR_SNAPSHOTS) >= REGULAR_SNAPSHOTS && wasDue(snapshot.receivedAt, everyMs))
    intervals.push(everyMs);
  const unknown = sendsHeartbeats ? UNKNOWN_INTERVAL_MS : undefined;
  return intervals.length > 0 ? intervals.reduce((least, each) => Math.min(least, each)) : unknown;
}

/** A cluster that used to send heartbeats or snapshots and has stopped is an incident: a wrong key must not look like health. */
export function checkSilentCluster(store: Store): void {
  const { state, now } = store;
  // A timer that fires late means that Holdup was away, and could not have heard the cluster.
  if (now - (state.silentAt ?? now) > CLOCK_TOLERANCE_MS) state.resumedAt = now;
  state.silentAt = (state.heardAt ?? 0) + store.settings.silentAfter;
  if (state.silentAt > now) return;
  const objects = store.objects.scan();
  const heardAt = lastHeard(store, objects);
  const shortestMs = shortestInterval(store, objects, heardAt);
  const allowedMs = Math.max(store.settings.silentAfter, SILENT_CYCLES * (shortestMs ?? 0), SECOND_MS);
  const dueAt = Math.max(heardAt, state.resumedAt ?? 0) + allowedMs;
  state.silentAt = dueAt > now ? dueAt : undefined;
  if (dueAt > now || shortestMs === undefined) return;
  // Health checks that take every worker silence a cluster too.
  checkStandstill(store, true);
  if (store.ifOpen(state.standstill)?.finding.deadEnd?.standstill?.holderCount) return;
  const root = { kind: "Cluster", name: store.cluster };
  const finding = findingOf("silent", { root, blockers: [root], cause: "cluster-silent", confidence: "certain", guess: false });
  finding.keys = ["silence"];
  state.silentIncident = (reopenIncident(store, finding.keys, heardAt, now) ?? openIncident(store, finding, heardAt, now)).id;
}
