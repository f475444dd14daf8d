import type { Evidence } from "../../incident/evidence.ts";
import { MAX_WHY_LENGTH } from "../../incident/incident.ts";
import { clippedInside } from "../../incident/words.ts";

/** The deepest reason known for the root's fault: what its pods show, or else what Flux says beyond the cause. */
export function whyOf({ why, quote }: Evidence): string | null {
  const reason = why ?? quote;
  return reason ? clippedInside(reason, MAX_WHY_LENGTH) : null;
}
