import type { Blocker } from "../../flux/fault.ts";
import { isApplier, isFluxObject, isRelease, WORKLOAD_KINDS } from "../../flux/kinds.ts";
import { DNS } from "../../flux/network.ts";
import { causeOf } from "../../flux/wait-list.ts";
import { isKustomization, refKey, sameRef, toRef } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { nextRunAt } from "../commits/origins.ts";
import { blockerKey } from "../incidents/finding.ts";
import { isIgnored } from "../incidents/ignore.ts";
import type { End, IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { HELD_UP_MS, SAME_RUN_MS } from "../store/timings.ts";
import type { Standing } from "../store/trouble.ts";
import { dnsFails, LOOKUP_KEY } from "./dns.ts";
import { claimsTable, follow, followSuspects, type Join, joinFailing, startWalk, type Walk } from "./follow.ts";
import { operatorEnd } from "./operators.ts";
import { sharedEnd } from "./shared-roots.ts";
import { silentWaiters, throughWaiters } from "./through-waiters.ts";

/** Where an object's failure leads: to incidents of other objects, to an end of its own, or to both. */
export interface RootSearch {
  joins: Join[];
  end?: End;
  watches: string[];
  /** Where it fails only on waiters: those. The result then depends on what they are found to wait for. */
  waiters: FluxObject[];
}

/** The blocker that is most worth naming comes first: the same one, in whichever order Flux lists them. */
function namedEnd(store: Store, { fault }: Standing, blockers: Blocker[]): End {
  const demerits = (blocker: Blocker): string =>
    [
      isIgnored(store.settings.ignore, store.cluster, blocker),
      !blocker.cause,
      blocker.status !== "Failed",
      !WORKLOAD_KINDS.has(blocker.kind),
      blocker.status === "Unknown",
    ]
      .map(Number)
      .join("") + refKey(blocker);
  const sorted = blockers.map((blocker) => ({ blocker, order: demerits(blocker) })).sort((a, b) => (a.order < b.order ? -1 : 1));
  const root = sorted[0]?.blocker as Blocker;
  const cause = root.status ? causeOf(root) : fault.cause;
  return { root: toRef(root), blockers: sorted.map(({ blocker }) => blocker), cause, confidence: "certain", guess: false };
}

/**
 * Takes from a health check's blockers those that are another incident's, and gives the rest. A workload that a failing
 * release has named is that release's. One that was failing before this fault began does not explain the others.
 */
function joinNamed(walk: Walk, object: FluxObject, { since }: Standing, blockers: Blocker[]): Blocker[] {
  const { store } = walk;
  const incidentOf = (blocker: Blocker): IncidentState | undefined => {
    walk.visited.add(blockerKey(blocker));
    const incident = store.ifOpen(store.roots.get(blockerKey(blocker)));
    return sameRef(incident?.finding.reporter?.ref, object.ref) ? undefined : incident;
  };
  const byIncident = Map.groupBy(blockers, incidentOf);
  let rest = blockers;
  for (const [incident, named] of byIncident) {
    if (!incident) continue;
    const { id, finding, episode } = incident;
    const release = finding.reporter && isRelease(finding.reporter.ref) ? finding.reporter.ref : undefined;
    if (!release && (byIncident.size === 1 || episode.openedAt >= since)) continue;
    walk.joins.push({ id, via: release && refKey(release), guess: finding.guess });
    // Helm 3 names only the first workload that it waits for. The release's others are probably in the same namespace.
    const mayHaveMore = release && !store.find(release)?.failure?.fault.complete;
    const taken = new Set(named);
    const beside = new Set(
      byIncident.get(undefined)?.filter(({ namespace }) => mayHaveMore && namespace === named[0]?.namespace),
    );
    rest = rest.filter((blocker) => !taken.has(blocker) && !beside.has(blocker));
  }
  return rest;
}

/** A check that times out and names nothing was probably waiting for its Kustomization's failing release. */
function joinOwnRelease(walk: Walk, { ref }: FluxObject): boolean {
  return isApplier(ref) && joinClaim(walk, `owner:${refKey(ref)}`);
}

/** Joins, as a guess, the incidents of the failing object that has this claim. */
function joinClaim(walk: Walk, claim: string): boolean {
  walk.visited.add(claim);
  const via = claimsTable(walk.store).get(claim);
  for (const { id } of walk.store.objects.get(via)?.failsIn ?? []) walk.joins.push({ id, via, guess: true, inferred: true });
  return walk.joins.length > 0;
}

/** A long check that runs out during a commit's wave also lists children that have only just begun to wait or to run. They explain it only if nothing else does. */
function wasPassing(store: Store, child: FluxObject | undefined, { fault: { durationMs = 0 }, lastAt }: Standing): boolean {
  if (!child?.ok || child.failure || !isKustomization(child.ref) || !store.seesProgress) return false;
  const since = child.run?.since ?? child.wait?.since ?? (child.sight && store.hasSnapshots ? lastAt : nextRunAt(store, child));
  return durationMs > HELD_UP_MS && since > lastAt - HELD_UP_MS;
}

function findEnd(walk: Walk, object: FluxObject, failure: Standing): End | undefined {
  const { store } = walk;
  const { fault } = failure;
  if (dnsFails(store, object, failure))
    return { root: DNS, blockers: [DNS], cause: "source-unavailable", confidence: "certain", guess: false };
  if (fault.lookup) walk.visited.add(LOOKUP_KEY);
  const shared = sharedEnd(walk, object, fault);
  if (shared) return shared;
  // A policy has no tags while the repository that it reads cannot be scanned.
  if (fault.aftermath && object.ref.kind === "ImagePolicy" && joinClaim(walk, `scanner:${object.ref.namespace}`))
    return undefined;
  if (fault.refusedBy && object.ref.kind === "HelmChart") {
    const claim = `refused:${object.ref.namespace}/${fault.refusedBy}`;
    walk.visited.add(claim);
    if (joinFailing(walk, store.objects.get(claimsTable(store).get(claim)))) return undefined;
  }

  // Other controllers, such as Terraform's, report through Flux too, and their own error says more than a check's timeout.
  const reports = (blocker: Blocker): boolean =>
    !blocker.cause && (store.isOfFlux(blocker) || (fault.inCheck === true && store.find(blocker)?.failsIn !== undefined));
  const { passing = [], lasting = [] } = Object.groupBy(fault.blockers.filter(reports), (blocker) =>
    wasPassing(store, store.find(blocker), failure) ? "passing" : "lasting",
  );
  const links = lasting.length > 0 || object.failsIn?.length ? lasting : passing;
  const plain = fault.blockers.filter((blocker) => !reports(blocker));
  const guesses = links.flatMap((blocker) => follow(walk, blocker) ?? []);
  for (const watched of [...passing, ...plain.filter(isFluxObject)]) walk.visited.add(refKey(watched));
  if (plain.length > 0) {
    const own = fault.inCheck && isApplier(object.ref) ? joinNamed(walk, object, failure, plain) : plain;
    if (own.length === 0) return undefined;
    const operator = fault.inCheck ? operatorEnd(walk, failure, own) : undefined;
    return operator ?? { ...namedEnd(store, failure, own), guess: failure.early !== undefined };
  }
  if (links.length === 0 && passing.length > 0) return undefined;
  if (links.length === 0)
    guesses.push(...[followSuspects(walk, object.ref, fault.suspects ?? [])].filter((end) => end !== undefined));
  if (walk.joins.length > 0) {
    // One blocker's failure does not explain another blocker, so an incident about the guess at that one goes on.
    const guessed = new Set(links.length > 1 ? guesses.map(({ root }) => store.roots.get(refKey(root))) : []);
    for (const { id, of } of object.failsIn ?? [])
      if (of === failure.id && guessed.has(id)) walk.joins.unshift({ id, guess: true });
    return undefined;
  }

  if (fault.inCheck && fault.blockers.length + guesses.length === 0 && joinOwnRelease(walk, object)) return undefined;

  const silent = silentWaiters(store, object, links);
  walk.waiters.push(...silent);
  // A guess that reaches a workload beats one that stops at a Flux object, and of those a certain one is best.
  const order = ({ root, confidence }: End): string => [isFluxObject(root), confidence, refKey(root)].join();
  const [guess] = guesses.sort((a, b) => order(a).localeCompare(order(b)));
  if (walk.waiters.length > 0) {
    const end = throughWaiters(walk, object, failure);
    return end && (guess ?? end);
  }
  if (guess) return fault.inCheck ? guess : { ...guess, cause: fault.cause, blockers: [guess.root] };
  if (links.length > 0) return undefined;
  const vague = fault.cause === "timeout-unattributed" || fault.cause === "other" || failure.early !== undefined;
  return {
    root: object.ref,
    blockers: [object.ref],
    cause: fault.cause,
    confidence: vague ? "unknown" : "certain",
    guess: vague || Boolean(fault.aftermath),
  };
}

/** Follows an object's blockers to the end. */
export function findRoot(store: Store, object: FluxObject, failure: Standing): RootSearch {
  // A health check polls every five seconds, so what its error lists may have recovered just before.
  const walk = startWalk(store, object.ref, failure.early ? failure.since : failure.lastAt - SAME_RUN_MS - SECOND_MS);
  const end = findEnd(walk, object, failure);
  walk.visited.delete(refKey(object.ref));
  const waiters = walk.joins.every(({ inferred }) => inferred) ? walk.waiters : [];
  return { joins: walk.joins, end, watches: [...walk.visited], waiters };
}
