import { isSameChart } from "../../flux/charts.ts";
import { hasCommits, isFluxObject, isRelease, isSource } from "../../flux/kinds.ts";
import type { Reading } from "../../flux/read-event.ts";
import type { Sighting } from "../../flux/sightings.ts";
import type { Workload } from "../../flux/workloads.ts";
import { isKustomization, refKey } from "../../incident/ref.ts";
import type { Debt } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, MOMENT_MS, OUTCOME_DUE_MS, SAME_RUN_MS } from "../store/timings.ts";
import { noteChanges } from "./changes.ts";
import { doubt, settle, updateDebts } from "./debts.ts";
import { followRun, noteApplied, noteRevision } from "./kustomizations.ts";
import { noteAction, noteArtifact, passOn } from "./releases.ts";
import { reviewCommits } from "./review.ts";
import { describeRevision, noteCommit, setSources } from "./revisions.ts";
import { commitsStateOf, debtsOf, listUnder, progressOf, reviewSoon } from "./tables.ts";

const MAX_LISTINGS = 100;

/** Takes from an event, once it has decided the object's health, what it shows of commits. */
export function followEvent(
  store: Store,
  object: FluxObject,
  reading: Reading,
  at: number,
  metadata: Record<string, string>,
): void {
  const [{ ref, failure }, { revision, originRevision }] = [object, metadata];
  const [key, progress] = [refKey(ref), progressOf(object)];
  const { good, failedAt = 0, silent } = progress;
  const state = commitsStateOf(store);
  if (store.now - at > MOMENT_MS && store.now - (state.lateAt ?? 0) > OUTCOME_DUE_MS) state.lateAt = store.now;
  // Events that come in a burst, long after they were sent, leave no time for a review between two commits.
  if (reading.type === "fetched" && hasCommits(ref) && at < store.now - BURST_MS) reviewCommits(store, key);
  // Of a success and an error in one second, the object's health tells which was last.
  const isFailure = reading.type === "failed" && at + Number(Boolean(failure)) > (good?.at ?? 0);
  const isSuccess = ["reconciled", "passed", "succeeded", "fetched"].includes(reading.type) && at + Number(!failure) > failedAt;
  const isOutcome = (isFailure || isSuccess) && at >= (good?.at ?? 0);
  if (isOutcome) progress.failedAt = isFailure ? Math.max(at, failedAt) : undefined;
  if (silent || isFailure || reading.type === "deleted") reviewSoon(store, progress.sources);
  progress.silent = undefined;
  if (ref.kind === "HelmChart") listUnder(store, object, [ref.name]);

  const isNewRevision = revision !== progress.revision;
  const change = isKustomization(ref) && revision ? followRun(store, object, reading, at, revision) : undefined;
  if (revision && originRevision && isNewRevision) describeRevision(store, revision, { originRevision });
  if ("changes" in reading && reading.changes?.length) noteChanges(store, object, reading.changes, at, change);
  if (isRelease(ref)) {
    if (reading.type === "waiting") progress.busySince = undefined;
    if (isFailure && reading.fault.inTest) progress.tests = true;
    const tested = reading.type === "succeeded" && reading.tested;
    if (isOutcome) noteAction(store, object, isFailure ? "failed" : tested ? "tested" : "succeeded", at, revision);
  } else if (isFailure) {
    // A check that fails as soon as a change is applied may still see the workload's status from before it.
    doubt(store, key, at, reading.fault.inCheck ? at - 2 * SAME_RUN_MS : at);
  } else if (reading.type === "waiting" && !isKustomization(ref)) doubt(store, key, at);
  else if (!isKustomization(ref) && (isOutcome || (reading.type === "applied" && at > failedAt))) {
    // A ResourceSet sends nothing after its list of changes.
    Object.assign(progress, { good: { at, beganAt: at }, failedAt: undefined });
    if (revision && (reading.type === "fetched" || ref.kind === "HelmChart")) noteArtifact(store, object, revision, at);
    passOn(store, object);
    settle(store, key, at);
  }
}

function noteSettings(store: Store, object: FluxObject, sighting: Sighting, at: number): void {
  const { ref, source, chartRef, valuesFrom, covers, waits, timeoutMs, tests, remote, statusless } = sighting;
  const progress = progressOf(object);
  if (at < (progress.changed?.at ?? 0) + MOMENT_MS) return;
  Object.assign(progress, {
    timeoutMs,
    tests: tests || undefined,
    remote: remote || undefined,
    statusless: statusless || undefined,
  });
  if (isRelease(ref)) {
    progress.unwaited = !waits || undefined;
    const used = [source, chartRef, ...valuesFrom].flatMap((each) => (each ? refKey(each) : []));
    listUnder(store, object, used.slice(0, MAX_LISTINGS));
  } else if (!isSource(ref)) {
    const { coversAt = 0, specAt = 0 } = progress;
    const seen = waits || covers.slice(0, MAX_LISTINGS).map(refKey);
    if (String(seen) !== String(progress.covers) || coversAt <= specAt + MOMENT_MS)
      Object.assign(progress, { covers: seen, coversAt: at });
  }
  if (isKustomization(ref) && source) setSources(store, object, [refKey(source)]);
}

/** Whether an object that a snapshot shows as ready has what a debt is for. */
function shows({ revision }: Sighting, { progress }: FluxObject, debt: Debt, at: number): boolean {
  if (debt.kind !== "chart") return at >= Math.max(debt.at + MOMENT_MS, debt.readAt ?? 0);
  return progress?.pulls?.some((pull) => pull.at >= debt.at && isSameChart(pull.revision, revision)) ?? false;
}

/** An object that a snapshot shows as ready has finished with its revision and its spec, whatever events were lost. */
export function followSnapshot(store: Store, sightings: Sighting[], workloads: Map<string, Workload>, at: number): void {
  const unready = new Set([...workloads.values()].flatMap(({ ready, owner }) => (!ready && owner ? refKey(owner) : [])));
  const sighted = sightings.flatMap((sighting) =>
    [store.find(sighting.ref) ?? []].flat().map((object) => ({ sighting, object })),
  );
  for (const { sighting, object } of sighted) noteSettings(store, object, sighting, at);
  for (const { sighting, object } of sighted) {
    const { ref, state, revision, artifactRevision, suspended } = sighting;
    const [key, progress] = [refKey(ref), progressOf(object)];
    if (suspended) reviewSoon(store, store.objects.get(progress.changed?.by)?.progress?.sources);
    if (suspended || at < Math.max(progress.at ?? 0, progress.failedAt ?? 0, progress.good?.at ?? 0) + MOMENT_MS) continue;
    if (state.type === "failed") progress.failedAt ??= at;
    if (state.type !== "ready" || (progress.unwaited && unready.has(key))) {
      doubt(store, key, at - MOMENT_MS - SAME_RUN_MS);
      continue;
    }
    progress.failedAt = undefined;
    if (isKustomization(ref) && revision && revision !== progress.applied?.revision) {
      noteRevision(store, object, revision, at);
      noteApplied(store, object, revision, at);
    }
    if (isRelease(ref)) progress.good = { at: 0, beganAt: 0, ...progress.good, revision: revision ?? progress.good?.revision };
    if (artifactRevision && progress.pulls?.some((pull) => pull.revision !== artifactRevision))
      noteCommit(store, object, artifactRevision, { unannounced: true }, at);
    // The artifact that a source is first seen with is no news.
    if (artifactRevision) noteArtifact(store, object, artifactRevision, progress.pulls ? at : 0);
    updateDebts(store, key, at, (debt) => shows(sighting, object, debt, at) && "paid");
  }
  for (const [key, [debt]] of debtsOf(store).entries()) {
    if (!debt || isFluxObject(debt.object)) continue;
    if (workloads.get(key)?.ready === false) doubt(store, key, at - MOMENT_MS - SAME_RUN_MS);
    else updateDebts(store, key, at, (each) => at >= each.at + MOMENT_MS && "paid");
  }
}
