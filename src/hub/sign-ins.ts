import { MINUTE_MS } from "../incident/time.ts";

export const MAX_FAILED_SIGN_INS = 30;
const WINDOW_MS = MINUTE_MS;

/** Past this many, failing addresses share one count: a guesser may have any number of them, or forge them. */
const MAX_FAILING_ADDRESSES = 20;
const MAX_KNOWN_ADDRESSES = 10_000;

/** Counts wrong tokens by address. It is in memory, since an object that is being guessed at is not idle. */
export class SignIns {
  readonly #known = new Set<string>();
  #failures = new Map<string, number>();
  #since = 0;

  /** Notes an attempt, and says whether its address may make one. A right token is refused too, or the limit would stop nobody. */
  allows(address: string, right: boolean, now: number): boolean {
    if (now - this.#since >= WINDOW_MS) {
      this.#failures = new Map();
      this.#since = now;
    }
    const own = this.#failures.size < MAX_FAILING_ADDRESSES || this.#failures.has(address) || this.#known.has(address);
    const key = own ? address : "others";
    const failures = this.#failures.get(key) ?? 0;
    const allowed = failures < MAX_FAILED_SIGN_INS;
    if (!right) this.#failures.set(key, failures + 1);
    else if (allowed && this.#known.size < MAX_KNOWN_ADDRESSES) this.#known.add(address);
    return allowed;
  }
}
