import { refKey, sameRef } from "../../incident/ref.ts";
import { incidentsHolding, memberOf } from "../incidents/members.ts";
import { dependenciesOf, followSuspects, startWalk, suspectsOf } from "../roots/follow.ts";
import type { IncidentState, Member } from "../store/incident.ts";
import type { FluxObject, Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { HELD_UP_MS, SLOW_RUN_MS, WAVE_MS } from "../store/timings.ts";
import { stillSince } from "../store/trouble.ts";
import type { Explanation } from "./explain.ts";
import type { Holder } from "./holders.ts";
import { type Lead, leadOf, waitHasLapsed } from "./leads.ts";

// Who waits for which incident. These functions read the stored facts, and change nothing.

/** A waiter that very many incidents can explain is named only by those that began nearest to its wait. */
const MAX_AMONG = 6;

/** An incident that holds an object, and how that is known. */
export interface Hold extends Pick<Member, "link" | "via" | "checking" | "doubtful"> {
  incident: IncidentState;
}

export interface Verdict {
  holds: Hold[];
  /** Where no one incident holds it: those of which one does. */
  among?: IncidentState[];
}

/** Says whether a time has come. If it has not, another placement is made then. */
export type Due = (at: number) => boolean;

/** A Kustomization that is still checking something that fails is held by it, long before its own timeout. */
export function runnerVerdict(store: Store, runner: FluxObject, due: Due): Verdict | undefined {
  const { ref, run, sight } = runner;
  const walk = startWalk(store, ref, run?.since ?? 0);
  followSuspects(walk, ref, suspectsOf(runner));
  // One that does not wait for what it applied finishes at once.
  if (!run || walk.joins.length === 0 || !(sight?.awaits || due(run.since + SLOW_RUN_MS))) return undefined;
  const link = sight?.awaits ? "stated" : "inferred";
  const holds = walk.joins.flatMap(({ id, via, through = via }) =>
    store.incidents.all([id]).map((incident): Hold => ({ incident, link, via: through, checking: true })),
  );
  return { holds };
}

/**
 * Every commit makes dependents wait, one level after another. A wait means something once that wave has stopped.
 * `movedAt` is when anything that the waiter may wait for last moved.
 */
function outlastsWave({ state, seesProgress }: Store, { wait }: Waiter, movedAt: number, due: Due): boolean {
  if (!seesProgress && (state.missedHeartbeats ?? 0) >= 2) return wait.repeated === true;
  // What held it for long has moved on, so it may by now be in a health check of its own, which sends nothing.
  if (stillSince(wait) - wait.since >= HELD_UP_MS && wait.last.at <= stillSince(wait)) return false;
  const afterWave = Math.max(wait.last.at, movedAt) + WAVE_MS;
  // In a busy repository the waves never stop.
  return due(Math.max(stillSince(wait) + WAVE_MS, Math.min(afterWave, wait.since + HELD_UP_MS)));
}

export function nearest(holders: Holder[], { wait }: Waiter): IncidentState[] {
  const byNearness = holders.toSorted((a, b) => Math.abs(a.from - wait.since) - Math.abs(b.from - wait.since));
  return byNearness.flatMap(({ incident }) => incident ?? []).slice(0, MAX_AMONG);
}

/** The verdict on a waiter whose dependencies nothing has named. There is none while a wave may still free it. */
export function inferredVerdict(
  store: Store,
  waiter: Waiter,
  { pool, reachable, doubtful }: Explanation,
  movedAt: number,
  due: Due,
): Verdict | undefined {
  const [last] = incidentsHolding(store, waiter);
  const isOwn = last?.finding.kind === "wait";
  // Once an incident holds it, a mere wait or an unfinished run is no rival.
  const strong = last ? pool.filter(({ incident, weak }) => incident && !weak) : pool;
  // One that is not believed is only ever the rival of one that is.
  const rivals = strong.every((holder) => doubtful.includes(holder)) ? [] : strong;
  const incidents = nearest(rivals, waiter);
  // After a recovery, the waiters move on in a wave of their own.
  const inDoubt = last ? last.episode.releasedAt !== undefined : incidents.length > 0;
  if (inDoubt && !outlastsWave(store, waiter, movedAt, due)) return undefined;
  if (incidents.length > 1) return { holds: [], among: incidents };
  const stays = incidents.length === 0 && (isOwn || reachable.some(({ incident }) => incident === last));
  const incident = stays ? last : rivals.length === 1 ? incidents[0] : undefined;
  const doubts = incident?.finding.kind === "wait" ? nearest(doubtful, waiter).map(({ id }) => id) : undefined;
  return { holds: incident ? [{ incident, link: "inferred", doubtful: doubts }] : [] };
}

/** What keeps a dependency from being ready, apart from what it is stated to wait for itself. */
function holdsOn(store: Store, key: string, isStated: boolean): Hold[] {
  const dependency = store.objects.get(key);
  const rooted = store.ifOpen(store.roots.get(key));
  const own = [
    ...(dependency?.failsIn ?? []).flatMap(({ id }) => store.ifOpen(id) ?? []),
    ...(rooted?.finding.kind === "wait" ? [rooted] : []),
  ];
  const held = incidentsHolding(store, dependency).filter(({ finding }) => !isStated || finding.kind === "wait");
  return [...own, ...held].map((incident) => {
    const member = memberOf(store, incident, key);
    return { incident, link: member?.role === "waiting" && !member.checking ? member.link : "stated" };
  });
}

/** The verdicts on waiters whose dependencies are stated: each incident spreads from what it holds to what depends on that. */
export function statedVerdicts(store: Store, waiters: Waiter[]): Map<Waiter, Verdict> {
  const found = new Map(waiters.map((waiter) => [refKey(waiter.ref), new Map<IncidentState, Hold>()]));
  const edges = waiters
    .filter((waiter) => !waitHasLapsed(store, waiter))
    .flatMap((waiter) => dependenciesOf(waiter).map((ref) => ({ on: refKey(ref), key: refKey(waiter.ref) })));
  const dependents = Map.groupBy(edges, ({ on }) => on);
  const queue = [...dependents.keys()].flatMap((on) => holdsOn(store, on, found.has(on)).map((hold) => ({ on, hold })));
  for (const { on, hold } of queue)
    for (const { key } of dependents.get(on) ?? []) {
      if (found.get(key)?.has(hold.incident)) continue;
      found.get(key)?.set(hold.incident, hold);
      queue.push({ on: key, hold });
    }
  const leads = new Map<FluxObject, Lead>();
  return new Map(
    waiters.map((waiter) => {
      // A wait keeps its own incident until a failure explains it, or until the others move on and it is left at a dead end of its own.
      const isLeft = ({ finding, episode }: IncidentState): boolean => {
        const end =
          episode.releasedAt && (finding.deadEnd?.missing ?? finding.deadEnd?.cycle)
            ? leadOf(store, waiter, leads).end
            : undefined;
        return end?.deadEnd !== undefined && !sameRef(end.root, finding.root);
      };
      // The failure of one that is in a cycle comes around to itself, and cannot end while it waits.
      const comesAround = ({ id }: IncidentState): boolean =>
        Boolean(
          waiter.failsIn?.some((link) => link.id === id && !link.guess) && leadOf(store, waiter, leads).end?.deadEnd?.cycle,
        );
      const all = [...(found.get(refKey(waiter.ref))?.values() ?? [])].filter(
        ({ incident }) => !isLeft(incident) && !comesAround(incident),
      );
      const faults = all.filter(({ incident }) => incident.finding.kind === "fault");
      const own = incidentsHolding(store, waiter).filter((incident) => incident.finding.kind === "wait" && !isLeft(incident));
      const waits = own.length > 0 && all.length === 0 ? own.map((incident): Hold => ({ incident, link: "stated" })) : all;
      // No failure explains a dependency that does not exist, or a cycle.
      const deadEnds = own
        .filter(({ finding: { deadEnd } }) => deadEnd?.missing ?? deadEnd?.cycle)
        .map((incident): Hold => ({ incident, link: "stated" }));
      return [waiter, { holds: faults.length > 0 ? [...deadEnds, ...faults] : waits }];
    }),
  );
}
