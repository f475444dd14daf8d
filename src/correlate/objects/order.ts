import { EARLIEST_TIME } from "../../incident/time.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { CLOCK_TOLERANCE_MS, RETURN_AFTER_DELETION_MS } from "../store/timings.ts";
import type { Order } from "../store/trouble.ts";

export function compareOrder(a: Order, b: Order): number {
  return a.at - b.at || a.version - b.version;
}

/** An event's version is the object's at the start of its run, so one that ties with a snapshot is the newer. */
export function isLate(order: Order, decided: Order | undefined, outcome: boolean): boolean {
  if (!decided) return false;
  if (decided.sighted && order.version)
    return order.version < decided.version && order.at <= decided.at + (decided.sighted === "ready" ? CLOCK_TOLERANCE_MS : 0);
  return outcome ? compareOrder(order, decided) < 0 : compareOrder(order, decided) <= 0;
}

/** A check that was running goes on after a deletion. Only a new object, or a run that began long after, is a return. */
export function admit(store: Store, object: FluxObject, uid: string | undefined, at: number, runMs = 0): boolean {
  const replaced = Boolean(uid && object.uid && uid !== object.uid) && at >= (object.lastAt ?? at);
  if (replaced) Object.assign(object, { decided: undefined, version: undefined, uid });
  const { deletedAt, presumedDeleted } = object;
  if (deletedAt && (replaced ? at >= deletedAt : at - runMs > deletedAt + (presumedDeleted ? 0 : RETURN_AFTER_DELETION_MS)))
    store.setDeleted(object, undefined);
  object.uid ??= uid;
  return !object.deletedAt;
}

/** A time from the cluster, unless it is in the future or older than Flux. A wrong clock must not decide either. */
export function believedTime(time: number | undefined, latest: number): number {
  return time !== undefined && time >= EARLIEST_TIME && time <= latest ? time : latest;
}

/** Whether an input at `at` outranks the object's events by its time alone, as after etcd is restored to lower versions. */
export function outranksVersions({ lastAt = 0 }: FluxObject, at: number): boolean {
  return at > lastAt + CLOCK_TOLERANCE_MS;
}
