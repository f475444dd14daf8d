// The terms that the invariants share.
import { refKey } from "../../../src/incident/ref.ts";
import { MINUTE } from "../../support/flux.ts";

export const PARENT = "Kustomization/flux-system/apps";
export const STUCK_AFTER = 5 * MINUTE;

/** Every event arrives. */
export const whole = ({ lossy, partial }) => !lossy && !partial;
export const rootOf = (incident) => refKey(incident.root);
export const lasts = (fault, now) => !(fault.repairedAt <= now);

/** By rule 4, what was learned of a Kustomization's dependencies is dropped when its spec changes. */
export const specChangedSince = ({ world, now }, key, since) =>
  world.cluster.objects.get(key)?.specChanges.some((at) => since < at && at <= now);

/** When one of its own victims first sent an error about it. A parent's timeout names only its children. */
export const reportedAt = (fault) => (fault.freezes ? undefined : fault.errors.find(({ key }) => key !== PARENT)?.at);

/** By rule 4, a failure that was first heard of after a wait began, or just before, is taken to explain it. */
export function mayPassFor(view, key, fault) {
  return reportedAt(fault) >= view.waitBeganAt.get(key) - STUCK_AFTER - 2 * MINUTE;
}

/** By rule 7, an incident ends when its check is taken away, though not as a recovery. */
export const flowsAgain = ({ now }, { victims }) => victims[0]?.checksDroppedAt <= now;
