import type { Rows } from "./rows.ts";

// With no rowid and no index, a write is one row written, which is what Cloudflare charges for.
const SCHEMA =
  "CREATE TABLE IF NOT EXISTS rows (bucket TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (bucket, key)) WITHOUT ROWID";

/** Rows in a Durable Object's SQLite. */
export class SqlRows implements Rows {
  readonly #sql: SqlStorage;

  constructor(sql: SqlStorage) {
    this.#sql = sql;
    sql.exec(SCHEMA);
  }

  get(bucket: string, key: string): string | undefined {
    const [row] = this.#sql.exec("SELECT value FROM rows WHERE bucket = ? AND key = ?", bucket, key).raw<[string]>();
    return row?.[0];
  }

  put(bucket: string, key: string, value: string): void {
    this.#sql.exec("INSERT INTO rows VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value", bucket, key, value);
  }

  delete(bucket: string, key: string): void {
    this.#sql.exec("DELETE FROM rows WHERE bucket = ? AND key = ?", bucket, key);
  }

  list(bucket: string, limit = -1): [string, string][] {
    return [
      ...this.#sql
        .exec("SELECT key, value FROM rows WHERE bucket = ? ORDER BY key LIMIT ?", bucket, limit)
        .raw<[string, string]>(),
    ];
  }
}
