import type { Rows } from "./rows.ts";

/**
 * Cloudflare charges for rows written. In a table with no rowid and no index, each write is one. But a search of such a table
 * reads the whole of every row that it passes, so long values have a table with a rowid, where only a new or a deleted row costs two.
 */
const MAX_SHORT_LENGTH = 500;

const COLUMNS = "(bucket TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (bucket, key))";

// A row is in one table at a time.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS rows ${COLUMNS} WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS long_rows ${COLUMNS};
  CREATE TRIGGER IF NOT EXISTS row_grew AFTER INSERT ON long_rows
    BEGIN DELETE FROM rows WHERE bucket = new.bucket AND key = new.key; END;
  CREATE TRIGGER IF NOT EXISTS row_shrank AFTER INSERT ON rows
    BEGIN DELETE FROM long_rows WHERE bucket = new.bucket AND key = new.key; END;
  CREATE VIEW IF NOT EXISTS all_rows AS SELECT * FROM rows UNION ALL SELECT * FROM long_rows;
`;

/** Rows in a Durable Object's SQLite. */
export class SqlRows implements Rows {
  readonly #sql: SqlStorage;

  constructor(sql: SqlStorage) {
    this.#sql = sql;
    sql.exec(SCHEMA);
  }

  get(bucket: string, key: string): string | undefined {
    const [row] = this.#sql.exec("SELECT value FROM all_rows WHERE bucket = ? AND key = ?", bucket, key).raw<[string]>();
    return row?.[0];
  }

  put(bucket: string, key: string, value: string): void {
    const table = value.length > MAX_SHORT_LENGTH ? "long_rows" : "rows";
    this.#sql.exec(`INSERT INTO ${table} VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value`, bucket, key, value);
  }

  delete(bucket: string, key: string): void {
    for (const table of ["rows", "long_rows"])
      if (this.#sql.exec(`DELETE FROM ${table} WHERE bucket = ? AND key = ?`, bucket, key).rowsWritten > 0) return;
  }

  list(bucket: string, limit = -1): [string, string][] {
    return [
      ...this.#sql
        .exec("SELECT key, value FROM all_rows WHERE bucket = ? ORDER BY key LIMIT ?", bucket, limit)
        .raw<[string, string]>(),
    ];
  }
}
