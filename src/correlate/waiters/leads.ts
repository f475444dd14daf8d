import { isKustomization, type Ref, refKey } from "../../incident/ref.ts";
import { dependenciesOf, guessAt, suspectsOf } from "../roots/follow.ts";
import type { End } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { stillSince } from "../store/trouble.ts";

const MAX_CYCLE = 20;

/** Where a wait whose dependencies are stated leads: to a run that has not finished, or else to what it cannot get past. */
export interface Lead {
  runner?: FluxObject;
  end?: End;
  /** When anything on the way last moved. */
  movedAt: number;
}

/** A release does not say when its wait ends. One whose dependency has succeeded since it last spoke has probably moved on. */
export function waitHasLapsed(store: Store, { ref, wait }: FluxObject): boolean {
  return wait !== undefined && !isKustomization(ref) && (store.find(wait.on)?.ok?.at ?? 0) > wait.last.at && !store.hasSnapshots;
}

function deadEnd(root: Ref, why?: End["deadEnd"]): End {
  return { ...guessAt(root, [root], "dependency-not-ready", "certain"), deadEnd: why };
}

/** The same cycle has the same root, from wherever it is entered. */
function cycleEnd(members: FluxObject[]): End {
  const keys = members.map(({ ref }) => refKey(ref));
  const first = keys.indexOf(keys.toSorted()[0] ?? "");
  const cycle = [...members.slice(first), ...members.slice(0, first)].map(({ ref }) => ref);
  return deadEnd(cycle[0] as Ref, { cycle: cycle.slice(0, MAX_CYCLE) });
}

/** One step along a chain: the next object that is not ready, or how the chain ends. */
function stepFrom(store: Store, object: FluxObject): { next: FluxObject } | Omit<Lead, "movedAt"> {
  const { ref, wait, run } = object;
  const refs = run ? suspectsOf(object).filter(isKustomization) : dependenciesOf(object);
  const others = refs.flatMap((other) => store.find(other) ?? []).filter(({ deletedAt }) => !deletedAt);
  const suspended = others.find(({ sight }) => sight?.suspended);
  if (wait?.missing && wait.on) return { end: deadEnd(wait.on, { missing: true }) };
  if (suspended) return { end: deadEnd(suspended.ref) };
  const next = others.find((other) => other.run ?? (other.wait && !waitHasLapsed(store, other)));
  if (next) return { next };
  if (run) return { runner: object };
  if (wait?.readyExpr) return { end: deadEnd(ref, { readyExpr: ref }) };
  const mute = refs.find((other) => (store.find(other)?.ok?.at ?? 0) < (wait?.since ?? 0));
  return { end: mute && guessAt(mute, [mute], "dependency-not-ready") };
}

/** `known` keeps what earlier calls found, so that a long chain is walked once. */
export function leadOf(store: Store, waiter: FluxObject, known: Map<FluxObject, Lead>): Lead {
  const path = new Set<FluxObject>();
  let object = waiter;
  let lead = known.get(object);
  while (!lead) {
    path.add(object);
    const step = stepFrom(store, object);
    if (!("next" in step)) lead = { ...step, movedAt: store.find(step.end?.root)?.wait?.movedAt ?? 0 };
    else if (path.has(step.next)) lead = { end: cycleEnd([...path].slice([...path].indexOf(step.next))), movedAt: 0 };
    else {
      object = step.next;
      lead = known.get(object);
    }
  }
  for (const passed of [...path].reverse()) {
    lead = { ...lead, movedAt: Math.max(lead.movedAt, passed.wait ? stillSince(passed.wait) : 0) };
    known.set(passed, lead);
  }
  return lead;
}
