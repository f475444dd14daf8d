import type { ControllerName } from "../../flux/controllers.ts";
import { refKey } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { findingOf, setFinding } from "../incidents/finding.ts";
import { openIncident, reopenIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { membersOf, setMember } from "../incidents/members.ts";
import { record } from "../incidents/verdict.ts";
import { guessAt } from "../roots/follow.ts";
import { fluxController } from "../store/controllers.ts";
import type { IncidentState } from "../store/incident.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS } from "../store/timings.ts";
import type { Backlog } from "./queues.ts";
import { helmQueue, isActive, kustomizeQueue, stuckAt } from "./queues.ts";

// A controller that runs nothing sends no error. It shows only in what should have run, and has not.

const MAX_NAMED = 10;

function open(store: Store, { name, holders, standing, isFull }: Backlog): IncidentState | undefined {
  const { ref: root, workers, isSeen } = fluxController(store, name);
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

/** It ends when one that stood still has run, or when none is left. While the workers are taken, the rest must run too. */
function endIfMoved(store: Store, incident: IncidentState, queue: Backlog | undefined): void {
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
  const wereTaken = queue?.isFull || incident.finding.deadEnd?.standstill?.holderCount;
  if (queue && wereTaken && !left.every(hasRun)) {
    // A worker that comes free may be taken by the next long check within moments.
    const settledAt = queue.movedAt + BURST_MS;
    if (settledAt > store.now) store.wake("standstillAt", settledAt);
    if (settledAt > store.now || queue.holders.filter(({ run }) => run).length >= fluxController(store, queue.name).workers)
      return;
  }
  if (left.some(hasRun)) record(incident, "recovered");
  else if (left.length > 0) return;
  resolveIncident(store, incident, store.now);
}

function review(store: Store, name: ControllerName, queue: Backlog | undefined): IncidentState | undefined {
  const before = store.ifOpen(store.roots.get(refKey(fluxController(store, name).ref)));
  if (before?.finding.kind === "standstill") endIfMoved(store, before, queue);
  if (before && before.status !== "open") {
    store.state.resumedAt = store.now;
    // The run that ended it may have taken the one free worker for another long check.
    store.wake("standstillAt", store.now + store.settings.stuckAfter);
  }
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
