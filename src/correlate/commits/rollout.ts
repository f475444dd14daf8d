import { isRelease } from "../../flux/kinds.ts";
import type { Missing, Pending, Uncounted } from "../../incident/commit.ts";
import { isKustomization, type Ref, refKey } from "../../incident/ref.ts";
import type { CommitLog, CommitState, Debt } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { FIRST_COMMIT_QUIET_MS, OUTCOME_DUE_MS, UNKNOWN_INTERVAL_MS, WAVE_MS } from "../store/timings.ts";
import { debtsTo } from "./debts.ts";
import { chartsOf } from "./releases.ts";
import { arrivalsOf } from "./revisions.ts";
import { listedUnder } from "./tables.ts";

/** Why a Kustomization has not taken the commits that arrived after `from`, up to and including `to`. */
export interface Reason {
  from: number;
  to: number;
  kustomization: Ref;
  /** The Kustomization, or what it changed. It has no `debt` if it has only not applied those commits. */
  ref: Ref;
  object?: FluxObject;
  debt?: Debt;
  why: Pending["why"];
  /** The open incidents that keep it from those commits, and how long after a commit's arrival they can be said to. */
  incidents: string[];
  heldAfterMs: number;
  /** When its outcome is overdue, and what is then said of it. */
  dueAt: number;
  missing: Missing["why"];
  /** It does not count, or from this receipt time no longer does. */
  uncounted?: Uncounted["why"];
  silentAt?: number;
}

const WORST_FIRST: Pending["why"][] = ["fails", "release", "checks", "waits", "unheard"];

const isBusy = (object: FluxObject | undefined): boolean => Boolean(object?.failure ?? object?.wait ?? object?.run);

function whyOf({ failure, wait, run }: Partial<FluxObject> = {}): Pending["why"] {
  if (failure && !failure.early) return "fails";
  if (run) return "checks";
  return wait ? "waits" : "unheard";
}

/** How far a source's Kustomizations have come with its commits, now. */
export class Rollout {
  readonly store: Store;
  readonly log: CommitLog;
  readonly kustomizations: FluxObject[];
  readonly debts: Debt[];
  /** The worst first. */
  readonly reasons: Reason[];
  /** When one of the Kustomizations, or something that one changed, last took a step. */
  readonly movedAt: number;
  /** Until this time, Kustomizations that Holdup does not know yet may still report on the source's first commit. */
  readonly quietAt: number;
  readonly #arrivals = new Map<string | undefined, number>();
  /** When the latest good run began, and when one of them last stopped being ready. */
  readonly #ranAt: number;
  readonly #unreadyAt: number;

  constructor(store: Store, log: CommitLog) {
    const all = listedUnder(store, refKey(log.source)).filter(({ ref }) => isKustomization(ref));
    const latest = (timeOf: (object: FluxObject) => number | undefined): number =>
      all.reduce((last, object) => Math.max(last, timeOf(object) ?? 0), 0);
    this.store = store;
    this.log = log;
    this.kustomizations = all;
    this.movedAt = latest(({ progress }) => progress?.movedAt);
    this.#ranAt = latest(({ progress }) => progress?.good?.beganAt);
    this.#unreadyAt = latest(({ failure, run, wait }) => (failure ?? run ?? wait)?.since);
    const isKnown = log.liveCount > 0 || log.rolling.some(({ liveAt, firstLiveAt }) => liveAt ?? firstLiveAt);
    const joinedAt = Math.max(
      latest(({ progress }) => progress?.joinedAt),
      log.rolling[0]?.at ?? 0,
    );
    this.quietAt = isKnown ? 0 : joinedAt + FIRST_COMMIT_QUIET_MS;
    const owed = all.flatMap((by) =>
      debtsTo(store, by)
        .filter((debt) => debt.by === refKey(by.ref))
        .map((debt) => ({ by, debt })),
    );
    this.debts = owed.map(({ debt }) => debt);
    this.reasons = [...owed.map(({ by, debt }) => this.#owing(by, debt)), ...all.map((object) => this.#behind(object))]
      .filter((reason) => reason !== undefined)
      .sort((a, b) => WORST_FIRST.indexOf(a.why) - WORST_FIRST.indexOf(b.why));
  }

  /** When a revision arrived at the source. One that the source is not known to have had is before them all. */
  arrivalOf(revision: string | undefined): number {
    const { store, log } = this;
    const at =
      this.#arrivals.get(revision) ??
      arrivalsOf(store, revision)[refKey(log.source)] ??
      log.rolling.find((each) => each.revision === revision)?.at ??
      0;
    this.#arrivals.set(revision, at);
    return at;
  }

  reasonsFor({ at }: CommitState): Reason[] {
    return this.reasons.filter(({ from, to }) => from < at && at <= to);
  }

  #incidentsOf(objects: (FluxObject | undefined)[], others: (string | undefined)[] = []): string[] {
    const ids = objects.flatMap((object) => [...(object?.failsIn ?? []).map(({ id }) => id), ...(object?.heldBy ?? [])]);
    return [...ids, ...others].flatMap((id) => this.store.ifOpen(id)?.id ?? []);
  }

  /**
   * Webhooks show neither a suspension nor a deletion by hand, so one that sends nothing for a whole cycle stops counting.
   * That goes by receipt time, so that late events or a slow clock do not cut it short.
   */
  #silentAt(object: FluxObject, since: number): number | undefined {
    const { heardAt = 0, intervalMs = UNKNOWN_INTERVAL_MS, longestCheckMs = 0, longestRunMs = 0, sight, progress } = object;
    if (isBusy(object) || (sight && this.store.hasSnapshots) || this.store.state.standstill) return undefined;
    if (progress?.silent) return 0;
    const dueAt = Math.max(since, heardAt, this.store.state.resumedAt ?? 0) + intervalMs + Math.max(longestCheckMs, longestRunMs);
    // A run that changes nothing is silent until its check ends, which may wait for what has become unready since, in any source.
    const { failedAt = 0 } = this.store.state;
    const unreadyAt = Math.max(this.#unreadyAt, failedAt > (object.ended?.at ?? 0) ? failedAt : 0);
    const silentAt = dueAt + WAVE_MS + (unreadyAt >= heardAt - WAVE_MS ? UNKNOWN_INTERVAL_MS : 0);
    // Only another's good run shows that the controller had a worker for it.
    return silentAt > this.store.now || this.#ranAt >= dueAt - WAVE_MS ? silentAt : undefined;
  }

  #behind(object: FluxObject): Reason | undefined {
    const { ref, failure, wait, run, sight, progress: { applied, createdAfter, timeoutMs = 0 } = {} } = object;
    const from = Math.max(this.arrivalOf(applied?.revision), this.arrivalOf(createdAfter));
    const missed = from < this.log.lastAt ? this.log.rolling.find(({ at, reset }) => at > from && !reset) : undefined;
    if (!missed) return undefined;
    const { standstill } = this.store.state;
    // A failing check does not keep it from applying a commit. That shows when the check under way, and the next, have run out.
    const isChecking = !wait && !standstill && (failure ? failure.fault.inCheck : run);
    const checkMs = (failure?.early ? undefined : failure?.fault.durationMs) ?? OUTCOME_DUE_MS;
    const silentAt = this.#silentAt(object, missed.at);
    return {
      from,
      to: Number.POSITIVE_INFINITY,
      kustomization: ref,
      ref,
      object,
      why: whyOf(object),
      incidents: this.#incidentsOf([object], [standstill]),
      heldAfterMs: isChecking ? Math.min(OUTCOME_DUE_MS, 2 * checkMs) + WAVE_MS : 0,
      dueAt: Math.max(missed.at, wait ? this.movedAt : 0) + Math.max(OUTCOME_DUE_MS, isChecking ? timeoutMs : 0),
      missing: isBusy(object) ? "unfinished" : "silent",
      uncounted: sight?.suspended ? "suspended" : silentAt !== undefined && silentAt <= this.store.now ? "silent" : undefined,
      silentAt,
    };
  }

  #owing({ ref: kustomization }: FluxObject, debt: Debt): Reason | undefined {
    const { store } = this;
    const { object: ref, quietUntil, readAt = debt.at, failed, wasSuspended } = debt;
    const [from, to, object] = [this.arrivalOf(debt.after), this.arrivalOf(debt.revision), store.find(ref)];
    if (to <= from || object?.deletedAt || (quietUntil !== undefined && quietUntil <= store.now)) return undefined;
    // A release says nothing while its chart cannot be had.
    const chart = object && isRelease(ref) ? chartsOf(store, object).find(({ failure }) => failure) : undefined;
    const { timeoutMs, failedAt, busySince = 0 } = object?.progress ?? {};
    const applier = object ? undefined : store.objects.get(debt.appliedBy);
    const incidents = this.#incidentsOf([object, chart, applier], [object ? undefined : store.roots.get(refKey(ref))]);
    const why = chart || (!object && incidents.length > 0) ? "fails" : whyOf(object ?? applier);
    const isSuspended = object?.sight?.suspended;
    return {
      from,
      to,
      kustomization: isKustomization(ref) ? ref : kustomization,
      ref,
      object,
      debt,
      why: isRelease(ref) && why !== "fails" ? "release" : why,
      incidents,
      heldAfterMs: 0,
      dueAt:
        quietUntil ??
        Math.max(readAt, busySince, object?.wait ? this.movedAt : 0) + (timeoutMs ? timeoutMs + WAVE_MS : OUTCOME_DUE_MS),
      missing: isSuspended
        ? "suspended"
        : !object && failed
          ? "unchecked"
          : isBusy(object) || debt.doubted
            ? "unfinished"
            : "silent",
      // Suspending what has failed mends nothing, and a release that was suspended before does not get the change.
      uncounted: isSuspended && !failed && !failedAt && (isKustomization(ref) || !wasSuspended) ? "suspended" : undefined,
    };
  }
}
