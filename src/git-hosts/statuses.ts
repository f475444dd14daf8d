import type { CommitNews } from "../incident/commit-news.ts";
import { refKey } from "../incident/ref.ts";
import { DAY_MS, earliest } from "../incident/time.ts";
import { Refusal } from "../notify/destination.ts";
import { Table } from "../rows/rows.ts";
import type { Status } from "./host.ts";
import { noneIfMissing } from "./http.ts";
import { Agenda, KEPT_MS, type Outbox, retryAt, type Surroundings, UNSURE_MS } from "./outbox.ts";

/**
 * The order in which statuses are sent, and how many writes of a host's allowance each rank leaves for those above it:
 * enough for a failure, and then for an end, on 50 clusters.
 * `urgent`: a failure, or the correction of an end. `end`: the newest commit's success. `pending`: the newest commit's.
 * `leftover`: an overtaken commit that the host still shows as pending. `overtaken`: one of which it has heard nothing.
 */
const RESERVES = { urgent: 0, end: 60, pending: 110, leftover: 110, overtaken: 110 };
type Rank = keyof typeof RESERVES;
const RANKS = Object.keys(RESERVES) as Rank[];

/** A success is remembered for as long as it may be taken back. */
const DONE_KEPT_MS = DAY_MS;

const WORST_FIRST: Status["state"][] = ["failure", "pending", "success"];

interface Wanted extends Status {
  /** The source's key. */
  source: string;
  arrivedAt: number;
}

/** One commit in one cluster: what should be shown, and what was last sent. */
interface Mark {
  sha: string;
  cluster: string;
  /** One for each source that has the commit. The worst is shown. */
  wanted: Wanted[];
  sent?: Status;
  /** A call may have replaced `sent`. */
  unsure?: true;
  owed?: { rank: Rank; at: number };
  tries: number;
  changedAt: number;
}

const keyOf = ({ sha, cluster }: Pick<Mark, "sha" | "cluster">): string => `${sha} ${cluster}`;

function worstOf({ wanted }: Mark): Wanted {
  return wanted.reduce((worst, each) => (WORST_FIRST.indexOf(each.state) < WORST_FIRST.indexOf(worst.state) ? each : worst));
}

function isSame(a: Status, b: { state: string; description?: string | null } | undefined): boolean {
  return a.state === b?.state && a.description === b.description;
}

/** One repository's statuses. It keeps marks, so what is sent after an outage is the present. */
export class Statuses implements Outbox {
  readonly #with: Surroundings;
  readonly #linkTo: (cluster: string, sha: string) => string | undefined;
  readonly #marks: Table<Mark>;
  /** For each source of each cluster, the arrival of its newest commit, and of its newest that is live. */
  readonly #newest: Table<{ arrived: number; live: number }>;

  constructor(surroundings: Surroundings, linkTo: (cluster: string, sha: string) => string | undefined) {
    this.#with = surroundings;
    this.#linkTo = linkTo;
    this.#marks = new Table(surroundings.rows, `${surroundings.prefix}statuses`);
    this.#newest = new Table(surroundings.rows, `${surroundings.prefix}newest`);
  }

  #agenda(rank: Rank): Agenda {
    return new Agenda(this.#with.rows, `${this.#with.prefix}owed-${rank}`);
  }

  #rankOf(mark: Mark): Rank {
    const { sent, unsure, cluster } = mark;
    const { state, source, arrivedAt } = worstOf(mark);
    if (state === "failure" || unsure || (sent && sent.state !== "pending")) return "urgent";
    const { arrived = 0, live = 0 } = this.#newest.get(`${cluster} ${source}`) ?? {};
    if (arrivedAt < (state === "success" ? live : arrived)) return sent ? "leftover" : "overtaken";
    return state === "success" ? "end" : "pending";
  }

  /** Stores a mark. If the host must be told, that is due `at` this time, and without one it is dropped. */
  #save(mark: Mark, at: number | undefined): void {
    const key = keyOf(mark);
    const isOwed = at !== undefined && (mark.unsure || !isSame(worstOf(mark), mark.sent));
    const owed = isOwed ? { rank: this.#rankOf(mark), at } : undefined;
    if (mark.owed) this.#agenda(mark.owed.rank).delete(key, mark.owed.at);
    if (owed) this.#agenda(owed.rank).add(key, owed.at);
    this.#marks.put(key, { ...mark, owed });
  }

  accept(cluster: string, { sha, arrivedAt, ...news }: CommitNews, status: Status): void {
    const [source, now] = [refKey(news.source), this.#with.now()];
    const { arrived = 0, live = 0 } = this.#newest.get(`${cluster} ${source}`) ?? {};
    const newest = { arrived: Math.max(arrived, arrivedAt), live: news.status === "live" ? Math.max(live, arrivedAt) : live };
    this.#newest.put(`${cluster} ${source}`, newest);
    const before = this.#marks.get(keyOf({ sha, cluster }));
    const others = before?.wanted.filter((each) => each.source !== source) ?? [];
    // It keeps its place, so that it does not pass a call that may still take effect.
    const at = Math.min(before?.owed?.at ?? now, now + UNSURE_MS);
    this.#save({ ...before, sha, cluster, wanted: [...others, { ...status, source, arrivedAt }], tries: 0, changedAt: now }, at);
  }

  #dueAt(rank: Rank): number | undefined {
    const first = this.#agenda(rank).first();
    return first && Math.max(first.at, this.#with.budget.freeAt(RESERVES[rank]));
  }

  dueAt(): number | undefined {
    return earliest(...RANKS.map((rank) => this.#dueAt(rank)));
  }

  #first(rank: Rank): Mark | undefined {
    const first = this.#agenda(rank).first();
    return first && this.#marks.get(first.key);
  }

  /** Moves down what has been overtaken since it was ranked, and drops the lowest rank while the allowance is short. */
  #thinOut(now: number): void {
    for (const rank of ["end", "pending"] as const)
      for (let mark = this.#first(rank); mark && this.#rankOf(mark) !== rank; mark = this.#first(rank))
        this.#save(mark, mark.owed?.at);
    if (this.#with.budget.refilledAt(RESERVES.overtaken) <= now) return;
    for (let mark = this.#first("overtaken"); mark; mark = this.#first("overtaken")) this.#save(mark, undefined);
  }

  /** Gives the mark that is due, as it was. It is stored as unsure before the call, since the object may die during it. */
  #claim(now: number): Mark | undefined {
    this.#thinOut(now);
    const rank = RANKS.find((each) => (this.#dueAt(each) ?? Number.POSITIVE_INFINITY) <= now);
    const mark = rank && this.#first(rank);
    if (!mark) return undefined;
    this.#with.budget.spend(now);
    this.#save({ ...mark, unsure: true }, now + UNSURE_MS);
    return mark;
  }

  async step(): Promise<Record<string, unknown> | undefined> {
    const { host, atomically, now } = this.#with;
    const triedAt = now();
    const mark = atomically(() => this.#claim(triedAt));
    if (!mark) return undefined;
    const { sha, cluster, sent, unsure } = mark;
    const { state, description } = worstOf(mark);
    const context = `holdup/${cluster}`;
    // News may have come during the call.
    const settle = (fields: Partial<Mark>, at: number | undefined): void =>
      atomically(() => this.#save({ ...(this.#marks.get(keyOf(mark)) ?? mark), ...fields }, at));
    try {
      const shown = unsure ? await host.status(sha, context).catch(noneIfMissing) : sent;
      const call = { sha, context, state, description, url: this.#linkTo(cluster, sha) };
      if (!isSame(call, shown)) await host.setStatus({ ...call, isPending: shown?.state === "pending" });
    } catch (thrown) {
      if (thrown instanceof Refusal) {
        const tries = mark.tries + 1;
        // Where the host turned the call away, nothing has changed.
        settle({ tries, unsure: thrown.remedy === "unsure" || unsure }, retryAt(thrown, tries, triedAt));
      }
      throw thrown;
    }
    settle({ sent: { state, description }, unsure: undefined, tries: 0 }, now());
    return { sha, cluster, state };
  }

  backlog(): number {
    return RANKS.reduce((sum, rank) => sum + this.#agenda(rank).size(), 0);
  }

  tidy(now: number): void {
    for (const mark of this.#marks.values()) {
      const isDone = !mark.owed && worstOf(mark).state === "success";
      if (now - mark.changedAt < (isDone ? DONE_KEPT_MS : KEPT_MS)) continue;
      this.#save(mark, undefined);
      this.#marks.delete(keyOf(mark));
    }
    for (const [key, { arrived }] of this.#newest.entries()) if (arrived < now - KEPT_MS) this.#newest.delete(key);
  }
}
