import { isRelease } from "../../flux/kinds.ts";
import { refKey } from "../../incident/ref.ts";
import type { FluxObject } from "../store/object.ts";
import type { Store } from "../store/store.ts";
import { debtsTo, updateDebts } from "./debts.ts";
import { debtsOf, importedOf, listsOf, listUnder, liveCommitsOf, logsOf, marksOf, summariesOf } from "./tables.ts";

function dropLog(store: Store, source: string): void {
  liveCommitsOf(store, source).clear();
  logsOf(store).delete(source);
}

/** Whether commits need an object however long it is quiet: it owes an outcome, or it is a release of a living Kustomization. */
export function isNeeded(store: Store, { ref, owner, deletedAt }: FluxObject): boolean {
  const lives = (key: string | undefined): boolean => store.objects.get(key) !== undefined && !store.objects.get(key)?.deletedAt;
  const owes = debtsOf(store)
    .get(refKey(ref))
    ?.some(({ by }) => by !== refKey(ref) && lives(by));
  return !deletedAt && (owes || (isRelease(ref) && lives(owner && refKey(owner))));
}

/** Deletes all that commits have stored of an object, and a source's commits. */
export function forgetObject(store: Store, object: FluxObject): void {
  const { ref, commits = [] } = object;
  for (const debt of debtsTo(store, object))
    updateDebts(store, refKey(debt.object), store.now, ({ by }) => by === refKey(ref) && "paid");
  for (const table of [debtsOf(store), listsOf(store)]) table.delete(refKey(ref));
  listUnder(store, object, []);
  if (commits.length === 0) return;
  dropLog(store, refKey(ref));
  for (const revision of commits) {
    const { source, others = {}, ...facts } = store.commits.get(revision) ?? { source: refKey(ref), at: 0 };
    const [heir, ...rest] = Object.entries({ [source]: facts.at, ...others }).filter(([key]) => key !== refKey(ref));
    if (heir)
      store.commits.put(revision, {
        ...facts,
        source: heir[0],
        at: heir[1],
        others: rest.length > 0 ? Object.fromEntries(rest) : undefined,
      });
    else store.commits.delete(revision);
  }
}

/** For a cluster that is forgotten, once its objects are. */
export function forgetCommits(store: Store): void {
  for (const source of logsOf(store).keys()) dropLog(store, source);
  for (const table of [store.commits, summariesOf(store), debtsOf(store), marksOf(store), importedOf(store)]) table.clear();
}
