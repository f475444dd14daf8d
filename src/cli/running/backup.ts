import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { changeSchema, EXPIRED_HEADER, MAX_IMPORTED_ENTRIES } from "../../api/schemas.ts";
import { countThatFits, slicesOf } from "../../history/slices.ts";
import { FORMAT, type Incident } from "../../incident/incident.ts";
import { checked, Problem, parseJson } from "../../incident/problem.ts";
import { type Change, entrySchema } from "../../incident/timeline.ts";
import { counted } from "../../incident/words.ts";
import type { Client } from "../client.ts";
import { readLines } from "../lines.ts";
import { timelineOf } from "../reading/readers.ts";
import { jsonText, warn } from "../terminal.ts";

/** Version 0.1.0 wrote a timeline of any length on one line. */
const lineSchema = changeSchema.extend({ entries: z.array(entrySchema) });
const laterFormatSchema = z.object({ incident: z.object({ format: z.int().gt(FORMAT) }) });
const MAX_LINE_MIB = 256;

/** Writes history as JSON Lines: an incident and its timeline on each. A very long timeline goes on in the next line. */
export async function exportHistory(client: Client, file = "-"): Promise<void> {
  let count = 0;
  async function* lines(): AsyncGenerator<string> {
    for (const status of [undefined, "merged"]) {
      for await (const incident of client.all<Incident>("/v1/incidents", "incidents", { status, limit: "100" })) {
        const entries = await timelineOf(client, incident.id);
        for (const line of slicesOf({ incident, entries }, MAX_IMPORTED_ENTRIES)) yield `${jsonText(line)}\n`;
        count++;
      }
    }
  }
  if (file === "-") await pipeline(lines, process.stdout, { end: false });
  else {
    // An export that fails halfway must not replace the last good one.
    const partial = `${file}.partial`;
    await pipeline(lines, createWriteStream(partial))
      .then(() => rename(partial, file))
      .finally(() => rm(partial, { force: true }));
  }
  warn(`Exported ${counted(count, "incident")}.`);
}

function parseLine(text: string): Change {
  const what = "Not a line of an export";
  const line = parseJson(text, what);
  const format = laterFormatSchema.safeParse(line).data?.incident.format;
  if (format) throw new Problem(`incident.format is ${format}, and this release reads up to ${FORMAT}. Upgrade Holdup.`);
  return checked(lineSchema, line, what);
}

/** Batches so small that the service has stored each one when it answers. */
async function* batchesOf(file: string): AsyncGenerator<Change[]> {
  const batch: Change[] = [];
  for await (const change of readLines(file, parseLine, MAX_LINE_MIB)) {
    for (const slice of slicesOf(change)) if (batch.push(slice) > countThatFits(batch)) yield batch.splice(0, batch.length - 1);
  }
  if (batch.length > 0) yield batch;
}

/** Can be run again: an incident that is already there stays as it is. */
export async function importHistory(client: Client, file: string): Promise<void> {
  const [imported, expired] = [new Set<string>(), new Set<string>()];
  try {
    for await (const changes of batchesOf(file)) {
      const { headers } = await client.request("POST", "/v1/import", { changes });
      for (const { incident } of changes) imported.add(incident.id);
      for (const id of headers.get(EXPIRED_HEADER)?.split(",") ?? []) expired.add(id);
    }
  } catch (error) {
    throw error instanceof Problem && imported.size > 0
      ? new Problem(
          `${error.message}\n${counted(imported.size, "incident")} had been imported. It is safe to run the import again.`,
        )
      : error;
  }
  warn(`Imported ${counted(imported.size, "incident")}.`);
  if (expired.size === 0) return;
  const [were, their, them] = expired.size === 1 ? ["was", "its", "it"] : ["were", "their", "them"];
  warn(
    `${counted(expired.size, "incident")} ${were} past ${their} retention, and will not be listed. To keep ${them}, raise \`retention\` and import again.`,
  );
}
