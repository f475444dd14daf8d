import { isRelease } from "../../flux/kinds.ts";
import { refLabel, sameRef } from "../../incident/ref.ts";
import { addEntry } from "../incidents/timeline.ts";
import { record } from "../incidents/verdict.ts";
import { chartOf } from "../roots/follow.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { clearFailure } from "./recover.ts";
import { abandon } from "./wait.ts";

/** The object no longer exists. */
export function remove(store: Store, object: FluxObject, at: number): void {
  if (object.deletedAt) return;
  const { ref } = object;
  store.setDeleted(object, at);
  object.sight = undefined;
  abandon(store, object, at);
  clearFailure(store, object, at, (incident) => {
    record(incident, sameRef(incident.finding.reporter?.ref, ref) ? "root-deleted" : "member-deleted");
    addEntry(store, incident, { at, type: "deleted", object: ref, text: `${refLabel(ref)} was deleted.` });
  });
  const chart = isRelease(ref) ? chartOf(store, ref) : undefined;
  if (chart?.ref.kind === "HelmChart") remove(store, chart, at);
}
