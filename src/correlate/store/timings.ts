import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../incident/time.ts";

// Every timing and tolerance of the engine that is no setting. Most follow from how Flux itself keeps time.

/** Timestamps have whole seconds, and an event is sent just before its status is written. The order of times this close is not known. */
export const MOMENT_MS = 2 * SECOND_MS;

/** One run sends its events a moment apart. Times this close belong to the same run. */
export const SAME_RUN_MS = 5 * SECOND_MS;

/** Events that belong together, such as the waits of one commit, arrive within this time. Flux gives up on a delivery after it. */
export const BURST_MS = 15 * SECOND_MS;

/** A routine run ends at once. One that takes this long waits in a health check, and others may be waiting for it. */
export const SLOW_RUN_MS = 24 * SECOND_MS;

/** A commit passes one level of dependents after another, and Flux looks at a dependency every 30 s. A longer pause is no wave. */
export const WAVE_MS = MINUTE_MS;

/** A wait or a run that lasted this long was held up, and was not merely part of a wave. */
export const HELD_UP_MS = 3 * MINUTE_MS;

/** Flux drops an event that is like one of the last five minutes, so whatever it repeats is heard this often at most. */
export const REPEAT_MS = 5 * MINUTE_MS;

/** Flux retries a failed source, or a release that fails before its Helm action, at least this often. */
export const LONGEST_BACK_OFF_MS = 15 * MINUTE_MS;

/** Flux's own advice for an interval, and so for a timeout, taken where no heartbeat has told it. */
export const UNKNOWN_INTERVAL_MS = HOUR_MS;

/** Flux varies each interval a little, so the next routine run comes no sooner than this share of it. */
export const SHORTEST_INTERVAL_SHARE = 0.8;

/** What has been silent for this many of its own cycles has stopped. */
export const SILENT_CYCLES = 3;

/** Helm's default timeout. */
export const HELM_TIMEOUT_MS = 5 * MINUTE_MS;

/** A run's start is worked out from a timestamp in whole seconds, and Flux looks at the dependencies just after it. */
export const RUN_START_MS = 1500;

/** How far a cluster's clock may be from Holdup's. An input that is this much later outranks a higher resourceVersion. */
export const CLOCK_TOLERANCE_MS = MINUTE_MS;

/** Once a day, the objects that were deleted a day ago are forgotten, and so are healthy ones that have been quiet for a week. */
export const CLEAN_EVERY_MS = DAY_MS;
export const FORGET_AFTER_MS = 7 * DAY_MS;

/** Snapshots come each minute. After five without one, the engine reasons from webhooks alone. */
export const SNAPSHOT_INTERVAL_MS = MINUTE_MS;
export const SNAPSHOT_FRESH_MS = 5 * MINUTE_MS;

/** How long a slow good run earns a Kustomization more time. */
export const LONGEST_RUN_KEPT_MS = 30 * DAY_MS;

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

/** What the last snapshot showed of an object is dropped at its next event, once snapshots have stopped for this long. */
export const SIGHT_LASTS_MS = HOUR_MS;

/** An object is taken as deleted when this many snapshots in a row lack it. If they lack its whole kind, a list may have failed. */
export const MISSED_SNAPSHOTS = { object: 2, kind: 15 };

/** Snapshots are expected once this many have come in a row. Fewer were somebody trying the command. */
export const REGULAR_SNAPSHOTS = 3;

/** A cluster with an Alert for `info` sends some within this time. */
export const ERRORS_ONLY_AFTER_MS = 30 * MINUTE_MS;

/** A new Kustomization speaks within seconds, and a new release when it is installed. Later than this, no Alert covers it. */
export const FIRST_EVENT_WITHIN_MS = { applier: 2 * MINUTE_MS, release: 20 * MINUTE_MS };

/** A source's first commit waits this long for further Kustomizations to report on it. */
export const FIRST_COMMIT_QUIET_MS = 45 * SECOND_MS;

/** What fails needs `least` to try a commit, and more if it waits first. */
export const TRIES_COMMIT_WITHIN_MS = { least: 45 * SECOND_MS, most: 5 * MINUTE_MS };

/** The outcome of a change is overdue after this long, where the object's timeout is not known. It is twice Helm's default. */
export const OUTCOME_DUE_MS = 10 * MINUTE_MS;

/** The digest learns how a commit fared until it is this old. */
export const COMMIT_SUMMARIES_KEPT_MS = 15 * DAY_MS;
