import type { Fault } from "../../flux/fault.ts";
import { isApplier, isFluxObject, isRelease } from "../../flux/kinds.ts";
import type { Sighting } from "../../flux/sightings.ts";
import type { Workload } from "../../flux/workloads.ts";
import { isKustomization, type Ref, refKey, refLabel } from "../../incident/ref.ts";
import { memberOf, retract } from "../incidents/members.ts";
import { fail, markGivenUp } from "../objects/fail.ts";
import { believedTime, outranksVersions } from "../objects/order.ts";
import { recover, recoverFrom } from "../objects/recover.ts";
import { detailOf } from "../objects/standing.ts";
import { finishRun, noteMove, noteReleaseDone, startRun, startWait } from "../objects/wait.ts";
import { type FluxObject, notReadySince } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { MOMENT_MS, SNAPSHOT_INTERVAL_MS } from "../store/timings.ts";
import type { Failure, Standing } from "../store/trouble.ts";
import { standingOf, stillSince } from "../store/trouble.ts";
import { noteLateRecovery } from "./by-hand.ts";

// What a snapshot shows of one Flux object.

/** Exact links replace those that were inferred before the first snapshot. */
function forgetInferences(store: Store, object: FluxObject): void {
  const key = refKey(object.ref);
  for (const incident of store.incidents.all(object.heldBy ?? [])) {
    if (incident.status === "open" && incident.finding.kind === "fault" && memberOf(store, incident, key)?.link === "inferred")
      retract(store, incident, object);
  }
}

export function noteSpec(store: Store, object: FluxObject, sighting: Sighting, hash: string, at: number): void {
  const { generation, suspended, gate, awaits } = sighting;
  if (!object.sight) forgetInferences(store, object);
  // The generation that failed is the one that the first snapshot of the failure shows.
  const failing = object.failure?.generation ?? (object.wait && object.sight?.gate ? object.sight.generation : undefined);
  if (failing && generation && generation > failing && generation !== object.sight?.generation) object.reconfigured = { at };
  const isUnobserved =
    sighting.state.type !== "checking" && (generation ?? 0) > (sighting.observedGeneration ?? 0) && !sighting.statusless;
  object.sight = {
    hash,
    generation,
    path: sighting.path,
    plainAt: sighting.freeOfSecrets ? (sighting.revision ?? "") : undefined,
    unobservedSince: isUnobserved ? (object.sight?.unobservedSince ?? at) : undefined,
    suspended: suspended || undefined,
    gate,
    awaits: awaits.length > 0 ? awaits : undefined,
  };
  object.dependsOn = sighting.dependsOn.length > 0 ? sighting.dependsOn : undefined;
  object.owner = sighting.owner ?? object.owner;
  object.intervalMs ??= sighting.intervalMs;
  if (Object.keys(sighting.metadata).length > 0) object.metadata = { ...object.metadata, ...sighting.metadata };
}

function namedBy(failure: Failure | undefined): Set<string> {
  return new Set(standingOf(failure).flatMap(({ fault }) => fault.blockers.map(refKey)));
}

/** Whether a condition tells of a fault that no event has. */
function isNews(failure: Failure, { cause, blockers }: Fault): boolean {
  const named = namedBy(failure);
  return (
    standingOf(failure).every(({ fault, masked }) => masked || fault.cause !== cause) ||
    blockers.some((ref) => !named.has(refKey(ref)))
  );
}

export function noteState(store: Store, object: FluxObject, { state, version, revision }: Sighting, at: number): void {
  if (version && version < (object.version ?? 0) && outranksVersions(object, at)) object.version = undefined;
  if (version && version <= (object.version ?? 0)) return;
  if (state.type === "ready" && (version || at >= (object.lastAt ?? 0))) {
    object.decided = { at, version, sighted: "ready" };
    // When its run began is not known, so this success disproves no inference.
    const since = notReadySince(object);
    if (since !== undefined && isKustomization(object.ref)) {
      object.unready = { from: since, to: at };
      noteMove(store, object, at);
    }
    const { ok, ended } = object;
    if (since !== undefined || !ok || ok.at < (ended?.at ?? 0)) object.ok = { at, runAt: ok?.runAt ?? 0, revision };
    recover(store, object, at, revision);
    noteLateRecovery(store, object, ok);
    finishRun(store, object, { at: Math.max(at, object.lastAt ?? at), version });
    if (since !== undefined && isRelease(object.ref)) noteReleaseDone(store, object, at);
  }
  // An event is sent a moment before the status that it tells of is written.
  if (state.type === "ready" || state.type === "undecided" || at < (object.lastAt ?? 0) + MOMENT_MS) return;
  const since = Math.min(at, Math.max(believedTime(state.since, at), object.decided?.at ?? 0, object.wait?.last.at ?? 0));
  const order = { at: since, version: object.version ?? 0 };
  // Dependencies and health are looked at only once the artifact is there.
  if (
    state.type !== "failed" &&
    object.failure?.fault.blockers.every(isFluxObject) &&
    object.failure.fault.cause === "artifact-unavailable"
  )
    recover(store, object, at);
  if (state.type === "waiting" && !object.wait) {
    finishRun(store, object, order);
    startWait(store, object, order, revision, state.on);
  }
  if (state.type === "checking" && (!object.run || object.wait)) startRun(store, object, order, revision, []);
  if (state.type !== "failed") return;
  const { failure } = object;
  const differs =
    !failure ||
    failure.early ||
    (isNews(failure, state.fault) && detailOf(state.fault) === 3 && since > failure.lastAt + MOMENT_MS);
  object.decided = { at, version, sighted: "failed" };
  if (differs)
    fail(
      store,
      object,
      { fault: state.fault, at: since, revision, repeat: true },
      object.run?.blockedSince ?? object.wait?.since,
    );
  if (object.failure && state.fault.stalled) markGivenUp(store, object);
  if (object.failure) object.failure.fault.stalled = state.fault.stalled || undefined;
  finishRun(store, object, { at, version });
}

/** A wait counts as lasting only if a snapshot has shown it near the end of `stuckAfter`: snapshots can stop. */
export function noteWait(store: Store, { wait }: FluxObject, { state }: Sighting, at: number): void {
  if (state.type !== "waiting" || !wait) return;
  const lasting = at - wait.since >= store.settings.stuckAfter - SNAPSHOT_INTERVAL_MS;
  Object.assign(wait, { on: state.on, missing: state.missing || undefined, readyExpr: state.readyExpr });
  if (lasting) wait.repeated = true;
  if (at - stillSince(wait) >= store.settings.stuckAfter - SNAPSHOT_INTERVAL_MS) wait.confirmedAt ??= store.now;
}

/** A sick pod that a Flux object waits for is evidence enough, and names what a bare timeout left out. */
export function noteSickPods(
  store: Store,
  object: FluxObject,
  { state, awaits, suspended, revision }: Sighting,
  sick: Map<string, Workload>,
  at: number,
): void {
  const { failure, run } = object;
  const checking = state.type === "checking" && run !== undefined;
  if (suspended || !(checking || (state.type === "failed" && failure?.fault.inCheck))) return;
  const known = failure && (failure.fault.inCheck || !checking) ? detailOf(failure.fault) : 0;
  // A health check that has named its blockers can gain further ones.
  const named = known === 3 && checking && isApplier(object.ref) ? namedBy(failure) : undefined;
  const found = awaits.flatMap((ref) => (!named?.has(refKey(ref)) && sick.get(refKey(ref))) || []);
  const [first] = found;
  const suspects: Ref[] = awaits.filter((ref) => !isFluxObject(ref));
  const common = { inCheck: true, bare: true, durationMs: failure && !named ? undefined : at - (run?.since ?? at) };
  let fault: Fault | undefined;
  if (first && (known < 3 || named)) {
    const blockers = found.map(({ ref }) => ({ ...ref, status: "InProgress" }));
    fault = { ...common, cause: "workload-not-ready", blockers, line: `${refLabel(first.ref)} has a sick pod: ${first.why}` };
  } else if (failure && known === 1 && suspects.length > 0) fault = { ...failure.fault, timedOut: false, suspects };
  if (fault) fail(store, object, { fault, at, revision, early: first ? "pod" : failure?.early, repeat: true }, run?.blockedSince);
}

/** A fault that later errors have masked is over when a snapshot shows all its blockers ready. */
export function noteReadyBlockers(store: Store, object: FluxObject, workloads: Map<string, Workload>, at: number): void {
  const isWell = ({ masked, fault: { blockers, inCheck } }: Standing): boolean =>
    Boolean(masked && inCheck) && blockers.length > 0 && blockers.every((ref) => workloads.get(refKey(ref))?.ready);
  // A release that was rolled back has ready workloads, and still fails.
  if (isApplier(object.ref)) recoverFrom(store, object, standingOf(object.failure).filter(isWell), at);
}
