import { accessSync, constants, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Problem } from "../../incident/problem.ts";
import { SECOND_MS } from "../../incident/time.ts";

/** A service that was just told to stop gets this long to let go. */
const LOCK_WAIT_MS = 3 * SECOND_MS;
const SQLITE_BUSY = 5;

/** About what a new cluster's storage and the Hub's take. */
const LEAST_ROOM_BYTES = 256 * 1024;

/** SQLite's lock is the operating system's, so it ends with its process, even at `kill -9`. */
function lock(data: string): DatabaseSync {
  const database = new DatabaseSync(join(data, "lock"), { timeout: LOCK_WAIT_MS });
  database.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  return database;
}

function tryWriting(data: string): void {
  const probe = join(data, "probe");
  try {
    writeFileSync(probe, Buffer.alloc(LEAST_ROOM_BYTES), { flush: true });
  } finally {
    rmSync(probe, { force: true });
  }
  const state = join(data, "state");
  mkdirSync(state, { recursive: true });
  for (const name of ["", ...readdirSync(state, { recursive: true, encoding: "utf8" })])
    accessSync(join(state, name), constants.R_OK | constants.W_OK);
}

/** Takes the folder for this process alone, and refuses one that cannot be written. Gives the function that lets it go. */
export function claimDataFolder(data: string): () => void {
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    accessSync(data, constants.W_OK);
    const held = lock(data);
    tryWriting(data);
    return () => held.close();
  } catch (error) {
    const { errcode, message } = error as Error & { errcode?: number };
    throw new Problem(
      errcode === SQLITE_BUSY
        ? `The data folder ${data} is in use by another \`holdup serve\`. Stop that one, or choose another folder with --data.`
        : `The data folder ${data} cannot be written (${message}). Give it room and permission, or choose another with --data.`,
    );
  }
}
