import * as z from "zod";
import { isApplier, isRelease } from "../../flux/kinds.ts";
import { iso, timeSchema } from "../../incident/time.ts";
import { lastHeard } from "../store/heard.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { FIRST_EVENT_WITHIN_MS, UNKNOWN_INTERVAL_MS } from "../store/timings.ts";

const MAX_UNCOVERED = 100;

export const coverageSchema = z.object({
  lastHeardAt: timeSchema.nullable(),
  lastEventAt: timeSchema.nullable(),
  lastSnapshotAt: timeSchema.nullable(),
  objects: z.number(),
  openIncidents: z.number(),
  sends: z.enum(["nothing", "errors-only", "no-heartbeats", "no-heartbeats-yet", "everything"]),
  silent: z.boolean(),
  uncovered: z
    .array(z.object({ kind: z.string(), namespace: z.string() }))
    .describe("What exists, and has sent no event when it should have"),
});

/** What a cluster has been seen to send. */
export type Coverage = z.infer<typeof coverageSchema> & {
  /** When the last event came about each namespace. */
  heardIn: Record<string, string>;
};

/** A new Kustomization speaks within seconds, a new release when it is installed, and any Kustomization once in its interval. */
function isOverdue({ ref, created, knownAt, intervalMs, sight }: FluxObject, store: Store): boolean {
  const ageMs = store.now - knownAt;
  if (isRelease(ref)) return Boolean(created) && ageMs > FIRST_EVENT_WITHIN_MS.release;
  if (!isApplier(ref) || sight?.suspended) return false;
  return created
    ? ageMs > FIRST_EVENT_WITHIN_MS.applier
    : store.state.sendsHeartbeats === true && ageMs > 2 * (intervalMs ?? UNKNOWN_INTERVAL_MS);
}

function lastEventOf(objects: FluxObject[]): number {
  return objects.reduce((last, { heardAt = 0 }) => Math.max(last, heardAt), 0);
}

/** What a cluster that used to send heartbeats sends now. They have ended when every Kustomization that is well has let two intervals pass. */
function sendsSinceHeartbeats(objects: FluxObject[], clusterHeardAt: number): Coverage["sends"] {
  const well = objects.filter(({ ref, heardAt, failure, sight }) => isApplier(ref) && heardAt && !failure && !sight?.suspended);
  const endedBy = (time: number): boolean =>
    well.length > 0 && well.every(({ heardAt = 0, intervalMs = UNKNOWN_INTERVAL_MS }) => time - heardAt > 2 * intervalMs);
  if (endedBy(lastEventOf(objects.filter(({ failure }) => failure)))) return "errors-only";
  return endedBy(clusterHeardAt) ? "no-heartbeats" : "everything";
}

export function coverageOf(store: Store): Coverage {
  const { sendsInfo, sendsHeartbeats, missedHeartbeats = 0, snapshot, silentIncident } = store.state;
  const all = store.objects.scan();
  const objects = all.filter(({ deletedAt }) => !deletedAt);
  const heardAt = lastHeard(store, all);
  const eventAt = lastEventOf(all);
  const byNamespace = Map.groupBy(
    all.filter((object) => object.heardAt),
    ({ ref }) => ref.namespace ?? "",
  );
  const groups = [...Map.groupBy(objects, ({ ref }) => `${ref.kind}/${ref.namespace}`).values()];
  const mute = groups
    .filter((group) => group.every(({ heardAt }) => !heardAt))
    .flatMap((group) => group.find((object) => isOverdue(object, store)) ?? []);
  const withoutHeartbeats = missedHeartbeats >= 2 ? "no-heartbeats" : "no-heartbeats-yet";
  const withoutInfo = eventAt ? "errors-only" : "nothing";
  return {
    lastHeardAt: heardAt ? iso(heardAt) : null,
    lastEventAt: eventAt ? iso(eventAt) : null,
    lastSnapshotAt: snapshot ? iso(snapshot.receivedAt) : null,
    heardIn: Object.fromEntries([...byNamespace].map(([namespace, group]) => [namespace, iso(lastEventOf(group))])),
    objects: objects.length,
    openIncidents: store.set("open").keys().length,
    sends: sendsHeartbeats ? sendsSinceHeartbeats(objects, heardAt ?? 0) : sendsInfo ? withoutHeartbeats : withoutInfo,
    silent: silentIncident !== undefined,
    uncovered: mute.slice(0, MAX_UNCOVERED).map(({ ref }) => ({ kind: ref.kind, namespace: ref.namespace ?? "" })),
  };
}
