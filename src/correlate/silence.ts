import { isKustomization, refKey } from "../incident/ref.ts";
import { DAY_MS, MINUTE_MS } from "../incident/time.ts";
import { findingOf } from "./finding.ts";
import type { Ledger } from "./ledger.ts";
import { openIncident, reopenIncident, resolveIncident } from "./lifecycle.ts";
import type { FluxObject } from "./state.ts";

const FORGET_OBJECT_AFTER_MS = 30 * DAY_MS;

/** When the cluster last sent anything. Looking it up now and then spares every heartbeat a second row. */
export function lastHeard(ledger: Ledger, objects: FluxObject[]): number {
  return objects.reduce((last, { heardAt = 0 }) => Math.max(last, heardAt), ledger.state.snapshot?.receivedAt ?? 0);
}

/** The cluster has sent something. */
export function hear(ledger: Ledger): void {
  const { state, now } = ledger;
  const silence = ledger.openIncident(state.silenceId);
  if (silence) {
    silence.episode.recovered = true;
    resolveIncident(ledger, silence, now);
    state.resumedAt = now;
  }
  state.silenceId = undefined;
  if (state.sendsHeartbeats || state.snapshot) state.silenceAt ??= now + Math.max(ledger.settings.silentAfter, 1000);
}

function forgetOldObjects(ledger: Ledger, objects: FluxObject[]): void {
  for (const { ref, heardAt, knownAt, deletedAt, failure, wait, run, sight } of objects) {
    const gone = deletedAt !== undefined || (!sight && isKustomization(ref));
    if (!gone || failure || wait || run || ledger.now - (heardAt ?? knownAt) < FORGET_OBJECT_AFTER_MS) continue;
    ledger.objects.set(refKey(ref), undefined);
    ledger.state.objectCount--;
  }
}

/** A cluster that used to send heartbeats or snapshots and has stopped is an incident: a wrong key must not look like health. */
export function checkSilence(ledger: Ledger): void {
  const { state, now } = ledger;
  // A timer that fires late means that Holdup was away, and could not have heard the cluster.
  if (now - (state.silenceAt ?? now) > MINUTE_MS) state.resumedAt = now;
  const objects = ledger.objects.scan();
  const heardAt = lastHeard(ledger, objects);
  const beating = objects.filter(({ ref, deletedAt, intervalMs }) => isKustomization(ref) && !deletedAt && intervalMs);
  const shortestMs = state.snapshot
    ? MINUTE_MS
    : beating.reduce((least, { intervalMs = least }) => Math.min(least, intervalMs), beating[0]?.intervalMs ?? 0);
  const dueAt = Math.max(heardAt, state.resumedAt ?? 0) + Math.max(ledger.settings.silentAfter, 3 * shortestMs, 1000);
  state.silenceAt = dueAt > now ? dueAt : undefined;
  forgetOldObjects(ledger, objects);
  if (dueAt > now) return;
  const root = { kind: "Cluster", name: ledger.cluster };
  const finding = findingOf("silence", { root, blockers: [root], cause: "cluster-silent", confidence: "certain", guess: false });
  finding.keys = ["silence"];
  state.silenceId = (reopenIncident(ledger, finding.keys, heardAt, now) ?? openIncident(ledger, finding, heardAt, now)).id;
}
