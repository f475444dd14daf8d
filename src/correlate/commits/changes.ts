import { holdsValues } from "../../flux/charts.ts";
import { isApplier, isRelease, isSource, WORKLOAD_KINDS } from "../../flux/kinds.ts";
import type { Applied } from "../../flux/read-event.ts";
import { isKustomization, refKey, sameRef } from "../../incident/ref.ts";
import { MINUTE_MS } from "../../incident/time.ts";
import type { Change, Debt } from "../store/commit.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { BURST_MS, MOMENT_MS, OUTCOME_DUE_MS } from "../store/timings.ts";
import { changeOf, debtsTo, isCovered, owe, settleAround, updateDebts } from "./debts.ts";
import { oweAction, passOn, releasesUsing } from "./releases.ts";
import { arrivalsOf } from "./revisions.ts";
import { debtsOf, listsOf, logsOf, progressOf } from "./tables.ts";

// What a list of changes makes each object owe.

const MAX_LISTS = 5;
const MAX_LISTED_CHANGES = 500;

export function noteList(store: Store, applier: string, change: Change, changed: string[] | undefined): void {
  const lists = listsOf(store).get(applier) ?? [];
  const same = lists.find(({ revision }) => revision === change.revision);
  const all = changed && [...new Set([...(same?.changed ?? []), ...changed])].slice(0, MAX_LISTED_CHANGES);
  listsOf(store).put(applier, [...lists.filter((list) => list !== same), { ...change, changed: all }].slice(-MAX_LISTS));
}

function markChanging(store: Store, { after, revision }: Change): void {
  for (const [source, to] of Object.entries(arrivalsOf(store, revision))) {
    const [log, from = 0] = [logsOf(store).get(source), arrivalsOf(store, after)[source]];
    for (const commit of log?.rolling ?? []) if (commit.at > from && commit.at <= to) commit.changes = true;
    if (log) logsOf(store).put(source, log);
  }
}

function oweFor(store: Store, applier: FluxObject, { ref, action }: Applied, change: Change): void {
  const [key, object, owner] = [refKey(ref), store.find(ref), progressOf(applier)];
  const debt: Debt = {
    ...change,
    object: ref,
    kind: "spec",
    appliedBy: refKey(applier.ref),
    created: action === "created" || undefined,
  };
  if (holdsValues(ref))
    for (const release of releasesUsing(store, ref)) {
      const readAt = change.at + (release.intervalMs ?? OUTCOME_DUE_MS) + MINUTE_MS;
      oweAction(store, release, { ...change, kind: "input", via: ref, readAt });
    }
  else if (WORKLOAD_KINDS.has(ref.kind)) {
    // What a check once found wrong with it is not so of its new spec.
    updateDebts(store, key, change.at, () => (store.hasSnapshots ? undefined : "paid"));
    if (store.hasSnapshots && !owner.remote && !isCovered(owner, key, change.at)) owe(store, debt);
  } else if (!object || owner.remote) return;
  else if (isRelease(ref)) oweAction(store, object, debt);
  else if (isApplier(ref) || isSource(ref)) {
    const progress = progressOf(object);
    if (!debt.created && change.at > (progress.specAt ?? 0)) {
      if ((progress.coversAt ?? 0) <= (progress.specAt ?? 0) + MOMENT_MS) progress.covers = undefined;
      progress.specAt = change.at;
    }
    if (debt.created && isKustomization(ref)) progress.createdAfter = change.after;
    owe(store, debt);
    passOn(store, object);
    settleAround(store, object, change.at);
  }
}

/**
 * Takes a list of changes. They came with the applier's own new revision, if it has one, and with any change to the
 * applier itself that it is still working on.
 */
export function noteChanges(store: Store, applier: FluxObject, changes: Applied[], at: number, own: Change | undefined): void {
  const { changed } = progressOf(applier);
  const inherited = (debtsOf(store).get(refKey(applier.ref)) ?? []).filter(({ kind, failed }) => kind === "spec" && !failed);
  const recent = changed && at - changed.at <= BURST_MS ? [changed] : [];
  const causes = [...(inherited.length > 0 ? inherited : recent), ...(own ? [own] : [])].map((cause) => ({
    ...changeOf(cause),
    at,
  }));
  debtsTo(store, applier);
  const kept = changes.filter(({ ref, action }) => action !== "deleted" && !sameRef(ref, applier.ref));
  for (const { ref, action } of changes) if (action === "deleted") updateDebts(store, refKey(ref), at, () => "paid");
  for (const applied of kept) for (const cause of causes) oweFor(store, applier, applied, cause);
  const telling = kept.filter(({ ref }) => isRelease(ref) || holdsValues(ref) || WORKLOAD_KINDS.has(ref.kind));
  for (const each of causes) markChanging(store, each);
  const cause = causes.at(-1);
  if (cause)
    noteList(
      store,
      refKey(applier.ref),
      cause,
      telling.map(({ ref }) => refKey(ref)),
    );
}
