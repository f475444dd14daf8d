import { isWorkloadFault } from "../incident/cause.ts";
import type { Incident } from "../incident/incident.ts";
import { type Ref, refLabel, sameRef } from "../incident/ref.ts";
import { counted, listed, span } from "../incident/words.ts";
import { type Case, nameOf, resettable } from "./case.ts";
import { waitingReleases } from "./headline.ts";

type Note = (incident: Case) => string | false | undefined;

function incidentsOf(others: { root: Ref }[]): string {
  const names = others.map(({ root }) => nameOf(root));
  return `the ${others.length === 1 ? "incident" : "incidents"} about ${listed(names, 3)}`;
}

/** Flux sends no event when it begins a retry, so what runs now is known only once it has given up. */
const rolledBack: Note = ({ evidence: { rolledBack, stalled = [] }, reporter }) => {
  if (!rolledBack) return undefined;
  const undone = rolledBack === "uninstall" ? `uninstalled ${refLabel(reporter)}` : `rolled ${refLabel(reporter)} back`;
  if (!stalled.some((release) => sameRef(release, reporter))) return `Helm ${undone}. Flux may be trying again.`;
  return `Helm ${undone}, so ${rolledBack === "uninstall" ? "none of it runs" : "the previous version serves"}.`;
};

/** A later rollback may have worked. */
const notUndone: Note = ({ evidence: { failedUndo, rolledBack, error }, reporter }) => {
  if (!failedUndo || rolledBack) return undefined;
  const reason = failedUndo.error === error ? "." : `: ${failedUndo.error}`;
  return `Helm's ${failedUndo.how} of ${refLabel(reporter)} failed, so the release may be left half applied${reason}`;
};

const stalled: Note = (incident) => {
  const {
    reporter,
    evidence: { rolledBack },
  } = incident;
  const stalled = resettable(incident);
  const which = rolledBack && stalled.length === 1 && sameRef(stalled[0], reporter) ? "it" : listed(stalled.map(refLabel), 3);
  return stalled.length > 0 && `Flux has given up on ${which}, and will not retry without a change or a reset.`;
};

/** One timeout cannot tell a slow rollout from one that is stuck. Nor is a root blocked that is ready or rolled back. */
const blocked: Note = ({ cause, evidence: { gate, usualMs, timeouts, rootReady, rolledBack, notFound, maskedSince, why } }) => {
  // A reason from its pods says as much.
  if (why) return undefined;
  const long = usualMs && (timeouts?.durationMs ?? 0) > 10 * usualMs && sameRef(timeouts?.of, gate);
  if (!gate || !long || !isWorkloadFault(cause) || rootReady || rolledBack || notFound || maskedSince) return undefined;
  return `${gate.name} is blocked, not slow: it usually reconciles in ${span(usualMs)}.`;
};

const releasesWait: Note = (incident) => {
  const releases = waitingReleases(incident).filter((release) => !sameRef(release, incident.root));
  return releases.length > 0 && `It holds up ${listed(releases.map(refLabel), 2)}.`;
};

const undecided: Note = ({ heldCount, evidence: { undecided: count, undecidedNames = [], undecidedWith = [] } }) => {
  if (!count) return undefined;
  const names = undecidedNames.length > 0 ? ` (${listed(undecidedNames, 2, count)})` : "";
  const other = undecidedWith.length > 0 ? incidentsOf(undecidedWith) : "another open incident";
  return `${counted(count, heldCount > 0 ? "more Kustomization" : "Kustomization")}${names} ${count === 1 ? "waits" : "wait"} on this or on ${other}.`;
};

/** What is worth saying only while the incident is open, in the order in which it is said. */
export const OPEN_NOTES: Note[] = [
  rolledBack,
  notUndone,
  stalled,
  blocked,
  ({ evidence: { maskedSince }, reporter }) =>
    maskedSince && `${refLabel(reporter)} now fails on something else, which hides whether this is mended.`,
  ({ confidence, evidence }) =>
    confidence === "likely" &&
    !evidence.early &&
    !evidence.notFound &&
    !evidence.rootReady &&
    !evidence.standstill &&
    "This root is likely, not certain: Flux has named nothing deeper.",
  releasesWait,
  undecided,
  ({ evidence: { possibleHolders = [] } }) =>
    possibleHolders.length > 0 && `It could be held by ${incidentsOf(possibleHolders)}, but nothing shows that it is.`,
  ({ evidence: { suspended } }) =>
    suspended && `${refLabel(suspended)} is suspended, so Flux will not try again until it is resumed.`,
  ({ muted, waitingCount, root }) =>
    muted && waitingCount > 0 && `The policy ignores ${root.name}, but Flux does not, so this is posted once.`,
  ({ evidence }) => evidence.errorsOnly && "This cluster sends only errors, so Holdup sees neither who waits nor the recovery.",
];

/** How an incident ended, where its headline does not say all. */
export function endingOf({ status, recovery, evidence }: Incident): string | undefined {
  if (status !== "resolved") return undefined;
  if (evidence.closedBy)
    return `Resolved by ${evidence.closedBy}.${evidence.recoveredAt ? " What failed has recovered since." : ""}`;
  if (evidence.stillFailing)
    return "No health check that is known to cover it has passed: the check may have been changed or dropped.";
  if (recovery !== "unknown") return undefined;
  return evidence.closedAs === "stale"
    ? "Holdup has heard nothing of it for too long to keep it open. It may still be failing."
    : "It has stopped reporting errors, and Holdup cannot tell whether it is well or gone.";
}
