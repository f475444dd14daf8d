import { isKustomization, refKey } from "../../incident/ref.ts";
import type { Progress } from "../store/commit.ts";
import type { Store } from "../store/store.ts";
import { owe } from "./debts.ts";
import { setSources } from "./revisions.ts";
import { logsOf, reviewSoon } from "./tables.ts";

/** What 5d50aea kept on each object's row in place of the log of changes. */
interface ReleasedProgress extends Progress {
  unfinished?: { after?: string; revision: string; at: number; byOwner?: boolean; creates?: boolean }[];
  passedAt?: number;
  unchecked?: boolean;
}

/** Builds the log of changes and the listings from rows that an earlier release stored, once. Its commits' own rows need no change. */
export function upgradeCommits(store: Store): void {
  const { state } = store;
  if (state.commits?.due) return;
  state.commits = { due: {}, unsentDays: state.commits?.unsentDays };
  const objects = store.objects.all(store.objects.keys());
  const changes = objects.map((object) => {
    const { ref, ok, failure } = object;
    const { unfinished = [], passedAt, unchecked, ...rest }: ReleasedProgress = object.progress ?? {};
    const good = ok && { at: ok.at, beganAt: ok.runAt, revision: ok.revision };
    object.progress = { ...rest, good, failedAt: failure?.lastAt };
    if (isKustomization(ref)) setSources(store, object, rest.sources ?? []);
    return { object, unfinished };
  });
  for (const { object, unfinished } of changes) {
    const { ref, failure } = object;
    for (const { after, revision, at, byOwner, creates } of unfinished) {
      const by = byOwner ? object.owner : ref;
      // That release left a change on the row after it had let its commit go live.
      const { source = "", at: arrivedAt = 0 } = store.commits.get(revision) ?? {};
      const from = store.commits.get(after ?? "")?.at ?? 0;
      const isOpen = logsOf(store)
        .get(source)
        ?.rolling.some((each) => each.at > from && each.at <= arrivedAt && !each.liveAt);
      if (by && (isOpen || failure))
        owe(store, {
          by: refKey(by),
          after,
          revision,
          at,
          object: ref,
          kind: byOwner ? "spec" : "run",
          created: creates,
          failed: failure && true,
        });
    }
  }
  reviewSoon(store, logsOf(store).keys());
}
