import { isSameChart } from "../../flux/charts.ts";
import { isFluxObject, isRelease, isSource } from "../../flux/kinds.ts";
import { isKustomization, refKey, sameRef } from "../../incident/ref.ts";
import { MINUTE_MS, SECOND_MS } from "../../incident/time.ts";
import type { Change, Debt, Progress } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, MOMENT_MS, SAME_RUN_MS, SNAPSHOT_FRESH_MS } from "../store/timings.ts";
import { areEventsLate, debtsOf, noteMove, progressOf, reviewSoon } from "./tables.ts";

// Each object that a commit changed owes an outcome. Whether it has paid follows from its facts, in whatever order they came.

const MAX_DEBTS = 8;

export const changeOf = ({ by, after, revision, at, via }: Change): Change => ({ by, after, revision, at, via });

/** Whether a Kustomization's check that began at this time is known to cover an object. */
export function isCovered({ covers, coversAt = 0, specAt = 0 }: Progress, key: string, beganAt: number): boolean {
  // A check that began as its spec was changed may have had the old one or the new.
  const isSameCheck = coversAt > specAt + MOMENT_MS || beganAt < specAt - MOMENT_MS;
  return isSameCheck && (covers === true || Boolean(covers?.includes(key)));
}

/** Whether a Kustomization's good run ended after it had applied a change. Times have whole seconds. */
const endsAfter = ({ good }: Progress, { at, revision }: Change): boolean =>
  good !== undefined && (good.at > at || (good.revision === revision && at - good.at <= MOMENT_MS));

/** A debt is paid, or it will be if nothing is heard for so many milliseconds, or neither. */
type Verdict = "paid" | number | undefined;

/** A passed check pays for what it covers. It sees a release as ready until that begins on a new chart or new values. */
function byCheck(store: Store, debt: Debt, { failedAt = 0, unwaited }: Progress): Verdict {
  const { object, kind, failed, appliedBy = debt.by } = debt;
  const owner = store.objects.get(appliedBy)?.progress;
  if (!owner?.good || owner.failedAt || !(kind === "spec" || failed) || isSource(object) || unwaited) return undefined;
  if (!isCovered(owner, refKey(object), owner.good.beganAt) || !endsAfter(owner, debt) || owner.good.at < failedAt)
    return undefined;
  // The list that tells of a change to that check may be on its way.
  return failed && areEventsLate(store) ? BURST_MS : "paid";
}

/** A list is sent when all of it has been applied, so what it set off can begin, and even end, a moment before it. */
function byOwnWord(store: Store, debt: Debt, progress: Progress): Verdict {
  const { object, kind, at, created, doubted } = debt;
  const { good, failedAt, unreadyAt = 0, pulls = [] } = progress;
  const quiet = (ms: number): Verdict => (doubted ? undefined : ms);
  if (progress.statusless) return "paid";
  if (kind === "attempt") return progress.applied?.revision !== debt.after || endsAfter(progress, debt) ? "paid" : undefined;
  if (failedAt !== undefined) return undefined;
  if (kind === "run") return endsAfter(progress, debt) ? "paid" : undefined;
  // A workload waits for the next snapshot. If snapshots stop, no input could show more than its Kustomization's run does.
  if (!isFluxObject(object)) return quiet(SNAPSHOT_FRESH_MS);
  if (isKustomization(object)) {
    if (!good || good.beganAt < at - MOMENT_MS) return undefined;
    if (created || good.isRerun || good.beganAt > at + SECOND_MS) return "paid";
    // A run that began as the spec was changed may have had the old one. Then another follows at once.
    return unreadyAt < good.at ? quiet(BURST_MS) : undefined;
  }
  // A source that needs no new artifact sends no event, so it owes only a minute without an error, or the next snapshot.
  if (!good || good.beganAt < at - SAME_RUN_MS)
    return isSource(object) ? quiet(MINUTE_MS * (store.hasSnapshots ? 2 : 1)) : undefined;
  if (kind === "chart" && !pulls.some((pull) => pull.at >= at && isSameChart(pull.revision, good.revision))) return undefined;
  // A source's new artifact pays by passing the debt on.
  if (isSource(object) && pulls.some((pull) => pull.at >= at - SAME_RUN_MS)) return undefined;
  return progress.unwaited && store.hasSnapshots ? quiet(SNAPSHOT_FRESH_MS) : "paid";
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
    // A list that arrives late is paid by an outcome that came after it.
    else noteMove(store, by, Math.max(at, isRelease(debt.object) ? (object?.progress?.good?.at ?? 0) : 0));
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
    const progress = store.objects.get(key)?.progress ?? {};
    const own = byOwnWord(store, debt, progress);
    const verdict = own === "paid" ? own : (byCheck(store, debt, progress) ?? own);
    if (typeof verdict === "number") debt.quietUntil ??= store.now + verdict;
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
export function debtsTo(store: Store, { ref, progress }: FluxObject): Debt[] {
  if (!progress?.debtors) return [];
  const own = refKey(ref);
  const debts = progress.debtors.flatMap((key) => debtsOf(store).get(key) ?? []);
  const open = debts.filter(({ by, appliedBy }) => by === own || appliedBy === own);
  progress.debtors = open.length > 0 ? [...new Set(open.map(({ object }) => refKey(object)))] : undefined;
  return open;
}

/** Looks again at a Kustomization's own debts, and at those that its check may cover. */
export function settleAround(store: Store, object: FluxObject, at: number): void {
  const refs = [object.ref, ...debtsTo(store, object).map((debt) => debt.object)];
  for (const key of new Set(refs.map(refKey))) settle(store, key, at);
}
