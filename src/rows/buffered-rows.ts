import type { Rows } from "./rows.ts";

/** One event after another reads the same rows of these, so they are kept in memory too, up to this many characters. */
const HOT_BUCKETS = ["cluster", "objects", "commits", "incidents"];
const MAX_HOT_LENGTH = 8_000_000;

/** By bucket and key. A row that is deleted has no value. */
type Writes = Map<string, Map<string, string | undefined>>;

/**
 * Holds a step's writes back until it has succeeded. A row is then written once however often it changed, and a routine
 * event, which changes one row, pays for no transaction.
 */
export class BufferedRows implements Rows {
  readonly #rows: Rows;
  readonly #transact: (work: () => void) => void;
  readonly #hot = new Map<string, string | undefined>();
  #hotLength = 0;
  #writes: Writes | undefined;

  constructor(rows: Rows, transact: (work: () => void) => void) {
    this.#rows = rows;
    this.#transact = transact;
  }

  /** All that `work` writes is kept, or none of it. */
  atomically<T>(work: () => T): T {
    if (this.#writes) return work();
    const writes: Writes = new Map();
    this.#writes = writes;
    try {
      const result = work();
      this.#commit(writes);
      return result;
    } finally {
      this.#writes = undefined;
    }
  }

  #commit(writes: Writes): void {
    const all = [...writes].flatMap(([bucket, rows]) => [...rows].map(([key, value]) => ({ bucket, key, value })));
    const write = (): void => {
      for (const { bucket, key, value } of all) {
        if (value === undefined) this.#rows.delete(bucket, key);
        else this.#rows.put(bucket, key, value);
      }
    };

    if (all.length > 1) this.#transact(write);
    else write();
    for (const { bucket, key, value } of all) if (HOT_BUCKETS.includes(bucket)) this.#keep(`${bucket} ${key}`, value);
  }

  #keep(name: string, value: string | undefined): void {
    const before = this.#hot.has(name) ? name.length + (this.#hot.get(name)?.length ?? 0) : 0;
    this.#hotLength += name.length + (value?.length ?? 0) - before;
    this.#hot.set(name, value);
    if (this.#hotLength <= MAX_HOT_LENGTH) return;
    this.#hot.clear();
    this.#hotLength = 0;
  }

  #write(bucket: string, key: string, value: string | undefined): void {
    this.atomically(() => this.#writes?.set(bucket, (this.#writes.get(bucket) ?? new Map()).set(key, value)));
  }

  get(bucket: string, key: string): string | undefined {
    const written = this.#writes?.get(bucket);
    if (written?.has(key)) return written.get(key);
    const name = HOT_BUCKETS.includes(bucket) ? `${bucket} ${key}` : undefined;
    if (name && this.#hot.has(name)) return this.#hot.get(name);
    const value = this.#rows.get(bucket, key);
    if (name) this.#keep(name, value);
    return value;
  }

  put(bucket: string, key: string, value: string): void {
    this.#write(bucket, key, value);
  }

  delete(bucket: string, key: string): void {
    this.#write(bucket, key, undefined);
  }

  list(bucket: string, limit?: number): [string, string][] {
    const written = this.#writes?.get(bucket);
    if (!written) return this.#rows.list(bucket, limit);
    const merged = new Map([...this.#rows.list(bucket, limit && limit + written.size), ...written]);
    const rows = [...merged].filter((row): row is [string, string] => row[1] !== undefined);
    return rows.sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, limit);
  }
}
