// The changes that would have prevented incidents, and what each would have saved.

import type { Cause } from "../incident/cause.ts";
import type { Summary } from "../incident/incident.ts";
import type { Prevention } from "./schema.ts";
import { rounded, type Share } from "./tally.ts";

/** The id of a change that is known to help with the kind of fault, and not with the very one. */
export const CHECK_BEFORE_MERGING = "check-before-merging";

const DRY_RUN = "try the manifests in CI with a server-side dry run, before they are merged.";
const TRY_FIRST = "deploy such a change to a test cluster before it is merged.";

/** What would have caught a bad commit. An incident's own advice is more exact, so this stands in only where it has none. */
const CHECKS_BEFORE_MERGING: Partial<Record<Cause, string>> = {
  "build-failed": "build the manifests in CI, with flux build, before they are merged.",
  "invalid-manifest": DRY_RUN,
  "webhook-denied": DRY_RUN,
  "chart-not-found": "pull the chart in CI, before a new version is merged.",
  "decryption-failed": TRY_FIRST,
  forbidden: TRY_FIRST,
  "helm-failed": TRY_FIRST,
  "workload-failed": TRY_FIRST,
  "workload-not-ready": TRY_FIRST,
};

function changesOf({ advice, cause, byCommit, episodes }: Summary): Summary["advice"] {
  const summary = CHECKS_BEFORE_MERGING[cause];
  const [{ recovery = null } = {}, ...later] = episodes;
  // What healed by itself was no bad commit, and a workload that is still not ready may only be slow.
  const isProven = recovery === "fixed" || (recovery !== "self-healed" && cause !== "workload-not-ready");
  const wasBadCommit = byCommit && later.length === 0 && isProven;
  return advice.length === 0 && summary && wasBadCommit ? [{ id: CHECK_BEFORE_MERGING, summary }] : advice;
}

/** The one change that would have saved most of these incidents' cost. Of equals, it is the first incident's first advice. */
export function preventionOf(incidents: Share[]): Prevention | null {
  const changes = new Map<string, Prevention>();
  for (const { summary, minutes, blockedMinutes } of incidents) {
    const { id: incident, cluster } = summary;
    for (const advice of changesOf(summary)) {
      const key = `${cluster}/${advice.summary}`;
      const change = changes.get(key) ?? { ...advice, cluster, incident, savedMinutes: 0 };
      // Narrower checks free the dependents. The Kustomization that has the blocker is held as before.
      change.savedMinutes += Math.max(0, blockedMinutes - (advice.id === "narrow-health-checks" ? minutes : 0));
      changes.set(key, change);
    }
  }
  const [best] = [...changes.values()].sort((a, b) => b.savedMinutes - a.savedMinutes);
  return best ? { ...best, savedMinutes: rounded(best.savedMinutes) } : null;
}
