import { type FluxEvent, plainMetadata } from "../../flux/event.ts";
import { isFluxObject, refFromPath } from "../../flux/kinds.ts";
import { type Reading, readEvent } from "../../flux/read-event.ts";
import { groupOf } from "../../flux/snapshot.ts";
import { fingerprint } from "../../incident/fingerprint.ts";
import { isKustomization, refLabel } from "../../incident/ref.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { followEvent } from "../commits/inputs.ts";
import { noteCommit } from "../commits/revisions.ts";
import { addEntry } from "../incidents/timeline.ts";
import { creditLateCommit } from "../incidents/verdict.ts";
import { admit, believedTime, outranksVersions } from "../objects/order.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { SIGHT_LASTS_MS } from "../store/timings.ts";
import { hear } from "../timers/silent-cluster.ts";
import { noteSpoken } from "../timers/standstill.ts";
import { noteChanges, noteLaterCommit } from "./changes.ts";
import { decideHealth } from "./health.ts";
import { isFreeOfSecrets } from "./secrets.ts";

const MAX_SEEN = 8;
const MAX_DEPENDENCIES = 100;

/** Flux's own metadata, which is no use for routing. */
const BUILT_IN_METADATA = ["revision", "originRevision", "commit_status", "app-version", "oci-digest", "depends-on", "checksum"];

function noteMetadata(object: FluxObject, metadata: Record<string, string>): void {
  const own = Object.entries(metadata).filter(([key]) => !BUILT_IN_METADATA.includes(key));
  object.metadata = own.length > 0 ? Object.fromEntries(own) : undefined;
  if (object.sight) return;
  const paths = metadata["depends-on"]?.match(/[^\s,;"'[\]]+/g)?.slice(0, MAX_DEPENDENCIES);
  object.dependsOn = paths?.map((path) =>
    refFromPath(object.ref.kind, path.replace(/^(Kustomization|HelmRelease)\//, ""), object.ref.namespace),
  );
}

/** What an event tells whether or not it is late. */
function noteFacts(store: Store, object: FluxObject, reading: Reading, at: number, revision: string | undefined): void {
  const { state } = store;
  if (reading.type === "applied" || reading.type === "deleted") noteChanges(store, object, reading.changes, { at, revision });
  if (reading.type === "fetched" && revision && noteCommit(store, object, revision, reading, at)) {
    noteLaterCommit(store, object, revision, at);
    creditLateCommit(store, at);
  }
  if (!state.sendsHeartbeats && (reading.type === "passed" || (reading.type === "fetched" && object.commits))) {
    state.missedHeartbeats = Math.min(2, (state.missedHeartbeats ?? 0) + (reading.type === "passed" ? 2 : 1));
  }
  if (reading.type === "reconciled") {
    state.sendsHeartbeats = true;
    object.intervalMs = reading.intervalMs ?? object.intervalMs;
    const routine =
      !object.run &&
      !object.failure &&
      at - (object.applied?.at ?? 0) > (reading.runMs ?? 0) + SECOND_MS &&
      at !== object.ended?.at;
    if (routine && reading.runMs !== undefined)
      object.usualMs = Math.round(((object.usualMs ?? reading.runMs) * 3 + reading.runMs) / 4);
  }
  if (reading.type !== "rolled-back") return;
  if (object.failure && at >= object.failure.lastAt) object.failure.rolledBack = reading.how;
  for (const incident of store.incidents.all(object.failsIn?.map(({ id }) => id) ?? [])) {
    addEntry(store, incident, {
      at,
      type: "rollback",
      object: object.ref,
      fold: object.ref.name,
      text: `${refLabel(object.ref)} was ${reading.how === "rollback" ? "rolled back" : "uninstalled"}, which is no recovery.`,
    });
  }
}

export function onEvent(store: Store, event: FluxEvent): void {
  const { involvedObject, timestamp, reason, message } = event;
  const object = store.object(involvedObject);
  const print = fingerprint([timestamp, involvedObject.resourceVersion, reason, message, event.metadata]).slice(0, 8);
  if (object.seen?.includes(print)) return;
  object.seen = [...(object.seen ?? []).slice(1 - MAX_SEEN), print];

  const at = Math.floor(believedTime(Date.parse(timestamp), store.now) / SECOND_MS) * SECOND_MS;
  const order = { at, version: Number(involvedObject.resourceVersion) || 0 };
  const metadata = plainMetadata(event.metadata, object.revision);
  const reading = readEvent(event, isFreeOfSecrets(object, metadata.revision, store.state.snapshot?.observedAt));
  if (event.severity === "info") store.state.sendsInfo = true;
  object.heardAt = store.now;
  object.created = undefined;
  if (!isFluxObject(involvedObject)) object.group = groupOf(involvedObject.apiVersion ?? "") || undefined;
  store.state.firstHeardAt ??= store.now;
  if (store.now - (store.state.snapshot?.receivedAt ?? 0) > SIGHT_LASTS_MS) object.sight = undefined;

  const runMs = (reading.type === "failed" && reading.fault.durationMs) || 0;
  const lacked = object.missedSnapshots ?? object.presumedDeleted;
  if (lacked && reading.type !== "deleted" && at - runMs > (store.state.snapshot?.observedAt ?? 0))
    Object.assign(object, { unlisted: true, missedSnapshots: undefined, sight: undefined });
  const alive = admit(store, object, involvedObject.uid, at, runMs);
  if (at >= (object.lastAt ?? at)) noteMetadata(object, metadata);
  object.version = outranksVersions(object, at) ? order.version : Math.max(object.version ?? 0, order.version);
  object.lastAt = Math.max(object.lastAt ?? at, at);
  noteFacts(store, object, reading, at, metadata.revision);
  if (alive) decideHealth(store, object, reading, order, metadata.revision);
  followEvent(store, object, reading, at, metadata);
  if (isKustomization(object.ref)) noteSpoken(store);
  hear(store);
}
