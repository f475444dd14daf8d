import { isFluxObject, isRelease } from "../../flux/kinds.ts";
import { groupOf } from "../../flux/snapshot.ts";
import type { Evidence } from "../../incident/evidence.ts";
import { refKey, sameRef } from "../../incident/ref.ts";
import { blameOf } from "../incidents/blame.ts";
import { recoveryOf, stillFailingOf } from "../incidents/verdict.ts";
import type { Finding, IncidentState, Member } from "../store/incident.ts";
import { isStalled } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { doubtsOf } from "./doubts.ts";

const MAX_STALLED = 20;

/** What is so of the failing releases now. It is not said of an incident that has ended. */
function releaseEvidence(store: Store, { finding, episode }: IncidentState, members: Member[]): Evidence {
  const releases = members.filter((member) => member.live && member.role === "failing" && isRelease(member));
  const stalled = store.objects.all(releases.slice(0, MAX_STALLED).map(refKey)).filter(isStalled);
  const reporter = store.find(finding.reporter?.ref);
  const direct = members.filter(({ live, role, via }) => live && role === "failing" && !via);
  const onlyStalled = stalled.length > 0 && direct.every((member) => isRelease(member));
  return {
    stalled: stalled.length > 0 ? stalled.map(({ ref }) => ref) : undefined,
    outageOver: (onlyStalled && episode.servedAt !== undefined) || undefined,
    rolledBack: reporter?.run ? undefined : reporter?.failure?.rolledBack,
    rootReady: (finding.rootReady && reporter?.failure && isRelease(reporter.ref)) || undefined,
  };
}

function rootEvidence(
  store: Store,
  { root, blockers, blockerCount, pods, rootReady, reporter, holder, deadEnd }: Finding,
): Evidence {
  const blocker = blockers.find((each) => sameRef(each, root));
  const checks = [reporter, holder].flatMap((subject) => subject?.gate?.checks ?? []);
  const apiVersion = checks.find((check) => sameRef(check, root))?.apiVersion;
  return {
    ...deadEnd,
    blockerCount,
    rootGroup: blocker?.group || groupOf(apiVersion ?? "") || store.find(root)?.group,
    notFound: blocker?.status === "NotFound" || undefined,
    // What sick pods showed is still the reason after a rollback. A count of ready pods is not, once the rollout has ended.
    why: rootReady && !pods?.sick ? undefined : pods?.why,
    pod: rootReady ? undefined : pods?.pod,
  };
}

export function evidenceOf(store: Store, incident: IncidentState, members: Member[]): Evidence {
  const { finding, episode, laterCommits, status } = incident;
  const { reporter, holder, early, commit, fault, pods } = finding;
  const timed = [holder, reporter].find((subject) => subject?.timeouts);
  // One timeout cannot tell a slow rollout from a stuck one. A second can, and so can the pods.
  const blocked = pods ? pods.sick : (timed?.timeouts ?? 0) > 1;
  return {
    reporter: reporter?.ref,
    error: early ? undefined : fault?.line,
    quote: early || fault?.bare ? undefined : fault?.line,
    particulars: early ? undefined : fault?.particulars,
    reporterFault: (reporter && !isFluxObject(reporter.ref) && holder !== undefined) || undefined,
    blip: fault?.blip,
    early,
    timeouts: timed && { count: timed.timeouts, durationMs: timed.timeoutMs && Math.round(timed.timeoutMs), of: timed.ref },
    ...rootEvidence(store, finding),
    ...(status === "open" && releaseEvidence(store, incident, members)),
    commit: finding.blame ?? blameOf(store, { revision: commit }).blame,
    laterCommits,
    gate: holder?.ref,
    usualMs: blocked ? holder?.usualMs : undefined,
    ...(status === "open" && doubtsOf(store, incident, members)),
    suspended: finding.suspended,
    stillFailing: stillFailingOf(incident),
    closedBy: episode.closedBy,
    closedAs: recoveryOf(incident) === "unknown" && !episode.closedBy ? episode.closedAs : undefined,
    errorsOnly: store.surelyErrorsOnly || undefined,
  };
}
