import { isFluxObject } from "../flux/kinds.ts";
import { refLabel, sameRef } from "../incident/ref.ts";
import { counted, listed } from "../incident/words.ts";
import type { Case, Words } from "./case.ts";
import { type Command, describe, kubectl, type Target } from "./commands.ts";

export function rootOf({ root, evidence }: Case): Target {
  return { ...root, group: evidence.rootGroup };
}

export function blockersOf({ blockers, evidence }: Case): string {
  return listed(blockers.map(refLabel), 4, evidence.blockerCount ?? blockers.length);
}

/** Whether anybody is hurt: a rollout that is stuck often leaves the old pods running. */
function servingOf({ root, blockers, evidence: { serving } }: Case): string {
  if (!serving) return "";
  const { ready, wanted, old } = serving;
  const some = `${ready} of ${counted(wanted, "pod")} still ${ready === 1 ? "serves" : "serve"}`;
  const all = old && (ready === 1 ? "its old pod still serves" : "its old pods still serve");
  const words = ready >= wanted ? all : ready === 0 ? "none of its pods serves" : `${some}${old ? " the old version" : ""}`;
  return words ? ` (${blockers.length > 1 ? `${root.name}: ` : ""}${words})` : "";
}

/** A check says that this Flux object is not ready. What is in doubt is only whether something deeper is the root. */
function isNamedFluxObject({ root, reporter, evidence }: Case): boolean {
  return isFluxObject(root) && !sameRef(root, reporter) && !evidence.early;
}

function sentence(incident: Case, one: string, many: string): string {
  const { root, label, blockers, confidence, evidence, say } = incident;
  const labels = blockersOf(incident);
  const several = blockers.length > 1;
  if (confidence === "certain" || evidence.why) return `${labels} ${several ? many : one}${servingOf(incident)}`;
  if (!blockers.some((blocker) => sameRef(blocker, root)))
    return say`${label} changed ${labels}, and ${several ? "one of them" : "that"} [is|was] probably not ready`;
  const subject = several ? `One of ${labels}` : labels;
  if (evidence.early) return say`${subject} [is|was] probably not ready after its change`;
  if (!isNamedFluxObject(incident)) return say`${subject} [is|was] probably not ready`;
  return evidence.quote ? `${subject} ${one}` : say`${subject} ${one} and [has not said|did not say] why`;
}

/** The log where a container has run, and otherwise the events that say why it has not. */
function investigate(incident: Case): Command {
  const { root, evidence } = incident;
  const { pod, why } = evidence;
  if (pod?.container && (pod.ran || pod.crashed))
    return kubectl(root, "logs", pod.name, "-c", pod.container, ...(pod.crashed ? ["--previous"] : []));
  if (!pod && !why && (root.kind === "Job" || root.kind === "Pod"))
    return kubectl(root, "logs", `${root.kind.toLowerCase()}/${root.name}`, "--all-containers");
  return describe(pod ? { ...root, kind: "Pod", name: pod.name } : rootOf(incident));
}

export const NOT_READY: Words = {
  brief: (incident) => {
    const { root, name, confidence, blockers, evidence } = incident;
    const more = (evidence.blockerCount ?? blockers.length) - 1;
    if (confidence !== "certain" && !isNamedFluxObject(incident)) return `${name} is probably not ready`;
    if (more > 0) return `${name} and ${more} more are not ready`;
    return `${name} ${root.kind === "Job" ? "has not finished" : "is not ready"}`;
  },
  full: (incident) => {
    const { root, say } = incident;
    return sentence(
      incident,
      root.kind === "Job" ? say`[has|had] not finished` : say`[is|was] not ready`,
      say`[are|were] not ready`,
    );
  },
  next: investigate,
};

export const FAILED: Words = {
  brief: ({ name }) => `${name} has failed`,
  full: (incident) =>
    sentence(incident, incident.say`[has |]failed`, incident.say`[have failed or are|failed or were] not ready`),
  next: investigate,
};
