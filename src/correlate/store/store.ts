import { hasNamesakes, isFluxObject } from "../../flux/kinds.ts";
import type { Workload } from "../../flux/workloads.ts";
import { Problem } from "../../incident/problem.ts";
import { type Ref, refKey, toRef } from "../../incident/ref.ts";
import { earliest } from "../../incident/time.ts";
import { type Rows, Table } from "../../rows/rows.ts";
import type { EngineSettings } from "../settings.ts";
import type { ClusterState } from "./cluster.ts";
import type { Revision } from "./commit.ts";
import { Documents } from "./documents.ts";
import type { IncidentState } from "./incident.ts";
import type { FluxObject } from "./object.ts";
import { PastEpisodes } from "./past-episodes.ts";
import { ERRORS_ONLY_AFTER_MS, SNAPSHOT_FRESH_MS } from "./timings.ts";
import { STORED_SET_NAMES, upgradeCluster, upgradeIncident, upgradeObject } from "./upgrade.ts";

export const MAX_OBJECTS = 100_000;

export interface EngineOptions {
  rows: Rows;
  cluster: string;
  settings: EngineSettings;
}

/** The engine's view of its store during one step. */
export class Store {
  readonly rows: Rows;
  readonly cluster: string;
  readonly settings: EngineSettings;
  /** The receipt time of the step. */
  readonly now: number;
  readonly state: ClusterState;
  readonly objects: Documents<FluxObject>;
  readonly incidents: Documents<IncidentState>;
  /** Incidents that lost a member in this step: when, and where a member that moved went. */
  readonly lostMembers = new Map<string, { at: number; movedTo?: string }>();
  readonly #states: Documents<ClusterState>;

  constructor({ rows, cluster, settings }: EngineOptions, now: number) {
    this.rows = rows;
    this.cluster = cluster;
    this.settings = settings;
    this.now = now;
    this.objects = new Documents(rows, "objects", upgradeObject);
    this.incidents = new Documents(rows, "incidents", upgradeIncident);
    this.#states = new Documents(rows, "cluster", upgradeCluster);
    this.state = this.#states.get("state") ?? this.#states.set("state", { incidentCount: 0, objectCount: 0 });
  }

  /**
   * A set of keys. `open` and `outbox` hold incidents. `pending` holds waiters that no incident holds and those that
   * have just moved on, `placed` the other waiters, `running` unfinished Kustomizations, and `fails-on-waiters` objects whose health check lists only waiters.
   */
  set(
    name: "open" | "outbox" | "failing" | "pending" | "placed" | "running" | "fails-on-waiters" | `watchers:${string}`,
  ): Table<1> {
    return new Table(this.rows, STORED_SET_NAMES.get(name) ?? name);
  }

  /** The incident that each root or blocker was last in. */
  get roots(): Table<string> {
    return new Table(this.rows, "roots");
  }

  /** The version of each incident that its reader has, once it was handed out at all. */
  get delivered(): Table<number> {
    return new Table(this.rows, "delivered");
  }

  /** When each incident that is no longer open ended, by receipt time. */
  get ended(): Table<number> {
    return new Table(this.rows, "ended");
  }

  get pastEpisodes(): PastEpisodes {
    return new PastEpisodes(this.rows);
  }

  /** The workloads that the last snapshot showed as not ready. */
  get workloads(): Table<Workload> {
    return new Table(this.rows, "workloads");
  }

  get commits(): Table<Revision> {
    return new Table(this.rows, "commits");
  }

  find(ref: Ref | undefined): FluxObject | undefined {
    return this.objects.get(ref && refKey(ref));
  }

  /** Flux's lists have no API groups. A kind whose name other projects use too is Flux's only if Flux has spoken of the object. */
  isOfFlux(ref: Ref): boolean {
    return isFluxObject(ref) && (!hasNamesakes(ref) || Boolean(this.find(ref)?.heardAt ?? this.find(ref)?.sight));
  }

  object(ref: Ref): FluxObject {
    const found = this.find(ref);
    if (found) return found;
    const { state } = this;
    state.objectCount++;
    // Deleted objects are kept for a day. They do not count, unless there are more of them than the limit itself.
    if (state.objectCount - Math.min(state.deletedCount ?? 0, MAX_OBJECTS) > MAX_OBJECTS)
      throw new Problem(`A cluster can have at most ${MAX_OBJECTS} Flux objects`, 413);
    return this.objects.set(refKey(ref), { ref: toRef(ref), knownAt: this.now });
  }

  /** Marks an object as deleted at a time, or as existing again. */
  setDeleted(object: FluxObject, at: number | undefined): void {
    const step = Number(at !== undefined) - Number(object.deletedAt !== undefined);
    this.state.deletedCount = Math.max(0, (this.state.deletedCount ?? 0) + step);
    Object.assign(object, { deletedAt: at, presumedDeleted: undefined, missedSnapshots: undefined });
  }

  /** The incident with this id, if it is open. */
  ifOpen(id: string | undefined): IncidentState | undefined {
    const incident = this.incidents.get(id);
    return incident?.status === "open" ? incident : undefined;
  }

  openIncidents(): IncidentState[] {
    return this.incidents.all(this.set("open").keys());
  }

  /** Has an incident published again, for a change that is not in its own row. */
  touch(incident: IncidentState): void {
    incident.version++;
  }

  /** A timer only ever moves earlier here. It is set anew when it fires. */
  wake(
    timer: "placeAt" | "expireAt" | "silentAt" | "learnAt" | "cleanAt" | "standstillAt" | "commitsAt",
    at: number | undefined,
  ): void {
    const { restUntil = 0, learnRestUntil = 0 } = this.state;
    const floor = timer === "placeAt" ? restUntil : timer === "learnAt" ? learnRestUntil : 0;
    this.state[timer] = earliest(this.state[timer], at && Math.max(at, floor));
  }

  get hasSnapshots(): boolean {
    return this.state.snapshot !== undefined && this.now - this.state.snapshot.receivedAt < SNAPSHOT_FRESH_MS;
  }

  /** Whether the end of a wait or of a run shows. */
  get seesProgress(): boolean {
    return Boolean(this.state.sendsHeartbeats) || this.hasSnapshots;
  }

  get errorsOnly(): boolean {
    return !this.state.sendsInfo && !this.state.snapshot;
  }

  /** A first error says nothing of what else the cluster sends. Nothing but errors for a long time does. */
  get surelyErrorsOnly(): boolean {
    return this.errorsOnly && this.now - (this.state.firstHeardAt ?? this.now) >= ERRORS_ONLY_AFTER_MS;
  }

  flush(): void {
    this.objects.flush();
    this.incidents.flush((incident) => {
      incident.version++;
      incident.updatedAt = this.now;
      this.set("outbox").put(incident.id, 1);
      this.state.unpublished = true;
    });
    this.#states.flush();
  }
}
