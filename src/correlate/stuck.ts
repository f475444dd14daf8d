import type { Fault } from "../flux/fault.ts";
import { refKey, sameRef } from "../incident/ref.ts";
import { span } from "../incident/words.ts";
import type { Explainer } from "./explain-wait.ts";
import { fail } from "./fail.ts";
import { findingOf, setFinding } from "./finding.ts";
import { dependenciesOf, followSuspects, guessAt, startWalk, suspectsOf } from "./follow.ts";
import type { Ledger } from "./ledger.ts";
import { openIncident, reopenIncident } from "./lifecycle.ts";
import { membersOf, SLACK_MS } from "./members.ts";
import type { End, FluxObject, IncidentState, Wait } from "./state.ts";
import { tellOfCommit } from "./story.ts";

export type Waiter = FluxObject & { wait: Wait };

/** A waiter that no incident holds. One whose dependencies are stated has no pool. */
export interface Unexplained {
  waiter: Waiter;
  pool?: Explainer[];
}

type Due = (at: number) => boolean;

/** Where a wait leads: to runs that have not finished, or else to a dependency that is missing, suspended or mute. */
interface Lead {
  runners: FluxObject[];
  end?: End;
}

function leadOf(ledger: Ledger, waiter: FluxObject, known: Map<FluxObject, Lead>): Lead {
  const path = new Set<FluxObject>();
  let lead: Lead | undefined;
  for (let object = waiter; !lead; ) {
    lead = path.has(object) ? { runners: [] } : known.get(object);
    path.add(object);
    if (lead) break;
    const { wait, run } = object;
    const refs = run ? suspectsOf(object).filter(({ kind }) => kind === "Kustomization") : dependenciesOf(object);
    const next = refs
      .flatMap((ref) => ledger.find(ref) ?? [])
      .find((other) => !other.deletedAt && (other.run ?? other.wait) && !other.sight?.suspended);
    const suspended = refs.find((ref) => ledger.find(ref)?.sight?.suspended);
    const mute = refs.find((ref) => (ledger.find(ref)?.ok?.at ?? 0) < (wait?.since ?? 0));
    const certain = wait?.missing ? wait.on : suspended;
    const root = certain ?? mute;
    if (next && !certain) object = next;
    else if (run && !certain) lead = { runners: [object] };
    else lead = { runners: [], end: root && guessAt(root, [root], "dependency-not-ready", certain ? "certain" : "likely") };
  }
  for (const object of path) known.set(object, lead);
  return lead;
}

/** A healthy rollout looks the same as a stuck one, so a Kustomization gets the time that it is known to need. */
function allowanceFor(ledger: Ledger, runner: FluxObject): number {
  const { stuckAfter } = ledger.settings;
  const end = followSuspects(startWalk(ledger, runner.ref, runner.run?.since ?? 0), runner.ref, suspectsOf(runner));
  const workloads = ledger.hasSnapshots ? (end?.blockers ?? []).flatMap((ref) => ledger.workloads.get(refKey(ref)) ?? []) : [];
  const rollingOut = workloads.length > 0 && workloads.every(({ sick, ref }) => !sick && ref.kind !== "PersistentVolumeClaim");
  return Math.max(stuckAfter * (rollingOut ? 3 : 1), 2 * (runner.longestRunMs ?? 0));
}

function suspect(ledger: Ledger, runner: FluxObject): void {
  const { now } = ledger;
  const { run } = runner;
  if (!run || runner.failure) return;
  const durationMs = now - run.since;
  const line = `has not finished after ${span(durationMs)}, and others wait for it.`;
  const fault: Fault = {
    cause: "dependency-not-ready",
    blockers: [],
    suspects: suspectsOf(runner),
    line,
    durationMs,
    inCheck: true,
  };
  fail(ledger, runner, { fault, at: now, revision: run.revision, early: "wait" }, run.blockedSince);
}

/** Those of one commit begin within seconds. Among them, one whose own spec has just changed is the likeliest to be at fault. */
function longestWaiting(waiters: Waiter[]): Waiter {
  const still = waiters.some(({ wait }) => wait.repeated) ? waiters.filter(({ wait }) => wait.repeated) : waiters;
  const oldest = still.reduce((first, waiter) => (waiter.wait.since < first.wait.since ? waiter : first));
  const near = (at: number | undefined): boolean => Math.abs((at ?? 0) - oldest.wait.since) <= 3 * SLACK_MS;
  return still.find(({ wait, reconfigured }) => near(wait.since) && near(reconfigured?.at)) ?? oldest;
}

function openWait(ledger: Ledger, waiters: Waiter[], named: End | undefined): IncidentState {
  const { ref, wait, ok, metadata } = longestWaiting(waiters);
  const end = named ?? guessAt(ref, [ref], "dependency-not-ready", "unknown");
  const commit = wait.firstRevision === ok?.revision ? undefined : wait.firstRevision;
  const suspended = ledger.find(end.root)?.sight?.suspended ? end.root : undefined;
  const finding = { ...findingOf("wait", end), early: "wait" as const, commit, suspended, metadata };
  const open = ledger.openIncident(ledger.roots.get(refKey(end.root)));
  if (open) return open;
  const incident =
    reopenIncident(ledger, finding.keys, wait.since, ledger.now) ?? openIncident(ledger, finding, wait.since, ledger.now);
  setFinding(ledger, incident, finding, ledger.now);
  incident.episode.blocking = {
    from: wait.since,
    latest: waiters.reduce((last, waiter) => Math.max(last, waiter.wait.since), 0),
  };
  tellOfCommit(ledger, incident, commit);
  return incident;
}

/** Events that arrive in a burst, long after they were sent, get a moment to be followed by their outcome. */
export function stuckNoSoonerThan({ state, settings, quietMs }: Ledger): number {
  return Math.max(
    (state.movedAt ?? 0) + settings.stuckAfter,
    (state.progressAt ?? 0) + Math.min(quietMs, settings.stuckAfter),
    (state.stirredAt ?? 0) + Math.max(settings.settle / 2, 2000),
  );
}

/** Speaks before Flux does. Gives the incidents that it opened for waits with no suspect, each with its waiters. */
export function openStuck(ledger: Ledger, unexplained: Unexplained[], due: Due): Map<IncidentState, Waiter[]> {
  const opened = new Map<IncidentState, Waiter[]>();
  if (!ledger.seesProgress) return opened;
  const { movedAt = 0 } = ledger.state;
  const lasted = (since: number, allowedMs: number): boolean =>
    due(Math.max(Math.max(since, movedAt) + allowedMs, stuckNoSoonerThan(ledger)));

  const leads = new Map<FluxObject, Lead>();
  const waitedSince = new Map<FluxObject, number>();
  const rest: { waiter: Waiter; end?: End }[] = [];
  for (const { waiter, pool } of unexplained) {
    const lead = pool ? { runners: pool.flatMap(({ runner }) => runner ?? []) } : leadOf(ledger, waiter, leads);
    for (const runner of lead.runners)
      waitedSince.set(runner, Math.min(waitedSince.get(runner) ?? waiter.wait.since, waiter.wait.since));
    if (lead.runners.length === 0 && !pool?.length) rest.push({ waiter, end: lead.end });
  }
  for (const [runner, since] of waitedSince) {
    if (lasted(Math.max(since, runner.run?.since ?? 0), allowanceFor(ledger, runner))) suspect(ledger, runner);
  }
  for (const group of Map.groupBy(rest, ({ end }) => end && refKey(end.root)).values()) {
    const waiters = group.map(({ waiter }) => waiter);
    const oldest = longestWaiting(waiters);
    // One lost heartbeat must not wake anybody, so the waiter has to say again that it waits.
    if (oldest.wait.repeated && lasted(oldest.wait.since, ledger.settings.stuckAfter))
      opened.set(openWait(ledger, waiters, group[0]?.end), waiters);
  }
  return opened;
}

/** The root of a wait with no visible cause is the longest-waiting of those that still wait. */
export function reviseWaitRoots(ledger: Ledger, due: Due): void {
  for (const incident of ledger.openIncidents()) {
    const { finding } = incident;
    if (finding.kind !== "wait" || finding.confidence !== "unknown" || ledger.find(finding.root)?.wait) continue;
    if (!due((ledger.state.progressAt ?? 0) + ledger.quietMs)) continue;
    const members = ledger.objects.all(membersOf(ledger, incident.id, "waiting").keys());
    const waiters = members.filter((object): object is Waiter => Boolean(object.wait && object.heldBy?.includes(incident.id)));
    const ref = waiters.length > 0 ? longestWaiting(waiters).ref : finding.root;
    if (!sameRef(ref, finding.root))
      setFinding(
        ledger,
        incident,
        { ...finding, ...findingOf("wait", guessAt(ref, [ref], finding.cause, "unknown")) },
        ledger.now,
      );
  }
}
