import { findHazards } from "../advice/check.ts";
import { policyFor } from "../config.ts";
import type { CommitPage, CommitReader } from "../correlate/commits/reader.ts";
import { Engine, type Outlook } from "../correlate/engine.ts";
import type { Coverage } from "../correlate/output/coverage.ts";
import { clusterAddress, type Env } from "../durable/env.ts";
import { errorText, log } from "../durable/log.ts";
import { type Remote, remote } from "../durable/remote.ts";
import { type Host, type Service, TimedObject } from "../durable/timed-object.ts";
import type { FluxEvent } from "../flux/event.ts";
import { type Input, parseSnapshot } from "../flux/recording.ts";
import type { Envelope as SnapshotEnvelope } from "../flux/snapshot-envelope.ts";
import type { Commit } from "../incident/commit.ts";
import { fingerprint } from "../incident/fingerprint.ts";
import type { HazardReport } from "../incident/hazard.ts";
import { isWithin, type Namespaces } from "../incident/team-view.ts";
import { backoffMs, SECOND_MS } from "../incident/time.ts";
import { Table } from "../rows/rows.ts";
import { configOf } from "../worker-config.ts";
import { Burst } from "./burst.ts";
import { type Envelope, type Receiver, type Unsigned, verifyAndStore } from "./delivery.ts";
import { AGENT, type OutdatedKey, OutdatedKeys } from "./outdated-keys.ts";
import { type Identity, Publishing } from "./publishing.ts";
import type { KeyStanding } from "./signatures.ts";

/** What the latest snapshot says of the agent that sent it. */
export type AgentReport = Omit<SnapshotEnvelope, "observedAt">;

/** What a cluster sends, and how. */
export interface ClusterStatus {
  coverage: Coverage;
  outdatedKeys: OutdatedKey[];
  agent?: AgentReport;
}

/** One cluster's only writer: a thin shell around the engine. */
export class Cluster implements Service, Receiver {
  readonly #host: Host;
  readonly #hub: Publishing;
  readonly #outdatedKeys: OutdatedKeys;
  readonly #agent: Table<AgentReport>;
  #tickAt = 0;
  #tickFailures = 0;
  readonly #burst = new Burst();

  constructor(host: Host) {
    this.#host = host;
    this.#hub = new Publishing(host);
    this.#outdatedKeys = new OutdatedKeys(host.rows);
    this.#agent = new Table(host.rows, "agent");
  }

  get #identity(): Identity | undefined {
    return this.#hub.identity;
  }

  #engine(name: string = this.#identity?.name ?? ""): Engine {
    return new Engine({ rows: this.#host.rows, cluster: name, settings: policyFor(configOf(this.#host.env).policy, name) });
  }

  #expect({ wakeAt, changed }: Outlook): void {
    this.#host.wake(wakeAt && Math.max(wakeAt, this.#tickAt));
    if (this.#identity && (changed || !this.#identity.announced))
      this.#host.wake(Math.max(this.#host.now() + SECOND_MS, this.#hub.notBefore));
  }

  /** Stores an input's effect, and waits for nothing else: Flux gives up after 15 s. */
  #take(name: string, input: Input): void {
    const { atomically, now } = this.#host;
    const outlook = atomically(() => this.#engine(name).ingest(input, now()));
    if (!this.#identity) this.#hub.identify({ name, announced: false });
    this.#burst.count(now());
    this.#expect(outlook);
  }

  event(name: string, event: FluxEvent, key: KeyStanding): void {
    this.#take(name, { type: "event", event });
    this.#outdatedKeys.note(event.involvedObject.namespace ?? "", key, this.#host.now());
  }

  /** A snapshot is parsed here, since it can take more time than a Worker's request may. */
  snapshot(name: string, body: ArrayBuffer, key: KeyStanding): void {
    const snapshot = parseSnapshot(new TextDecoder().decode(body));
    this.#take(name, { type: "snapshot", snapshot });
    this.#outdatedKeys.note(AGENT, key, this.#host.now());
    const { agentVersion, uncovered, uncoveredBecause, unread } = snapshot;
    this.#agent.put("latest", { agentVersion, uncovered, uncoveredBecause, unread });
    if (this.#host.atomically(() => this.#hub.forDigest.setHazards(findHazards(snapshot))))
      this.#expect({ wakeAt: undefined, changed: true });
  }

  /** From the latest snapshot, if there was one. */
  hazards(): HazardReport | undefined {
    return this.#hub.forDigest.hazards;
  }

  /** With `namespaces`, it reads only the commits of sources that have something there. */
  #commitReader(namespaces: Namespaces): CommitReader {
    return this.#engine().commits(this.#host.now(), namespaces && ((ref) => isWithin(namespaces, ref)));
  }

  /** Nothing, if the cluster has never spoken. */
  commits(paging: { limit: number; after?: string }, namespaces?: string[]): CommitPage | undefined {
    return this.#identity && this.#commitReader(namespaces).list(paging);
  }

  commit(sha: string, only?: string[], changed?: boolean, namespaces?: string[]): Commit | undefined {
    return this.#commitReader(namespaces).find(sha, only, changed);
  }

  /** The Hub has heard of the cluster when this ends, so that an export which follows has the commits. */
  async importCommits(name: string, commits: Commit[]): Promise<void> {
    await this.#byHand((engine, now) => {
      engine.importCommits(commits, now);
      if (!this.#identity) this.#hub.identify({ name, announced: false });
    }, name);
  }

  /** Checks a large body for any cluster, in an object that holds none. */
  async verify(envelope: Envelope, body: ReadableStream): Promise<Unsigned | undefined> {
    return verifyAndStore(this.#host.env, envelope, await new Response(body).arrayBuffer());
  }

  /** Timed work that fails backs off by itself, so that what events change is still published. */
  async #tick(engine: Engine): Promise<void> {
    const { env, atomically, now } = this.#host;
    try {
      const ignoreRules = fingerprint(configOf(env).policy.ignore);
      if (this.#identity && this.#identity.ignoreRules !== ignoreRules) {
        atomically(() => engine.republish(now()));
        this.#hub.identify({ ...this.#identity, ignoreRules });
      }
      atomically(() => engine.tick(now()));
      this.#tickFailures = 0;
    } catch (error) {
      log("tick-failed", { cluster: this.#identity?.name, error: errorText(error) });
      this.#tickAt = now() + backoffMs(++this.#tickFailures);
      this.#host.wake(this.#tickAt);
      await this.#hub.noteFault(error);
    }
  }

  #outlook(engine: Engine): Outlook {
    const { wakeAt, changed } = engine.outlook(this.#host.now());
    const hasCommits = this.#hub.forGitHosts.some(1).length > 0;
    return { wakeAt, changed: changed || hasCommits || this.#hub.forDigest.news(engine, this.#host.now()) !== undefined };
  }

  async work(): Promise<void> {
    const { now, wake } = this.#host;
    const laterAt = this.#burst.putOffUntil(now());
    if (laterAt) {
      wake(laterAt);
      return;
    }
    const engine = this.#engine();
    if (now() >= this.#tickAt) await this.#tick(engine);
    if ((this.#outlook(engine).changed || this.#hub.isCheckInDue) && now() >= this.#hub.notBefore)
      await this.#hub.publish(this.#engine());
    this.#expect(this.#outlook(engine));
  }

  async #byHand<T>(act: (engine: Engine, now: number) => T, name?: string): Promise<T> {
    const { atomically, now } = this.#host;
    const result = atomically(() => act(this.#engine(name), now()));
    this.#expect(this.#engine().outlook(now()));
    await this.#hub.publish(this.#engine());
    return result;
  }

  /** Says whether the incident was open here. */
  close(id: string, by: string, reason: string | undefined): Promise<boolean> {
    return this.#byHand((engine, now) => engine.close(id, by, reason, now));
  }

  /** Undoes `close`, and says whether it could. */
  async reopen(id: string, by: string): Promise<boolean> {
    return this.#identity !== undefined && this.#byHand((engine, now) => engine.reopen(id, by, now));
  }

  /** Gives the number of incidents that it closed. */
  async forget(by: string): Promise<number> {
    this.#hub.forDigest.setHazards(undefined);
    this.#outdatedKeys.clear();
    this.#agent.clear();
    const closed = await this.#byHand((engine, now) => engine.forget(by, now));
    const outlook = this.#engine().outlook(this.#host.now());
    // A cluster that speaks again, even while the Hub was being told, is announced anew.
    if (this.#identity && this.status().coverage.lastHeardAt) this.#hub.identify({ ...this.#identity, announced: false });
    else if (!outlook.changed) this.#hub.identify(undefined);
    this.#expect(outlook);
    return closed;
  }

  status(): ClusterStatus {
    return {
      coverage: this.#engine().coverage(this.#host.now()),
      outdatedKeys: this.#outdatedKeys.all(),
      agent: this.#agent.get("latest"),
    };
  }
}

export class ClusterObject extends TimedObject {
  protected createService(host: Host): Service {
    return new Cluster(host);
  }
}

export function clusterOf(env: Env, name: string): Remote<Cluster> {
  return remote(clusterAddress(env, name));
}
