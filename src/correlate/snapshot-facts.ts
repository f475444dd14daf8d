import type { Sighting } from "../flux/sightings.ts";
import type { Workload } from "../flux/workloads.ts";
import { isKustomization, refKey, refLabel } from "../incident/ref.ts";
import type { Ledger } from "./ledger.ts";
import type { IncidentState } from "./state.ts";
import { tell } from "./timeline.ts";

const MAX_WORKLOADS = 2000;

/** Keeps the workloads that are not ready. Gives those that were sick in the last snapshot too. */
export function noteWorkloads(ledger: Ledger, workloads: Map<string, Workload>): Map<string, Workload> {
  const before = new Map(ledger.workloads.entries());
  const unready = [...workloads].filter(([, { ready }]) => !ready).sort(([, a], [, b]) => Number(b.sick) - Number(a.sick));
  const kept = new Map(unready.slice(0, MAX_WORKLOADS));
  for (const key of before.keys()) if (!kept.has(key)) ledger.workloads.delete(key);
  for (const [key, workload] of kept) ledger.workloads.put(key, workload);
  return new Map([...kept].filter(([key, { sick }]) => sick && before.get(key)?.sick));
}

function notePods(ledger: Ledger, incident: IncidentState, workload: Workload, at: number): void {
  const { finding } = incident;
  const before = finding.pods;
  // A rollback or a retry replaces the pods, and what the sick ones showed still holds.
  const why = before?.sick && !workload.sick ? before.why : workload.why;
  const livenessKill = workload.livenessKill ?? (workload.sick ? undefined : before?.livenessKill);
  finding.pods = {
    sick: workload.sick || Boolean(before?.sick),
    restarted: workload.restarted || Boolean(before?.restarted),
    why,
    livenessKill,
  };
  if (workload.sick && !before?.sick)
    tell(ledger, incident, { at, type: "pod", object: workload.ref, text: `${refLabel(workload.ref)}: ${why}` });
}

/** Gives each open incident what only a snapshot shows. */
export function updateFindings(
  ledger: Ledger,
  workloads: Map<string, Workload>,
  sightings: Map<string, Sighting>,
  at: number,
): void {
  for (const incident of ledger.openIncidents()) {
    const { finding, episode } = incident;
    const workload = workloads.get(refKey(finding.root));
    if (workload && !workload.ready) notePods(ledger, incident, workload, at);

    // Helm's rollbacks and an autoscaler change a workload too, so it takes a new revision to make that a fix.
    const reporter = finding.reporter && sightings.get(refKey(finding.reporter.ref));
    const failedAt = ledger.find(reporter?.ref)?.failure?.revision;
    finding.rootGeneration ??= workload?.generation;
    const changed = workload?.generation !== undefined && workload.generation > (finding.rootGeneration ?? 0);
    if (changed && reporter && isKustomization(reporter.ref) && failedAt && reporter.revision !== failedAt) episode.fixed = true;

    const subjects = [finding.reporter, finding.holder].filter((subject) => subject !== undefined);
    // Advice is about the settings that failed, so later ones do not replace them.
    for (const subject of subjects) subject.gate ??= sightings.get(refKey(subject.ref))?.gate;
    const suspended = [finding.root, ...subjects.map(({ ref }) => ref)].find((ref) => ledger.find(ref)?.sight?.suspended);
    if (suspended && !finding.suspended)
      tell(ledger, incident, {
        at,
        type: "suspended",
        object: suspended,
        text: `${refLabel(suspended)} is suspended, which is no recovery.`,
      });
    finding.suspended = suspended;
  }
}
