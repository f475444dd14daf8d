import { DatabaseSync } from "node:sqlite";
import { SqlRows } from "../../src/rows/sql-rows.ts";

/** The Cluster object's own store, on the SQLite that comes with Node. */
export function sqlRows() {
  const database = new DatabaseSync(":memory:");
  const statements = new Map();
  const exec = (query, ...values) => {
    if (query.includes("CREATE")) return database.exec(query);
    if (!statements.has(query)) statements.set(query, database.prepare(query));
    const rows = statements.get(query).all(...values);
    return { raw: () => rows.map((row) => Object.values(row)) };
  };
  const reopen = () => new SqlRows({ exec });
  return { rows: reopen(), reopen, dump: () => JSON.stringify(database.prepare("SELECT * FROM all_rows").all()) };
}
