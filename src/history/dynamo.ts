import type { Incident, Summary } from "../incident/incident.ts";
import { MINUTE_MS } from "../incident/time.ts";
import type { Change, Entry } from "../incident/timeline.ts";
import { Unfinished } from "../incident/unfinished.ts";
import { entryItem, INCIDENTS, type Item, incidentItem, incidentsIn, number, parsed, timelinePartition } from "./dynamo-items.ts";
import { activity, listIncidents } from "./dynamo-list.ts";
import { backOff, DynamoRequests } from "./dynamo-requests.ts";
import { type Filter, type History, type Page, type Paging, pageOf, type TimelinePaging } from "./history.ts";
import { MAX_READ_REQUESTS, WRITE_BATCH } from "./slices.ts";
import { type DynamoSettings, TTL_ATTRIBUTE } from "./table.ts";

/** History in one DynamoDB table. */
export class DynamoHistory implements History {
  readonly #table: DynamoRequests;
  readonly #retentionMs: number;
  /** Reads of `activeSince` that took more than one invocation's requests, by their time. */
  readonly #unfinished = new Map<number, { summaries: Summary[]; next: Item; at: number }>();
  /** The writes in a row of which DynamoDB left a part unprocessed. */
  #shortfalls = 0;

  constructor(settings: DynamoSettings, retentionMs: number) {
    this.#table = new DynamoRequests(settings);
    this.#retentionMs = retentionMs;
  }

  /** Gives the keys of the entries that were left unprocessed. A batch takes no conditions, so what is there is read first. */
  async #putEntries(incident: Incident, entries: Entry[], now: number): Promise<string[]> {
    const countOf = ({ count = 1 }: Entry): number => count;
    const latest = new Map(entries.toSorted((a, b) => countOf(a) - countOf(b)).map((entry) => [entry.key, entry]));
    const stored = await this.#table.getBatch(timelinePartition(incident.id), [...latest.keys()]);
    const left = [...latest.keys()].filter((key) => !stored.has(key));
    const newer = [...latest.values()]
      .filter(({ key }) => stored.has(key))
      .filter((entry) => parsed<Entry>(stored.get(entry.key), "entry", now).every((before) => countOf(before) < countOf(entry)))
      .map((entry) => entryItem(incident, entry, this.#retentionMs));
    while (newer.length > 0) left.push(...(await this.#table.putBatch(newer.splice(0, WRITE_BATCH))));
    return left;
  }

  async put({ incident, entries }: Change, now: number): Promise<Entry[]> {
    const left = entries.length > 0 ? await this.#putEntries(incident, entries, now) : [];
    const item = incidentItem(incident, this.#retentionMs);
    await this.#table.putIf({
      Item: item,
      ConditionExpression: `attribute_not_exists(pk) OR version < :version OR (version = :version AND ${TTL_ATTRIBUTE} < :expiry)`,
      ExpressionAttributeValues: { ":version": number(incident.version), ":expiry": item[TTL_ATTRIBUTE] ?? number(0) },
    });
    if (left.length > 0) await backOff(this.#shortfalls++);
    else this.#shortfalls = 0;
    return entries.filter(({ key }) => left.includes(key));
  }

  async get(id: string, now: number): Promise<Incident | undefined> {
    return incidentsIn(await this.#table.get(INCIDENTS, id), now)[0];
  }

  list(filter: Filter, paging: Paging, now: number): Promise<Page<Incident>> {
    return listIncidents(this.#table, filter, paging, now);
  }

  async timeline(
    id: string,
    { limit, newestFirst, after = newestFirst ? "~" : "!" }: TimelinePaging,
    now: number,
  ): Promise<Page<Entry>> {
    const range = {
      KeyConditionExpression: `pk = :pk AND sk ${newestFirst ? "<" : ">"} :after`,
      ScanIndexForward: !newestFirst,
      ExpressionAttributeValues: { ":pk": timelinePartition(id), ":after": { S: after } },
    };
    const entries: Entry[] = [];
    let lastKey: string | undefined;
    for await (const page of this.#table.pages({ ...range, ConsistentRead: true, Limit: limit + 1 }, MAX_READ_REQUESTS)) {
      lastKey = page.LastEvaluatedKey?.sk?.S;
      if (entries.push(...(page.Items ?? []).flatMap((item) => parsed<Entry>(item, "entry", now))) > limit)
        return pageOf(entries, limit, ({ key }) => key);
    }
    return { items: entries, after: lastKey };
  }

  async activeSince(since: number, now: number): Promise<Summary[]> {
    for (const [key, { at }] of this.#unfinished) if (now - at > MINUTE_MS) this.#unfinished.delete(key);
    let { summaries = [], next } = this.#unfinished.get(since) ?? {};
    this.#unfinished.delete(since);
    for await (const page of this.#table.pages({ ...activity(since), ExclusiveStartKey: next }, MAX_READ_REQUESTS)) {
      summaries = summaries.concat((page.Items ?? []).flatMap((item) => parsed<Summary>(item, "summary", now)));
      next = page.LastEvaluatedKey;
    }
    // One that changed meanwhile has moved in the index, and can have been read twice.
    if (!next) return [...new Map(summaries.map((summary) => [summary.id, summary])).values()];
    this.#unfinished.set(since, { summaries, next, at: now });
    throw new Unfinished("History has more incidents for this time than one request can read. Ask again, and it goes on.", 503);
  }

  /** The table's TTL does this. */
  async expire(): Promise<void> {}
}
