// What somebody who is kept to some namespaces sees of an incident. Another team's fault is copied field by field,
// so that a field which is added to incidents stays hidden until it is added here.

import type { Hazard } from "./hazard.ts";
import type { Incident, Summary } from "./incident.ts";
import { fits } from "./match.ts";
import { isKustomization, type Ref, refLabel, sameRef } from "./ref.ts";
import type { Entry } from "./timeline.ts";

/** Patterns of namespaces. Without them, everything is seen. */
export type Namespaces = string[] | undefined;

export function isWithin(namespaces: Namespaces, { namespace }: { namespace?: string }): boolean {
  return namespaces?.some((pattern) => namespace !== undefined && fits(pattern, namespace)) ?? true;
}

/** Too few workers are the whole cluster's hazard, which names every slow Kustomization. */
export function isHazardWithin(
  namespaces: Namespaces,
  { id, object, target = object }: Pick<Hazard, "id" | "object" | "target">,
): boolean {
  return id !== "few-workers" && isWithin(namespaces, object) && isWithin(namespaces, target);
}

/** Leaves out the other incidents that this one names. */
export function byItself(incident: Incident): Incident {
  const { undecidedWith, possibleHolders, ...evidence } = incident.evidence;
  return { ...incident, evidence };
}

function ownerIn({ team }: Record<string, string> = {}): Record<string, string> {
  return team ? { team } : {};
}

function withheld(incident: Incident, isOwn: (ref: Ref) => boolean): Incident {
  const { format, id, version, cluster, status, mergedInto, muted, cause, root, confidence, recovery, episodeCount } = incident;
  const { startedAt, openedAt, updatedAt, resolvedAt, posted, acknowledged, silenced, metadata } = incident;
  const { early, blip, stillFailing, closedBy, closedAs, recoveredAt, errorsOnly } = incident.evidence;
  const isShown = (ref: Ref): boolean => isOwn(ref) || sameRef(ref, root);
  const affected = incident.affected.filter(isOwn);
  const held = affected.filter((each) => isKustomization(each) && !each.earlier);
  return {
    ...{ format, id, version, cluster, status, mergedInto, muted, cause, root, confidence, recovery, episodeCount },
    ...{ startedAt, openedAt, updatedAt, resolvedAt, posted, acknowledged },
    withheld: true,
    silenced: silenced && { ...silenced, reason: "" },
    blockers: incident.blockers.filter(isShown),
    ignored: incident.ignored.filter(isShown),
    chain: [root],
    why: null,
    affected,
    affectedCount: affected.length,
    heldCount: held.length,
    waitingCount: held.filter(({ role }) => role === "waiting").length,
    episodes: incident.episodes.map((episode) => ({
      ...episode,
      held: Math.min(episode.held, affected.filter(isKustomization).length),
    })),
    evidence: { early, blip, stillFailing, closedBy, closedAs, recoveredAt, errorsOnly },
    advice: [],
    metadata: ownerIn(metadata),
  };
}

/** A fault is the team's own if its root and all its blockers are. Gives nothing if the incident neither is that nor holds the team up. */
export function incidentWithin(namespaces: Namespaces, incident: Incident): Incident | undefined {
  if (!namespaces) return incident;
  const isOwn = (ref: Ref): boolean => isWithin(namespaces, ref);
  const faulty = [incident.root, ...incident.blockers];
  if (faulty.every(isOwn)) {
    const { undecidedNames, ...evidence } = byItself(incident).evidence;
    return { ...incident, evidence };
  }
  return [...faulty, ...incident.affected].some(isOwn) ? withheld(incident, isOwn) : undefined;
}

/** As `incidentWithin`. A summary that an earlier release stored does not say whom it held, so only its root's team sees it. */
export function summaryWithin(namespaces: Namespaces, summary: Summary): Summary | undefined {
  const { id, cluster, status, muted, cause, root, openedAt, resolvedAt, posted, silenced, recovered, faultyIn = [] } = summary;
  const isOwn = (namespace: string | undefined): boolean => isWithin(namespaces, { namespace: namespace || undefined });
  const faulty = [root.namespace, ...faultyIn];
  if (faulty.every(isOwn)) return summary;
  const own = summary.held?.filter(({ namespace }) => isOwn(namespace)) ?? [];
  if (own.length === 0 && !faulty.some(isOwn)) return undefined;
  const held = own.reduce((sum, { names }) => sum + names.length, 0);
  return {
    ...{ id, cluster, status, muted, cause, root, openedAt, resolvedAt, posted, recovered },
    withheld: true,
    metadata: ownerIn(summary.metadata),
    held: own,
    silenced: silenced && { ...silenced, reason: "" },
    episodes: summary.episodes.map((episode) => ({ ...episode, held: Math.min(episode.held, held) })),
    advice: [],
  };
}

/** What is told of another team's fault, in place of each entry's own text. */
const TURNS: Partial<Record<Entry["type"], string>> = {
  opened: "The incident opened.",
  reopened: "The incident reopened.",
  closed: "The incident was closed, with no recovery seen.",
  resolved: "The incident ended.",
  acknowledged: "Somebody acknowledged it.",
};

const OWN_STEPS: Partial<Record<Entry["type"], string>> = { failure: "failed", waiting: "waited", recovered: "recovered" };

/** These quote an object's error, pods or changes. Under an earlier root, that object can have been another team's fault. */
const QUOTING: Entry["type"][] = ["failure", "pod", "applied"];

/** `incident` is as `incidentWithin` gave it. */
export function entriesWithin(namespaces: Namespaces, incident: Incident, entries: Entry[]): Entry[] {
  if (!incident.withheld)
    return entries.filter(({ type, object }) => !object || !QUOTING.includes(type) || isWithin(namespaces, object));
  return entries.flatMap(({ key, at, type, object }) => {
    if (TURNS[type]) return { key, at, type, text: TURNS[type] };
    const isTold = object && OWN_STEPS[type] && isWithin(namespaces, object);
    return isTold ? { key, at, type, object, text: `${refLabel(object)} ${OWN_STEPS[type]}.` } : [];
  });
}
