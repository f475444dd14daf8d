import type { Incident, Summary } from "../incident/incident.ts";
import type { Change, Entry } from "../incident/timeline.ts";
import { entryItem, INCIDENTS, incidentItem, incidentsIn, number, parsed, timelinePartition } from "./dynamo-items.ts";
import { activity, listIncidents } from "./dynamo-list.ts";
import { DynamoRequests, type Query } from "./dynamo-requests.ts";
import { type Filter, type History, type Page, type Paging, pageOf } from "./history.ts";
import { type DynamoSettings, TTL_ATTRIBUTE } from "./table.ts";

/** History in one DynamoDB table. */
export class DynamoHistory implements History {
  readonly #table: DynamoRequests;
  readonly #retentionMs: number;

  constructor(settings: DynamoSettings, retentionMs: number) {
    this.#table = new DynamoRequests(settings);
    this.#retentionMs = retentionMs;
  }

  async *#query<T>(query: Query, attribute: string, now: number): AsyncGenerator<T> {
    for await (const page of this.#table.pages(query)) {
      for (const item of page.Items ?? []) yield* parsed<T>(item, attribute, now);
    }
  }

  /** A batch of writes takes no conditions, so the entries that are there are read first. The Hub is their only writer. */
  async #newerEntries(id: string, entries: Entry[], now: number): Promise<Entry[]> {
    const countOf = ({ count = 1 }: Entry): number => count;
    const latest = new Map(entries.toSorted((a, b) => countOf(a) - countOf(b)).map((entry) => [entry.key, entry]));
    const stored = await this.#table.getAll(timelinePartition(id), [...latest.keys()]);
    return [...latest.values()].filter((entry) =>
      parsed<Entry>(stored.get(entry.key), "entry", now).every((before) => countOf(before) < countOf(entry)),
    );
  }

  async put({ incident, entries }: Change, now: number): Promise<void> {
    const newer = await this.#newerEntries(incident.id, entries, now);
    await this.#table.putAll(newer.map((entry) => entryItem(incident, entry, this.#retentionMs)));
    const item = incidentItem(incident, this.#retentionMs);
    await this.#table.putIf({
      Item: item,
      ConditionExpression: `attribute_not_exists(pk) OR version < :version OR (version = :version AND ${TTL_ATTRIBUTE} < :expiry)`,
      ExpressionAttributeValues: { ":version": number(incident.version), ":expiry": item[TTL_ATTRIBUTE] ?? number(0) },
    });
  }

  async get(id: string, now: number): Promise<Incident | undefined> {
    return incidentsIn(await this.#table.get(INCIDENTS, id), now)[0];
  }

  list(filter: Filter, paging: Paging, now: number): Promise<Page<Incident>> {
    return listIncidents(this.#table, filter, paging, now);
  }

  async timeline(id: string, { limit, after = "!" }: Paging, now: number): Promise<Page<Entry>> {
    const range = {
      KeyConditionExpression: "pk = :pk AND sk > :after",
      ExpressionAttributeValues: { ":pk": timelinePartition(id), ":after": { S: after } },
    };
    const entries: Entry[] = [];
    for await (const entry of this.#query<Entry>({ ...range, ConsistentRead: true, Limit: limit + 1 }, "entry", now))
      if (entries.push(entry) > limit) break;
    return pageOf(entries, limit, ({ key }) => key);
  }

  async activeSince(since: number, now: number): Promise<Summary[]> {
    return Array.fromAsync(this.#query<Summary>(activity(since), "summary", now));
  }

  /** The table's TTL does this. */
  async expire(): Promise<void> {}
}
