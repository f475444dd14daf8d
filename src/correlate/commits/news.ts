// The marks of commits whose status on their Git host may have to change.

import type { CommitNews } from "../../incident/commit-news.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { refKey, toRef } from "../../incident/ref.ts";
import { gitShaOf, repositoryOf } from "../../incident/repository.ts";
import { type Rows, Table } from "../../rows/rows.ts";
import type { CommitState } from "../store/commit.ts";
import { arrivalsOf } from "./revisions.ts";
import type { Rollout } from "./rollout.ts";
import type { Verdict } from "./view.ts";

const MAX_INCIDENTS = 20;
export const MAX_NEWS = 200;

/** The commits that the Hub has yet to hear of, as they stood at their last review. */
export class UnsentCommits {
  readonly #table: Table<CommitNews>;

  constructor(rows: Rows) {
    this.#table = new Table(rows, "unsent-commits");
  }

  static #keyOf({ source, sha }: CommitNews): string {
    return `${sha} ${refKey(source)}`;
  }

  add(news: CommitNews): void {
    this.#table.put(UnsentCommits.#keyOf(news), news);
  }

  some(limit: number = MAX_NEWS): CommitNews[] {
    return this.#table.values(limit);
  }

  /** One that has changed since it was read stays to be sent. */
  markSent(sent: CommitNews[]): void {
    for (const news of sent) {
      const key = UnsentCommits.#keyOf(news);
      if (fingerprint(this.#table.get(key) ?? null) === fingerprint(news)) this.#table.delete(key);
    }
  }
}

/** Whether a commit went live only as a part of a later one. */
function neededLaterCommit({ store, log }: Rollout, { revision, liveAt = 0 }: CommitState): boolean {
  const revisions = store.objects.get(refKey(log.source))?.commits ?? [];
  const nextAt = arrivalsOf(store, revisions[revisions.indexOf(revision) + 1])[refKey(log.source)];
  return nextAt !== undefined && nextAt <= liveAt;
}

/** A fault stops counting against the commit that brought it only if it heals by itself, or that very commit goes live. */
function blameOf(rollout: Rollout, commit: CommitState, heldBy: string[]): Pick<CommitNews, "blame" | "incidents"> {
  const { blame = {}, healed = [], liveAt } = commit;
  const isCleared = (id: string): boolean => healed.includes(id) || (liveAt !== undefined && !neededLaterCommit(rollout, commit));
  const alone = Object.keys(blame).filter((id) => blame[id] === "alone" && (heldBy.includes(id) || !isCleared(id)));
  if (alone.length > 0) return { blame: "alone", incidents: alone };
  const among = heldBy.filter((id) => blame[id] === "among");
  return among.length > 0 ? { blame: "among", incidents: among } : { incidents: heldBy.slice(0, MAX_INCIDENTS) };
}

/** Marks a commit that has just been reviewed, if its Git host is told of commits and there is news. */
export function noteNews(rollout: Rollout, commit: CommitState, { status, heldBy, counted, doubt }: Verdict): void {
  const { store } = rollout;
  const { source } = rollout.log;
  const repository = repositoryOf(store.settings.repositories, store.cluster, source);
  const sha = gitShaOf(commit.originRevision ?? commit.revision, source);
  if (!repository?.type || !sha) return;
  const missing = counted.find(({ dueAt }) => store.now >= dueAt)?.ref;
  const news: CommitNews = {
    source,
    sha,
    arrivedAt: commit.at,
    status: commit.liveAt ? "live" : status,
    uncountedCount: commit.liveAt ? (commit.taken?.uncountedCount ?? 0) : 0,
    ...blameOf(rollout, commit, commit.liveAt ? [] : heldBy),
    ...(status === "unverified" && !commit.liveAt && { doubt, missing: missing && toRef(missing) }),
  };
  // A status names its first incident, so it is rewritten when that is published with another root, or has ended.
  const [id = ""] = news.incidents;
  const { status: state, finding } = store.incidents.get(id) ?? {};
  const reported = fingerprint([repository.url, news, state, finding?.root, finding?.cause]);
  if (reported !== commit.reported) new UnsentCommits(store.rows).add(news);
  commit.reported = reported;
}
