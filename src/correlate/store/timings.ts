import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";

// Every timing and tolerance of the engine that is no setting. Most follow from how Flux itself keeps time.

/** Timestamps have whole seconds, and one run sends its events a moment apart. Times this close count as the same. */
export const SAME_RUN_MS = 5 * SECOND_MS;

/** A health check polls every five seconds, so what its error lists may have recovered this long before. */
export const CHECK_POLL_MS = 6 * SECOND_MS;

/** An event is sent a moment before the status that it tells of is written, so a snapshot this soon after it may be older. */
export const STATUS_LAG_MS = 2 * SECOND_MS;

/** The Kustomizations that one commit wakes, and that wait, say so within this time of each other. */
export const SAME_COMMIT_MS = 15 * SECOND_MS;

/** How far apart the Kustomizations of one commit can start their runs. */
export const WAVE_START_MS = MINUTE_MS;

/** A commit passes one level of dependents after another, and Flux looks at a dependency every 30 s. A longer pause is no wave. */
export const WAVE_PAUSE_MS = MINUTE_MS;

/** A wait or a run that lasted this long was held up, and was not merely part of a wave. */
export const HELD_UP_MS = 3 * MINUTE_MS;

/** A run's start is worked out from a timestamp in whole seconds, and Flux looks at the dependencies a moment after it. */
export const RUN_START_TOLERANCE_MS = 1500;

/** A good run that takes this long was not routine, and others may have waited for it. */
export const SLOW_RUN_MS = 20 * SECOND_MS;

/** How long a slow good run earns a Kustomization more time. */
export const LONGEST_RUN_KEPT_MS = 30 * DAY_MS;

/** Flux varies each interval a little, so the next routine run comes no sooner than this share of it. */
export const SHORTEST_INTERVAL_SHARE = 0.8;

/** One that has moved on stays in view for this long, so that each placement of its wave sees the move. */
export const MOVE_KEPT_MS = 2 * WAVE_PAUSE_MS;

/** A Kustomization that does not wait for what it applied finishes at once. One that is still running after this does wait. */
export const CHECK_SHOWS_MS = 24 * SECOND_MS;

/** How soon after a run began it is looked at, to see whether it waits for something that fails. */
export const RUN_REVIEW_MS = 30 * SECOND_MS;

/** Events that arrive in a burst, long after they were sent, get this long to be followed by their outcome. */
export const BURST_MS = 15 * SECOND_MS;

/** Flux repeats a wait every five minutes, and one repeat may be lost. */
export const WAIT_REPEATS_WITHIN_MS = 11 * MINUTE_MS;

/** A second event of a wait counts as its repeat only this long after the first. */
export const MIN_REPEAT_MS = MINUTE_MS;

/** An outage is posted after `blip` and any other fault after `settle`. By default, that is this much later. */
export const OUTAGE_POSTED_LATER_MS = 90 * SECOND_MS;

/** A failure that begins this near to a change of the object came with that change. */
export const CHANGE_TO_FAILURE_MS = 5 * MINUTE_MS;

/** A run that fails is taken to have begun with a change, or a commit, that is at most this old. */
export const CHANGE_TO_ERROR_MS = HOUR_MS;

/** No health check is believed to have run for longer. */
export const LONGEST_CHECK_MS = DAY_MS;

/** A deleted object's health check goes on. Only a run that began this long after the deletion shows that it is back. */
export const RETURN_AFTER_DELETION_MS = 30 * MINUTE_MS;

/** Two hosts that DNS says do not exist are two typing mistakes, unless both vanished within this time. */
export const DNS_DENIAL_WINDOW_MS = 15 * MINUTE_MS;

/** Snapshots come each minute. After this long without one, the engine reasons from webhooks alone. */
export const SNAPSHOT_FRESH_MS = 5 * MINUTE_MS;
export const SNAPSHOT_INTERVAL_MS = MINUTE_MS;

/** How far a cluster's clock may be from Holdup's, and a timer from its time. */
export const CLOCK_TOLERANCE_MS = MINUTE_MS;

/** Nothing expires, or is known to have stalled, sooner than this, so the first look for what has gone quiet can wait. */
export const FIRST_EXPIRY_CHECK_MS = 10 * MINUTE_MS;

/** Flux drops an event that is like one of the last five minutes, so nothing that repeats is heard more often. */
export const MIN_CYCLE_MS = 5 * MINUTE_MS;

/** Flux's own advice for an interval, and so for a timeout, taken where no heartbeat has told it. */
export const UNKNOWN_INTERVAL_MS = HOUR_MS;

/** An episode's error can arrive a long health check after it began, so an incident is kept this much past `reopenWithin`. */
export const REOPEN_MARGIN_MS = 2 * HOUR_MS;

/** Flux retries a failed source, or a release that fails before its Helm action, at least this often. */
export const LONGEST_BACK_OFF_MS = 15 * MINUTE_MS;

/** The first retry of a Helm action shows within this time: it is the default of the strategy RetryOnFailure, and the rate limit of events. */
export const HELM_RETRY_INTERVAL_MS = 5 * MINUTE_MS;

/** Helm's default timeout, and a generous one for a release that timed out and did not say after how long. */
export const HELM_TIMEOUT_MS = { usual: 5 * MINUTE_MS, long: 20 * MINUTE_MS };

/** What has been silent for this many of its own cycles has stopped. */
export const SILENT_CYCLES = 3;

/** Once a day, healthy objects that have been quiet for a week are forgotten, and so are those that were deleted a day ago. */
export const CLEAN_EVERY_MS = DAY_MS;
export const FORGET_AFTER_MS = { quiet: 7 * DAY_MS, deleted: DAY_MS };

/** What the last snapshot showed of an object is dropped at its next event, once snapshots have stopped for this long. */
export const SIGHT_LASTS_MS = HOUR_MS;

/** An object is taken as deleted when this many snapshots in a row lack it. If they lack its whole kind, a list may have failed. */
export const MISSED_SNAPSHOTS = { object: 2, kind: 15 };

/** Snapshots are expected once this many have come in a row. Fewer were somebody trying the command. */
export const REGULAR_SNAPSHOTS = 3;

/** An input with a lower resourceVersion wins if it is this much later, as after etcd is restored. */
export const VERSION_YIELDS_AFTER_MS = MINUTE_MS;

/** A cluster with an Alert for `info` sends some within this time. */
export const ERRORS_ONLY_AFTER_MS = 30 * MINUTE_MS;

/** A new Kustomization speaks within seconds, and a new release when it is installed. Later than this, no Alert covers it. */
export const FIRST_EVENT_WITHIN_MS = { applier: 2 * MINUTE_MS, release: 20 * MINUTE_MS };

/** A commit is reviewed this long after a step towards it, and called live once it has stayed taken for as long again. */
export const COMMIT_SETTLES_MS = 2 * SECOND_MS;

/** A source's first commit waits this long for further Kustomizations to report on it. */
export const FIRST_COMMIT_QUIET_MS = 45 * SECOND_MS;

/** What fails needs `least` to try a commit, and more if it waits first. */
export const TRIES_COMMIT_WITHIN_MS = { least: 45 * SECOND_MS, most: 5 * MINUTE_MS };

/** The outcome of a change is overdue after this long, where the object's timeout is not known. It is twice Helm's default. */
export const OUTCOME_DUE_MS = 10 * MINUTE_MS;

/** The digest learns how a commit fared until it is this old. */
export const COMMIT_SUMMARIES_KEPT_MS = 15 * DAY_MS;
