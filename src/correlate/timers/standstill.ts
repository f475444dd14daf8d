import type { ControllerName } from "../../flux/controllers.ts";
import { DEFAULT_WORKERS } from "../../flux/controllers.ts";
import { isRelease } from "../../flux/kinds.ts";
import type { Ref } from "../../incident/ref.ts";
import { isKustomization, refKey } from "../../incident/ref.ts";
import { earliest, SECOND_MS } from "../../incident/time.ts";
import { unspokenSince } from "../commits/origins.ts";
import { findingOf, setFinding } from "../incidents/finding.ts";
import { openIncident, reopenIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { membersOf, setMember } from "../incidents/members.ts";
import { record } from "../incidents/verdict.ts";
import { guessAt } from "../roots/follow.ts";
import type { IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import { notReadySince } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, SLOW_RUN_MS } from "../store/timings.ts";
import type { Failure } from "../store/trouble.ts";
import { allowanceFor } from "../waiters/long-waits.ts";

// A controller that runs nothing sends no error. It shows only in what should have run, and has not.

const MAX_NAMED = 10;

/** What holds a controller's workers, and what is due to run, each with the time since which it has been. */
interface Queue {
  name: ControllerName;
  holders: FluxObject[];
  standing: Map<FluxObject, number>;
  /** When the controller last began or ended a run. */
  movedAt: number;
  /** The holders are enough to take every worker. */
  isFull: boolean;
}

function controllerOf({ state }: Store, name: ControllerName): { ref: Ref; workers: number; isSeen: boolean } {
  const shards = state.controllers?.filter((controller) => controller.name === name) ?? [];
  const { ref = { kind: "Deployment", namespace: "flux-system", name }, workers } = shards[0] ?? {};
  return { ref, workers: workers ?? DEFAULT_WORKERS[name], isSeen: workers !== undefined };
}

/** One that has timed out tries again without a word, and then holds a worker for as long again. */
function inChecks(store: Store): FluxObject[] {
  const isLong = ({ fault }: Failure): boolean =>
    Boolean(fault.timedOut) && (fault.durationMs ?? 0) > store.settings.stuckAfter + BURST_MS;
  const keys = new Set([...store.set("running").keys(), ...store.set("failing").keys()]);
  return store.objects
    .all([...keys].filter((key) => key.startsWith("Kustomization/")))
    .filter(({ run, wait, failure, sight }) => !sight?.suspended && (run || (!wait && failure && isLong(failure))));
}

function isActive({ deletedAt, sight }: FluxObject): boolean {
  return !deletedAt && !sight?.suspended;
}

/** `silent`: the cluster has said nothing for so long that missed intervals count, whatever holds the workers. */
function kustomizeQueue(store: Store, silent: boolean): Queue | undefined {
  const name = "kustomize-controller";
  const { workers } = controllerOf(store, name);
  const holders = inChecks(store);
  if (holders.length < workers && !store.state.unanswered && !store.state.standstill) return undefined;
  const all = store.objects.scan().filter((object) => isKustomization(object.ref) && isActive(object));
  const held = new Set(holders.map(({ ref }) => refKey(ref)));
  const others = all.filter(({ ref }) => !held.has(refKey(ref)));
  const lastOf = (objects: FluxObject[]): number =>
    objects.reduce((last, { lastAt = 0, run }) => Math.max(last, lastAt, run?.since ?? 0), 0);
  const allRun = holders.every(({ run }) => run);
  // A run that ended after the last of them began had a worker of its own.
  const isFull = holders.length >= workers && (!allRun || lastOf(others) <= lastOf(holders) + SLOW_RUN_MS);
  const movedAt = lastOf(all);
  // The queue is served in order. One that was due well before another began its run is suspended or gone.
  const servedUntil = isFull
    ? others.reduce((last, { ok }) => Math.max(last, ok?.runAt ?? 0), 0) - store.settings.stuckAfter
    : movedAt;
  const byInterval = isFull && (allRun || silent) && store.state.sendsHeartbeats;
  const standing = others.flatMap((object): [FluxObject, number][] => {
    const { ok, intervalMs } = object;
    const nextRunAt = byInterval && ok && intervalMs && !notReadySince(object) ? ok.at + intervalMs : undefined;
    const dueAt = earliest(unspokenSince(store, object), nextRunAt);
    return dueAt !== undefined && dueAt >= servedUntil ? [[object, dueAt]] : [];
  });
  return { name, holders, standing: new Map(standing), movedAt, isFull };
}

/** A release says nothing when it begins or is queued, so only snapshots show this. */
function helmQueue(store: Store): Queue | undefined {
  const name = "helm-controller";
  if (!store.hasSnapshots) return undefined;
  const all = store.objects.scan().filter((object) => isRelease(object.ref) && isActive(object));
  const holders = all.filter(({ run }) => run);
  const standing = all.flatMap((object): [FluxObject, number][] =>
    object.sight?.unobservedSince && !notReadySince(object) ? [[object, object.sight.unobservedSince]] : [],
  );
  const movedAt = all.reduce((last, { lastAt = 0, run }) => Math.max(last, lastAt, run?.since ?? 0), 0);
  const isFull = holders.length >= controllerOf(store, name).workers;
  return { name, holders, standing: new Map(isFull ? standing : []), movedAt, isFull };
}

/** When the queue will have stood still for too long. One object that says nothing may only be suspended, unless the workers are taken. */
function stuckAt(store: Store, { holders, standing, movedAt, isFull }: Queue): number | undefined {
  if (standing.size < (isFull ? 1 : 2)) return undefined;
  const firstDueAt = [...standing.values()].reduce((first, at) => Math.min(first, at));
  const allowedUntil = earliest(...holders.map((holder) => (holder.run ? holder.run.since + allowanceFor(store, holder) : 0)));
  // A check whose timeout is as long as `stuckAfter` gets a moment to say that it has ended.
  return Math.max(Math.max(firstDueAt, movedAt) + store.settings.stuckAfter + BURST_MS, isFull ? (allowedUntil ?? 0) : 0);
}

function open(store: Store, { name, holders, standing, isFull }: Queue): IncidentState | undefined {
  const { ref: root, workers, isSeen } = controllerOf(store, name);
  const since = [...standing.values()].reduce((first, at) => Math.min(first, at));
  const last = store.incidents.get(store.roots.get(refKey(root)));
  if (last?.episode.closedBy && (last.episode.resolvedAt ?? 0) >= since) return undefined;
  const named = holders.map(({ ref }) => ref).slice(0, MAX_NAMED);
  // Unless a snapshot has shown the workers, there may be fewer than by default.
  const taken = isFull || (!isSeen && holders.length > 1);
  const standstill = {
    holders: taken ? named : [],
    holderCount: taken ? holders.length : 0,
    workers: isSeen ? workers : undefined,
  };
  const end = {
    ...guessAt(root, [root], "dependency-not-ready", isFull && isSeen ? "certain" : "likely"),
    deadEnd: { controller: name, standstill },
  };
  const finding = { ...findingOf("standstill", end), early: taken ? ("wait" as const) : undefined };
  const incident = reopenIncident(store, finding.keys, since, store.now) ?? openIncident(store, finding, since, store.now);
  setFinding(store, incident, finding, store.now);
  return incident;
}

/** It ends when one that stood still has run, or when none is left. */
function endIfMoved(store: Store, incident: IncidentState): void {
  const members = membersOf(store, incident.id, "waiting")
    .values()
    .filter(({ episode }) => episode === incident.episodeCount);
  const left = members.flatMap(({ since = 0, ...ref }) =>
    store.objects
      .all([refKey(ref)])
      .filter(isActive)
      .map((object) => ({ object, since })),
  );
  const hasRun = ({ object: { lastAt = 0, ok, run, wait }, since }: (typeof left)[number]): boolean =>
    Math.max(lastAt, ok?.at ?? 0, run?.since ?? 0, wait?.since ?? 0) >
    Math.max(since, incident.episode.openedAt - store.settings.stuckAfter);
  if (left.some(hasRun)) record(incident, "recovered");
  else if (left.length > 0) return;
  resolveIncident(store, incident, store.now);
}

function review(store: Store, name: ControllerName, queue: Queue | undefined): IncidentState | undefined {
  const before = store.ifOpen(store.roots.get(refKey(controllerOf(store, name).ref)));
  if (before?.finding.kind === "standstill") endIfMoved(store, before);
  if (!queue || (before && (before.status !== "open" || !before.finding.deadEnd?.controller))) return undefined;
  const dueAt = before ? undefined : stuckAt(store, queue);
  const incident = before ?? (dueAt !== undefined && dueAt <= store.now ? open(store, queue) : undefined);
  store.wake(
    "standstillAt",
    incident ? store.now + store.settings.stuckAfter : dueAt !== undefined && dueAt > store.now ? dueAt : undefined,
  );
  for (const [{ ref, metadata }, since] of queue.standing) {
    if (!incident || since > store.now) continue;
    const member = {
      ...ref,
      metadata,
      role: "waiting",
      link: "inferred",
      episode: incident.episodeCount,
      live: false,
      since,
    } as const;
    setMember(store, incident, refKey(ref), member);
  }
  return incident;
}

/** Opens, fills and ends the incident about each controller that runs nothing. */
export function checkStandstill(store: Store, silent = false): void {
  const { state } = store;
  state.standstillAt = undefined;
  if (!store.seesProgress) return;
  state.standstill = review(store, "kustomize-controller", kustomizeQueue(store, silent))?.id;
  review(store, "helm-controller", helmQueue(store));
}

/** A Kustomization has spoken. */
export function noteSpoken(store: Store): void {
  store.state.unanswered = undefined;
  if (store.state.standstill) store.wake("standstillAt", store.now + SECOND_MS);
}

/** A commit has arrived, which its Kustomizations should take up at once. */
export function expectRuns(store: Store): void {
  store.state.unanswered = true;
  store.wake("standstillAt", store.now + store.settings.stuckAfter);
}
