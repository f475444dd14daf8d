import { holdsValues, isSameChart } from "../../flux/charts.ts";
import { isRelease, refFromPath } from "../../flux/kinds.ts";
import { type Ref, refKey } from "../../incident/ref.ts";
import type { Change } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import {
  CHANGE_TO_ERROR_MS,
  OUTCOME_DUE_MS,
  SAME_RUN_MS,
  SHORTEST_INTERVAL_SHARE,
  UNKNOWN_INTERVAL_MS,
} from "../store/timings.ts";
import { actionBeganAt, chartsOf, learnSource } from "./releases.ts";
import { arrivalsOf } from "./revisions.ts";
import { debtsOf, listsOf } from "./tables.ts";

// What the rest of the engine asks of the log of changes.

/** The change that a release's Helm action, which has failed at `at`, was for. */
export function changeBehindAction(
  store: Store,
  release: FluxObject,
  at: number,
  revision: string | undefined,
  inTest = false,
): Change | undefined {
  learnSource(store, release, revision);
  const { ref, owner, progress = {} } = release;
  const { good, changed } = progress;
  const beganAt = actionBeganAt(progress, at, revision);
  const debts = (debtsOf(store).get(refKey(ref)) ?? []).filter((debt) => !debt.guessed && !debt.failed);
  const due = debts.filter((debt) => debt.at <= beganAt + SAME_RUN_MS && at - (debt.readAt ?? debt.at) < CHANGE_TO_ERROR_MS);
  const last = due.at(-1);
  if (last) return { ...last, after: due.find((debt) => last.at - debt.at < OUTCOME_DUE_MS)?.after };
  const isUnanswered = (change: Change): boolean =>
    at - change.at < CHANGE_TO_ERROR_MS && (inTest || change.at > (good?.at ?? 0));
  if (debts.length === 0 && changed && isUnanswered(changed)) return changed;
  // The event of its source's new chart was lost.
  const source = chartsOf(store, release).find(({ progress }) => progress?.changed && isUnanswered(progress.changed));
  if (debts.length === 0 && source && !isSameChart(good?.revision, revision)) return source.progress?.changed;
  // Its owner's list was lost. Or an action ran with the same chart, so its values changed, and its owner has just changed some.
  const isValues = (key: string): boolean => {
    const [kind = "", ...path] = key.split("/");
    return holdsValues({ kind }) && refFromPath(kind, path.join("/")).namespace === ref.namespace;
  };
  const mayBeValues = !release.sight && isSameChart(good?.revision, revision);
  const lists = listsOf(store)
    .get(owner ? refKey(owner) : "")
    ?.filter((list) => isUnanswered(list) && (!list.changed || (mayBeValues && list.changed.some(isValues))));
  const latest = lists?.at(-1);
  return latest && { ...latest, after: lists?.[0]?.after };
}

/** The latest change to a workload: in a list of its Kustomization, or to its release. */
export function lastChangeOf(store: Store, workload: Ref, owner: Ref | undefined): Change | undefined {
  if (!owner || isRelease(owner)) return store.find(owner)?.progress?.changed;
  return listsOf(store)
    .get(refKey(owner))
    ?.findLast(({ changed }) => changed?.includes(refKey(workload)));
}

/** When the commit arrived that follows all of these revisions. Of several possible sources, each must have one. */
export function nextCommitAt(store: Store, sources: string[] = [], after: (string | undefined)[]): number | undefined {
  const times = sources.map((source) => {
    const revisions = store.objects.get(source)?.commits ?? [];
    return arrivalsOf(store, revisions[Math.max(...after.map((each) => revisions.indexOf(each ?? ""))) + 1])[source];
  });
  return times.length > 0 && times.every((at) => at !== undefined) ? Math.max(...times) : undefined;
}

/** When the oldest commit of its source arrived that a Kustomization has not spoken of, by an event or in a snapshot. */
export function unspokenSince(store: Store, { progress }: FluxObject): number | undefined {
  return nextCommitAt(store, progress?.sources, [progress?.revision, progress?.applied?.revision]);
}

/** When a Kustomization's next run should have begun: after its interval, or with its source's next commit. */
export function nextRunAt(store: Store, { ok, intervalMs = UNKNOWN_INTERVAL_MS, progress }: FluxObject): number {
  const commitAt = ok && nextCommitAt(store, progress?.sources, [ok.revision]);
  return Math.min((ok?.at ?? 0) + intervalMs * SHORTEST_INTERVAL_SHARE, commitAt ?? Number.POSITIVE_INFINITY);
}
