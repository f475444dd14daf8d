import { isApplier, isRelease } from "../../flux/kinds.ts";
import { isKustomization, refKey, sameRef } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { addFailureEntries } from "../incidents/entries.ts";
import { describe, findingOf, keysOf, noteHolder } from "../incidents/finding.ts";
import { openIncident, reopenIncident } from "../incidents/lifecycle.ts";
import { memberOf, noteBlocking, setMember } from "../incidents/members.ts";
import { noteRelease } from "../incidents/moving-on.ts";
import type { End, IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { SAME_RUN_MS } from "../store/timings.ts";
import type { Failure, Link, Standing } from "../store/trouble.ts";
import { standingOf } from "../store/trouble.ts";
import type { RootSearch } from "./find-root.ts";
import { findRoot } from "./find-root.ts";
import type { Join } from "./follow.ts";

// A link says that a failing object is in an incident, and why. This file keeps an object's links in line with its standing faults.

/** The open incidents that have one of the end's blockers. If there is none, it reopens a recent one or opens a new one. */
function incidentsFor(store: Store, object: FluxObject, failure: Standing, end: End): IncidentState[] {
  const keys = keysOf(end);
  // Two releases that fail for reasons of their own are two incidents, even where one check lists the workloads of both.
  const otherRelease = ({ finding: { reporter, root } }: IncidentState): boolean =>
    isRelease(object.ref) &&
    !!reporter &&
    isRelease(reporter.ref) &&
    !sameRef(reporter.ref, object.ref) &&
    !sameRef(root, end.root);
  const ids = new Set(keys.flatMap((key) => store.roots.get(key) ?? []));
  const open = store.incidents.all([...ids]).filter((incident) => incident.status === "open" && !otherRelease(incident));
  if (open.length > 1) return open;
  const before = object.failsIn?.filter(({ of }) => of === failure.id) ?? [];
  const revising = before.some(({ guess }) => guess);
  const since = before.length > 0 && !revising ? failure.lastAt - (failure.fault.durationMs ?? 0) : failure.since;
  const incident =
    open[0] ??
    (revising
      ? undefined
      : reopenIncident(store, end.guess ? [...keys, `reporter:${refKey(end.root)}`] : keys, since, failure.lastAt)) ??
    openIncident(store, findingOf("fault", end, object.ref), since, failure.lastAt);
  describe(store, incident, end, object, failure);
  return [incident];
}

/** Since when this incident has kept the object from being ready. If it was failing on something else before, that is its latest run. */
function blockingFor(
  { id, episode }: IncidentState,
  object: FluxObject,
  failure: Standing,
): Pick<Failure, "since" | "blockedSince"> {
  const runStart = Math.max(failure.since, failure.lastAt - (failure.fault.durationMs ?? 0));
  const failedBefore = runStart > failure.since + SAME_RUN_MS && object.failsIn?.every((link) => link.id !== id);
  const since = failedBefore ? runStart : failure.since;
  const blockedSince = failedBefore || failure.id > 0 ? since : (object.failure?.blockedSince ?? since);
  // A parent that waits for its child became unready through the child, so it does not move the incident's start earlier.
  const isParent = failure.fault.inCheck && failure.fault.blockers.some(isKustomization);
  return { since, blockedSince: isParent ? Math.max(blockedSince, episode.blocking?.from ?? 0) : blockedSince };
}

/** Makes a failing object a member of an incident. */
function enter(store: Store, object: FluxObject, failure: Standing, join: Join): void {
  const { id, inferred, through: via = join.via } = join;
  const incident = store.incidents.get(id) as IncidentState;
  const key = refKey(object.ref);
  const before = memberOf(store, incident, key);
  // Where only a long wait points at the object, Flux has not stated that it fails.
  const link = inferred || failure.early === "wait" ? "inferred" : "stated";
  setMember(store, incident, key, {
    ...object.ref,
    metadata: object.metadata,
    role: "failing",
    link,
    episode: incident.episodeCount,
    live: true,
    via,
  });
  if (isApplier(object.ref) && !(before?.live && before.role === "failing" && before.episode === incident.episodeCount))
    noteBlocking(store, incident, blockingFor(incident, object, failure));
  if (failure.fault.inCheck) noteHolder(store, incident, object, via, failure);
  if (before?.role !== "failing" || before.episode !== incident.episodeCount)
    addFailureEntries(store, incident, object, failure, true);
}

/** A member no longer fails on the incident. It stays listed, since the incident did hold it. */
export function leave(store: Store, incident: IncidentState, object: FluxObject, at: number): void {
  const key = refKey(object.ref);
  const member = memberOf(store, incident, key);
  if (member) setMember(store, incident, key, { ...member, live: false });
  noteRelease(store, incident, at);
  const lostMembers = store.lostMembers.get(incident.id);
  store.lostMembers.set(incident.id, { ...lostMembers, at: Math.max(at, lostMembers?.at ?? at) });
}

/** Keeps the keys whose failure or recovery would change the object's links, so that it is linked again then. */
export function setWatches(store: Store, object: FluxObject, watches: string[]): void {
  const key = refKey(object.ref);
  const [before, after] = [new Set(object.watches), new Set(watches)];
  for (const watched of before.difference(after)) store.set(`watchers:${watched}`).delete(key);
  for (const watched of after.difference(before)) store.set(`watchers:${watched}`).put(key, 1);
  object.watches = watches.length > 0 ? watches : undefined;
}

/** The links of one standing fault. Where its search leads nowhere, those that it had stay, unless their chain is over. */
function linksOf(
  store: Store,
  object: FluxObject,
  standing: Standing,
  search: RootSearch,
  before: Link[],
  fresh: boolean,
): Link[] {
  const { id: of, fault, masked, early } = standing;
  const own = before.filter((old) => old.of === of);
  // A parent passes only at its next run. Until then it stays in its child's incident, unless it has other trouble.
  const isDecided = masked || own.length < before.length || (fresh && fault.complete);
  const isOver = ({ id, via }: Link): boolean =>
    Boolean(isDecided && via) && !store.objects.get(via)?.failure && !search.joins.some((join) => join.id === id);
  const kept = own.filter((old) => !isOver(old));
  const joins = search.joins.filter(({ id, inferred }) => store.ifOpen(id) && !(inferred && kept.some(({ guess }) => !guess)));
  // A vaguer error never replaces a named one, and an old list of blockers is no ground for a new guess.
  const named = kept.some(({ id }) => store.incidents.get(id)?.finding.confidence === "certain");
  const end = masked ? undefined : search.end;
  if (end && (end.confidence === "certain" || (fresh && !named)))
    joins.push(...incidentsFor(store, object, standing, end).map(({ id }) => ({ id, guess: end.guess })));
  if (joins.length === 0) return kept;
  const distinct = [...new Map(joins.map((join) => [join.id, join])).values()];
  for (const join of distinct) enter(store, object, standing, join);
  const links = distinct.map(({ id, guess, via, proves }) => ({ id, of, guess, via, proves: proves && fault.inCheck && !early }));
  return masked && search.end
    ? [...links, ...kept.filter(({ id, via }) => !via && !joins.some((join) => join.id === id))]
    : links;
}

/** Whether a link that is gone led to the wrong incident, and not to one whose chain has since been cleared. */
function wasMistaken(store: Store, incident: IncidentState, { guess, via, of }: Link, failure: Failure): boolean {
  const { root } = incident.finding;
  // A parent's check has since found that child ready, so whatever it lists now is another fault.
  if (isKustomization(root) && standingOf(failure).some(({ id, former }) => id === of && former?.includes(refKey(root))))
    return false;
  if (guess && incident.episode.releasedAt === undefined) return true;
  return via ? memberOf(store, incident, via) === undefined : !guess;
}

/**
 * Puts a failing object into the incidents that its faults lead to. Gives the links that it has thereby shown to be over.
 * `fresh`: its error has only just come, so what it lists is still not ready.
 */
export function link(store: Store, object: FluxObject, failure: Failure, fresh: boolean): Link[] {
  const key = refKey(object.ref);
  const searches = standingOf(failure).map((standing) => ({
    standing,
    search: findRoot(store, object, standing),
  }));
  setWatches(store, object, [...new Set(searches.flatMap(({ search }) => search.watches))]);
  const onWaiters = searches.filter(({ search }) => search.waiters.length > 0);
  if (onWaiters.length > 0) store.set("fails-on-waiters").put(key, 1);
  else store.set("fails-on-waiters").delete(key);
  if (fresh && onWaiters.some(({ standing }) => !standing.behind)) store.wake("placeAt", store.now + SECOND_MS);

  // The links of a fault that has just ended are kept here. `dropFaults` removes them, and records the recovery.
  const { before = [], ending = [] } = Object.groupBy(
    (object.failsIn ?? []).filter(({ id }) => store.ifOpen(id)),
    ({ of }) => (searches.some(({ standing }) => standing.id === of) ? "before" : "ending"),
  );
  const links = searches.flatMap(({ standing, search }) => linksOf(store, object, standing, search, before, fresh));
  const ids = new Set([...links, ...ending].map(({ id }) => id));
  const over: Link[] = [];
  for (const old of before.filter(({ id }) => !ids.has(id))) {
    const incident = store.incidents.get(old.id) as IncidentState;
    const own = links.filter(({ of }) => of === old.of);
    const successor = own.find((each) => !before.some(({ id }) => id === each.id)) ?? own[0];
    if (successor && wasMistaken(store, incident, old, failure)) {
      setMember(store, incident, key, undefined);
      // The first to move is nearest to the root. A parent that follows it may fail on unrelated incidents too.
      const { movedTo = successor.id } = store.lostMembers.get(old.id) ?? {};
      store.lostMembers.set(old.id, { at: failure.lastAt, movedTo });
    } else over.push(old);
  }
  if (object.failsIn || ids.size > 0) object.failsIn = [...links, ...ending];
  return over;
}
