import type { Input } from "../flux/recording.ts";
import type { DayOfCommits } from "../incident/commit.ts";
import type { Ref } from "../incident/ref.ts";
import { earliest, SECOND_MS } from "../incident/time.ts";
import { type Change, closedText } from "../incident/timeline.ts";
import { importCommits } from "./commits/backup.ts";
import { followIncident } from "./commits/holds.ts";
import { CommitReader } from "./commits/reader.ts";
import { reviewCommits } from "./commits/review.ts";
import { markSummariesSent } from "./commits/summaries.ts";
import { upgradeCommits } from "./commits/upgrade.ts";
import { concludeStep } from "./incidents/merge.ts";
import { timelineOf } from "./incidents/timeline.ts";
import { closeIncident, forgetCluster, undoClose } from "./inputs/by-hand.ts";
import { onEvent } from "./inputs/event.ts";
import { onSnapshot } from "./inputs/snapshot.ts";
import { type Coverage, coverageOf } from "./output/coverage.ts";
import { viewOf } from "./output/view.ts";
import { type EngineOptions, Store } from "./store/store.ts";
import { cleanUp } from "./timers/clean-up.ts";
import { expire } from "./timers/expiry.ts";
import { checkSilentCluster } from "./timers/silent-cluster.ts";
import { checkStandstill, expectRuns } from "./timers/standstill.ts";
import { learn } from "./waiters/graph.ts";
import { placeWaiters } from "./waiters/place.ts";

export const MAX_CHANGES = 50;

/** When the engine next has work: `wakeAt` for `tick`, and at once for `changes` if `changed`. */
export interface Outlook {
  wakeAt: number | undefined;
  changed: boolean;
}

/**
 * Folds one cluster's inputs into incidents. It does no I/O and reads no clock, and all its state is in the rows,
 * so a new engine on the same rows goes on where the last one stopped.
 */
export class Engine {
  readonly #options: EngineOptions;

  constructor(options: EngineOptions) {
    this.#options = options;
  }

  #step(now: number, work: (store: Store) => void): Outlook {
    const store = new Store(this.#options, now);
    upgradeCommits(store);
    const { commitAt } = store.state;
    work(store);
    if (store.state.commitAt !== commitAt) expectRuns(store);
    concludeStep(store);
    store.flush();
    const { placeAt, expireAt, silentAt, learnAt, cleanAt, commitsAt, standstillAt, unpublished = false } = store.state;
    return { wakeAt: earliest(placeAt, expireAt, silentAt, learnAt, cleanAt, commitsAt, standstillAt), changed: unpublished };
  }

  ingest(input: Input, now: number): Outlook {
    return this.#step(now, (store) => (input.type === "event" ? onEvent(store, input.event) : onSnapshot(store, input.snapshot)));
  }

  outlook(now: number): Outlook {
    return this.#step(now, () => {});
  }

  /** Does whatever has come due. */
  tick(now: number): Outlook {
    return this.#step(now, (store) => {
      const { state } = store;
      const due = (at: number | undefined): boolean => at !== undefined && at <= now;
      if (due(state.commitsAt)) reviewCommits(store);
      if (due(state.standstillAt)) checkStandstill(store);
      if (due(state.silentAt)) checkSilentCluster(store);
      if (due(state.expireAt)) expire(store);
      if (due(state.cleanAt)) cleanUp(store);
      if (due(state.learnAt)) learn(store);
      concludeStep(store);
      if (due(state.placeAt)) placeWaiters(store);
      concludeStep(store);
      // An incident that the placement opened gets its waiters before anybody sees it.
      if (state.placeAll && state.placeAt !== undefined && state.placeAt <= now + SECOND_MS) placeWaiters(store);
    });
  }

  /** The incidents that have changed since they were last delivered, as they stand now. */
  changes(now: number): Change[] {
    const store = new Store(this.#options, now);
    return store.incidents.all(store.set("outbox").keys(MAX_CHANGES)).map((incident) => {
      const delivered = store.delivered.get(incident.id) ?? 0;
      store.delivered.put(incident.id, delivered);
      const entries = timelineOf(store, incident.id).values();
      return {
        incident: viewOf(store, incident),
        entries: entries.filter(({ version }) => version > delivered).map(({ entry }) => entry),
      };
    });
  }

  markDelivered(changes: Change[], now: number): Outlook {
    return this.#step(now, (store) => {
      for (const { id, version } of changes.map(({ incident }) => incident)) {
        store.delivered.put(id, version);
        if (store.incidents.get(id)?.version === version) store.set("outbox").delete(id);
      }
      store.state.unpublished = store.set("outbox").keys(1).length > 0 || undefined;
      for (const { incident } of changes) followIncident(store, incident);
    });
  }

  /** Has every open incident published again with its timeline: the ignore rules have changed, or the Hub was started afresh. */
  republish(now: number): void {
    this.#step(now, (store) => {
      for (const incident of store.openIncidents()) {
        store.touch(incident);
        if (store.delivered.get(incident.id)) store.delivered.put(incident.id, 0);
      }
    });
  }

  /** Closes an incident at a person's word. Says whether it was open. */
  close(id: string, by: string, reason: string | undefined, now: number): boolean {
    let found = false;
    this.#step(now, (store) => {
      const incident = store.ifOpen(id);
      found = incident !== undefined;
      if (incident) closeIncident(store, incident, by, closedText(by, reason));
    });
    return found;
  }

  /** Undoes `close`. Says whether the incident is open again. */
  reopen(id: string, by: string, now: number): boolean {
    let undone = false;
    this.#step(now, (store) => {
      const incident = store.incidents.get(id);
      undone = incident?.status === "resolved" && incident.episode.closedBy !== undefined && undoClose(store, incident, by);
    });
    return undone;
  }

  /** Gives the number of incidents that it closed. */
  forget(by: string, now: number): number {
    let closed = 0;
    this.#step(now, (store) => {
      closed = forgetCluster(store, by);
    });
    return closed;
  }

  commits(now: number, sees?: (ref: Ref) => boolean): CommitReader {
    const store = new Store(this.#options, now);
    if (store.state.commits?.due || store.state.objectCount === 0) return new CommitReader(store, sees);
    // The first step upgrades what an earlier release stored.
    this.outlook(now);
    return new CommitReader(new Store(this.#options, now), sees);
  }

  importCommits(items: unknown[], now: number): void {
    this.#step(now, (store) => importCommits(store, items));
  }

  markSummariesSent(days: DayOfCommits[], now: number): void {
    this.#step(now, (store) => markSummariesSent(store, days));
  }

  coverage(now: number): Coverage {
    return coverageOf(new Store(this.#options, now));
  }
}
