import { backoffMs, MINUTE_MS } from "../incident/time.ts";
import type { Profile, Refusal } from "./destination.ts";
import type { Method } from "./reasons.ts";
import type { Pause, Tables } from "./tables.ts";

const POSTS_BEFORE_GATHERING = 5;

/** Keeps within a destination's limits, and away from one that is failing. */
export class Pace {
  readonly #tables: Tables;
  readonly #profile: Profile;

  constructor(tables: Tables, profile: Profile) {
    this.#tables = tables;
    this.#profile = profile;
  }

  get pause(): Pause | undefined {
    return this.#tables.pause.get(this.#profile.name);
  }

  /** When a call may next be made. */
  freeAt(method: Method | "find", channel = ""): number {
    const { freeAt } = this.#tables;
    return Math.max(freeAt.get(this.#profile.rate(method, channel).name) ?? 0, freeAt.get(`limited ${method}`) ?? 0);
  }

  isCrowded(channel: string | undefined, now: number): boolean {
    return this.#profile.gathers && this.#recentPosts(channel, now).length >= POSTS_BEFORE_GATHERING;
  }

  #recentPosts(channel = "", now: number): number[] {
    return (this.#tables.posts.get(channel) ?? []).filter((at) => now - at < MINUTE_MS);
  }

  /** A call was made, whatever came of it. */
  called(method: Method | "find", channel = "", now: number): void {
    const { calls, freeAt } = this.#tables;
    const { name, gapMs, atMost } = this.#profile.rate(method, channel);
    let at = now + gapMs;
    if (atMost) {
      const last = [...(calls.get(name) ?? []), now].slice(-atMost.calls);
      calls.put(name, last);
      if (last.length === atMost.calls) at = Math.max(at, Math.min(...last) + atMost.perMs);
    }
    if (at > now) freeAt.put(name, at);
  }

  posted(channel = "", now: number): void {
    if (this.#profile.gathers) this.#tables.posts.put(channel, [...this.#recentPosts(channel, now), now]);
  }

  succeeded(): void {
    if (this.pause) this.#tables.pause.delete(this.#profile.name);
  }

  failed(method: Method | "find", { message: error, remedy, retryAfterMs }: Refusal, now: number): void {
    const failures = (this.pause?.failures ?? 0) + 1;
    const until = now + (retryAfterMs ?? backoffMs(failures));
    const pause = (fields: Pick<Pause, "until" | "dead">): void =>
      this.#tables.pause.put(this.#profile.name, { ...fields, failures, error });
    // Edits and look-ups have limits of their own, which must not keep a new incident from being posted.
    if (remedy === "limited" && (method === "update" || method === "find")) this.#tables.freeAt.put(`limited ${method}`, until);
    else if (remedy === "dead") pause({ until, dead: true });
    else if (remedy === "unsure" || remedy === "later" || remedy === "limited") pause({ until });
    // A revoked key gets the same answer as one bad message. So the others go on at once, but the failure counts.
    else if ((remedy === "message" || remedy === "channel") && method !== "find") pause({ until: now });
  }
}
