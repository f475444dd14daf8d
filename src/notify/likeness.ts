// Whether two incidents, or two states of one, can have the same fault. What is known of only one of them tells nothing apart.

import { gistOf } from "../flux/error-gist.ts";
import { isFluxObject } from "../flux/kinds.ts";
import { isWorkloadFault } from "../incident/cause.ts";
import { fingerprint } from "../incident/fingerprint.ts";
import type { Incident } from "../incident/incident.ts";
import { refKey, sameRef } from "../incident/ref.ts";
import { shortRevision } from "../incident/words.ts";

/** Counts of nodes, pods and restarts, and the times in a log, differ between clusters that meet one fault. */
const COUNTS_AND_TIMES =
  /\b\d{1,6}(?:\/\d{1,6}| of \d{1,6})?(?= (?:nodes?|pods?|restarts?|times|Insufficient|Too many)\b)|\b\d{4}[-/]\d\d[-/]\d\d|(?<!\d)\d\d:\d\d:\d\d(?:[.,]\d{1,9})?/g;

/** A workload goes between "not ready" and "failed" without having another fault. */
export function causeKey({ cause }: Incident): string {
  return isWorkloadFault(cause) ? "workload" : cause;
}

/** The root and the cause. A Flux object such as `apps` is in every cluster and fails in many ways, so its error counts too. */
export function faultKey(incident: Incident): string {
  const { root, evidence } = incident;
  const detail = isFluxObject(root) ? evidence.error && gistOf(evidence.error) : evidence.particulars?.rule;
  return [causeKey(incident), refKey(root), ...(detail ? [fingerprint(detail)] : [])].join(" ");
}

export function gistOfWhy(why: string): string {
  return gistOf(why).replace(COUNTS_AND_TIMES, "*");
}

/** A reason that only goes deeper, as by a line of the log, starts with the shallower one. */
function agree(a: string | null | undefined, b: string | null | undefined): boolean {
  if (!a || !b) return false;
  const [shorter = "", longer = ""] = [a, b].map(gistOfWhy).sort((x, y) => x.length - y.length);
  return longer.startsWith(shorter) && !/^[\w.-]/.test(longer.slice(shorter.length));
}

/** A cluster without snapshots knows only what Flux said, which the other cluster may have heard too. */
export function whysDiffer(a: Incident, b: Incident): boolean {
  return Boolean(a.why && b.why) && !(agree(a.why, b.why) || agree(a.why, b.evidence.quote) || agree(a.evidence.quote, b.why));
}

/** One cluster may have taken a commit alone, and another together with later ones. */
export function commitsDiffer(a: Incident, b: Incident): boolean {
  const [ours = [], theirs = []] = [a, b].map(({ evidence: { commit } }) =>
    commit ? [commit.revision, commit.range?.from ?? commit.revision].map(shortRevision) : [],
  );
  return ours.length > 0 && theirs.length > 0 && !ours.some((sha) => theirs.includes(sha));
}

export function detailsDiffer(a: Incident, b: Incident): boolean {
  return commitsDiffer(a, b) || whysDiffer(a, b);
}

/** Clusters find the true root at different times, so a root or a cause parts two incidents only once both are sure of it. */
export function areRivals(a: Incident, b: Incident): boolean {
  const areSure = a.confidence === "certain" && b.confidence === "certain";
  const faultsDiffer = !sameRef(a.root, b.root) || (faultKey(a) !== faultKey(b) && !a.evidence.early && !b.evidence.early);
  return (areSure && faultsDiffer) || detailsDiffer(a, b);
}
