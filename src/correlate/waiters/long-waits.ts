import type { Fault } from "../../flux/fault.ts";
import { isKustomization, isKustomizationKey, refKey } from "../../incident/ref.ts";
import { span } from "../../incident/words.ts";
import { fail } from "../objects/fail.ts";
import { followSuspects, startWalk, suspectsOf } from "../roots/follow.ts";
import { fluxController } from "../store/controllers.ts";
import type { End } from "../store/incident.ts";
import { natureOfFinding } from "../store/incident.ts";
import { type FluxObject, longestRunOf, type Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, HELD_UP_MS } from "../store/timings.ts";
import { stillSince } from "../store/trouble.ts";
import type { Explanation } from "./explain.ts";
import { type Lead, leadOf, waitHasLapsed } from "./leads.ts";
import type { Due, Verdict } from "./verdicts.ts";
import { nearest } from "./verdicts.ts";
import { openWait } from "./wait-incidents.ts";

/** A healthy rollout looks the same as a stuck one, so a Kustomization gets the time that it is known to need. */
export function allowanceFor(store: Store, runner: FluxObject): number {
  const { stuckAfter } = store.settings;
  const end = followSuspects(startWalk(store, runner.ref, runner.run?.since ?? 0), runner.ref, suspectsOf(runner));
  const workloads = store.hasSnapshots ? (end?.blockers ?? []).flatMap((ref) => store.workloads.get(refKey(ref)) ?? []) : [];
  const rollingOut = workloads.length > 0 && workloads.every(({ sick, ref }) => !sick && ref.kind !== "PersistentVolumeClaim");
  return Math.max(stuckAfter * (rollingOut ? 3 : 1), 2 * longestRunOf(runner, store.now));
}

function suspect(store: Store, runner: FluxObject): void {
  const { now } = store;
  const { run } = runner;
  if (!run || runner.failure) return;
  const durationMs = now - run.since;
  const line = `has not finished after ${span(durationMs)}, and others wait for it.`;
  const fault: Fault = {
    cause: "dependency-not-ready",
    blockers: [],
    suspects: suspectsOf(runner),
    line,
    durationMs,
    inCheck: true,
  };
  fail(store, runner, { fault, at: now, revision: run.revision, early: "wait" }, run.blockedSince);
}

/** Events that arrive in a burst, long after they were sent, get a moment to be followed by their outcome. */
function afterBurst({ heardAt = 0, lastAt = heardAt }: FluxObject): number {
  return heardAt - lastAt > BURST_MS ? heardAt + BURST_MS : 0;
}

/** What such a waiter waits for is probably another victim, which has not yet said so. */
function failsOnSharedRoot(store: Store, { failsIn = [] }: FluxObject): boolean {
  return store.incidents
    .all(failsIn.map(({ id }) => id))
    .filter(({ episode }) => !episode.releasedAt)
    .some(({ finding }) => natureOfFinding(finding) === "outage" || finding.blockers.some(({ reason }) => reason));
}

/** While long checks take every worker, a waiter may only be queued, and the message about the controller will say so. */
function areWorkersTaken(store: Store): boolean {
  const { workers, isSeen } = fluxController(store, "kustomize-controller");
  const running = isSeen ? store.objects.all(store.set("running").keys().filter(isKustomizationKey)) : [];
  return running.filter(({ run }) => run && store.now - run.since > HELD_UP_MS).length >= workers;
}

/**
 * Speaks before Flux does, of waiters that no incident holds. One whose dependencies are stated has no explanation: its
 * chain is followed. Gives the verdicts on those with no suspect, for which it has opened an incident.
 */
export function openStuck(store: Store, waiters: Waiter[], explained: Map<Waiter, Explanation>, due: Due): Map<Waiter, Verdict> {
  const opened = new Map<Waiter, Verdict>();
  if (!store.seesProgress) return opened;
  const standstillAt = store.ifOpen(store.state.standstill)?.episode.openedAt;
  const leads = new Map<FluxObject, Lead>();
  const waitedSince = new Map<FluxObject, number>();
  const rest: { waiter: Waiter; end?: End; since: number }[] = [];
  for (const waiter of waiters) {
    const explanation = explained.get(waiter);
    // While the controller runs nothing, no wait that it had a part in can end, and one message says so.
    if (standstillAt && (isKustomization(waiter.ref) || waiter.wait.since < standstillAt)) continue;
    if (waitHasLapsed(store, waiter) || !due(afterBurst(waiter))) continue;
    const lead = explanation ? undefined : leadOf(store, waiter, leads);
    const since = lead?.movedAt ?? stillSince(waiter.wait);
    const pool = explanation?.pool ?? (lead?.runner ? [lead] : []);
    for (const { runner } of pool) if (runner) waitedSince.set(runner, Math.min(waitedSince.get(runner) ?? since, since));
    // One lost heartbeat must not wake anybody, so a waiter with no suspect has to say again that it waits.
    if (pool.length === 0 && waiter.wait.confirmedAt !== undefined && (lead?.end || !failsOnSharedRoot(store, waiter)))
      rest.push({ waiter, end: lead?.end, since });
  }
  for (const [runner, since] of waitedSince) {
    const stuckAt = Math.max(since, runner.run?.since ?? 0, runner.run?.movedAt ?? 0) + allowanceFor(store, runner);
    if (due(Math.max(stuckAt, afterBurst(runner)))) suspect(store, runner);
  }
  // The time in which the controller stood still, or the cluster was silent, is accounted for.
  const { resumedAt = 0 } = store.state;
  const told = rest.length > 0 && areWorkersTaken(store) ? rest.filter(({ end }) => end?.deadEnd) : rest;
  for (const group of Map.groupBy(told, ({ end }) => end && refKey(end.root)).values()) {
    const stuck = group.filter(({ waiter, since }) =>
      due(Math.max(Math.max(since, resumedAt) + store.settings.stuckAfter, waiter.wait.confirmedAt ?? 0)),
    );
    const founders = group
      .filter(({ waiter }) => (waiter.wait.confirmedAt ?? 0) <= store.now + BURST_MS)
      .map(({ waiter }) => waiter);
    if (stuck.length === 0) continue;
    const incident = openWait(store, founders, group[0]?.end);
    for (const waiter of founders) {
      const doubtful = explained.get(waiter)?.doubtful;
      const link = doubtful ? "inferred" : "stated";
      opened.set(waiter, { holds: [{ incident, link, doubtful: doubtful && nearest(doubtful, waiter).map(({ id }) => id) }] });
    }
  }
  return opened;
}
