import { isChart } from "../../flux/charts.ts";
import type { Blocker } from "../../flux/fault.ts";
import { chartNameOf, isApplier, isFluxObject, isInert, isRelease, WORKLOAD_KINDS } from "../../flux/kinds.ts";
import { type Ref, refKey, sameRef, toRef, uniqueRefs } from "../../incident/ref.ts";
import { Table } from "../../rows/rows.ts";
import { chartsOf, releasesUsing } from "../commits/releases.ts";
import type { End } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { REPEAT_MS, WAVE_MS } from "../store/timings.ts";

const MAX_DEPTH = 100;

/** An incident that a chain of blockers leads to. */
export interface Join {
  id: string;
  via?: string;
  guess: boolean;
  /** The key of the Kustomization in between, which has not failed itself. */
  through?: string;
  inferred?: boolean;
  proves?: boolean;
}

/** One walk along blockers, and what it has found. */
export interface Walk {
  store: Store;
  /** Whatever recovered at or after this time is out of the way. */
  clearedAt: number;
  /** Each key whose failure would change the result. */
  visited: Set<string>;
  joins: Join[];
  /** The waiters on the way whose dependencies no event, snapshot or annotation has named. */
  waiters: FluxObject[];
}

export function startWalk(store: Store, from: Ref, clearedAt: number): Walk {
  return { store, clearedAt, visited: new Set([refKey(from)]), joins: [], waiters: [] };
}

/** Names under which a failing object is found by those that cannot know its key. */
export function claimsOf({ ref, failure, owner, progress }: FluxObject): string[] {
  if (isRelease(ref)) return owner ? [`owner:${refKey(owner)}`] : (progress?.listed ?? []).map((key) => `uses:${key}`);
  if (ref.kind === "ImageRepository") return [`scanner:${ref.namespace}`];
  if (ref.kind === "HelmChart") return [`chart:${ref.name}`];
  const refused =
    failure?.fault.refusedBy && ref.kind === "HelmRepository" ? [`refused:${ref.namespace}/${failure.fault.refusedBy}`] : [];
  return ref.kind === "OCIRepository" ? [`chart:${chartNameOf(ref)}`] : refused;
}

export function claimsTable(store: Store): Table<string> {
  return new Table(store.rows, "claims");
}

export function chartOf(store: Store, release: Ref): FluxObject | undefined {
  return store.objects.get(claimsTable(store).get(`chart:${chartNameOf(release)}`));
}

export function joinFailing(walk: Walk, object: FluxObject | undefined): boolean {
  if (!object?.failure) return false;
  for (const { id, guess } of object.failsIn ?? []) walk.joins.push({ id, guess, via: refKey(object.ref), proves: true });
  return true;
}

export function guessAt(root: Ref, blockers: Blocker[], cause: End["cause"], confidence: End["confidence"] = "likely"): End {
  return { root: toRef(root), blockers, cause, confidence, guess: true };
}

/** What an unfinished run may be waiting for: what a snapshot shows as not ready, or else what the run changed. */
export function suspectsOf({ run, sight }: FluxObject): Ref[] {
  if (sight?.awaits?.length) return sight.awaits;
  const changed = (run?.changed ?? []).filter((ref) => !isInert(ref));
  const slow = changed.filter((ref) => WORKLOAD_KINDS.has(ref.kind) || isFluxObject(ref));
  return slow.some((ref) => WORKLOAD_KINDS.has(ref.kind) || isRelease(ref)) ? slow : changed;
}

/** What a waiter is stated to wait for: by its own event, by a snapshot, or by its annotation. */
export function dependenciesOf({ wait, dependsOn }: FluxObject): Ref[] {
  return uniqueRefs([...(wait?.on ? [wait.on] : []), ...(dependsOn ?? [])]);
}

/** A new chart makes a check wait for the releases that use it. One whose owner is not known may show that only when it fails. */
function releasesBehind({ store, visited }: Walk, object: Ref, chart: Ref): Ref[] {
  visited.add(`uses:${refKey(chart)}`);
  return releasesUsing(store, chart).flatMap(({ ref, owner }) => (sameRef(owner ?? object, object) ? ref : []));
}

/** Among several suspects none is the root: the object that waits for them is, until one is named. */
export function followSuspects(walk: Walk, object: Ref, suspects: Ref[], depth = 0): End | undefined {
  const releases = suspects.filter(isChart).flatMap((chart) => releasesBehind(walk, object, chart));
  const ends = [...suspects, ...releases].flatMap((ref) => {
    if (!isFluxObject(ref)) return guessAt(ref, [{ ...ref, status: "InProgress" }], "workload-not-ready");
    const end = follow(walk, ref, depth + 1);
    // A child or a source reports on itself, so one that is merely quiet is no suspect.
    return end && (isRelease(ref) || refKey(end.root) !== refKey(ref)) ? end : [];
  });
  const blockers = uniqueRefs(ends.flatMap((end) => end.blockers));
  return blockers.length > 1 ? guessAt(object, blockers, "workload-not-ready") : ends[0];
}

function followWait(walk: Walk, object: FluxObject, depth: number): End | undefined {
  const { wait } = object;
  const dependencies = dependenciesOf(object);
  if (dependencies.length === 0) walk.waiters.push(object);
  if (wait?.on && wait.missing)
    return { ...guessAt(wait.on, [wait.on], "dependency-not-ready", "certain"), deadEnd: { missing: true } };
  // A dependency that was ready when the wait began is not what it waits for.
  const clearedAt = Math.min(walk.clearedAt, wait?.since ?? walk.clearedAt);
  const ends = dependencies.map((ref) => follow({ ...walk, clearedAt }, ref, depth + 1));
  const end = ends.find((found) => found !== undefined);
  return end && dependencies.some((ref) => refKey(ref) === refKey(end.root))
    ? guessAt(end.root, [end.root], "dependency-not-ready")
    : end;
}

function followOne(walk: Walk, blocker: Blocker, depth = 0): End | undefined {
  const { store } = walk;
  const key = refKey(blocker);
  if (walk.visited.has(key) || depth > MAX_DEPTH) return undefined;
  walk.visited.add(key);
  const object = store.objects.get(key);
  if (object?.deletedAt || joinFailing(walk, object)) return undefined;
  if (isRelease(blocker)) {
    walk.visited.add(`chart:${chartNameOf(blocker)}`);
    if (joinFailing(walk, chartOf(store, blocker))) return undefined;
    if (object && chartsOf(store, object).some(({ ended }) => (ended?.at ?? 0) >= walk.clearedAt)) return undefined;
  }
  const status = blocker.status ?? "InProgress";
  const itself = guessAt(
    blocker,
    [{ ...toRef(blocker), status }],
    status === "Failed" ? "workload-failed" : "workload-not-ready",
  );
  if (object?.sight?.suspended) return { ...itself, cause: "dependency-not-ready", confidence: "certain" };
  if (object?.run) {
    const inner = { ...walk, clearedAt: Math.min(walk.clearedAt, object.run.since) };
    return followSuspects(inner, blocker, suspectsOf(object), depth) ?? itself;
  }
  // Flux repeats a wait, and one repeat may be lost.
  const waits =
    object?.wait && (isApplier(blocker) || store.hasSnapshots || store.now - object.wait.last.at < 2 * REPEAT_MS + WAVE_MS);
  if (object && waits) return followWait(walk, object, depth);
  return (object?.ok?.at ?? Number.NEGATIVE_INFINITY) >= walk.clearedAt ? undefined : itself;
}

/** Follows one Flux object that is not ready. Incidents that it leads to go into the walk; the result is a guess, for when there are none. */
export function follow(walk: Walk, blocker: Blocker, depth = 0): End | undefined {
  const from = walk.joins.length;
  const end = followOne(walk, blocker, depth);
  if (isApplier(blocker)) for (const join of walk.joins.slice(from)) join.through = refKey(blocker);
  return end;
}
