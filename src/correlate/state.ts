import type { Facts, Subject } from "../advice/facts.ts";
import type { Blocker, Fault } from "../flux/fault.ts";
import type { PodHealth } from "../flux/pods.ts";
import type { Gate } from "../flux/sightings.ts";
import type { Cause } from "../incident/cause.ts";
import type { Affected, Episode, Evidence, Incident } from "../incident/incident.ts";
import type { Ref } from "../incident/ref.ts";

// What the engine stores. Times are in milliseconds, and are event times unless a comment says otherwise.

/** An input's place among those of its object. */
export interface Order {
  at: number;
  version: number;
  /** Set where a snapshot decided. A ready object has no run under way, so no event with a lower version is newer. */
  sighted?: "ready" | "failed";
}

/** A change to an object, or by it. */
export interface Stamp {
  at: number;
  revision?: string;
  /** The change touched a ConfigMap or a Secret, from which a release may take its values. */
  values?: boolean;
}

export interface Failure {
  fault: Fault;
  since: number;
  /** When it stopped being ready, which is earlier if it waited first. */
  blockedSince: number;
  lastAt: number;
  /** The revision at which it began to fail, and that of its latest error. */
  revision?: string;
  lastRevision?: string;
  /** The revision to blame, if the failure came with one. */
  commit?: string;
  /** Flux has not reported it: a long wait or a sick pod is the evidence. */
  early?: Evidence["early"];
  timeouts: number;
  /** What the failing run changed. */
  changed?: Ref[];
  /** Its generation when a snapshot first showed it failing. */
  generation?: number;
  /** It still fails, but what waited for it no longer does. */
  excused?: boolean;
}

/** Why a failing object is in an incident. */
export interface Link {
  id: string;
  /** Better evidence moves the object, where it would otherwise count as recovered. */
  guess: boolean;
  stage: number;
  cause: Cause;
  /** The key of the failing object that it fails on. */
  via?: string;
  /** A health check waits for `via`, so the passing of that check is the recovery of `via`. */
  proves?: boolean;
}

export interface Wait {
  since: number;
  last: Order;
  revision?: string;
  firstRevision?: string;
  /** It has said again that it waits, so the wait is not just one whose end was lost. */
  repeated?: boolean;
  on?: Ref;
  missing?: boolean;
}

/** A reconciliation that has begun and not finished. */
export interface Run {
  since: number;
  blockedSince: number;
  last: Order;
  revision?: string;
  changed: Ref[];
}

export interface FluxObject {
  ref: Ref;
  uid?: string;
  /** Receipt times: of its latest event, and of the first that was heard of it in any way. */
  heardAt?: number;
  knownAt: number;
  lastAt?: number;
  /** The highest resourceVersion of its events. */
  version?: number;
  /** The fingerprints of its latest events. */
  seen?: string[];
  decided?: Order;
  revision?: string;
  ok?: { at: number; runAt: number; revision?: string };
  intervalMs?: number;
  usualMs?: number;
  longestRunMs?: number;
  longestCheckMs?: number;
  failure?: Failure;
  failsIn?: Link[];
  watches?: string[];
  /** Its last failure, for facts that arrive late. */
  ended?: Pick<Failure, "since" | "revision"> & { at: number; ids: string[] };
  wait?: Wait;
  run?: Run;
  heldBy?: string[];
  owner?: Ref;
  created?: boolean;
  reconfigured?: Stamp;
  applied?: Stamp;
  deletedAt?: number;
  dependsOn?: Ref[];
  metadata?: Record<string, string>;
  /** A source's latest revisions, oldest first. */
  commits?: string[];
  sight?: { hash: string; generation?: number; suspended?: boolean; gate?: Gate; awaits?: Ref[] };
}

/** The end of a chain of blockers. */
export interface End {
  root: Ref;
  blockers: Blocker[];
  cause: Cause;
  confidence: Incident["confidence"];
  guess: boolean;
}

export interface Member extends Affected {
  episode: number;
  /** It still fails, or still waits. A waiter is not followed once a fault has begun to recover. */
  live: boolean;
  via?: string;
  /** It waits in its own health check, and not for a dependency. */
  checking?: boolean;
  since?: number;
}

export interface Reporter extends Subject {
  timeouts: number;
  timeoutMs?: number;
  usualMs?: number;
}

/** What belongs to one episode. */
export interface EpisodeState {
  since: number;
  /** A receipt time. */
  openedAt: number;
  resolvedAt?: number;
  /** When the first failing member recovered. */
  releasedAt?: number;
  /** When its first Kustomization stopped being ready, and when its last one did, waiters included. */
  blocking?: { from: number; latest: number };
  counts: { held: number; waiting: number; liveFailing: number; liveWaiting: number };
  recovered?: boolean;
  fixed?: boolean;
  removed?: "root" | "member";
  closedBy?: string;
  stillFailing?: Evidence["stillFailing"];
  undecided?: number;
}

/** What is known of an incident's root. A merge takes all of it from the better informed incident. */
export interface Finding extends End {
  /** `wait`: Kustomizations wait and nothing visibly fails. `silence`: the cluster sends nothing. */
  kind: "fault" | "wait" | "silence";
  rank: number;
  keys: string[];
  reporter?: Reporter;
  holder?: Reporter;
  fault?: Facts["fault"] & Pick<Fault, "line" | "bare">;
  early?: Evidence["early"];
  commit?: string;
  rootChanged?: boolean;
  rootGeneration?: number;
  pods?: PodHealth;
  suspended?: Ref;
  metadata?: Record<string, string>;
}

export interface IncidentState {
  id: string;
  version: number;
  /** A receipt time. */
  updatedAt: number;
  status: Incident["status"];
  mergedInto?: string;
  startedAt: number;
  finding: Finding;
  episode: EpisodeState;
  episodeCount: number;
  pastEpisodes: Episode[];
  memberCount: number;
  entryCount: number;
  laterCommits?: number;
}

export interface ClusterState {
  incidentCount: number;
  objectCount: number;
  /** What the cluster has been seen to send. */
  sendsInfo?: boolean;
  sendsHeartbeats?: boolean;
  /** Commits and passed checks that came before any heartbeat. */
  missedHeartbeats?: number;
  snapshot?: { observedAt: number; receivedAt: number };
  /** When anything last finished; when a waiter last moved on or a blocker recovered; and the same for those that had been stuck. */
  progressAt?: number;
  movedAt?: number;
  releaseAt?: number;
  commitAt?: number;
  /** Receipt times: of the last news of waiting, of the end of a silence, and of the three timers. */
  stirredAt?: number;
  resumedAt?: number;
  sweepAt?: number;
  auditAt?: number;
  silenceAt?: number;
  /** No sweep comes before this receipt time. */
  restUntil?: number;
  /** The outbox is not empty. */
  unpublished?: boolean;
  /** The next sweep also looks at the waiters that are placed. */
  sweepAll?: boolean;
  silenceId?: string;
}
