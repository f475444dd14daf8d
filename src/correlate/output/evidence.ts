import { isFluxObject, isRelease } from "../../flux/kinds.ts";
import { groupOf } from "../../flux/snapshot.ts";
import type { Evidence } from "../../incident/evidence.ts";
import { refKey, sameRef } from "../../incident/ref.ts";
import { iso, MINUTE_MS } from "../../incident/time.ts";
import { changeEvidenceOf } from "../incidents/blame.ts";
import { incidentsOfFaults } from "../incidents/members.ts";
import { recoveryOf, stillFailingOf } from "../incidents/verdict.ts";
import type { IncidentState, Member } from "../store/incident.ts";
import { isStalled } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { doubtsOf } from "./doubts.ts";

const MAX_STALLED = 20;

/** A change is seen up to a snapshot late, and a failure's start is known about as well. */
const SAME_TIME_MS = 3 * MINUTE_MS;

/** What is so of the failing releases now. It is not said of an incident that has ended. */
function releaseEvidence(store: Store, { id, finding, episode }: IncidentState, members: Member[]): Evidence {
  const releases = members.filter((member) => member.live && member.role === "failing" && isRelease(member));
  const stalled = store.objects.all(releases.slice(0, MAX_STALLED).map(refKey)).filter(isStalled);
  const reporter = store.find(finding.reporter?.ref);
  const standing = reporter && incidentsOfFaults(store, reporter).find(({ incident }) => incident.id === id)?.standing;
  const succeeded =
    standing &&
    finding.blockers.every(
      (ref) => isRelease(ref) && !store.find(ref)?.failure && (store.find(ref)?.ok?.at ?? 0) > standing.lastAt,
    );
  const direct = members.filter(({ live, role, via }) => live && role === "failing" && !via);
  const onlyStalled = stalled.length > 0 && direct.every((member) => isRelease(member));
  return {
    stalled: stalled.length > 0 ? stalled.map(({ ref }) => ref) : undefined,
    outageOver: (onlyStalled && episode.servedAt !== undefined) || undefined,
    failedUndo: reporter?.failure?.failedUndo,
    rolledBack: reporter?.run ? undefined : reporter?.failure?.rolledBack,
    rootReady: (finding.rootReady && reporter?.failure && isRelease(reporter.ref)) || succeeded || undefined,
    maskedSince: standing?.masked ? iso(standing.lastAt) : undefined,
  };
}

function rootEvidence(store: Store, { finding, status, episode }: IncidentState): Evidence {
  const { root, blockers, blockerCount, pods, rootReady, reporter, holder, deadEnd } = finding;
  const change = pods?.imageChange;
  const blocker = blockers.find((each) => sameRef(each, root));
  const checks = [reporter, holder].flatMap((subject) => subject?.gate?.checks ?? []);
  const apiVersion = checks.find((check) => sameRef(check, root))?.apiVersion;
  return {
    ...deadEnd,
    blockerCount,
    rootGroup:
      blocker?.group ||
      groupOf(apiVersion ?? "") ||
      pods?.group ||
      store.find(root)?.group ||
      (isFluxObject(root) && !store.isOfFlux(root) ? "" : undefined),
    notFound: blocker?.status === "NotFound" || undefined,
    // What the pods showed is still the reason after a rollback, unless any pod that starts shows the same.
    why: rootReady && pods?.tentative && !pods.sick ? undefined : pods?.why,
    log: pods?.log,
    pod: rootReady ? undefined : pods?.pod,
    serving: status === "open" ? pods?.serving : undefined,
    images: change && Math.abs(change.at - episode.since) <= SAME_TIME_MS ? change.images : undefined,
  };
}

export function evidenceOf(store: Store, incident: IncidentState, members: Member[]): Evidence {
  const { finding, episode, laterCommits, status } = incident;
  const { reporter, holder, early, fault, pods } = finding;
  const timed = [holder, reporter].find((subject) => subject?.timeouts);
  // One timeout cannot tell a slow rollout from a stuck one. A second can, and so can the pods.
  const blocked = pods ? pods.sick : (timed?.timeouts ?? 0) > 1;
  return {
    reporter: reporter?.ref,
    path: store.find(reporter?.ref)?.sight?.path,
    error: early ? undefined : fault?.line,
    quote: early || fault?.bare ? undefined : fault?.line,
    particulars: early ? undefined : fault?.particulars,
    reporterFault: (reporter && !isFluxObject(reporter.ref) && holder !== undefined) || undefined,
    blip: fault?.blip,
    early,
    timeouts: timed && { count: timed.timeouts, durationMs: timed.timeoutMs && Math.round(timed.timeoutMs), of: timed.ref },
    ...rootEvidence(store, incident),
    ...(status === "open" && releaseEvidence(store, incident, members)),
    ...changeEvidenceOf(store, finding),
    laterCommits,
    gate: holder?.ref,
    usualMs: blocked ? holder?.usualMs : undefined,
    ...doubtsOf(store, incident, members),
    suspended: finding.suspended,
    stillFailing: stillFailingOf(incident),
    closedBy: episode.closedBy,
    recoveredAt: episode.recoveredAt === undefined ? undefined : iso(episode.recoveredAt),
    closedAs: recoveryOf(incident) === "unknown" && !episode.closedBy ? episode.closedAs : undefined,
    errorsOnly: store.surelyErrorsOnly || undefined,
  };
}
