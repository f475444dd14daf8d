import { digestOf, isChart, isSameChart, releasesNamedBy } from "../../flux/charts.ts";
import { chartNameOf, isRelease } from "../../flux/kinds.ts";
import { isKustomization, type Ref, refKey } from "../../incident/ref.ts";
import { MINUTE_MS } from "../../incident/time.ts";
import type { Change, Debt, Progress } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, CHANGE_TO_ERROR_MS, OUTCOME_DUE_MS, SAME_RUN_MS } from "../store/timings.ts";
import { changeOf, doubt, owe, settle, updateDebts } from "./debts.ts";
import { latestChangeOf } from "./revisions.ts";
import { debtsOf, listedUnder, listUnder, progressOf } from "./tables.ts";

// No event says which change a Helm action was for, nor which source or values a release uses.

const MAX_PULLS = 3;

/** The releases that are known to use a source, a ConfigMap or a Secret: by snapshots, by a chart's digest, or by name. */
export function releasesUsing(store: Store, ref: Ref): FluxObject[] {
  const named = releasesNamedBy(ref).flatMap((each) => store.find(each) ?? []);
  const believed = named.filter(({ deletedAt, sight }) => !deletedAt && (!sight || ref.kind === "HelmChart"));
  return [...new Set([...listedUnder(store, refKey(ref)), ...believed])].filter((object) => isRelease(object.ref));
}

/** What a release is known to take its chart from. */
export function chartsOf(store: Store, { ref, progress, sight }: FluxObject): FluxObject[] {
  const namesake = sight ? [] : [refKey({ ...ref, kind: "OCIRepository" })];
  const charts = [...listedUnder(store, chartNameOf(ref)), ...store.objects.all([...(progress?.listed ?? []), ...namesake])];
  return charts.filter((chart) => isChart(chart.ref));
}

/** Something has set off a Helm action. One that is under way ends first, unless what set that off evidently needed none. */
function noteTrigger(progress: Progress, at: number): void {
  const { busySince = 0, good, pulls, timeoutMs = 0 } = progress;
  const isUpgrading = (pulls?.at(-1)?.at ?? 0) > (good?.at ?? 0) && !progress.failedAt;
  const lastsMs = Math.max(timeoutMs, isUpgrading ? CHANGE_TO_ERROR_MS : OUTCOME_DUE_MS);
  if (at > (good?.at ?? 0) - SAME_RUN_MS && (at < busySince || at - busySince > lastsMs)) progress.busySince = at;
}

/** A release owes its next Helm action. It reads an input only at its next interval. */
export function oweAction(store: Store, release: FluxObject, debt: Omit<Debt, "object">): void {
  if (debt.kind !== "input") noteTrigger(progressOf(release), debt.at);
  owe(store, { ...debt, object: release.ref });
}

/** When the action that ends at `at` with this chart began. It has the changes up to then. */
export function actionBeganAt({ busySince, pulls = [] }: Progress, at: number, revision?: string): number {
  const pulledAt = pulls.findLast((pull) => pull.at <= at && isSameChart(pull.revision, revision))?.at ?? 0;
  return Math.max(Math.min(busySince ?? at, at), pulledAt);
}

function notePull(store: Store, release: FluxObject, revision: string, at: number): void {
  const progress = progressOf(release);
  const { pulls = [], good, changed } = progress;
  if (pulls.at(-1)?.revision === revision || at < (pulls.at(-1)?.at ?? 0)) return;
  const isNew = !isSameChart(good?.revision, revision);
  if (isNew) noteTrigger(progress, at);
  progress.pulls = [...pulls, { revision, at }].slice(-MAX_PULLS);
  // Its upgrade's event has come before that of its chart.
  if (!isNew) settle(store, refKey(release.ref), at);
  if (!isNew || progress.owes) return;
  // What was just taken for the outcome of a change came before its upgrade. And a chart that is fetched as a commit
  // arrives may be in that commit, or its list of changes may be lost.
  const cameEarly = changed && at - (changed.paidAt ?? 0) <= SAME_RUN_MS;
  const change = cameEarly ? changed : latestChangeOf(store, store.find(release.owner), at - BURST_MS);
  if (change) owe(store, { ...changeOf(change), at, object: release.ref, kind: "chart", guessed: !cameEarly || undefined });
}

/** A source that was changed and has a new artifact passes its debts on to the releases that use it. */
export function passOn(store: Store, source: FluxObject): void {
  const { ref, progress: { pulls: [pull] = [] } = {} } = source;
  if (!pull) return;
  const releases = releasesUsing(store, ref);
  const isUnclaimed =
    ref.kind === "OCIRepository" &&
    releases.length === 0 &&
    !listedUnder(store, refKey(ref)).some((user) => isKustomization(user.ref));
  updateDebts(store, refKey(ref), pull.at, (debt) => {
    if (debt.at > pull.at + SAME_RUN_MS) return;
    const change: Change = { ...changeOf(debt), at: pull.at, via: ref };
    for (const release of releases)
      oweAction(
        store,
        release,
        isChart(ref) ? { ...change, kind: "chart" } : { ...change, kind: "input", readAt: pull.at + BURST_MS },
      );
    // Whoever uses it will name its digest, most often within Helm's default timeout.
    if (isUnclaimed && !debt.unclaimed)
      Object.assign(debt, { unclaimed: true, quietUntil: store.now + OUTCOME_DUE_MS / 2 + MINUTE_MS });
    return isUnclaimed || source.progress?.failedAt ? undefined : "paid";
  });
  if (isChart(ref)) for (const release of releases) notePull(store, release, pull.revision, pull.at);
}

/** A source offers this revision. */
export function noteArtifact(store: Store, source: FluxObject, revision: string, at: number): void {
  const progress = progressOf(source);
  const [last] = progress.pulls ?? [];
  if (last && (last.revision === revision || at < last.at)) return;
  progress.pulls = [{ revision, at }];
  const digest = source.ref.kind === "OCIRepository" && digestOf(revision);
  if (digest) {
    listUnder(store, source, [digest]);
    for (const release of listedUnder(store, digest).filter(({ ref }) => isRelease(ref)))
      learnSource(store, release, release.progress?.good?.revision);
  }
  passOn(store, source);
}

/** A release's revision has the digest of its OCIRepository's artifact. Where several have that chart, it shows nothing. */
export function learnSource(store: Store, release: FluxObject, revision: string | undefined): void {
  const digest = digestOf(revision);
  if (!digest || release.sight) return;
  const [source, another] = listedUnder(store, digest).filter(({ ref }) => !isRelease(ref));
  // The source's own event may be on its way.
  if (!source && chartsOf(store, release).length === 0) listUnder(store, release, [digest]);
  if (!source || another || release.progress?.listed?.includes(refKey(source.ref))) return;
  const namesake = store.find({ ...release.ref, kind: source.ref.kind });
  if (namesake ? namesake !== source : releasesUsing(store, source.ref).some(({ ref }) => ref.name === source.ref.name)) return;
  listUnder(store, release, [refKey(source.ref)]);
  passOn(store, source);
}

/** A Helm action, or the tests after it, has ended. */
export function noteAction(
  store: Store,
  release: FluxObject,
  outcome: "failed" | "succeeded" | "tested",
  at: number,
  revision: string | undefined,
): void {
  const [key, progress] = [refKey(release.ref), progressOf(release)];
  const { good, changed, tests, untested } = progress;
  learnSource(store, release, revision);
  // Two actions in a row with no tests between them show that the tests were turned off.
  progress.tests = outcome === "tested" || (outcome === "failed" ? tests : tests && !untested) || undefined;
  progress.untested = (outcome === "succeeded" && progress.tests) || undefined;
  const wasCounted = outcome === "tested" && !tests && good !== undefined && at - good.at < OUTCOME_DUE_MS;
  if (progress.untested || wasCounted) return;
  // A check that passed before this action had ended does not wait for the release.
  const owner = store.find(release.owner)?.progress;
  if (Array.isArray(owner?.covers) && changed?.paidAt && changed.paidAt > (good?.at ?? 0) && changed.paidAt < at - SAME_RUN_MS)
    owner.covers = owner.covers.filter((each) => each !== key);

  const beganAt = actionBeganAt(progress, at, revision);
  if (outcome === "failed") doubt(store, key, at, beganAt);
  else {
    const pulled = progress.pulls?.findLast((pull) => isSameChart(pull.revision, revision ?? pull.revision));
    progress.good = { at, beganAt, revision: revision ?? pulled?.revision };
    settle(store, key, at);
  }
  const isQueued = debtsOf(store)
    .get(key)
    ?.some((debt) => debt.kind !== "input" && debt.at > beganAt + SAME_RUN_MS);
  progress.busySince = isQueued ? at : undefined;
}
