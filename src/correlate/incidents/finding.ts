import { isApplier, isFluxObject, isRelease } from "../../flux/kinds.ts";
import { MAX_BLOCKERS } from "../../incident/incident.ts";
import { type Ref, refKey, refLabel, sameRef } from "../../incident/ref.ts";
import { listed } from "../../incident/words.ts";
import type { End, Finding, IncidentState, Reporter } from "../store/incident.ts";
import { natureOfFinding } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import type { Standing } from "../store/trouble.ts";
import { blameOf, commitOfChange, upgradeOf } from "./blame.ts";
import { isIgnored } from "./ignore.ts";
import { addEntry } from "./timeline.ts";

/** A missing CRD is told apart by its group too, and a shared root by the reason for which it refuses. */
export function blockerKey(blocker: End["blockers"][number]): string {
  return [refKey(blocker), blocker.group ?? blocker.reason].filter(Boolean).join("@");
}

export function keysOf({ root, blockers }: End): string[] {
  const keys = blockers.map(blockerKey);
  return blockers.some((blocker) => sameRef(blocker, root)) ? keys : [refKey(root), ...keys];
}

/** How far an end is trusted. A release knows its workloads better than a Kustomization that checks them. */
function rankOf(end: End, reporter: Ref | undefined): number {
  if (end.confidence !== "certain") return end.confidence === "likely" ? 1 : 0;
  return reporter && isRelease(reporter) ? 3 : 2;
}

export function findingOf(kind: Finding["kind"], end: End, reporter?: Ref): Finding {
  const blockers = end.blockers.slice(0, MAX_BLOCKERS);
  const blockerCount = end.blockers.length > MAX_BLOCKERS ? end.blockers.length : undefined;
  return { ...end, blockers, blockerCount, kind, rank: rankOf(end, reporter), keys: keysOf({ ...end, blockers }) };
}

/** Gives an incident a new finding, and tells of a revised root. */
export function setFinding(store: Store, incident: IncidentState, finding: Finding, at: number): void {
  const { root, keys } = incident.finding;
  for (const key of keys) if (!finding.keys.includes(key) && store.roots.get(key) === incident.id) store.roots.delete(key);
  for (const key of finding.keys) store.roots.put(key, incident.id);
  incident.finding = finding;
  const ignored = finding.blockers.filter((blocker) => isIgnored(store.settings.ignore, store.cluster, blocker));
  const text = `The policy ignores ${listed(ignored.map(refLabel), 5)}.`;
  if (ignored.length > 0) addEntry(store, incident, { at: incident.episode.since, type: "ignored", text });
  if (sameRef(root, finding.root)) return;
  addEntry(store, incident, {
    at,
    type: "root-revised",
    object: finding.root,
    text: `The root is ${refLabel(finding.root)}, not ${refLabel(root)}.`,
  });
}

function reporterOf(object: FluxObject, failure: Standing | undefined, before: Reporter | undefined): Reporter {
  const { ref, sight, usualMs } = object;
  const known = sameRef(before?.ref, ref) ? before : undefined;
  const timeoutMs = failure?.fault.timedOut ? failure.fault.durationMs : undefined;
  return {
    ref,
    gate: known?.gate ?? sight?.gate,
    timeouts: failure?.timeouts ?? 0,
    timeoutMs: timeoutMs ?? known?.timeoutMs,
    usualMs,
  };
}

/** Keeps the Kustomization whose health check is nearest to the root. */
export function noteHolder(
  store: Store,
  incident: IncidentState,
  object: FluxObject,
  via: string | undefined,
  failure?: Standing,
): void {
  const { finding } = incident;
  if (!isApplier(object.ref)) return;
  const nearest = sameRef(finding.reporter?.ref, object.ref) || sameRef(finding.holder?.ref, object.ref);
  const onReporter = via !== undefined && !isApplier({ kind: via.slice(0, via.indexOf("/")) });
  if (nearest || (onReporter && !finding.holder)) finding.holder = reporterOf(object, failure, finding.holder);
  const changed = failure?.changed ?? object.run?.changed;
  const changedIt = changed?.some((ref) => refKey(ref) === via || sameRef(ref, finding.root));
  if (finding.holder && !finding.commit && changedIt && natureOfFinding(finding) !== "outage")
    Object.assign(finding, blameOf(store, commitOfChange(object.applied)));
  if (nearest || onReporter) finding.metadata = { ...object.metadata, ...finding.metadata };
}

/** Lets an object's own error describe the incident, unless a better one already does. */
export function describe(store: Store, incident: IncidentState, end: End, object: FluxObject, failure: Standing): void {
  const before = incident.finding;
  const { ref } = object;
  const next = findingOf("fault", end, ref);
  const same = sameRef(before.reporter?.ref, ref);
  const vacant = !store.find(before.reporter?.ref)?.failure;
  // A checked object whose own controller speaks knows best why it is not ready.
  const isRoot = !isFluxObject(ref) && sameRef(ref, before.root);
  const better = same || vacant || next.rank > before.rank;
  // Whatever fails on a controller that is down knows less of it than the snapshots do.
  if (before.deadEnd?.controller && before.kind === "fault") return;
  if (!(isRoot || (better && (next.rank >= before.rank || end.confidence === "certain")))) return;

  // The list of blockers has no stable order, so a root stays for as long as it is on it.
  const still = end.blockers.find((blocker) => sameRef(blocker, before.root));
  const root = still && !isIgnored(store.settings.ignore, store.cluster, still) ? before.root : end.root;
  const kept = sameRef(root, before.root) ? before : undefined;
  const { line, bare, inCheck, cel, blip, particulars } = failure.fault;
  // The commit that changed what waits for an operator has not broken the operator.
  const blame = end.deadEnd?.operatorOf ? {} : { revision: failure.commit, after: failure.commitAfter };
  const finding: Finding = {
    ...next,
    root,
    reporter: reporterOf(object, failure, before.reporter),
    holder: before.holder,
    fault: { line, bare, inCheck, cel, blip, particulars },
    early: failure.early,
    ...((end.deadEnd?.operatorOf ? kept : same) && (!blame.revision || blame.revision === before.commit)
      ? { commit: before.commit, blame: before.blame }
      : blameOf(store, blame)),
    upgrade: upgradeOf(object),
    rootChanged: isRelease(ref) ? Boolean(failure.commit) : failure.changed?.some((changed) => sameRef(changed, root)),
    rootGeneration: kept?.rootGeneration,
    pods: kept?.pods ?? store.workloads.get(refKey(root)),
    rootReady: kept?.rootReady,
    suspended: kept?.suspended,
    metadata: { ...before.metadata, ...store.find(object.owner)?.metadata, ...object.metadata },
  };
  setFinding(store, incident, finding, failure.lastAt);
}
