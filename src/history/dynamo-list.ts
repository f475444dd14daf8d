// Lists incidents from DynamoDB in a bounded number of requests.

import type { Incident, Summary } from "../incident/incident.ts";
import { INCIDENTS, type Item, incidentsIn, number, parsed } from "./dynamo-items.ts";
import { backOff, type DynamoRequests, type Query } from "./dynamo-requests.ts";
import { activeFloor, type Filter, fitsFilter, foundIn, type Page, type Paging, pageOf } from "./history.ts";
import { READ_BATCH } from "./slices.ts";
import { ACTIVITY_INDEX } from "./table.ts";

/** One read of incidents, newest first, and the id at which it stopped if there may be more. */
interface Read {
  items: Item[];
  lastId?: string;
}

/** Cloudflare's free plan allows 50 subrequests. A read is up to 1 MB. */
const MAX_INDEX_READS = 6;
const MAX_TABLE_READS = 16;

/** Asks the index for the summaries of what was active at or after a time. */
export function activity(since: number): Query {
  return {
    IndexName: ACTIVITY_INDEX,
    KeyConditionExpression: "pk = :pk AND activeUntil >= :since",
    ExpressionAttributeValues: { ":pk": INCIDENTS, ":since": number(since) },
  };
}

/** What the index says may fit, newest first. Gives nothing if the filter has no lower time, or too much has been active since. */
async function activeIds(table: DynamoRequests, filter: Filter, after: string, now: number): Promise<string[] | undefined> {
  const floor = activeFloor(filter);
  if (floor === undefined) return undefined;
  const ids = new Set<string>();
  for await (const { Items = [], LastEvaluatedKey } of table.pages(activity(floor), MAX_INDEX_READS)) {
    for (const summary of Items.flatMap((item) => parsed<Summary>(item, "summary", now)))
      if (summary.id < after && fitsFilter(summary, filter)) ids.add(summary.id);
    if (!LastEvaluatedKey) return [...ids].sort().reverse();
  }
  return undefined;
}

/** Walks the incidents, newest first. The first read is short, since most lists need no more. */
async function* readsBefore(table: DynamoRequests, id: string, limit: number): AsyncGenerator<Read> {
  for (let lastId: string | undefined = id, most: number | undefined = Math.max(limit + 1, 100); lastId; most = undefined) {
    const page = await table.page({
      KeyConditionExpression: "pk = :pk AND sk < :after",
      ExpressionAttributeValues: { ":pk": INCIDENTS, ":after": { S: lastId } },
      ScanIndexForward: false,
      ConsistentRead: true,
      Limit: most,
    });
    lastId = page.LastEvaluatedKey?.sk?.S;
    yield { items: page.Items ?? [], lastId };
  }
}

/** A read ends at the first id that DynamoDB left unprocessed. The next one asks for fewer, and a batch of one is never left. */
async function* readsOf(table: DynamoRequests, ids: string[], most: number): AsyncGenerator<Read> {
  for (let start = 0, shortfalls = 0; start < ids.length; ) {
    const batch = ids.slice(start, start + Math.max(1, Math.min(most, READ_BATCH) >> shortfalls));
    const items = await table.getBatch(INCIDENTS, batch);
    const firstLeft = batch.findIndex((id) => !items.has(id));
    const read = firstLeft < 0 ? batch : batch.slice(0, firstLeft);
    start += read.length;
    yield {
      items: read.map((id) => items.get(id)).filter((item) => item !== undefined),
      lastId: start < ids.length ? ids[start - 1] : undefined,
    };
    if (firstLeft >= 0) await backOff(shortfalls++);
  }
}

export async function listIncidents(
  table: DynamoRequests,
  filter: Filter,
  { limit, after = "~" }: Paging,
  now: number,
): Promise<Page<Incident>> {
  const ids = await activeIds(table, filter, after, now);
  const reads = ids ? readsOf(table, ids, filter.q ? READ_BATCH : limit + 1) : readsBefore(table, after, limit);
  const found: Incident[] = [];
  let count = 0;
  for await (const { items, lastId } of reads) {
    // The index can lag behind the table, so the whole filter is applied to what was read.
    const incidents = items.flatMap((item) => incidentsIn(item, now));
    found.push(...incidents.filter((incident) => fitsFilter(incident, filter)).flatMap((incident) => foundIn(incident, filter)));
    if (found.length > limit) break;
    if (++count >= MAX_TABLE_READS) return { items: found, after: lastId };
  }
  return pageOf(found, limit, ({ id }) => id);
}
