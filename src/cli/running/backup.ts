import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import {
  type ClusterReport,
  type CommitDay,
  changeSchema,
  EXPIRED_HEADER,
  type Import,
  importSchema,
  MAX_IMPORTED_ENTRIES,
} from "../../api/schemas.ts";
import { countThatFits, slicesOf } from "../../history/slices.ts";
import type { Commit } from "../../incident/commit.ts";
import { checkFormat, type Incident } from "../../incident/incident.ts";
import { checked, Problem, parseJson } from "../../incident/problem.ts";
import type { Silence } from "../../incident/silence.ts";
import { type Change, entrySchema } from "../../incident/timeline.ts";
import { counted, listed } from "../../incident/words.ts";
import type { Client } from "../client.ts";
import { readLines } from "../lines.ts";
import { timelineOf } from "../reading/readers.ts";
import { jsonText, warn } from "../terminal.ts";

/** A line of an export is an incident with its timeline, or else a request of its own. */
type Line = Change | Import;

/** The first release wrote a timeline of any length on one line. */
const changeLineSchema = changeSchema.extend({ entries: z.array(entrySchema) });
const MAX_LINE_MIB = 256;

/** Counts what an export holds, for the person who waits for it. */
class Tally {
  readonly #incidents = new Set<string>();
  readonly #others = { silence: 0, commit: 0, "daily figure": 0 };

  add(line: Line): void {
    if ("incident" in line) return void this.#incidents.add(line.incident.id);
    for (const change of line.changes ?? []) this.add(change);
    this.#others.silence += line.silences?.length ?? 0;
    this.#others.commit += line.commits?.items.length ?? 0;
    this.#others["daily figure"] += line.commitDays?.length ?? 0;
  }

  toString(): string {
    const others = Object.entries(this.#others).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
    return listed([counted(this.#incidents.size, "incident"), ...others], others.length + 1);
  }
}

async function* commitLines(client: Client, cluster: string): AsyncGenerator<Line> {
  const commits = await Array.fromAsync(client.all<Commit>(`/v1/clusters/${cluster}/commits`, "commits", { limit: "100" }));
  while (commits.length > 0) yield { commits: { cluster, items: commits.splice(0, 100) } };
}

/** A very long timeline goes on in the next line. */
async function* linesOf(client: Client): AsyncGenerator<Line> {
  for (const status of [undefined, "merged"])
    for await (const incident of client.all<Incident>("/v1/incidents", "incidents", { status, limit: "100" }))
      yield* slicesOf({ incident, entries: await timelineOf(client, incident.id) }, MAX_IMPORTED_ENTRIES);
  const { silences } = await client.send<{ silences: Silence[] }>("GET", "/v1/silences");
  if (silences.length > 0) yield { silences };
  for await (const day of client.all<CommitDay>("/v1/commit-days", "commitDays")) yield { commitDays: [day] };
  for await (const { name, isKnown } of client.all<ClusterReport>("/v1/clusters", "clusters"))
    if (isKnown) yield* commitLines(client, name);
}

/** Writes incidents, silences, commits and the digest's figures of them, as JSON Lines. */
export async function exportHistory(client: Client, file = "-"): Promise<void> {
  const tally = new Tally();
  async function* texts(): AsyncGenerator<string> {
    for await (const line of linesOf(client)) {
      tally.add(line);
      yield `${jsonText(line)}\n`;
    }
  }
  if (file === "-") await pipeline(texts, process.stdout, { end: false });
  else {
    // An export that fails halfway must not replace the last good one.
    const partial = `${file}.partial`;
    await pipeline(texts, createWriteStream(partial))
      .then(() => rename(partial, file))
      .finally(() => rm(partial, { force: true }));
  }
  warn(`Exported ${tally}.`);
}

function parseLine(text: string): Line {
  const what = "Not a line of an export";
  const line = parseJson(text, what);
  const { incident } = Object(line);
  checkFormat("This incident", Number(incident?.format));
  return incident ? checked(changeLineSchema, line, what) : checked(importSchema, line, what);
}

/** Requests so small that the service has stored each one when it answers. */
async function* requestsOf(file: string): AsyncGenerator<Import> {
  const batch: Change[] = [];
  for await (const line of readLines(file, parseLine, MAX_LINE_MIB)) {
    if (!("incident" in line)) yield line;
    else
      for (const slice of slicesOf(line))
        if (batch.push(slice) > countThatFits(batch)) yield { changes: batch.splice(0, batch.length - 1) };
  }
  if (batch.length > 0) yield { changes: batch };
}

/** Can be run again: whatever is already there stays as it is. */
export async function importHistory(client: Client, file: string): Promise<void> {
  const [tally, expired] = [new Tally(), new Set<string>()];
  let hasBegun = false;
  try {
    for await (const request of requestsOf(file)) {
      const { headers } = await client.request("POST", "/v1/import", request);
      hasBegun = true;
      tally.add(request);
      for (const id of headers.get(EXPIRED_HEADER)?.split(",") ?? []) expired.add(id);
    }
  } catch (error) {
    throw error instanceof Problem && hasBegun
      ? new Problem(`${error.message}\n${tally} had been imported. It is safe to run the import again.`)
      : error;
  }
  warn(`Imported ${tally}.`);
  if (expired.size === 0) return;
  const [were, their, them] = expired.size === 1 ? ["was", "its", "it"] : ["were", "their", "them"];
  warn(
    `${counted(expired.size, "incident")} ${were} past ${their} retention, and will not be listed. To keep ${them}, raise \`retention\` and import again.`,
  );
}
