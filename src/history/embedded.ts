import { type Incident, type Summary, summarize } from "../incident/incident.ts";
import type { Change, Entry } from "../incident/timeline.ts";
import { upgraded } from "../incident/upgrade.ts";
import {
  activeFloor,
  activeUntil,
  expiryOf,
  type Filter,
  fitsFilter,
  foundIn,
  type History,
  type Page,
  type Paging,
  pageOf,
  type TimelinePaging,
} from "./history.ts";

// Documents have a table of their own, so that a filter or the digest reads only short rows. Summaries have a rowid,
// since without one SQLite gives each row of over 1 KB a page to itself, and reads them several times more slowly.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS summaries (
    id TEXT PRIMARY KEY, version INTEGER NOT NULL, active_until INTEGER NOT NULL, expires_at INTEGER NOT NULL, summary TEXT NOT NULL
  );
  CREATE INDEX IF NOT EXISTS summaries_by_activity ON summaries (active_until);
  CREATE TABLE IF NOT EXISTS documents (id TEXT PRIMARY KEY, document TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS entries (id TEXT, key TEXT, entry TEXT NOT NULL, PRIMARY KEY (id, key)) WITHOUT ROWID;
`;

const AFTER_ALL_IDS = "~";

/** The Hub does nothing else while it searches, so a page ends after this many incidents. */
const MAX_SEARCHED = 10_000;

/** A word that the summary of every match has, so that SQLite can pass over the others unparsed. */
function wordOf({ root, cause, cluster }: Filter): string {
  const text = root ?? cause ?? (cluster?.includes(",") ? undefined : cluster) ?? "";
  return (text.match(/[\w.-]+/g) ?? []).reduce((longest, word) => (word.length > longest.length ? word : longest), "");
}

/** History in the Hub's own SQLite. */
export class EmbeddedHistory implements History {
  readonly #sql: SqlStorage;
  readonly #retentionMs: number;

  constructor(sql: SqlStorage, retentionMs: number) {
    this.#sql = sql;
    this.#retentionMs = retentionMs;
    sql.exec(SCHEMA);
  }

  *#read<T>(query: string, ...values: (string | number)[]): Generator<T> {
    for (const [json] of this.#sql.exec(query, ...values).raw<[string]>()) yield JSON.parse(json);
  }

  async put({ incident, entries }: Change): Promise<Entry[]> {
    const { id, version } = incident;
    for (const entry of entries) {
      this.#sql.exec(
        `INSERT INTO entries VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET entry = excluded.entry
         WHERE coalesce(entry ->> 'count', 1) < coalesce(excluded.entry ->> 'count', 1)`,
        id,
        entry.key,
        JSON.stringify(entry),
      );
    }
    const expiresAt = expiryOf(incident, this.#retentionMs);
    const asNew = "SELECT 1 FROM summaries WHERE id = ? AND (version, expires_at) >= (?, ?)";
    if (this.#sql.exec(asNew, id, version, expiresAt).toArray().length > 0) return [];
    const summary = JSON.stringify(summarize(incident));
    this.#sql.exec("REPLACE INTO summaries VALUES (?, ?, ?, ?, ?)", id, version, activeUntil(incident), expiresAt, summary);
    this.#sql.exec(
      "INSERT INTO documents VALUES (?, ?) ON CONFLICT DO UPDATE SET document = excluded.document",
      id,
      JSON.stringify(incident),
    );
    return [];
  }

  #document(id: string, now: number): Incident[] {
    return [
      ...this.#read<Incident>(
        "SELECT document FROM documents JOIN summaries USING (id) WHERE id = ? AND expires_at > ?",
        id,
        now,
      ),
    ].map(upgraded);
  }

  async get(id: string, now: number): Promise<Incident | undefined> {
    return this.#document(id, now)[0];
  }

  async list(filter: Filter, { limit, after = AFTER_ALL_IDS }: Paging, now: number): Promise<Page<Incident>> {
    const floor = activeFloor(filter);
    const [order, ...bounds] =
      floor === undefined
        ? ["id < ? ORDER BY id DESC", after]
        : ["active_until >= ? AND +id < ? ORDER BY +id DESC", floor, after];
    const query = `SELECT summary FROM summaries WHERE expires_at > ? AND instr(summary, ?) AND ${order}`;
    const candidates = this.#read<Summary>(query, now, wordOf(filter), ...bounds);
    const found: Incident[] = [];
    let searched = 0;
    for (const summary of candidates) {
      if (!fitsFilter(summary, filter)) continue;
      if (found.push(...this.#document(summary.id, now).flatMap((incident) => foundIn(incident, filter))) > limit) break;
      if (++searched >= MAX_SEARCHED) return { items: found, after: summary.id };
    }
    return pageOf(found, limit, ({ id }) => id);
  }

  async timeline(
    id: string,
    { limit, newestFirst, after = newestFirst ? AFTER_ALL_IDS : "" }: TimelinePaging,
  ): Promise<Page<Entry>> {
    const entries = this.#read<Entry>(
      `SELECT entry FROM entries WHERE id = ? AND ${newestFirst ? "key < ? ORDER BY key DESC" : "key > ? ORDER BY key"} LIMIT ?`,
      id,
      after,
      limit + 1,
    );
    return pageOf([...entries], limit, ({ key }) => key);
  }

  async activeSince(since: number, now: number): Promise<Summary[]> {
    const stored = [
      ...this.#read<Summary>("SELECT summary FROM summaries WHERE active_until >= ? AND expires_at > ?", since, now),
    ];
    // A summary of format 1 does not say whom the incident held.
    return stored.flatMap((summary) => (summary.held ? summary : this.#document(summary.id, now).map(summarize)));
  }

  async expire(now: number): Promise<void> {
    for (const table of ["entries", "documents", "summaries"]) {
      this.#sql.exec(`DELETE FROM ${table} WHERE id IN (SELECT id FROM summaries WHERE expires_at <= ?)`, now);
    }
  }
}
