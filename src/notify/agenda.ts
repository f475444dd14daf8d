import { earliest, HOUR_MS } from "../incident/time.ts";
import type { Tables } from "./tables.ts";

/** Most open threads only wait for a reminder. Those due later than this are kept apart, and read at most once in this time. */
const NEAR_MS = HOUR_MS;

/** When to look at each of a destination's threads next. */
export class Agenda {
  readonly #tables: Pick<Tables, "due" | "dueLater" | "firstLater">;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** The thread has changed. The look that follows sets its next time. */
  touch(id: string, now: number): void {
    const { due } = this.#tables;
    due.put(id, Math.min(now, due.get(id) ?? now));
  }

  /** Without a time, the thread is next looked at when it changes. */
  set(id: string, at: number | undefined, now: number): void {
    const { due, dueLater, firstLater } = this.#tables;
    const isFar = at !== undefined && at > now + NEAR_MS;
    const [into, other] = isFar ? [dueLater, due] : [due, dueLater];
    if (other.get(id) !== undefined) other.delete(id);
    if (at === undefined) into.delete(id);
    else into.put(id, at);
    if (isFar) firstLater.put("at", Math.min(at, firstLater.get("at") ?? at));
  }

  nextAt(): number | undefined {
    const { due, firstLater } = this.#tables;
    return due.values().reduce<number | undefined>((first, at) => earliest(first, at), firstLater.get("at"));
  }

  dueBy(now: number): string[] {
    const { due, dueLater, firstLater } = this.#tables;
    if ((firstLater.get("at") ?? Number.POSITIVE_INFINITY) <= now) {
      let first: number | undefined;
      for (const [id, at] of dueLater.entries())
        if (at > now + NEAR_MS) first = earliest(first, at);
        else this.set(id, Math.min(at, due.get(id) ?? at), now);
      if (first === undefined) firstLater.delete("at");
      else firstLater.put("at", first);
    }
    return due.entries().flatMap(([id, at]) => (at <= now ? id : []));
  }
}
