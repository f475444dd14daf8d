import { type Rows, Table } from "../rows/rows.ts";
import type { Limits } from "./host.ts";

interface Account {
  /** The writes that were saved up after the last one, and its time. */
  saved: number;
  at: number;
  /** The host has asked for no call before this. */
  limitedUntil?: number;
}

/** Keeps within a host's limits. They count by user, and tokens do not show whose they are, so a host's repositories share one. */
export class Budget {
  readonly #table: Table<Account>;
  readonly #origin: string;
  readonly #limits: Limits;

  constructor(rows: Rows, origin: string, limits: Limits) {
    this.#table = new Table(rows, "host-budgets");
    this.#origin = origin;
    this.#limits = limits;
  }

  get #account(): Account {
    return this.#table.get(this.#origin) ?? { saved: 0, at: 0 };
  }

  #savedAt(now: number): number {
    const { saved, at } = this.#account;
    const { allowance } = this.#limits;
    return allowance ? Math.min(allowance.burst, saved + (now - at) / allowance.refillMs) : 0;
  }

  /** When a write can be made that leaves `reserve` writes saved up for what matters more. */
  refilledAt(reserve: number): number {
    const { saved, at } = this.#account;
    return at + Math.ceil((reserve + 1 - saved) * (this.#limits.allowance?.refillMs ?? 0));
  }

  freeAt(reserve: number): number {
    const { at, limitedUntil = 0 } = this.#account;
    return Math.max(at + this.#limits.gapMs, limitedUntil, this.refilledAt(reserve));
  }

  spend(now: number): void {
    if (this.#limits.gapMs > 0) this.#table.put(this.#origin, { ...this.#account, saved: this.#savedAt(now) - 1, at: now });
  }

  limit(until: number): void {
    this.#table.put(this.#origin, { ...this.#account, limitedUntil: until });
  }
}
