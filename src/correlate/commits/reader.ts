import { type ClusterDoubt, type Commit, type DayOfCommits, furthestBehindFirst, hashOf, shaOf } from "../../incident/commit.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { fits } from "../../incident/match.ts";
import { Problem } from "../../incident/problem.ts";
import { type Ref, refPath } from "../../incident/ref.ts";
import { listed } from "../../incident/words.ts";
import type { CommitLog, CommitState } from "../store/commit.ts";
import type { Store } from "../store/store.ts";
import { ObjectIndex } from "./object-index.ts";
import { SourceStatus } from "./source-status.ts";
import { liveCommitsOf, liveKey, logsOf, summariesOf } from "./tables.ts";
import { viewOfLive, viewOfPart, viewOfRolling } from "./view.ts";

const MAX_NAMED = 20;

export interface CommitPage {
  items: Commit[];
  /** Where the next page begins. */
  after?: string;
  doubt?: ClusterDoubt;
}

interface Entry {
  /** Sorts by arrival. */
  key: string;
  log: CommitLog;
  commit: CommitState;
}

const isNamedBy = (pattern: string, ref: Ref): boolean => fits(pattern, ref.name) || fits(pattern, refPath(ref));

/** Answers questions about a cluster's commits. It reads the objects only for a commit that is not live. */
export class CommitReader {
  readonly #store: Store;
  readonly #statuses = new Map<CommitLog, SourceStatus>();
  #indexed: ObjectIndex | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  get #index(): ObjectIndex {
    this.#indexed ??= new ObjectIndex(this.#store);
    return this.#indexed;
  }

  /** Newest first. The versions of a chart are no commits, so a source other than Git needs a Kustomization to be listed. */
  #entries(): Entry[] {
    const entries = logsOf(this.#store)
      .entries()
      .filter(([, { source, followed }]) => followed || source.kind === "GitRepository")
      .flatMap(([source, log]) => {
        const suffix = fingerprint(source).slice(0, 8);
        const commits = [...liveCommitsOf(this.#store, source).values(), ...log.rolling];
        return commits.map((commit) => ({ key: `${liveKey(commit)}.${suffix}`, log, commit }));
      });
    return entries.sort((a, b) => (a.key < b.key ? 1 : -1));
  }

  #view({ log, commit }: Entry): Commit {
    if (commit.liveAt) return viewOfLive(log, commit);
    const status = this.#statuses.get(log) ?? new SourceStatus(this.#index, log);
    this.#statuses.set(log, status);
    return viewOfRolling(status, commit);
  }

  /** Newest first. `after` is that of the page before. */
  list({ limit = Number.POSITIVE_INFINITY, after }: { limit?: number; after?: string } = {}): CommitPage {
    const entries = this.#entries().filter(({ key }) => after === undefined || key < after);
    const items = entries.slice(0, limit).map((entry) => this.#view(entry));
    if (items.length === 0 && after === undefined) return { items, doubt: this.#store.errorsOnly ? "errors-only" : "no-commits" };
    return { items, after: entries.length > limit ? entries[limit - 1]?.key : undefined };
  }

  /** The commit as some Kustomizations alone have it. A name that fits none is waited for while the commit may yet create it. */
  #narrowed(entries: Entry[], only: string[]): Commit[] {
    const chosen = (ref: Ref): boolean => only.some((pattern) => isNamedBy(pattern, ref));
    const parts = entries.map((entry) => ({ ...entry, status: new SourceStatus(this.#index, entry.log, chosen) }));
    const known = entries.flatMap(({ log }) => this.#index.kustomizationsOf(log)).map(({ ref }) => ref);
    const unknown = only.filter((pattern) => !known.some((ref) => isNamedBy(pattern, ref)));
    if (unknown.length > 0 && entries.every(({ commit }) => commit.liveAt)) {
      const names = listed(known.map(refPath), MAX_NAMED);
      throw new Problem(`only: no Kustomization of this commit's source fits ${listed(unknown, MAX_NAMED)}. There are ${names}.`);
    }
    return parts
      .filter(({ status }) => status.kustomizations.length > 0 || unknown.length > 0)
      .map(({ log, commit, status }) => (commit.liveAt ? viewOfLive(log, commit) : viewOfPart(status, commit, unknown)));
  }

  /** The commit whose hash, or whose origin's, begins with these digits. Of several sources that have it, the one furthest behind. */
  find(sha: string, only?: string[]): Commit | undefined {
    const begins = ({ commit }: Entry): boolean =>
      [commit.revision, commit.originRevision].some((each) => hashOf(each)?.startsWith(sha));
    const found = this.#entries().filter(begins);
    const hashes = [...new Set(found.map(({ commit }) => shaOf(commit)))];
    if (hashes.length > 1) throw new Problem(`${sha} fits ${hashes.length} commits: ${listed(hashes, 5)}. Give more digits.`);
    const followed = found.filter(({ log }) => log.followed);
    const entries = followed.length > 0 ? followed : found;
    const views = only && entries.length > 0 ? this.#narrowed(entries, only) : entries.map((entry) => this.#view(entry));
    return views.toSorted(furthestBehindFirst)[0];
  }

  /** The summaries of every day that is kept, or of those days that the Hub lacks. */
  summaries(which: "all" | "unsent"): DayOfCommits[] {
    const table = summariesOf(this.#store);
    const days = which === "all" ? table.keys() : (this.#store.state.commits?.unsentDays ?? []);
    return days.map((day) => [day, Object.values(table.get(day) ?? {})]);
  }
}
