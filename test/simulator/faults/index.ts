import { BASIC_FAULTS } from "./basic.ts";
import { VARIED_FAULTS } from "./varied.ts";

/**
 * The faults that a cluster can have. `begin` starts one at an app that `fits`, and gives what the invariants need to know:
 * the `roots` that are right, the `victims` that fail on it directly, the `recoveries` that are right, how long its end may
 * go unnoticed (`unnoticedMs`), and how to `repair` it. One that a commit brings has that commit's `manifest` of a `part`,
 * and is mended when a later manifest reaches the stage `mendedBy`.
 */
export const FAULTS = { ...BASIC_FAULTS, ...VARIED_FAULTS };

export const nameOf = (fault) => `fault ${fault.number} (${fault.name} of ${fault.victims[0]?.path ?? fault.roots[0]})`;

/** Its repair was not made, or had not reached the cluster, before this time. */
export const mendedAt = ({ manifest, mendedBy, repairedAt = Number.POSITIVE_INFINITY }) =>
  Math.max(repairedAt, manifest?.[mendedBy] ?? 0);
