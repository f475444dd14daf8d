import type { Blocker } from "../../flux/fault.ts";
import { WORKLOAD_KINDS } from "../../flux/kinds.ts";
import type { Ref } from "../../incident/ref.ts";
import { sameRef } from "../../incident/ref.ts";
import { Table } from "../../rows/rows.ts";
import type { End } from "../store/incident.ts";
import type { Store } from "../store/store.ts";
import { CHANGE_TO_FAILURE_MS } from "../store/timings.ts";
import type { Standing } from "../store/trouble.ts";
import type { Walk } from "./follow.ts";

// An operator that snapshots show sick is the root of the waits for its kinds.

/** The sick operator of each kind, and since when it is sick. */
export function operatorsTable(store: Store): Table<{ ref: Ref; since: number }> {
  return new Table(store.rows, "operators");
}

export function operatorKey(kind: string): string {
  return `operator:${kind}`;
}

/** Gives the operator, where all of a health check's blockers are of its kinds. */
export function operatorEnd(walk: Walk, { since }: Standing, blockers: Blocker[]): End | undefined {
  const { store } = walk;
  if (!store.hasSnapshots) return undefined;
  const operators = blockers.map(({ kind, cause }) => {
    if (cause || WORKLOAD_KINDS.has(kind)) return undefined;
    walk.visited.add(operatorKey(kind));
    return operatorsTable(store).get(kind);
  });
  const [first] = operators;
  // A crash loop takes some minutes to show. A wait that is older than that has a reason of its own.
  if (!first || since < first.since - CHANGE_TO_FAILURE_MS || !operators.every((each) => sameRef(each?.ref, first.ref)))
    return undefined;
  const { ref: root } = first;
  const deadEnd = { operatorOf: blockers[0]?.kind };
  return {
    root,
    blockers: [{ ...root, status: "InProgress" }],
    cause: "workload-not-ready",
    confidence: "certain",
    guess: false,
    deadEnd,
  };
}
