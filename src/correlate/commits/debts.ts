import { isSameChart } from "../../flux/charts.ts";
import { isFluxObject, isRelease, isSource } from "../../flux/kinds.ts";
import { isKustomization, refKey, sameRef } from "../../incident/ref.ts";
import { MINUTE_MS, SECOND_MS } from "../../incident/time.ts";
import type { Change, Debt, Progress } from "../store/commit.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, SAME_RUN_MS, SNAPSHOT_FRESH_MS, STATUS_LAG_MS } from "../store/timings.ts";
import { debtsOf, noteMove, progressOf, reviewSoon } from "./tables.ts";

// Each object that a commit changed owes an outcome. Whether it has paid follows from its facts, in whatever order they came.

const MAX_DEBTS = 8;

export const changeOf = ({ by, after, revision, at, via }: Change): Change => ({ by, after, revision, at, via });
export const isCovered = (owner: Progress | undefined, key: string): boolean =>
  owner?.covers === true || (owner?.covers?.includes(key) ?? false);

/** Whether a Kustomization's good run ended after it had applied a change. Times have whole seconds. */
const endsAfter = ({ good }: Progress, { at, revision, after }: Change): boolean =>
  good !== undefined &&
  (good.at > at || (good.at === at ? good.revision !== after : good.revision === revision && at - good.at <= STATUS_LAG_MS));

/** What the facts say of a debt: it is paid, or it will be if nothing is heard for so many milliseconds, or neither. */
function verdictOf(store: Store, debt: Debt, progress: Progress): "paid" | number | undefined {
  const { object, kind, at } = debt;
  const { good, failedAt, pulls = [] } = progress;
  const owner = store.objects.get(debt.appliedBy)?.progress;
  const isChecked =
    owner && isCovered(owner, refKey(object)) && endsAfter(owner, debt) && (owner.good?.at ?? 0) >= (failedAt ?? 0);
  if (progress.statusless || (kind === "spec" && isChecked && !isSource(object) && !progress.unwaited)) return "paid";
  if (kind === "attempt") return progress.applied?.revision !== debt.after || endsAfter(progress, debt) ? "paid" : undefined;
  if (failedAt !== undefined) return undefined;
  if (kind === "run") return endsAfter(progress, debt) ? "paid" : undefined;
  // A workload waits for the next snapshot. If snapshots stop, no input could show more than its Kustomization's run does.
  if (!isFluxObject(object)) return store.hasSnapshots ? SNAPSHOT_FRESH_MS : 0;
  // A list is sent when all of it has been applied, so what it set off can begin, and even end, a moment before it.
  if (!good || good.beganAt < at - (isKustomization(object) ? STATUS_LAG_MS : SAME_RUN_MS))
    // A source that needs no new artifact sends no event, so it owes only a minute without an error, or the next snapshot.
    return isSource(object) ? MINUTE_MS * (store.hasSnapshots ? 2 : 1) : undefined;
  // A run that began as the spec was changed may have had the old one, and then another follows at once.
  if (isKustomization(object) && (debt.created || good.beganAt > at + SECOND_MS)) return "paid";
  if (isKustomization(object)) return (progress.unreadyAt ?? 0) < good.at ? BURST_MS : undefined;
  if (kind === "chart" && !pulls.some((pull) => pull.at >= at && isSameChart(pull.revision, good.revision))) return undefined;
  // A source's new artifact pays by passing the debt on.
  if (isSource(object) && pulls.some((pull) => pull.at >= at - SAME_RUN_MS)) return undefined;
  return isRelease(object) && progress.unwaited && store.hasSnapshots ? SNAPSHOT_FRESH_MS : "paid";
}

/** Changes an object's debts, and deletes those for which `work` says that they were paid at `at`. */
export function updateDebts(store: Store, key: string, at: number, work: (debt: Debt) => unknown): void {
  const object = store.objects.get(key);
  const debts = object && isFluxObject(object.ref) && !object.progress?.owes ? undefined : debtsOf(store).get(key);
  if (!debts) return;
  const before = JSON.stringify(debts);
  const left = debts.filter((debt) => work(debt) !== "paid");
  if (JSON.stringify(left) === before) return;
  for (const debt of debts) {
    const by = store.objects.get(debt.by);
    if (left.includes(debt)) reviewSoon(store, by?.progress?.sources);
    else noteMove(store, by, at);
  }
  if (left.length > 0) debtsOf(store).put(key, left);
  else debtsOf(store).delete(key);
  const progress = left.length > 0 ? undefined : object?.progress;
  if (progress?.changed) progress.changed.paidAt ??= at;
  if (progress) Object.assign(progress, { owes: undefined, busySince: undefined });
}

/** Pays what the facts now show as paid. */
export function settle(store: Store, key: string, at: number): void {
  updateDebts(store, key, at, (debt) => {
    const verdict = verdictOf(store, debt, store.objects.get(key)?.progress ?? {});
    if (typeof verdict === "number" && !debt.doubted) debt.quietUntil ??= store.now + verdict;
    else if (!debt.unclaimed) debt.quietUntil = undefined;
    return verdict;
  });
}

/** The object is not ready, so its silence shows nothing. It has failed on the changes up to `failedUpTo`. */
export function doubt(store: Store, key: string, at: number, failedUpTo = 0): void {
  updateDebts(store, key, at, (debt) => {
    if (debt.at <= at + SAME_RUN_MS) Object.assign(debt, { quietUntil: undefined, doubted: true });
    if (debt.at <= failedUpTo + SAME_RUN_MS) debt.failed = true;
  });
}

/** Past the limit the two oldest debts to one Kustomization become one, which then also keeps back the commits between them. */
function bounded(debts: Debt[], by: string): Debt[] {
  const [first, second, ...rest] = debts.filter((debt) => debt.by === by);
  if (!first || !second || rest.length + 2 <= MAX_DEBTS) return debts;
  second.after = first.after;
  return debts.filter((debt) => debt !== first);
}

export function owe(store: Store, debt: Debt): void {
  const key = refKey(debt.object);
  const object = store.objects.get(key);
  const isSame = ({ by, kind, after, via }: Debt): boolean =>
    by === debt.by && kind === debt.kind && after === debt.after && (via === debt.via || sameRef(via, debt.via));
  const others = (debtsOf(store).get(key) ?? []).filter((each) => !isSame(each));
  const debts = [...others, { ...debt, wasSuspended: object?.sight?.suspended }].sort((a, b) => a.at - b.at);
  debtsOf(store).put(key, bounded(debts, debt.by));
  if (object) progressOf(object).owes = true;
  if (object && debt.by !== key && !debt.guessed && debt.at >= (object.progress?.changed?.at ?? 0))
    progressOf(object).changed = changeOf(debt);
  for (const owner of store.objects.all([debt.by, debt.appliedBy ?? debt.by])) {
    const progress = progressOf(owner);
    if (!progress.debtors?.includes(key)) progress.debtors = [...(progress.debtors ?? []), key];
    reviewSoon(store, progress.sources);
  }
  settle(store, key, debt.at);
}

/** All that is owed for what a Kustomization changed. */
export function debtsTo(store: Store, { ref, progress }: { ref: Debt["object"]; progress?: Progress }): Debt[] {
  if (!progress?.debtors) return [];
  const own = refKey(ref);
  const debts = progress.debtors.flatMap((key) => debtsOf(store).get(key) ?? []);
  const open = debts.filter(({ by, appliedBy }) => by === own || appliedBy === own);
  progress.debtors = open.length > 0 ? [...new Set(open.map(({ object }) => refKey(object)))] : undefined;
  return open;
}
