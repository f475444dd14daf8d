import type { Controller } from "../../flux/controllers.ts";
import type { Workload } from "../../flux/workloads.ts";
import type { Ref } from "../../incident/ref.ts";
import { refKey } from "../../incident/ref.ts";
import { Table } from "../../rows/rows.ts";
import { relinkObjects } from "../objects/recover.ts";
import { operatorKey, operatorsTable } from "../roots/operators.ts";
import type { Store } from "../store/store.ts";
import { REGULAR_SNAPSHOTS } from "../store/timings.ts";

// Since when snapshots have shown a workload sick, an operator sick, or a controller down.

/** Without these, no deploy goes through or is heard of. Image automation is often scaled down on purpose. */
const NEEDED = /^(kustomize|helm|source|notification)-/;

function isDown(controller: Controller, all: Controller[]): boolean {
  const { name, up, replicas } = controller;
  return !up && (replicas > 0 || (NEEDED.test(name) && !all.some((other) => other.name === name && other.up)));
}

/** Keeps since when each workload has been sick, or each controller down. That is 0 where it was so from the first snapshots on. */
export function noteSickSince(
  store: Store,
  sick: Map<string, Workload>,
  controllers: Controller[],
  at: number,
): Map<string, number> {
  const table = new Table<number>(store.rows, "sick-since");
  const before = new Map(table.entries());
  const seenWell = (store.state.snapshot?.inRow ?? 0) >= REGULAR_SNAPSHOTS;
  const down = controllers.filter((controller) => isDown(controller, controllers)).map(({ ref }) => refKey(ref));
  const since = new Map([
    ...[...sick.keys()].map((key): [string, number] => [key, before.get(key) ?? (seenWell ? at : 0)]),
    ...down.map((key): [string, number] => [key, before.get(key) ?? at]),
  ]);
  for (const key of before.keys()) if (!since.has(key)) table.delete(key);
  for (const [key, time] of since) table.put(key, time);
  store.state.controllers = controllers.map(({ name, ref, workers }) => ({ name, ref, workers }));
  return since;
}

/** Keeps the operators that are sick, and links again what waits for the kinds of one that was not. */
export function noteOperators(store: Store, operators: Map<string, Ref>, sickSince: Map<string, number>): void {
  const table = operatorsTable(store);
  const before = new Set(table.keys());
  for (const [kind, ref] of operators) {
    const since = sickSince.get(refKey(ref));
    if (since === undefined) continue;
    table.put(kind, { ref, since });
    if (!before.delete(kind)) relinkObjects(store, store.set(`watchers:${operatorKey(kind)}`).keys());
  }
  for (const kind of before) table.delete(kind);
}
