import { SECOND_MS } from "../incident/time.ts";

/** More inputs than this in one window are a burst, as when a commit wakes thousands of Kustomizations. */
const WINDOW_MS = 250;
const MAX_IN_WINDOW = 50;
const MAX_PUT_OFF_MS = 15 * SECOND_MS;

/** Timed work keeps inputs waiting, and in the middle of a burst its result would not last. So it yields to one, for a while. */
export class Burst {
  #windowAt = 0;
  #inWindow = 0;
  #seenAt = 0;
  #putOffAt: number | undefined;

  count(now: number): void {
    if (now - this.#windowAt >= WINDOW_MS) [this.#windowAt, this.#inWindow] = [now, 0];
    if (++this.#inWindow > MAX_IN_WINDOW) this.#seenAt = now;
  }

  /** When to ask again, if the work should not be done now. */
  putOffUntil(now: number): number | undefined {
    this.#putOffAt ??= now;
    if (now - this.#seenAt < 2 * WINDOW_MS && now - this.#putOffAt < MAX_PUT_OFF_MS) return now + 2 * WINDOW_MS;
    this.#putOffAt = undefined;
    return undefined;
  }
}
