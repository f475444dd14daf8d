import { isRelease } from "../flux/kinds.ts";
import { isOutage, isWorkloadFault } from "../incident/cause.ts";
import { episodeStart, type Incident, type Recovery } from "../incident/incident.ts";
import { isKustomization, type Ref, sameRef } from "../incident/ref.ts";
import { counted, span } from "../incident/words.ts";
import { type Case, caseOf, isShared, nameOf } from "./case.ts";
import { situationOf, wordsOf } from "./situations.ts";

export function markOf({ status, recovery, evidence, muted }: Incident): string {
  if (status === "open") return evidence.early === "wait" || muted ? "🟡" : "🔴";
  if (status === "merged" || recovery === "unknown") return "⚪";
  return evidence.stillFailing ? "🟠" : "🟢";
}

export function durationOf(incident: Incident, now: number = Date.parse(incident.updatedAt)): string {
  return span((incident.resolvedAt ? Date.parse(incident.resolvedAt) : now) - Date.parse(episodeStart(incident)));
}

/** "29 Kustomizations", or "28 more Kustomizations" where the root is one of those held. */
export function heldLabel({ root, heldCount, affected }: Incident): string {
  const isHeld = isKustomization(root) && affected.some((member) => sameRef(member, root));
  return isHeld ? counted(heldCount - 1, "more Kustomization") : counted(heldCount, "Kustomization");
}

export function waitingReleases({ affected }: Incident): Ref[] {
  return affected.filter((member) => isRelease(member) && member.role === "waiting");
}

/** Flux has reported no failure, so this may be a slow rollout. */
function waitTitle(incident: Case): string {
  const { root, name, confidence, waitingCount, evidence } = incident;
  const releases = waitingReleases(incident);
  const count = waitingCount || releases.length;
  const waiters = counted(count, waitingCount > 0 ? "Kustomization" : "HelmRelease");
  const known = confidence === "likely" || evidence.reporter;
  const cause = evidence.possibleHolders?.length ? "known" : "visible";
  if (!known && count < 2) return `${name} is waiting, with no ${cause} cause`;
  if (!known) return `${waiters} are waiting with no ${cause} cause, and ${root.name} has waited longest`;
  const [release] = releases;
  const subject = count === 1 && waitingCount === 0 && release ? nameOf(release) : waiters;
  return `${count === 0 ? "deploys are" : `${subject} ${count === 1 ? "is" : "are"}`} waiting, probably for ${name}`;
}

function openTitle(incident: Case): string {
  const { name, cause, confidence, heldCount, waitingCount, evidence } = incident;
  // Another team's fault comes without the evidence that the other titles rest on.
  if (incident.withheld)
    return `${name} is ${confidence === "certain" ? "" : "probably "}holding up ${heldCount > 0 ? heldLabel(incident) : "deploys"}`;
  const plain = !situationOf(incident)?.brief;
  if (plain && evidence.early === "wait" && confidence !== "certain") return waitTitle(incident);
  if (plain && isWorkloadFault(cause) && heldCount > 1)
    return `${name} is ${confidence === "certain" ? "" : "probably "}holding up ${heldLabel(incident)}`;
  const brief = wordsOf(incident).brief(incident);
  const held = heldLabel(incident);
  const alone = (heldCount < 2 && waitingCount === 0) || held.startsWith("0 ") || heldCount <= (evidence.cycle?.length ?? 0);
  return alone ? brief : `${brief}, holding up ${held}`;
}

const ENDINGS: Record<Recovery, (subject: string, lasted: string) => string> = {
  fixed: (subject, lasted) => `${subject} was fixed after ${lasted}`,
  "self-healed": (subject, lasted) => `${subject} recovered by itself after ${lasted}`,
  removed: (subject, lasted) => `${subject} was removed after failing for ${lasted}`,
  unknown: (subject, lasted) => `the incident about ${subject} was closed with no recovery seen, after ${lasted}`,
};

function endedTitle(incident: Case): string {
  const { name, evidence, cause, confidence } = incident;
  const recovery = incident.recovery ?? "unknown";
  const lasted = durationOf(incident);
  if (evidence.stillFailing)
    return `deploys flow again, but ${name} ${evidence.stillFailing === "certain" ? "is still" : "may still be"} failing`;
  if (evidence.closedBy)
    return `the incident about ${name} was resolved by hand${evidence.recoveredAt ? "" : ", with no recovery seen,"} after ${lasted}`;
  if (cause === "cluster-silent" && recovery !== "unknown") return `Flux speaks again after ${lasted}`;
  const words = wordsOf(incident);
  const ended = words.ended?.(incident);
  if (evidence.early === "wait" && !ended && recovery !== "unknown") {
    const wait = `the wait ${confidence === "unknown" && !evidence.reporter ? "of" : "for"} ${name}`;
    return `${wait} ended ${{ fixed: "with a change", "self-healed": "by itself", removed: "with a deletion" }[recovery]} after ${lasted}`;
  }
  // The outage may have ended long before somebody made the release that it stalled try again.
  if (recovery === "fixed" && incident.action && isOutage(cause))
    return `${nameOf(incident.reporter)} was fixed ${lasted} after it failed on ${incident.root.name}`;
  // It was those who relied on a shared thing that were removed.
  if (
    recovery === "removed" &&
    isShared(incident) &&
    (evidence.notFound || !(isWorkloadFault(cause) || cause === "cel-evaluation"))
  )
    return ENDINGS.removed(`what needed ${cause === "missing-crd" ? incident.root.name : name}`, lasted);
  return recovery === "self-healed" && words.mended
    ? `${words.mended(incident)}, after ${lasted}`
    : ENDINGS[recovery](ended ?? name, lasted);
}

/** What happened, in words that stand alone. */
export function titleOf(incident: Incident): string {
  const it = caseOf(incident);
  if (it.status === "merged") return `${it.name} is part of another incident`;
  return it.status === "open" ? openTitle(it) : endedTitle(it);
}

/** What a headline ends in when its message follows the first: a reopening, or a reminder. */
export const TONES = { again: " (again)", still: " (still open)" };

export function headlineOf(incident: Incident, where: string = incident.cluster): string {
  return `${markOf(incident)} ${where}: ${titleOf(incident)}`;
}
