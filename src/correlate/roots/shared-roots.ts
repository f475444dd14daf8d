import type { Fault } from "../../flux/fault.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { refKey } from "../../incident/ref.ts";
import { blockerKey } from "../incidents/finding.ts";
import type { End } from "../store/incident.ts";
import type { FluxObject } from "../store/object.ts";
import type { Walk } from "./follow.ts";

export function reasonKey(shared: NonNullable<Fault["shared"]>): string {
  return `reason:${fingerprint(shared.key)}`;
}

/** A fault of one object becomes a shared one when a second object fails for the very same reason. */
export function sharedEnd(walk: Walk, object: FluxObject, { shared, cause }: Fault): End | undefined {
  if (!shared) return undefined;
  const { store } = walk;
  walk.visited.add(reasonKey(shared));
  // Two rules of one webhook have one root, and are two incidents.
  const blocker = { ...shared.root, reason: fingerprint(shared.key) };
  const second = store
    .set(`watchers:${reasonKey(shared)}`)
    .keys(2)
    .some((key) => key !== refKey(object.ref));
  if (!second && !store.ifOpen(store.roots.get(blockerKey(blocker)))) return undefined;
  return { root: shared.root, blockers: [blocker], cause, confidence: "certain", guess: false };
}
