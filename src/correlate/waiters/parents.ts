import { refKey } from "../../incident/ref.ts";
import { relinkObjects } from "../objects/recover.ts";
import { findRoot } from "../roots/find-root.ts";
import { guessAt } from "../roots/follow.ts";
import { isForeign } from "../roots/through-waiters.ts";
import type { FluxObject, Waiter } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { HELD_UP_MS, WAVE_MS } from "../store/timings.ts";
import type { Standing } from "../store/trouble.ts";
import { standingOf, stillSince, withStanding } from "../store/trouble.ts";
import { explainWaits } from "./explain.ts";
import { readGraph } from "./graph.ts";
import { possibleHolders } from "./holders.ts";

// A parent's health check can list nothing but Kustomizations that wait. What holds them is then what it fails on.

/** What is behind waiters that no incident holds yet. It is nothing where they may be on their way, or are undecided. */
function behindOf(store: Store, parent: FluxObject, standing: Standing, waiters: FluxObject[]): NonNullable<Standing["behind"]> {
  const { since, lastAt, timeouts } = standing;
  const letGoAt = ({ heldBy = [], wait }: FluxObject): number =>
    Math.max(
      ...store.incidents.all(heldBy).map(({ episode }) => episode.releasedAt ?? 0),
      wait && stillSince(wait) - wait.since >= HELD_UP_MS ? stillSince(wait) : 0,
    );
  if (waiters.some((waiter) => letGoAt(waiter) >= lastAt - HELD_UP_MS)) return {};

  const listed = waiters.map((waiter) =>
    waiter.wait ? waiter : { ...waiter, wait: { since, last: { at: since, version: 0 } } },
  ) as Waiter[];
  const oldest = listed.reduce((first, waiter) => (waiter.wait.since < first.wait.since ? waiter : first));
  const others = possibleHolders(store, listed).filter(
    ({ incident, runner, from }) => isForeign(incident, parent) && runner !== parent && from <= lastAt,
  );
  const pool = explainWaits(store, others, listed, readGraph(store)).get(oldest)?.pool ?? [];
  const only = pool.length === 1 ? pool[0] : undefined;
  if (pool.some(({ incident }) => incident)) return { id: only?.incident?.id };
  // A check that ran out in the middle of a commit's wave is a failure only if the next one leads nowhere too.
  const inWave = lastAt - oldest.wait.since < WAVE_MS && !store.errorsOnly;
  if (inWave && (timeouts < 2 || parent.failsIn?.some(({ guess }) => !guess))) return {};
  return { end: only?.suspect ?? guessAt(oldest.ref, [oldest.ref], "dependency-not-ready", "unknown") };
}

/** Links each such parent again, now that its waiters have been placed. */
export function placeParents(store: Store): void {
  for (const parent of store.objects.all(store.set("fails-on-waiters").keys())) {
    const before = standingOf(parent.failure);
    // Each error is looked into once. With errors alone no waiter is ever placed, so there it is done each time.
    const [latest, ...others] = before.map((standing) => {
      const isDue = !standing.masked && (!standing.behind || store.errorsOnly);
      const waiters = isDue ? findRoot(store, parent, standing).waiters : [];
      return waiters.length > 0 ? { ...standing, behind: behindOf(store, parent, standing, waiters) } : standing;
    });
    if (!parent.failure || !latest) continue;
    parent.failure = withStanding(parent.failure, latest, others);
    const fresh = [latest, ...others].some(({ behind }, index) => behind && !before[index]?.behind);
    relinkObjects(store, [refKey(parent.ref)], fresh);
  }
}
