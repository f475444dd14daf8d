import { MAX_NEWS, UnsentCommits } from "../correlate/commits/news.ts";
import { type Engine, MAX_CHANGES } from "../correlate/engine.ts";
import { hubAddress } from "../durable/env.ts";
import { errorText, log } from "../durable/log.ts";
import { type Remote, remote } from "../durable/remote.ts";
import type { Host } from "../durable/timed-object.ts";
import type { CommitNews } from "../incident/commit-news.ts";
import { backoffMs, MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import type { Change } from "../incident/timeline.ts";
import { Table } from "../rows/rows.ts";
import { type DigestNews, DigestOutbox } from "./digest-news.ts";

const PUBLISH_GAP_MS = 2 * SECOND_MS;

/** With nothing to publish, a cluster whose alarm rings anyway still calls this often, to learn of a Hub that was started afresh. */
const CHECK_IN_MS = 10 * MINUTE_MS;

/** All that a cluster asks of the Hub. */
export interface Publisher {
  /** Gives the id of the Hub's store. `storeId` is the one that the cluster last heard. */
  publish(cluster: string, changes: Change[], news?: DigestNews, storeId?: string, commits?: CommitNews[]): string;
  noteFault(cluster: string, text: string): void;
}

export interface Identity {
  name: string;
  /** Whether the Hub has heard of the cluster. */
  announced: boolean;
  storeId?: string;
  ignoreRules?: string;
}

/** A cluster's side of its calls to the Hub: its name there, and when it may next call. */
export class Publishing {
  readonly forDigest: DigestOutbox;
  readonly forGitHosts: UnsentCommits;
  /** It publishes no sooner than this. */
  notBefore = 0;
  readonly #host: Host;
  readonly #identities: Table<Identity>;
  #identity: Identity | undefined;
  #failures = 0;
  #checkInAt = 0;

  constructor(host: Host) {
    this.#host = host;
    this.#identities = new Table(host.rows, "identity");
    this.#identity = this.#identities.get("cluster");
    this.forDigest = new DigestOutbox(host.rows);
    this.forGitHosts = new UnsentCommits(host.rows);
  }

  /** Nothing, if the cluster has never spoken or has been forgotten. */
  get identity(): Identity | undefined {
    return this.#identity;
  }

  get isCheckInDue(): boolean {
    return !this.#identity?.announced || this.#host.now() >= this.#checkInAt;
  }

  get #publisher(): Remote<Publisher> {
    return remote(hubAddress(this.#host.env));
  }

  identify(identity: Identity | undefined): void {
    if (identity) this.#identities.put("cluster", identity);
    else this.#identities.delete("cluster");
    this.#identity = identity;
  }

  /** Sends one batch, and says whether there is more. A Hub with a new store is sent all that is open again. */
  async #publishSome(engine: Engine, { name, announced, storeId: knownId }: Identity): Promise<boolean> {
    const { atomically, now } = this.#host;
    const changes = atomically(() => engine.changes(now()));
    const unsent = this.forDigest.news(engine, now());
    const news = announced ? unsent : { days: [], ...unsent, joinedAt: now() };
    // A commit's status names incidents, so it waits until the Hub has them all.
    const commits = changes.length < MAX_CHANGES ? this.forGitHosts.some() : [];
    const storeId = await this.#publisher.publish(name, changes, news, knownId, commits);
    const isAfresh = knownId !== undefined && storeId !== knownId;
    return atomically(() => {
      if (news) this.forDigest.markSent(news, engine, now());
      this.forGitHosts.markSent(commits);
      const { changed } = engine.markDelivered(changes, now());
      if (isAfresh) engine.republish(now());
      if (this.#identity) this.identify({ ...this.#identity, announced: !isAfresh, storeId });
      return isAfresh || commits.length === MAX_NEWS || (changed && changes.length === MAX_CHANGES);
    });
  }

  /** Sends all that has changed. After a failure, that stays marked, and the next try backs off. */
  async publish(engine: Engine): Promise<void> {
    const { now } = this.#host;
    try {
      while (this.#identity && (await this.#publishSome(engine, this.#identity)));
      this.#checkInAt = now() + CHECK_IN_MS;
      this.#failures = 0;
      this.notBefore = now() + PUBLISH_GAP_MS;
    } catch (error) {
      log("publish-failed", { cluster: this.#identity?.name, error: errorText(error) });
      this.notBefore = now() + backoffMs(++this.#failures);
    }
  }

  async noteFault(error: unknown): Promise<void> {
    if (this.#identity) await this.#publisher.noteFault(this.#identity.name, errorText(error));
  }
}
