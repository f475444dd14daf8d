import type { Gate } from "../../flux/sightings.ts";
import type { Ref } from "../../incident/ref.ts";
import { earliest } from "../../incident/time.ts";
import type { Progress } from "./commit.ts";
import { LONGEST_RUN_KEPT_MS } from "./timings.ts";
import type { Failure, Link, Order, Run, Wait } from "./trouble.ts";

// What the engine stores of a Flux object. Times are in milliseconds, and are event times unless a comment says otherwise.

/** A change to an object, or by it. */
export interface Stamp {
  at: number;
  revision?: string;
  /** The change touched a ConfigMap or a Secret, from which a release may take its values. */
  values?: boolean;
  /** The revision that the Kustomization had applied before. The change is in one of the commits since. */
  after?: string;
  /** The Kustomization had taken this revision before, so the change corrected drift and came with no commit. */
  drift?: boolean;
}

/** A time in which a Kustomization was not ready, and which has ended. */
export interface Unready {
  from: number;
  to: number;
  /** The part of it in which no success can have been lost. */
  sure?: { from: number; to: number };
}

/** A Kustomization's first good run at a revision. */
export interface FirstRun {
  revision: string;
  from: number;
  to: number;
  /** When the good run before it began. Only later events show who was not ready then. */
  startBefore?: number;
  /** An earlier success at this revision may have been lost. */
  doubtful?: boolean;
  /** When it first spoke of another revision. An OCI tag can come back to an old one. */
  leftAt?: number;
}

/** Which object it is, and which inputs it has had. */
interface Identity {
  ref: Ref;
  uid?: string;
  /** The API group of a kind that is not Flux's own. */
  group?: string;
  /** Receipt times: of its latest event, and of the first that was heard of it in any way. */
  heardAt?: number;
  knownAt: number;
  lastAt?: number;
  /** The highest resourceVersion of its events. */
  version?: number;
  /** The fingerprints of its latest events. */
  seen?: string[];
  /** The latest input that decided its health. An event before it is late. */
  decided?: Order;
  deletedAt?: number;
  /** Only its absence from snapshots said that it was deleted, so any sign of it takes that back. */
  presumedDeleted?: boolean;
  /** The receipt time of its place on the agenda. */
  lookAt?: number;
  /** When a newer revision last cancelled its Helm action. */
  cancelledAt?: number;
}

/** How often it runs, and for how long. */
interface Pace {
  intervalMs?: number;
  usualMs?: number;
  longestRunMs?: number;
  longestRunAt?: number;
  longestCheckMs?: number;
}

/** What its owner's events, its annotations and snapshots have shown of its spec. */
interface Spec {
  owner?: Ref;
  /** Its owner has created it, and it has not spoken yet. */
  created?: boolean;
  /** When its owner created it, if Holdup saw that. */
  createdAt?: number;
  dependsOn?: Ref[];
  metadata?: Record<string, string>;
  sight?: {
    hash: string;
    generation?: number;
    suspended?: boolean;
    gate?: Gate;
    awaits?: Ref[];
    path?: string;
    /** The revision at which no value of a Secret can have got into what it applies. */
    plainAt?: string;
    /** Since when snapshots have shown a spec that its controller has not looked at. */
    unobservedSince?: number;
  };
  /** How many snapshots in a row have lacked it. */
  missedSnapshots?: number;
  /** It has gone on working while snapshots lacked it, so they do not cover it. */
  unlisted?: boolean;
}

/** What last happened to it. */
interface Past {
  revision?: string;
  /** Its last success, and when that run began. */
  ok?: { at: number; runAt: number; revision?: string };
  /** What the dependency graph is learned from. */
  firstRun?: FirstRun;
  unready?: Unready;
  /** While it is not ready: since when that is sure. */
  unreadySince?: number;
  /** Its last failure, for facts that arrive late. */
  ended?: Pick<Failure, "since" | "revision"> & { at: number; ids: string[] };
  /** The last change to it, and the last change by it. */
  reconfigured?: Stamp;
  applied?: Stamp;
  /** A source's latest revisions, oldest first. */
  commits?: string[];
  progress?: Progress;
}

/** It waits for a dependency, or in its own health check. It does both for a moment when a new revision cancels a check. */
interface Waits {
  wait?: Wait;
  run?: Run;
  /** The incidents that count it as held. */
  heldBy?: string[];
}

interface Fails {
  failure: Failure;
  failsIn?: Link[];
  /** The keys whose failure would change the incidents that it is in. */
  watches?: string[];
}

type Without<T> = { [Field in keyof T]?: undefined };
type Known = Identity & Pace & Spec & Past;

export type HealthyObject = Known & Without<Fails> & Without<Waits>;
export type WaitingObject = Known & Without<Fails> & Waits;

/** A failure lasts until a success, so a failing object can wait, or run again, and still be failing. */
export type FailingObject = Known & Fails & Waits;

export type FluxObject = HealthyObject | WaitingObject | FailingObject;

/** An object that waits for a dependency. */
export type Waiter = FluxObject & { wait: Wait };

/** One that fails goes back to its failing check without a word, so its wait counts only once it is repeated. */
export function isWaiter(object: FluxObject): object is Waiter {
  const { wait, run, failure } = object;
  return wait !== undefined && !run && (!failure || wait.repeated === true);
}

/** Since when the object has not been ready, if it is not. */
export function notReadySince({ failure, run, wait }: FluxObject): number | undefined {
  return (failure ?? run ?? wait) && earliest(failure?.blockedSince, run?.blockedSince, wait?.since);
}

/** Whether Flux will not try again by itself. */
export function isStalled({ failure, reconfigured, run }: FluxObject): boolean {
  return Boolean(failure?.fault.stalled ?? failure?.givenUp) && !run && (reconfigured?.at ?? 0) <= (failure?.lastAt ?? 0);
}

/** Its longest good run. One slow day must not put its warnings off for ever. */
export function longestRunOf({ longestRunMs = 0, longestRunAt }: FluxObject, now: number): number {
  return now - (longestRunAt ?? now) < LONGEST_RUN_KEPT_MS ? longestRunMs : 0;
}
