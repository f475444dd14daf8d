import { isKustomization, refKey, refLabel } from "../incident/ref.ts";
import { earliest, SECOND_MS } from "../incident/time.ts";
import { counted, listed } from "../incident/words.ts";
import { type Explainer, explainers, explainWait, runners } from "./explain-wait.ts";
import { noteHolder } from "./finding.ts";
import { dependenciesOf, followSuspects, startWalk, suspectsOf } from "./follow.ts";
import type { Ledger } from "./ledger.ts";
import { hold, memberOf, noteBlocking, retract } from "./members.ts";
import { relinkObjects } from "./recover.ts";
import type { FluxObject, IncidentState, Member } from "./state.ts";
import { tellOfChanges } from "./story.ts";
import { openStuck, reviseWaitRoots, stuckNoSoonerThan, type Unexplained, type Waiter } from "./stuck.ts";
import { tell } from "./timeline.ts";

/** A sweep holds ingest up, so a large one is followed by a rest in proportion. */
const LARGE_SWEEP = 1000;
const REST_MS_PER_WAITER = 0.5;

/** One look at who waits for what. */
interface Sweep {
  ledger: Ledger;
  joined: Map<IncidentState, Waiter[]>;
  undecided: Map<IncidentState, number>;
  nextAt?: number;
}

function due(sweep: Sweep, at: number): boolean {
  if (at > sweep.ledger.now) sweep.nextAt = earliest(sweep.nextAt, at);
  return at <= sweep.ledger.now;
}

function holders(ledger: Ledger, object: FluxObject | undefined): IncidentState[] {
  return (object?.heldBy ?? []).flatMap((id) => ledger.openIncident(id) ?? []);
}

/** A Kustomization that is still checking something that fails is held by it, long before its own timeout. */
function placeRunners(sweep: Sweep): void {
  const { ledger } = sweep;
  for (const runner of runners(ledger)) {
    const { ref, run, sight } = runner;
    if (!run) continue;
    const walk = startWalk(ledger, ref, run.since);
    followSuspects(walk, ref, suspectsOf(runner));
    // One that does not wait for what it applied finishes at once.
    if (walk.joins.length === 0 || !(sight?.awaits || due(sweep, run.since + ledger.settings.settle * 0.8))) continue;
    for (const join of walk.joins) {
      const { id, through: via = join.via } = join;
      const incident = ledger.incidents.get(id) as IncidentState;
      if (hold(ledger, incident, runner, { link: sight?.awaits ? "stated" : "inferred", via, checking: true })) {
        if (runner.applied) tellOfChanges(ledger, incident, ref, run.changed, runner.applied);
        tell(ledger, incident, {
          at: run.since,
          type: "waiting",
          object: ref,
          text: `${refLabel(ref)} began a health check that waits for it.`,
        });
      }
      noteBlocking(ledger, incident, run);
      noteHolder(incident, runner, via);
    }
  }
}

function place(sweep: Sweep, incident: IncidentState, waiter: Waiter, link: Member["link"]): void {
  const { ledger } = sweep;
  for (const other of ledger.incidents.all(waiter.heldBy ?? []).filter(({ id }) => id !== incident.id)) {
    const inferred = memberOf(ledger, other, refKey(waiter.ref))?.link === "inferred";
    // A wait with no visible cause has found one. Or this incident was there all along, beside the one that got the blame.
    const found = other.status === "open" && other.finding.kind === "wait";
    if (found) ledger.thinned.set(other.id, { at: ledger.now, movedTo: incident.id });
    if (found || (inferred && link === "inferred" && incident.episode.since < (other.episode.releasedAt ?? 0)))
      retract(ledger, other, waiter);
  }
  if (!hold(ledger, incident, waiter, { link })) return;
  // Between commits a wait spreads one interval at a time, so what depends on this waiter may have run well until now.
  const { blocking } = incident.episode;
  if (blocking && blocking.latest < waiter.wait.since) {
    blocking.latest = waiter.wait.since;
    sweep.nextAt = ledger.now;
  }
  if (!sweep.joined.has(incident)) sweep.joined.set(incident, []);
  sweep.joined.get(incident)?.push(waiter);
}

/** Spreads each incident from what it holds to what is stated to depend on that. */
function placeStated(sweep: Sweep, waiters: Waiter[]): void {
  const { ledger } = sweep;
  const edges = waiters.flatMap((waiter) => dependenciesOf(waiter).map((ref) => ({ on: refKey(ref), waiter })));
  const dependents = Map.groupBy(edges, ({ on }) => on);
  const queue = new Set(dependents.keys());
  for (const key of queue) {
    queue.delete(key);
    const dependency = ledger.objects.get(key);
    const failing = (dependency?.failsIn ?? []).flatMap(({ id }) => ledger.openIncident(id) ?? []);
    const rooted = [ledger.openIncident(ledger.roots.get(key))].filter(
      (incident) => incident?.finding.kind === "wait",
    ) as IncidentState[];
    for (const incident of [...failing, ...rooted, ...holders(ledger, dependency)]) {
      const member = memberOf(ledger, incident, key);
      const link = member?.role === "waiting" && !member.checking ? member.link : "stated";
      for (const { waiter } of dependents.get(key) ?? []) {
        const before = waiter.heldBy?.includes(incident.id);
        place(sweep, incident, waiter, link);
        if (!before && dependents.has(refKey(waiter.ref))) queue.add(refKey(waiter.ref));
      }
    }
  }
}

/** Every commit makes dependents wait, one level after another. A wait means something once that wave has stopped. */
function outlastsWave(sweep: Sweep, { wait }: Waiter): boolean {
  const { state, quietMs, seesProgress } = sweep.ledger;
  if (!seesProgress && (state.missedHeartbeats ?? 0) >= 2) return wait.repeated === true;
  const afterWave = Math.max(wait.since, state.progressAt ?? 0) + quietMs;
  // In a busy repository the waves never stop.
  const longEnough = Math.max(wait.since + 3 * quietMs, (state.releaseAt ?? 0) + quietMs);
  return due(sweep, Math.min(afterWave, longEnough));
}

function infer(sweep: Sweep, all: Explainer[], waiter: Waiter): Explainer[] {
  const { ledger } = sweep;
  const [holder] = holders(ledger, waiter);
  const unexplained = holder?.finding.kind === "wait";
  const pool = explainWait(all, waiter, waiter.wait.since, holder !== undefined);
  const incidents = pool.flatMap(({ incident, weak }) => (incident && !(holder && weak) ? incident : []));
  const [first] = incidents;
  if (holder && (!first || (first === holder && incidents.length === 1))) hold(ledger, holder, waiter, { link: "inferred" });
  else if (first && (holder || outlastsWave(sweep, waiter))) {
    if (holder && !unexplained) retract(ledger, holder, waiter);
    if (pool.length === 1 || unexplained) place(sweep, first, waiter, "inferred");
    if (incidents.length > 1 && unexplained) retract(ledger, first, waiter);
    if (incidents.length > 1)
      for (const incident of incidents) sweep.undecided.set(incident, (sweep.undecided.get(incident) ?? 0) + 1);
  }
  return pool;
}

function tellOfWaiters({ ledger, joined }: Sweep): void {
  for (const [incident, all] of joined) {
    const waiters = all.filter(({ heldBy }) => heldBy?.includes(incident.id));
    if (waiters.length === 0) continue;
    const at = waiters.reduce((first, { wait }) => Math.min(first, wait.since), ledger.now);
    const noun = waiters.every(({ ref }) => isKustomization(ref)) ? "Kustomization" : "object";
    tell(ledger, incident, {
      at,
      type: "waiting",
      text: `${counted(waiters.length, noun)} began to wait: ${listed(
        waiters.map(({ ref }) => ref.name),
        8,
      )}.`,
    });
  }
}

/** Gives each waiter to the incident that holds it, and opens one for a wait that has lasted too long. */
export function sweepWaiters(ledger: Ledger): void {
  const { state } = ledger;
  // With no incident open, nothing can be decided before a wait may be stuck.
  if (ledger.now < stuckNoSoonerThan(ledger) && ledger.set("open").keys(1).length === 0) {
    state.sweepAt =
      ledger.set("pending").keys(1).length + ledger.set("placed").keys(1).length > 0 ? stuckNoSoonerThan(ledger) : undefined;
    return;
  }
  const sweep: Sweep = { ledger, joined: new Map(), undecided: new Map() };
  placeRunners(sweep);
  const keys = [...ledger.set("pending").keys(), ...(state.sweepAll ? ledger.set("placed").keys() : [])];
  state.sweepAll = undefined;
  state.sweepAt = undefined;
  state.restUntil = keys.length > LARGE_SWEEP ? ledger.now + Math.ceil(keys.length * REST_MS_PER_WAITER) : undefined;
  const waiters = ledger.objects
    .all(keys)
    .filter((object): object is Waiter => Boolean(object.wait) && !object.failure && !object.run);
  const stated = new Set(waiters.filter((waiter) => dependenciesOf(waiter).length > 0));

  const all = waiters.length > stated.size ? explainers(ledger) : [];
  const pools = new Map(
    waiters
      .filter((waiter) => !stated.has(waiter) && isKustomization(waiter.ref))
      .map((waiter) => [waiter, infer(sweep, all, waiter)]),
  );
  placeStated(sweep, [...stated]);
  const unexplained = waiters.filter((waiter) => isKustomization(waiter.ref) && holders(ledger, waiter).length === 0);
  const stuck = openStuck(
    ledger,
    unexplained.map((waiter): Unexplained => ({ waiter, pool: pools.get(waiter) })),
    (at) => due(sweep, at),
  );
  for (const [incident, founders] of stuck)
    for (const waiter of founders) place(sweep, incident, waiter, stated.has(waiter) ? "stated" : "inferred");
  reviseWaitRoots(ledger, (at) => due(sweep, at));

  for (const waiter of waiters) {
    const [to, from] = holders(ledger, waiter).length > 0 ? (["placed", "pending"] as const) : (["pending", "placed"] as const);
    ledger.set(to).put(refKey(waiter.ref), 1);
    ledger.set(from).delete(refKey(waiter.ref));
  }
  for (const incident of ledger.openIncidents()) incident.episode.undecided = sweep.undecided.get(incident);
  tellOfWaiters(sweep);
  relinkObjects(ledger, ledger.set("adrift").keys());
  ledger.wake("sweepAt", sweep.nextAt && Math.max(sweep.nextAt, ledger.now + SECOND_MS));
}
