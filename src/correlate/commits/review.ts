import { refKey } from "../../incident/ref.ts";
import { DAY_MS, earliest, SECOND_MS } from "../../incident/time.ts";
import type { CommitLog, CommitState } from "../store/commit.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, FORGET_AFTER_MS, MOMENT_MS, OUTCOME_DUE_MS } from "../store/timings.ts";
import { updateDebts } from "./debts.ts";
import { noteHolds } from "./holds.ts";
import { noteNews } from "./news.ts";
import { type Reason, Rollout } from "./rollout.ts";
import { noteSummaries } from "./summaries.ts";
import { areEventsLate, commitsStateOf, liveCommitsOf, liveKey, logsOf, MAX_KEPT_COMMITS, reviewSoon } from "./tables.ts";
import { countsOf, type Verdict, verdictOf } from "./view.ts";

/** How long after the last step a list of changes may still arrive. */
export const settlesAfterMs = (store: Store): number => (areEventsLate(store) ? BURST_MS + SECOND_MS : 0);

/** Finds that a commit has been taken, and some seconds later that it is live. Gives the time at which it will be. */
function judge(rollout: Rollout, commit: CommitState, reasons: Reason[], { isTaken }: Verdict): number | undefined {
  const { now } = rollout.store;
  const counts = isTaken ? countsOf(rollout.kustomizations, reasons) : undefined;
  if (!counts?.takenCount) Object.assign(commit, { taken: undefined, liveAt: undefined });
  if (!counts?.takenCount || commit.liveAt) return undefined;
  const { takenCount: count, uncounted, uncountedCount } = counts;
  const at = Math.max(commit.at, uncountedCount > 0 ? now : rollout.movedAt);
  const { at: takenAt = at, foundAt = now } = commit.taken ?? {};
  // A step whose event was still on its way when the commit was found taken belongs to it too.
  const lateStepAt = rollout.movedAt <= Math.min(takenAt, foundAt) + BURST_MS ? rollout.movedAt : 0;
  commit.taken = { at: Math.max(takenAt, lateStepAt), foundAt, count, uncounted, uncountedCount };
  const liveAt = Math.max(commit.taken.at, rollout.quietAt);
  // One run's events are sent side by side, so the list of what it changed can arrive after its outcome.
  const dueAt = Math.max(liveAt, commit.taken.foundAt + MOMENT_MS, commit.taken.at + settlesAfterMs(rollout.store));
  if (dueAt > now) return dueAt;
  commit.liveAt = liveAt - (liveAt % SECOND_MS);
  commit.firstLiveAt ??= commit.liveAt;
  return undefined;
}

/** A commit that has been live for longer than an event can be late gets a row of its own, and only blame brings it back. */
function archiveLive(store: Store, log: CommitLog): void {
  const table = liveCommitsOf(store, refKey(log.source));
  const isSettled = ({ liveAt, taken }: CommitState): boolean =>
    liveAt !== undefined && store.now > Math.max(liveAt, taken?.foundAt ?? 0) + 2 * BURST_MS;
  for (const commit of log.rolling.filter(isSettled)) {
    table.put(liveKey(commit), commit);
    log.liveCount++;
  }
  log.rolling = log.rolling.filter((commit) => !isSettled(commit));
  for (const key of log.liveCount > MAX_KEPT_COMMITS ? table.keys(log.liveCount - MAX_KEPT_COMMITS) : []) table.delete(key);
  // One that never went live goes when the live ones of its time do.
  const [oldest] = log.liveCount > MAX_KEPT_COMMITS ? table.values(1) : [];
  if (oldest) log.rolling = log.rolling.filter(({ at, liveAt }) => liveAt || at > oldest.at);
  log.liveCount = Math.min(log.liveCount, MAX_KEPT_COMMITS);
}

/** Pays the debts that needed only silence, or whose object or commit is gone, and notes who has stopped counting. */
function tidy(rollout: Rollout): void {
  const { store, debts, reasons } = rollout;
  for (const { object, quietUntil, revision, at } of debts) {
    if (store.now - at > FORGET_AFTER_MS && !rollout.arrivalOf(revision) && !store.commits.get(revision))
      updateDebts(store, refKey(object), at, (debt) => debt.revision === revision && "paid");
    const paidAt = store.find(object)?.deletedAt ?? quietUntil;
    if (paidAt !== undefined && paidAt <= store.now)
      updateDebts(store, refKey(object), paidAt, (debt) => (debt.quietUntil === quietUntil || paidAt !== quietUntil) && "paid");
  }
  // A Kustomization that has stopped counting must not make every later commit wait for as long again.
  for (const { object, uncounted } of reasons) if (uncounted === "silent" && object?.progress) object.progress.silent = true;
}

/** Time alone changes some things: a silence grows long, a fix has had its chance. The longer nothing moves, the rarer the looks. */
function nextLook({ store: { now }, log, movedAt, reasons }: Rollout, isOpen: boolean): number | undefined {
  const stillMs = now - Math.max(log.lastAt, movedAt);
  const pollAt =
    isOpen && stillMs < DAY_MS ? now + Math.round(Math.min(OUTCOME_DUE_MS, Math.max(2 * BURST_MS, stillMs)) / 2) : undefined;
  const times = reasons.flatMap(({ silentAt = 0, dueAt }) => [silentAt, dueAt]);
  return times.reduce((first, at) => (at > now ? earliest(first, at) : first), pollAt);
}

function review(store: Store, log: CommitLog): number | undefined {
  archiveLive(store, log);
  const first = new Rollout(store, log);
  if (first.kustomizations.length === 0 && !log.followed) return undefined;
  log.followed = true;
  tidy(first);
  const rollout = first.debts.length > 0 ? new Rollout(store, log) : first;
  let [dueAt, isOpen]: [number | undefined, boolean] = [undefined, false];
  const statuses = log.rolling.map((commit) => {
    // Where no commit can be seen going live, the old ones would otherwise be counted as held by every later incident.
    if (!store.seesProgress && !commit.liveAt && !commit.blame && store.now > commit.at + DAY_MS) return "unverified";
    const reasons = rollout.reasonsFor(commit);
    const verdict = verdictOf(rollout, commit, reasons);
    dueAt = earliest(dueAt, judge(rollout, commit, reasons, verdict));
    const isExplained = noteHolds(rollout, commit, verdict);
    noteNews(rollout, commit, verdict);
    const isBlind = verdict.doubt && store.now >= commit.at + OUTCOME_DUE_MS;
    if (!commit.liveAt && !isExplained && !isBlind && store.now < commit.at + DAY_MS) isOpen = true;
    return verdict.status;
  });
  noteSummaries(store, log, statuses);
  return earliest(dueAt, nextLook(rollout, isOpen));
}

/** Judges the commits that are not live, of the sources whose review is due, or of `only` that one. */
export function reviewCommits(store: Store, only?: string): void {
  const { due } = commitsStateOf(store);
  for (const source of only ? [only] : Object.keys(due).filter((key) => (due[key] ?? 0) <= store.now)) {
    const log = logsOf(store).get(source);
    const nextAt = log && review(store, log);
    delete due[source];
    if (log) logsOf(store).put(source, log);
    if (nextAt) reviewSoon(store, [source], nextAt);
  }
  store.state.commitsAt = Object.values(due).reduce<number | undefined>((first, at) => earliest(first, at), undefined);
}
