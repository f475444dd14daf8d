import type { Uncounted } from "../../incident/commit.ts";
import type { Ref } from "../../incident/ref.ts";

// What the engine stores of commits. Times are in milliseconds, and are event times unless a comment says otherwise.
// A commit's arrival is unique within its source, so it also orders the source's commits.

/** What is known of a revision, under the first source that had it. */
export interface Revision {
  source: string;
  at: number;
  subject?: string;
  originRevision?: string;
  /** Its arrival at each further source that follows the same repository. */
  others?: Record<string, number>;
  /** A Kustomization reported on it, and its source has not. */
  unannounced?: boolean;
}

/** A change that came with a commit later than `after`, and no later than `revision`. */
export interface Change {
  /** The key of the Kustomization that took those commits. */
  by: string;
  after?: string;
  revision: string;
  at: number;
  /** The source, ConfigMap or Secret through which it reached a release. */
  via?: Ref;
}

/** One list of what a Kustomization changed, kept to find the commit behind a later failure. */
export interface ChangeList extends Change {
  /** The keys of its releases, workloads, ConfigMaps and Secrets. Absent if the event with the list was lost. */
  changed?: string[];
}

/** The outcome that an object owes for a change. It is deleted when it is paid. */
export interface Debt extends Change {
  object: Ref;
  /**
   * `run`: the Kustomization applied changes. `attempt`: it failed before it applied any. `spec`: the object itself was
   * changed. `chart`: the release's source has a new chart. `input`: something else that the release reads was changed.
   */
  kind: "run" | "attempt" | "spec" | "chart" | "input";
  /** The key of the object that applied the change, whose health check may cover it. */
  appliedBy?: string;
  created?: boolean;
  /** Only their nearness in time ties it to the commit, which waits for it and is not blamed for it. */
  guessed?: boolean;
  /** The source has fetched a new chart, and no release is known to use it. */
  unclaimed?: boolean;
  /** It was suspended before the change came. */
  wasSuspended?: boolean;
  /** By when a release has read its input, and shows in a snapshot what came of that. */
  readAt?: number;
  /** No further event is due if all is well, so it counts as paid from this receipt time. */
  quietUntil?: number;
  /** The object has been seen unready since the change, so silence pays nothing; and it has failed on it. */
  doubted?: boolean;
  failed?: boolean;
}

/** What an object's inputs have shown that bears on commits. Its own row holds this, so that a heartbeat writes no other. */
export interface Progress {
  /** Its latest good outcome, and when that run or Helm action began. */
  good?: { at: number; beganAt: number; revision?: string; isRerun?: boolean };
  /** Its latest error, until a good outcome follows. Closing an incident does not end it. */
  failedAt?: number;
  /** The latest change to it, paid or not. */
  changed?: Change & { paidAt?: number };
  /** It has a row in the log of changes. */
  owes?: boolean;
  /** The keys under which it is listed. */
  listed?: string[];
  /** From snapshots: its timeout, and whether it has no status, or applies to another cluster. */
  timeoutMs?: number;
  statusless?: boolean;
  remote?: boolean;

  // A Kustomization's.
  /** The revision of its latest event that had one, and that event's time. */
  revision?: string;
  at?: number;
  /** Its source. There are several while they have had the same revisions, since no event names the source. */
  sources?: string[];
  /** Its latest revision was not known to be its source's, or may be of several. */
  unsure?: boolean;
  /** When it first reported on one of them, and when it, or what it changed, last took a step towards any commit. */
  joinedAt?: number;
  movedAt?: number;
  /** The latest revision that it applied, when it first did, and the revision that it had before. */
  applied?: { revision: string; at: number; after?: string };
  /** The first revision that it was seen to apply, which may be older than every commit in the log. */
  firstApplied?: string;
  /** The revision that its owner had before the one that created it. That one and the earlier ones need not reach it. */
  createdAfter?: string;
  /** The keys of the objects that may still owe an outcome for what it changed. */
  debtors?: string[];
  /** The keys of what its health check is known to cover, or `true` for all that it applies. */
  covers?: string[] | true;
  /** When the check that showed that began, or the snapshot was taken; and when its spec, and so perhaps its check, last changed. */
  coversAt?: number;
  specAt?: number;
  /** When it last said that it waits, or listed changes. */
  unreadyAt?: number;
  /** It has stopped counting, until it speaks again. */
  silent?: boolean;

  // A release's.
  /** When the Helm action that is under way began, as far as what set it off shows. */
  busySince?: number;
  /** The latest charts that were fetched for it. A source keeps its own latest artifact here. */
  pulls?: { revision: string; at: number }[];
  /** Helm's tests follow each action; and its last action has not been followed by them. */
  tests?: boolean;
  untested?: boolean;
  /** Its upgrades do not wait for its workloads. */
  unwaited?: boolean;
}

export interface CommitState extends Pick<Revision, "at" | "subject" | "originRevision"> {
  revision: string;
  /** When the last Kustomization took it, and the receipt time at which that was found. */
  taken?: { at: number; foundAt: number; count: number; uncounted: Uncounted[]; uncountedCount: number };
  liveAt?: number;
  firstLiveAt?: number;
  /** Some Kustomization has listed changes that may be its. */
  changes?: boolean;
  /** The branch was reset to an earlier commit before this one was live. */
  reset?: boolean;
  /** Every incident that has held it, and those of them that ended with no recovery. */
  heldBy?: string[];
  unrecovered?: string[];
  /** The incidents that are blamed on it `alone`, or on it `among` others. */
  blame?: Record<string, "alone" | "among">;
  /** Those of them that healed by themselves. */
  healed?: string[];
  /** The incidents that count it among their later commits. */
  laterIn?: string[];
  /** What was last told of it, so that a day's summaries are rewritten only for news. */
  summarized?: string;
  /** The same for its status on its Git host. */
  reported?: string;
}

/** A source's commits. */
export interface CommitLog {
  source: Ref;
  /** Those that are not live, or have only just gone live, oldest first. */
  rolling: CommitState[];
  /** How many live ones are kept, each in a row of its own. */
  liveCount: number;
  lastAt: number;
  /** A Kustomization has reported on it. */
  followed?: boolean;
}

/** Which commits an open incident has marked: the sources whose commits it has held, and the revisions that it is blamed on. */
export interface IncidentMarks {
  sources: string[];
  blamed: string[];
}

/** The cluster's part. */
export interface CommitsState {
  /** The receipt time of each source's next review. Rows that 5d50aea stored lack this. */
  due: Record<string, number>;
  /** The receipt time, to some minutes, of the latest event that came late. */
  lateAt?: number;
  /** The days whose summaries the Hub lacks. */
  unsentDays?: string[];
}
