// The marks of commits whose status on their Git host may have to change.

import type { CommitNews } from "../../incident/commit-news.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { refKey, toRef } from "../../incident/ref.ts";
import { gitShaOf, repositoryOf } from "../../incident/repository.ts";
import { type Rows, Table } from "../../rows/rows.ts";
import type { CommitState } from "../store/commit.ts";
import type { Store } from "../store/store.ts";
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
  const own = Object.keys(blame).filter((id) => blame[id] === "alone");
  const alone = [...new Set([...heldBy.filter((id) => own.includes(id)), ...own.filter((id) => !isCleared(id)).sort()])];
  if (alone.length > 0) return { blame: "alone", incidents: alone };
  const among = heldBy.filter((id) => blame[id] === "among");
  return among.length > 0 ? { blame: "among", incidents: among } : { incidents: heldBy.slice(0, MAX_INCIDENTS) };
}

/** A commit is blamed when its incident is published, and is then reviewed again. Until then it looks like a bystander. */
function awaitsBlame(store: Store, { revision, blame }: CommitState, id: string): boolean {
  const { commit, early } = store.incidents.get(id)?.finding ?? {};
  return commit === revision && early !== "wait" && !blame?.[id] && store.set("outbox").get(id) !== undefined;
}

/** Marks a commit that has just been reviewed, if its Git host is told of commits and there is news. */
export function noteNews(rollout: Rollout, commit: CommitState, { status, heldBy, counted, doubt }: Verdict): void {
  const { store } = rollout;
  const { source } = rollout.log;
  const repository = repositoryOf(store.settings.repositories, store.cluster, source);
  const sha = gitShaOf(commit.originRevision ?? commit.revision, source);
  if (!repository?.type || !sha || heldBy.some((id) => awaitsBlame(store, commit, id))) return;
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
  // The status of a commit that is blamed says how its first incident stands. Any other names only the root.
  const incident = store.incidents.get(news.incidents[0]);
  const reported = fingerprint([repository.url, news, news.blame ? incident?.version : incident?.finding.root]);
  if (reported !== commit.reported) new UnsentCommits(store.rows).add(news);
  commit.reported = reported;
}
