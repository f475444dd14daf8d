import { createWriteStream } from "node:fs";
import { rename } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { changeSchema } from "../api/schemas.ts";
import type { Incident } from "../incident/incident.ts";
import { checked, Problem, parseJson } from "../incident/problem.ts";
import type { Change } from "../incident/timeline.ts";
import { counted } from "../incident/words.ts";
import type { Client } from "./client.ts";
import { readLines } from "./lines.ts";
import { timelineOf } from "./readers.ts";
import { warn } from "./terminal.ts";

const BATCH_INCIDENTS = 20;
const BATCH_BYTES = 2 * 1024 * 1024;

/** Writes history as JSON Lines: an incident and its timeline on each. */
export async function exportHistory(client: Client, file = "-"): Promise<void> {
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    for (const status of [undefined, "merged"]) {
      for await (const incident of client.all<Incident>("/v1/incidents", "incidents", { status, limit: "100" })) {
        yield `${JSON.stringify({ incident, entries: await timelineOf(client, incident.id) })}\n`;
        count++;
      }
    }
  }
  if (file === "-") await pipeline(lines, process.stdout, { end: false });
  else {
    // An export that fails halfway must not replace the last good one.
    await pipeline(lines, createWriteStream(`${file}.partial`));
    await rename(`${file}.partial`, file);
  }
  warn(`Exported ${counted(count, "incident")}.`);
}

/** Can be run again: an incident that is already there stays as it is. */
export async function importHistory(client: Client, file: string): Promise<void> {
  const what = "Not a line of an export";
  let batch: Change[] = [];
  let bytes = 0;
  let count = 0;
  const flush = async (): Promise<void> => {
    if (batch.length > 0) await client.send("POST", "/v1/import", { changes: batch });
    count += batch.length;
    batch = [];
    bytes = 0;
  };
  const parse = (line: string): Change => {
    bytes += line.length;
    return checked(changeSchema, parseJson(line, what), what);
  };
  try {
    for await (const change of readLines(file, parse))
      if (batch.push(change) >= BATCH_INCIDENTS || bytes >= BATCH_BYTES) await flush();
    await flush();
  } catch (error) {
    throw error instanceof Problem
      ? new Problem(`${error.message}\n${counted(count, "incident")} had been imported. It is safe to run the import again.`)
      : error;
  }
  warn(`Imported ${counted(count, "incident")}.`);
}
