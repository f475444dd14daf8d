// The reads of single objects and logs that follow a snapshot's lists. None of them may make it fail, or late.
import type { Unread } from "../flux/snapshot-envelope.ts";
import { Forbidden, type Reader } from "./kubernetes.ts";

const READS_AT_ONCE = 6;
const ALL_READS_MS = 15_000;
const ONE_READ_MS = 4000;

export class Reads {
  readonly #read: Reader;
  readonly #deadline = AbortSignal.timeout(ALL_READS_MS);
  readonly #unread = new Map<string, Unread>();

  constructor(read: Reader) {
    this.#read = read;
  }

  /** The permissions that were lacking. */
  get unread(): Unread[] {
    return [...this.#unread.values()];
  }

  /** Gives nothing where the read fails. What the role has refused once is not asked for again. */
  async get(path: string, { needs, text }: { needs?: Unread; text?: boolean } = {}): Promise<unknown> {
    const key = JSON.stringify(needs);
    if (this.#deadline.aborted || this.#unread.has(key)) return undefined;
    const signal = AbortSignal.any([this.#deadline, AbortSignal.timeout(ONE_READ_MS)]);
    return this.#read(path, { text, signal }).catch((error) => {
      if (error instanceof Forbidden && needs) this.#unread.set(key, needs);
    });
  }

  async each<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
    const queue = items.values();
    const worker = async (): Promise<void> => {
      for (const item of queue) await work(item);
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, worker));
  }
}
