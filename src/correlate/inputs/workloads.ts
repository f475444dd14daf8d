import { isApplier } from "../../flux/kinds.ts";
import { worstOf } from "../../flux/pods.ts";
import type { Sighting } from "../../flux/sightings.ts";
import type { RootHealth, Workload } from "../../flux/workloads.ts";
import { refKey, refLabel, sameRef, uniqueRefs } from "../../incident/ref.ts";
import { addEntry } from "../incidents/timeline.ts";
import { record } from "../incidents/verdict.ts";
import type { Finding, IncidentState } from "../store/incident.ts";
import type { Store } from "../store/store.ts";
import { noteImages } from "./images.ts";

const MAX_WORKLOADS = 2000;

/** Keeps the workloads that are not ready. Gives those that were sick in the last snapshot too. */
export function noteWorkloads(store: Store, workloads: Map<string, Workload>): Map<string, Workload> {
  noteImages(store, workloads);
  const before = new Map(store.workloads.entries());
  const unready = [...workloads].filter(([, { ready }]) => !ready).sort(([, a], [, b]) => Number(b.sick) - Number(a.sick));
  const kept = new Map(unready.slice(0, MAX_WORKLOADS));
  for (const key of before.keys()) if (!kept.has(key)) store.workloads.delete(key);
  for (const [key, workload] of kept) store.workloads.put(key, workload);
  return new Map([...kept].filter(([key, { sick }]) => sick && before.get(key)?.sick));
}

/**
 * A rollback or a retry replaces the pods, a warning expires, and a log is not read each time. So a reason gives way only
 * to another one that is as sure, and never to a shorter form of itself.
 */
function keepsReason(before: RootHealth, now: Workload): boolean {
  if (!before.why || !now.why) return Boolean(before.why);
  // A quoted line can hold a count or a process's number.
  const [was = "", is = ""] = [before.why, now.why].map((why) => why.replace(/ ".*/, (quote) => quote.replace(/\d+/g, "0")));
  const sameOrLess = before.generation === now.generation && was.startsWith(is) && before.tentative === now.tentative;
  return sameOrLess || Boolean(now.tentative && !before.tentative);
}

/** Of several blockers, the one that says the most speaks, by its name. */
function explaining({ root, blockers }: Finding, workloads: Map<string, Workload>): Workload | undefined {
  const unready = uniqueRefs([root, ...blockers])
    .flatMap((ref) => workloads.get(refKey(ref)) ?? [])
    .filter(({ ready }) => !ready);
  const worst = worstOf(unready);
  if (!worst?.why || (blockers.length < 2 && sameRef(worst.ref, root))) return worst;
  const ofRoot = sameRef(worst.ref, root) ? {} : { pod: undefined, livenessKill: undefined, memoryKill: undefined };
  return { ...worst, ...ofRoot, why: `${worst.ref.name}: ${worst.why}` };
}

function notePods(store: Store, incident: IncidentState, workloads: Map<string, Workload>, at: number): void {
  const { finding } = incident;
  const before = finding.pods;
  const [root, worst] = [workloads.get(refKey(finding.root)), explaining(finding, workloads)];
  if (before) before.serving = undefined;
  if (!worst) return;
  const { why, tentative, log, livenessKill, memoryKill, generation } = before && keepsReason(before, worst) ? before : worst;
  finding.pods = {
    sick: worst.sick || Boolean(before?.sick),
    restarted: worst.restarted || Boolean(before?.restarted),
    why,
    tentative,
    // The lines around a reason differ in each run, and are no news.
    log: (why === before?.why && before?.log) || log,
    livenessKill,
    memoryKill,
    generation,
    pod: worst.pod,
    owner: root?.owner,
    group: root?.group,
    serving: root?.serving,
    // A later change is a rollback, or a try at a fix.
    imageChange: before?.imageChange ?? root?.imageChange,
  };
  if (worst.sick && !before?.sick)
    addEntry(store, incident, {
      at,
      type: "pod",
      object: worst.ref,
      text: `${refLabel(worst.ref)}: ${why ?? "a pod keeps restarting"}`,
    });
}

/** Gives each open incident what only a snapshot shows. */
export function updateFindings(
  store: Store,
  workloads: Map<string, Workload>,
  sightings: Map<string, Sighting>,
  at: number,
): void {
  for (const incident of store.openIncidents()) {
    const { finding } = incident;
    const workload = workloads.get(refKey(finding.root));
    notePods(store, incident, workloads, at);
    if (workload) finding.rootReady = workload.ready || undefined;

    // Helm's rollbacks and an autoscaler change a workload too, so it takes a new revision to make that a fix.
    const reporter = finding.reporter && sightings.get(refKey(finding.reporter.ref));
    const failedAt = store.find(reporter?.ref)?.failure?.revision;
    finding.rootGeneration ??= workload?.generation;
    const changed = workload?.generation !== undefined && workload.generation > (finding.rootGeneration ?? 0);
    if (changed && reporter && isApplier(reporter.ref) && failedAt && reporter.revision !== failedAt) record(incident, "changed");

    const subjects = [finding.reporter, finding.holder].filter((subject) => subject !== undefined);
    // Advice is about the settings that failed, so later ones do not replace them.
    for (const subject of subjects) subject.gate ??= sightings.get(refKey(subject.ref))?.gate;
    const suspended = [finding.root, ...subjects.map(({ ref }) => ref)].find((ref) => store.find(ref)?.sight?.suspended);
    if (suspended && !finding.suspended)
      addEntry(store, incident, {
        at,
        type: "suspended",
        object: suspended,
        text: `${refLabel(suspended)} is suspended, which is no recovery.`,
      });
    finding.suspended = suspended;
  }
}
