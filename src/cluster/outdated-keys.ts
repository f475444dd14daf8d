import { DAY_MS, HOUR_MS } from "../incident/time.ts";
import { type Rows, Table } from "../rows/rows.ts";
import type { KeyStanding } from "./signatures.ts";

/** A sender's row is written no more often than this, so that a routine event still writes one row. */
const NOTED_EVERY_MS = HOUR_MS;

/** Once the current key is in use, a sender that has been quiet for this long is taken to have it too. */
const QUIET_MS = 3 * HOUR_MS;
const MAX_SENDERS = 1000;

/** The sender of snapshots. Each other sender is a namespace, since each can have a Secret of its own. */
export const AGENT = "(agent)";

export interface OutdatedKey {
  sender: string;
  key: Exclude<KeyStanding, "current">;
  at: number;
}

/** The senders in a cluster whose last signature was made with a key that they should give up. */
export class OutdatedKeys {
  readonly #table: Table<OutdatedKey>;
  /** The table, read once: every input looks here. */
  #known: Map<string, OutdatedKey> | undefined;

  constructor(rows: Rows) {
    this.#table = new Table(rows, "outdated-keys");
  }

  get #senders(): Map<string, OutdatedKey> {
    this.#known ??= new Map(this.#table.entries());
    return this.#known;
  }

  #drop(isGone: (use: OutdatedKey) => boolean): void {
    for (const { sender } of [...this.#senders.values()].filter(isGone)) {
      this.#table.delete(sender);
      this.#senders.delete(sender);
    }
  }

  note(sender: string, key: KeyStanding, now: number): void {
    const before = this.#senders.get(sender);
    if (key === "current") this.#drop((use) => use === before || now - use.at > QUIET_MS);
    else if (before?.key !== key || now - before.at >= NOTED_EVERY_MS) {
      this.#drop(({ at }) => now - at > DAY_MS);
      if (!before && this.#senders.size >= MAX_SENDERS) return;
      this.#table.put(sender, { sender, key, at: now });
      this.#senders.set(sender, { sender, key, at: now });
    }
  }

  all(): OutdatedKey[] {
    return [...this.#senders.values()];
  }

  clear(): void {
    this.#drop(() => true);
  }
}
