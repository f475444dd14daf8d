import { isSameChart, plainVersion, tellsOfMigration } from "../../flux/charts.ts";
import type { Fault } from "../../flux/fault.ts";
import { natureOf } from "../../flux/faults/table.ts";
import { isApplier, isRelease } from "../../flux/kinds.ts";
import type { Evidence } from "../../incident/evidence.ts";
import { refKey, sameRef } from "../../incident/ref.ts";
import { changeBehindAction } from "../commits/origins.ts";
import { chartsOf, releasesUsing } from "../commits/releases.ts";
import { type Finding, natureOfFinding } from "../store/incident.ts";
import type { FluxObject, Stamp } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { CHANGE_TO_ERROR_MS, CHANGE_TO_FAILURE_MS, SAME_RUN_MS } from "../store/timings.ts";
import type { Blame } from "../store/trouble.ts";

// A commit is blamed only if it changed what fails. A flake, an outage and a refused credential come with none.

/** The revision that a Kustomization last got as far as applying, before it came to this one. */
export function appliedBefore({ failure, run, ok, applied }: FluxObject, revision: string | undefined): string | undefined {
  if (applied && applied.revision === revision) return applied.after;
  const checked = failure?.fault.inCheck ? failure.lastRevision : undefined;
  return [run?.revision, checked, ok?.revision].find((known) => known !== undefined && known !== revision);
}

/** The commit that a change came with, if any. */
export function commitOfChange(change: Stamp | undefined): Blame | undefined {
  return change?.revision && !change.drift ? { revision: change.revision, after: change.after } : undefined;
}

/** The commit that a failure came with, if any. */
export function commitOf(
  store: Store,
  object: FluxObject,
  fault: Fault,
  since: number,
  revision: string | undefined,
): Blame | undefined {
  const { ref, ok, applied, run, progress } = object;
  const nature = natureOf(fault);
  if (nature === "outage" || fault.blip) return undefined;
  if (isRelease(ref)) {
    const change = changeBehindAction(store, object, Math.max(since, object.lastAt ?? 0), revision, fault.inTest);
    if (change) return { revision: change.revision, after: change.after };
  }
  const { reconfigured = ref.kind === "HelmChart" ? releasesUsing(store, ref)[0]?.reconfigured : undefined } = object;
  const justChanged =
    reconfigured && Math.abs(since - reconfigured.at) < CHANGE_TO_FAILURE_MS && reconfigured.at >= (ok?.runAt ?? 0);
  const ownSpec = justChanged ? commitOfChange(reconfigured) : undefined;
  if (!isApplier(ref) || !revision || nature === "credential") return ownSpec;
  if (fault.inCheck) {
    const named = new Set([...fault.blockers, ...(fault.suspects ?? [])].map(refKey));
    const changedIt = run?.changed.some((changed) => named.has(refKey(changed)));
    return (changedIt && commitOfChange(applied)) || ownSpec;
  }
  // What cannot be built or applied lists no changes, so all that is known is that the last revision could.
  const after = appliedBefore(object, revision) ?? progress?.createdAfter;
  const arrivedAt = store.commits.get(revision)?.at ?? Number.NEGATIVE_INFINITY;
  const isNew = ok?.revision ? ok.revision !== revision : since - arrivedAt < CHANGE_TO_ERROR_MS;
  return isNew ? { revision, after } : ownSpec;
}

/** A list is sent when all of it has been applied, so the error of an object that it changed, or of its chart, can come first. */
export function blameLate(store: Store, changed: FluxObject, at: number): void {
  for (const object of [changed, ...(isRelease(changed.ref) ? chartsOf(store, changed) : [])]) {
    const { ref, failure, failsIn = [] } = object;
    if (!failure || failure.commit || failure.since < at - SAME_RUN_MS) continue;
    const blame = commitOf(store, object, failure.fault, failure.since, failure.lastRevision);
    if (!blame) continue;
    Object.assign(failure, { commit: blame.revision, commitAfter: blame.after });
    for (const { finding } of store.incidents.all(failsIn.map(({ id }) => id)))
      if (!finding.commit && sameRef(finding.reporter?.ref, ref)) Object.assign(finding, blameOf(store, blame));
  }
}

/** What a finding says of the commit to blame. For an OCI artifact, that is the Git commit that it was built from. */
export function blameOf(store: Store, { revision, after }: Partial<Blame> = {}): Pick<Finding, "commit" | "blame"> {
  if (!revision) return { commit: undefined, blame: undefined };
  const told = (each: string): string => store.commits.get(each)?.originRevision ?? each;
  const known = store.commits.get(revision);
  const all = store.objects.get(known?.source)?.commits ?? [];
  const [first, last] = [all.indexOf(after ?? "") + 1, all.indexOf(revision)];
  const range = after && last > first ? { count: last - first + 1, from: told(all[first] as string) } : undefined;
  const source = store.objects.get(known?.source)?.ref;
  return {
    commit: revision,
    blame: { source, revision: told(revision), subject: known?.subject, range, after: after && told(after) },
  };
}

/** What is new in the Helm action that a release fails in: its chart, and what the change reached it through. */
export function upgradeOf({ ref, failure, progress: { good, changed } = {} }: FluxObject): Finding["upgrade"] {
  if (!failure || !isRelease(ref) || natureOf(failure.fault) === "outage") return undefined;
  const [from, to] = [good?.revision, failure.lastRevision];
  const isNew = from && to && !isSameChart(from, to) && plainVersion(from) !== plainVersion(to);
  const via = changed && changed.revision === failure.commit ? changed.via : undefined;
  return { chart: isNew ? { from: plainVersion(from), to: plainVersion(to) } : undefined, via };
}

/**
 * What changed, and the way back. A revert is offered where one Git commit is known to have brought the fault. It does not
 * undo what a migration has done to the data, and it renews no credential.
 */
export function changeEvidenceOf(store: Store, finding: Finding): Pick<Evidence, "commit" | "chart" | "revert"> {
  const { root, fault, pods, early, confidence, upgrade } = finding;
  const commit = finding.blame ?? blameOf(store, { revision: finding.commit }).blame;
  const isMigration = root.kind === "Job" || tellsOfMigration(`${root.name} ${fault?.line} ${pods?.why}`);
  const isSure = commit?.after && !commit.range && early !== "wait" && confidence !== "unknown";
  const isSafe = !isMigration && !["outage", "credential"].includes(natureOfFinding(finding));
  const revert = isSure && isSafe ? /(?:^|sha1:|\/)([0-9a-f]{7})[0-9a-f]{33}$/.exec(commit.revision)?.[1] : undefined;
  return { commit: commit && { ...commit, via: upgrade?.via }, chart: upgrade?.chart, revert };
}
