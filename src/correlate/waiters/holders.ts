import { isRelease } from "../../flux/kinds.ts";
import { isKustomization } from "../../incident/ref.ts";
import { earliest } from "../../incident/time.ts";
import { nextRunAt, unspokenSince } from "../commits/origins.ts";
import { listedUnder } from "../commits/tables.ts";
import { membersOf } from "../incidents/members.ts";
import { followSuspects, startWalk, suspectsOf } from "../roots/follow.ts";
import type { End, IncidentState } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { REPEAT_MS } from "../store/timings.ts";

/** Past this many failing objects, an incident is taken to be in the way of whatever has not run well since it began. */
const MAX_BLOCKING = 200;

interface Unseen {
  since: number;
  object?: FluxObject;
}

/** Something that Kustomizations may be waiting for: an open incident, or a run that has not finished. */
export interface Holder {
  incident?: IncidentState;
  runner?: FluxObject;
  /** For a runner, its likeliest blocker. */
  suspect?: End;
  /** The Kustomizations that it keeps from being ready by themselves. Any other waits for it through one of these. */
  blocking: FluxObject[];
  /** The Kustomizations that it may keep from being ready, though they have not said so. One may have no name. */
  unseen: Unseen[];
  /** When it first kept a Kustomization from being ready, and when Holdup first heard of it. */
  from: number;
  heardAt: number;
  /** It counts only where nothing else explains the wait. */
  weak: boolean;
  /** No Kustomization is known to wait for it, so it is named as a possible cause and never counted as one. */
  unowned?: boolean;
}

export function runners(store: Store): FluxObject[] {
  return store.seesProgress ? store.objects.all(store.set("running").keys()).filter(({ run, failure }) => run && !failure) : [];
}

/**
 * The Kustomizations that have let a commit or their interval go by without a word, while the waiters have said again that they wait.
 * Each is in a health check, or suspended.
 */
function silentKustomizations(store: Store, waiters: FluxObject[]): Unseen[] {
  const repeaters = waiters.filter(({ wait }) => wait?.confirmedAt !== undefined && wait.confirmedAt <= store.now);
  const sources = new Set(repeaters.flatMap(({ progress }) => progress?.sources ?? []));
  return [...sources]
    .flatMap((source) => listedUnder(store, source))
    .flatMap((object) => {
      const { ref, wait, run, failure, ok, intervalMs } = object;
      const since = wait ? wait.last.at : earliest(unspokenSince(store, object), ok && intervalMs && ok.at + intervalMs);
      const isSilent = since !== undefined && since + REPEAT_MS <= store.now && isKustomization(ref) && !run && !failure;
      return isSilent ? { since: wait?.since ?? since, object } : [];
    });
}

/**
 * A health check says nothing until it ends. So the owner of a failing release may be in one, if its next run is overdue.
 * Where the owner is not known, it may be any that fell silent after the release failed.
 */
function silentOwner(store: Store, { ref, failure, owner: ownerRef }: FluxObject, silent: () => Unseen[]): Unseen[] {
  if (!failure || !isRelease(ref)) return [];
  const owner = store.find(ownerRef);
  if (!owner && !store.seesProgress) return [{ since: failure.since }];
  if (!owner) return silent().filter(({ since, object }) => since >= failure.since && (object?.ok?.at ?? 0) < failure.since);
  if (owner.failure || (owner.ok?.at ?? 0) >= failure.since) return [];
  const since = Math.max(failure.since, owner.run?.since ?? nextRunAt(store, owner));
  return since <= store.now ? [{ since, object: owner }] : [];
}

/** `held` are the runners and the waiters that the incident holds already. */
function fromIncident(store: Store, incident: IncidentState, held: FluxObject[], silent: () => Unseen[]): Holder[] {
  const { id, finding, episode } = incident;
  const { blocking, counts, openedAt: heardAt } = episode;
  const weak = finding.cause === "dependency-not-ready";
  if (blocking && finding.kind === "wait") {
    const unseen = finding.confidence === "unknown" ? [{ since: blocking.latest }] : [];
    return [{ incident, blocking: held, unseen, from: blocking.from, heardAt: heardAt - store.settings.stuckAfter, weak }];
  }
  const keys = membersOf(store, id, "failing").keys(MAX_BLOCKING + 1);
  const failing = store.objects.all(keys).filter(({ failsIn }) => failsIn?.some((link) => link.id === id));
  const unseen = failing.flatMap((object) => silentOwner(store, object, silent));
  if (!blocking || counts.held === counts.waiting) {
    // Where a release's owner is not known, a wait is better told by itself.
    const unowned = unseen.length === 0 && failing.some(({ ref, owner }) => isRelease(ref) && !owner);
    if (unowned) unseen.push({ since: episode.since });
    const from = Math.min(...unseen.map(({ since }) => since));
    return unseen.length > 0 ? [{ incident, blocking: [], unseen, from, heardAt, weak: true, unowned }] : [];
  }
  if (keys.length > MAX_BLOCKING) unseen.push({ since: blocking.latest });
  const rootFails = failing.some(({ failsIn }) => failsIn?.some((link) => link.id === id && !link.via && !link.guess));
  // Its root has recovered, and it stays open only until a parent notices.
  if (episode.releasedAt !== undefined && unseen.length === 0 && !rootFails && !store.find(finding.reporter?.ref)?.failure)
    return [];
  const own = [...failing, ...held.filter(({ run }) => run)].filter(({ ref }) => isKustomization(ref));
  return [{ incident, blocking: own, unseen, from: blocking.from, heardAt, weak }];
}

function fromRunner(store: Store, runner: FluxObject): Holder[] {
  const { ref, run } = runner;
  if (!run) return [];
  const walk = startWalk(store, ref, run.since);
  const suspects = suspectsOf(runner);
  const children = suspects.filter(isKustomization);
  const suspect = followSuspects(
    walk,
    ref,
    suspects.filter((ref) => !isKustomization(ref)),
  );
  // A parent that waits for its children adds nothing to what they say themselves.
  if (walk.joins.length > 0 || (!suspect && children.length > 0)) return [];
  return [{ runner, suspect, blocking: [runner], unseen: [], from: run.blockedSince, heardAt: run.since, weak: !suspect }];
}

export function possibleHolders(store: Store, waiters: FluxObject[]): Holder[] {
  const running = runners(store);
  const holds = [...running, ...waiters].flatMap((object) => (object.heldBy ?? []).map((id) => ({ id, object })));
  const held = Map.groupBy(holds, ({ id }) => id);
  let found: Unseen[] | undefined;
  const silent = (): Unseen[] => {
    found ??= silentKustomizations(store, waiters);
    return found;
  };
  return [
    ...store
      .openIncidents()
      .flatMap((incident) => fromIncident(store, incident, held.get(incident.id)?.map(({ object }) => object) ?? [], silent)),
    ...running.flatMap((runner) => fromRunner(store, runner)),
  ];
}
