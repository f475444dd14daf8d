// What a row gives when it looks for its hazard in the specs.
import { itemRef } from "../flux/items.ts";
import type { FluxItem } from "../flux/snapshot.ts";
import { timeoutMsOf } from "../flux/timeouts.ts";
import type { Ref } from "../incident/ref.ts";
import { listed } from "../incident/words.ts";
import type { Cure, Subject } from "./facts.ts";

export const MAX_NAMES = 4;

/** A hazard that a row found in the specs. */
export interface Finding {
  item: FluxItem;
  /** A further object on which an annotation can accept it. */
  also?: Pick<FluxItem, "metadata">;
  /** What would happen. */
  summary: string;
  dependents: number;
  weight?: number;
  /** Tells it from the other hazards of the same id that the object can have. */
  about?: string;
  /** Called only for the findings that are listed. It is handed the object, which other cures may have changed. */
  cure: (item: FluxItem) => Cure;
}

/** What a row could not judge from its input. */
interface Doubt {
  reason: string;
  object?: Ref;
}

export type Findings = Iterable<Finding | Doubt>;

export function subjectOf(item: FluxItem): Subject {
  const { wait = false, healthCheckExprs: expressions, dependsOn } = item.spec ?? {};
  return {
    ref: itemRef(item),
    gate: { apiVersion: item.apiVersion, wait, expressions, dependsOn, timeoutMs: timeoutMsOf(item) },
  };
}

/** "a, b, c and 26 more". Only the first few are read. */
export function namesOf(refs: { name: string }[], total: number = refs.length): string {
  return listed(
    refs.slice(0, MAX_NAMES).map(({ name }) => name),
    MAX_NAMES - 1,
    total,
  );
}

/** One doubt for all the Kustomizations that a row cannot judge without knowing what they apply. */
export function unrendered(items: FluxItem[]): Doubt[] {
  const names = namesOf(items.map(({ metadata }) => metadata));
  return items.length > 0 ? [{ reason: `The input does not show what is applied by ${names}.` }] : [];
}
