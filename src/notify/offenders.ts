import { periodOf, weekAt } from "../digest/week.ts";
import type { Incident } from "../incident/incident.ts";
import { refKey } from "../incident/ref.ts";
import { iso } from "../incident/time.ts";
import { type Rows, Table } from "../rows/rows.ts";

/** Counts each root's episodes in the present week, so that a message can say "the third time this week". */
export class RepeatOffenders {
  readonly #roots: Table<{ week: string; episodes: Record<string, number> }>;

  constructor(rows: Rows) {
    this.#roots = new Table(rows, "offences");
  }

  /** Notes an incident's episodes, and gives their count together with those of its root's earlier incidents. */
  count({ id, cluster, root, episodes, status }: Incident, now: number, zone: string): number {
    const key = `${cluster}/${refKey(root)}`;
    const week = weekAt(now, zone);
    // Times in UTC sort as text does, which spares parsing hundreds of them.
    const from = iso(periodOf(week, zone).from).replace("Z", "");
    const before = this.#roots.get(key);
    const own = status === "merged" ? 0 : episodes.filter(({ startedAt }) => startedAt >= from).length;
    const all = { ...(before?.week === week ? before.episodes : {}), [id]: own };
    this.#roots.put(key, { week, episodes: all });
    return Object.entries(all).reduce((sum, [other, count]) => sum + (other <= id ? count : 0), 0);
  }

  /** Forgets past weeks. */
  tidy(now: number, zone: string): void {
    const week = weekAt(now, zone);
    for (const [key, root] of this.#roots.entries()) if (root.week !== week) this.#roots.delete(key);
  }
}
