import type { Facts, Subject } from "../../advice/facts.ts";
import type { Blocker, Fault } from "../../flux/fault.ts";
import { natureOf } from "../../flux/faults/table.ts";
import type { RootHealth } from "../../flux/workloads.ts";
import type { Cause } from "../../incident/cause.ts";
import type { Evidence } from "../../incident/evidence.ts";
import type { Affected, Episode, Incident } from "../../incident/incident.ts";
import type { Ref } from "../../incident/ref.ts";
import type { Entry } from "../../incident/timeline.ts";

// What the engine stores of an incident. Times are in milliseconds, and are event times unless a comment says otherwise.

/** The end of a chain of blockers. */
export interface End {
  root: Ref;
  blockers: (Blocker & { reason?: string })[];
  cause: Cause;
  confidence: Incident["confidence"];
  guess: boolean;
  /** Why a wait cannot end, where a snapshot or Flux shows it. */
  deadEnd?: Pick<Evidence, "missing" | "cycle" | "readyExpr" | "operatorOf" | "controller" | "standstill">;
}

export interface Member extends Affected {
  episode: number;
  /** It still fails, or still waits. A waiter is not followed once a fault has begun to recover. */
  live: boolean;
  via?: string;
  /** It waits in its own health check, and not for a dependency. */
  checking?: boolean;
  since?: number;
  /** In a wait's own incident: the open incidents that could explain this wait, but are not known to. */
  doubtful?: string[];
}

export interface Reporter extends Subject {
  timeouts: number;
  timeoutMs?: number;
  usualMs?: number;
}

/**
 * What has been seen that bears on how an episode ends. `recovered`: something that failed or waited works again.
 * `changed`: something that could have mended it was changed, and `root-changed`: that was the root or its release.
 * `unchecked`: a run ended a failed health check, and has not said that one passed.
 * `spec-changed`: the health check may no longer cover the root.
 * `check-passed`: Flux said that a health check passed, and not only that a run ended. `root-well`: the root itself was seen
 * to be well. The others say what was deleted.
 */
export type EndFact =
  | "recovered"
  | "unchecked"
  | "changed"
  | "root-changed"
  | "spec-changed"
  | "check-passed"
  | "root-well"
  | "root-deleted"
  | "member-deleted";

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
  facts?: EndFact[];
  closedBy?: string;
  /** When what failed was seen to recover, after a person had closed it. */
  recoveredAt?: number;
  /** Snapshots alone keep it open. This counts the latest ones in a row that have not shown its root unwell. */
  wellSnapshots?: number;
  closedAs?: Evidence["closedAs"];
  /** When the shared thing that failed served one of its victims again. */
  servedAt?: number;
  /** How many entries of each type the timeline has for this episode. */
  entryCounts?: Partial<Record<Entry["type"], number>>;
  /** What was known of the root when deploys flowed again with no proof that it is well. Later facts can clear it: see `stillFailingOf`. */
  stillFailing?: Evidence["stillFailing"];
}

/** What is known of an incident's root. A merge takes all of it from the better informed incident. */
export interface Finding extends End {
  /** `wait`: Kustomizations wait and nothing visibly fails. `silent`: the cluster sends nothing. `standstill`: a controller runs nothing. */
  kind: "fault" | "wait" | "silent" | "standstill";
  rank: number;
  keys: string[];
  reporter?: Reporter;
  holder?: Reporter;
  fault?: Facts["fault"] & Pick<Fault, "line" | "bare" | "blip" | "particulars">;
  early?: Evidence["early"];
  /** The revision to blame, and how it is told. The commit's own row may be gone before the incident is. */
  commit?: string;
  blame?: Evidence["commit"];
  upgrade?: { chart?: Evidence["chart"]; via?: Ref };
  /** The count of all blockers, where `blockers` is cut. */
  blockerCount?: number;
  /** The latest snapshot shows the root as ready. */
  rootReady?: boolean;
  rootChanged?: boolean;
  rootGeneration?: number;
  pods?: RootHealth;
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
  /** The first release kept them here. They move to a row of their own when the incident next reopens. */
  pastEpisodes?: Episode[];
  memberCount: number;
  entryCount: number;
  laterCommits?: number;
  keptCommits?: Incident["keptCommits"];
}

export function natureOfFinding({ cause, fault }: Finding): ReturnType<typeof natureOf> {
  return natureOf({ cause, particulars: fault?.particulars });
}
