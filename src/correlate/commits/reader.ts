import { refFromPath } from "../../flux/kinds.ts";
import { type ClusterDoubt, type Commit, type DayOfCommits, furthestBehindFirst, hashOf, shaOf } from "../../incident/commit.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { fits } from "../../incident/match.ts";
import { Problem } from "../../incident/problem.ts";
import { type Ref, refKey, refPath } from "../../incident/ref.ts";
import { iso } from "../../incident/time.ts";
import { listed } from "../../incident/words.ts";
import type { CommitLog, CommitState } from "../store/commit.ts";
import type { Store } from "../store/store.ts";
import { MOMENT_MS, OUTCOME_DUE_MS } from "../store/timings.ts";
import { settlesAfterMs } from "./review.ts";
import { type Reason, Rollout } from "./rollout.ts";
import { importedOf, liveCommitsOf, liveKey, logsOf, summariesOf } from "./tables.ts";
import { verdictOf, viewOf, viewOfLive } from "./view.ts";

const MAX_NAMED = 20;

export interface CommitPage {
  items: Commit[];
  /** Where the next page begins. */
  after?: string;
  doubt?: ClusterDoubt;
}

/** `key` sorts by arrival. An imported commit has only its view. */
type Entry = { key: string; commit: CommitState; log: CommitLog } | { key: string; commit: Commit; log?: undefined };

const isNamedBy = (pattern: string, ref: Ref): boolean => fits(pattern, ref.name) || fits(pattern, refPath(ref));
const keyOf = (at: number, source: Ref): string => `${liveKey({ at })}.${fingerprint(refKey(source)).slice(0, 8)}`;
export const importKey = ({ source, revision }: Pick<Commit, "source" | "revision">): string => `${refKey(source)} ${revision}`;

/** Answers questions about a cluster's commits. It reads a source's objects only for a commit that is not live. */
export class CommitReader {
  readonly #store: Store;
  readonly #sees: ((ref: Ref) => boolean) | undefined;
  readonly #rollouts = new Map<CommitLog, Rollout>();

  /** A caller who `sees` only some objects gets the commits of the sources that concern those. */
  constructor(store: Store, sees?: (ref: Ref) => boolean) {
    this.#store = store;
    this.#sees = sees;
  }

  #rollout(log: CommitLog): Rollout {
    const rollout = this.#rollouts.get(log) ?? new Rollout(this.#store, log);
    this.#rollouts.set(log, rollout);
    return rollout;
  }

  #seen(log: CommitLog): Ref[] {
    return this.#rollout(log).kustomizations.flatMap(({ ref }) => ((this.#sees?.(ref) ?? true) ? ref : []));
  }

  /** The versions of a chart are no commits, so a source other than Git needs a Kustomization to be listed. */
  #logs(): CommitLog[] {
    return logsOf(this.#store)
      .values()
      .filter(({ source, followed }) => followed || source.kind === "GitRepository")
      .filter((log) => (this.#sees?.(log.source) ?? true) || this.#seen(log).length > 0);
  }

  /** Newest first. */
  #entries(): Entry[] {
    const imported = new Map(
      importedOf(this.#store)
        .entries()
        .filter(([, { source }]) => this.#sees?.(source) ?? true),
    );
    const entries: Entry[] = this.#logs().flatMap((log) =>
      [...liveCommitsOf(this.#store, refKey(log.source)).values(), ...log.rolling].map((commit) => {
        imported.delete(importKey({ ...log, ...commit }));
        return { key: keyOf(commit.at, log.source), log, commit };
      }),
    );
    for (const commit of imported.values()) entries.push({ key: keyOf(Date.parse(commit.arrivedAt), commit.source), commit });
    return entries.sort((a, b) => (a.key < b.key ? 1 : -1));
  }

  #view({ log, commit }: Entry): Commit {
    if (!log) return commit;
    if (commit.liveAt) return viewOfLive(log, commit);
    const rollout = this.#rollout(log);
    return viewOf(rollout, commit, rollout.reasonsFor(commit), rollout.kustomizations);
  }

  /** Why the cluster may have commits that Holdup does not know. */
  #doubt(isEmpty: boolean): ClusterDoubt | undefined {
    const store = this.#store;
    if (store.errorsOnly) return "errors-only";
    if (store.state.silentIncident) return "cluster-silent";
    const sources = new Set(this.#logs().map(({ source }) => refKey(source)));
    const fails = (key: string): boolean => sources.has(key) || key.startsWith("GitRepository/");
    if (store.set("failing").keys().some(fails)) return "source-fails";
    return isEmpty ? "no-commits" : undefined;
  }

  /** Newest first. `after` is that of the page before. */
  list({ limit = Number.POSITIVE_INFINITY, after }: { limit?: number; after?: string } = {}): CommitPage {
    const entries = this.#entries().filter(({ key }) => after === undefined || key < after);
    const items = entries.slice(0, limit).map((entry) => this.#view(entry));
    const doubt = after === undefined ? this.#doubt(items.length === 0) : undefined;
    return { items, after: entries.length > limit ? entries[limit - 1]?.key : undefined, doubt };
  }

  /** The commit by what counts alone. `unknown` are the names that fit no Kustomization so far, and that it may yet create. */
  #part(log: CommitLog, commit: CommitState, unknown: string[], only?: string[], changed?: boolean): Commit | undefined {
    const [rollout, { now }] = [this.#rollout(log), this.#store];
    const isChosen = (ref: Ref): boolean =>
      only?.some((pattern) => isNamedBy(pattern, ref) && (this.#sees?.(ref) ?? true)) ?? true;
    const kustomizations = rollout.kustomizations.filter(({ ref }) => isChosen(ref));
    if (only && kustomizations.length + unknown.length === 0) return undefined;
    if (commit.liveAt) return viewOfLive(log, commit);
    // Whether the commit changes one that is held cannot be known. If it has changed nothing else, it probably does.
    const isBystander = ({ debt, incidents }: Reason): boolean =>
      (!debt || debt.kind === "attempt") && incidents.length > 0 && !incidents.some((id) => commit.blame?.[id]);
    const reasons = rollout
      .reasonsFor(commit)
      .filter(({ kustomization }) => isChosen(kustomization))
      .map((reason): Reason => (changed && commit.changes && isBystander(reason) ? { ...reason, uncounted: "held" } : reason));
    for (const ref of unknown.map((path) => refFromPath("Kustomization", path))) {
      const timing = { from: 0, to: commit.at, heldAfterMs: 0, dueAt: commit.at + OUTCOME_DUE_MS };
      reasons.push({ ...timing, kustomization: ref, ref, why: "unheard", incidents: [], missing: "silent" });
    }
    // What it broke holds the chosen ones only through their own reasons.
    const judged = only ? { ...commit, blame: undefined } : commit;
    const { broke, mayHaveBroken } = viewOfLive(log, commit);
    const view = { ...viewOf(rollout, judged, reasons, kustomizations), broke, mayHaveBroken };
    const liveAt = kustomizations.reduce(
      (last, { progress }) => Math.max(last, progress?.movedAt ?? 0),
      Date.parse(view.arrivedAt),
    );
    const isSettled = now >= liveAt + Math.max(2 * MOMENT_MS, settlesAfterMs(rollout.store)) && !view.doubt;
    const isLive = verdictOf(rollout, judged, reasons).isTaken && view.takenCount > 0 && isSettled;
    return isLive ? { ...view, status: "live", liveAt: iso(liveAt), firstLiveAt: view.firstLiveAt ?? iso(liveAt) } : view;
  }

  /**
   * The commit whose hash, or whose origin's, begins with these digits. Of several sources that have it, the one furthest behind.
   * `only` counts some Kustomizations alone, and `changed` leaves out those that another fault holds.
   */
  find(sha: string, only?: string[], changed?: boolean): Commit | undefined {
    const begins = ({ commit }: Entry): boolean =>
      [commit.revision, commit.originRevision].some((each) => hashOf(each)?.startsWith(sha));
    const found = this.#entries().filter(begins);
    const hashes = [...new Set(found.map(({ commit }) => shaOf(commit)))];
    if (hashes.length > 1) throw new Problem(`${sha} fits ${hashes.length} commits: ${listed(hashes, 5)}. Give more digits.`);
    const entries = found.some(({ log }) => log?.followed) ? found.filter(({ log }) => log?.followed) : found;
    const known = only ? entries.flatMap(({ log }) => (log ? this.#seen(log) : [])) : [];
    const unknown = only?.filter((pattern) => !known.some((ref) => isNamedBy(pattern, ref))) ?? [];
    if (unknown.length > 0 && known.length > 0 && entries.every(({ commit }) => commit.liveAt)) {
      const names = listed(known.map(refPath), MAX_NAMED);
      throw new Problem(`only: no Kustomization of this commit's source fits ${listed(unknown, MAX_NAMED)}. There are ${names}.`);
    }
    const views = entries.map((entry) =>
      entry.log && (only || changed) ? this.#part(entry.log, entry.commit, unknown, only, changed) : this.#view(entry),
    );
    return views.filter((view) => view !== undefined).sort(furthestBehindFirst)[0];
  }

  /** The summaries of every day that is kept, or of those days that the Hub lacks. */
  summaries(which: "all" | "unsent"): DayOfCommits[] {
    const table = summariesOf(this.#store);
    const days = which === "all" ? table.keys() : (this.#store.state.commits?.unsentDays ?? []);
    return days.map((day) => [day, Object.values(table.get(day) ?? {})]);
  }
}
