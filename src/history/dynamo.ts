import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  ConditionalCheckFailedException,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
  type QueryCommandInput,
} from "@aws-sdk/client-dynamodb";
import { FORMAT, type Incident, type Summary, summarize } from "../incident/incident.ts";
import type { Change, Entry } from "../incident/timeline.ts";
import {
  activeFloor,
  activeUntil,
  expiryOf,
  type Filter,
  FOREVER,
  fitsFilter,
  type History,
  type Page,
  type Paging,
  pageOf,
} from "./history.ts";
import { ACTIVITY_INDEX, type DynamoSettings, dynamoClient, TTL_ATTRIBUTE } from "./table.ts";

type Item = Record<string, AttributeValue>;

const INCIDENTS = { S: "incidents" };
const WRITE_BATCH = 25;
const READ_BATCH = 100;
const MAX_BATCH_ROUNDS = 6;

/** An item holds 400 KB. */
const MAX_DOCUMENT_BYTES = 330_000;

const number = (value: number): AttributeValue => ({ N: String(value) });
const ttl = (ms: number): Item => (ms === FOREVER ? {} : { [TTL_ATTRIBUTE]: number(Math.ceil(ms / 1000)) });

/** DynamoDB deletes an expired item up to two days late, so each read leaves such items out itself. */
function parsed<T>(item: Item | undefined, attribute: string, now: number): T[] {
  const json = item?.[attribute]?.S;
  return json && Number(item[TTL_ATTRIBUTE]?.N ?? FOREVER) * 1000 > now ? [JSON.parse(json)] : [];
}

function fitted(incident: Incident): string {
  const json = JSON.stringify(incident);
  const { affected } = incident;
  return Buffer.byteLength(json) <= MAX_DOCUMENT_BYTES || affected.length === 0
    ? json
    : fitted({ ...incident, affected: affected.slice(0, affected.length >> 1) });
}

/** Sends a batch, then whatever DynamoDB left unprocessed. */
async function untilProcessed<T>(all: T[], size: number, send: (batch: T[]) => Promise<T[] | undefined>): Promise<void> {
  for (let start = 0; start < all.length; start += size) {
    let rest = all.slice(start, start + size);
    for (let stalls = 0; rest.length > 0; ) {
      if (stalls >= MAX_BATCH_ROUNDS) throw new Error("DynamoDB keeps leaving items unprocessed");
      const left = (await send(rest)) ?? [];
      if (left.length === rest.length) await new Promise((resolve) => setTimeout(resolve, 50 * 2 ** stalls++));
      rest = left;
    }
  }
}

/** History in one DynamoDB table. */
export class DynamoHistory implements History {
  readonly #client: DynamoDBClient;
  readonly #table: string;
  readonly #retentionMs: number;

  constructor(settings: DynamoSettings, retentionMs: number) {
    this.#client = dynamoClient(settings);
    this.#table = settings.table;
    this.#retentionMs = retentionMs;
  }

  async *#query<T>(input: Omit<QueryCommandInput, "TableName">, attribute: string, now: number): AsyncGenerator<T> {
    for await (const page of paginateQuery({ client: this.#client }, { ...input, TableName: this.#table })) {
      for (const item of page.Items ?? []) yield* parsed<T>(item, attribute, now);
    }
  }

  async put({ incident, entries }: Change): Promise<void> {
    // An entry is written once, while its incident may stay open for long, so it gets twice the time.
    const expiry = ttl(Date.parse(incident.updatedAt) + 2 * this.#retentionMs);
    const unique = [...new Map(entries.map((entry) => [entry.key, entry])).values()];
    const items = unique.map(
      (entry): Item => ({
        pk: { S: `timeline#${incident.id}` },
        sk: { S: entry.key },
        format: number(FORMAT),
        entry: { S: JSON.stringify(entry) },
        ...expiry,
      }),
    );
    await untilProcessed(items, WRITE_BATCH, async (batch) => {
      const { UnprocessedItems } = await this.#client.send(
        new BatchWriteItemCommand({ RequestItems: { [this.#table]: batch.map((Item) => ({ PutRequest: { Item } })) } }),
      );
      return UnprocessedItems?.[this.#table]?.map(({ PutRequest }) => PutRequest?.Item as Item);
    });
    const item: Item = {
      pk: INCIDENTS,
      sk: { S: incident.id },
      format: number(FORMAT),
      version: number(incident.version),
      activeUntil: number(activeUntil(incident)),
      summary: { S: JSON.stringify(summarize(incident)) },
      incident: { S: fitted(incident) },
      ...ttl(expiryOf(incident, this.#retentionMs)),
    };
    const condition = {
      ConditionExpression: "attribute_not_exists(pk) OR version < :version",
      ExpressionAttributeValues: { ":version": number(incident.version) },
    };
    await this.#client.send(new PutItemCommand({ TableName: this.#table, Item: item, ...condition })).catch((error) => {
      if (!(error instanceof ConditionalCheckFailedException)) throw error;
    });
  }

  async get(id: string, now: number): Promise<Incident | undefined> {
    const { Item } = await this.#client.send(
      new GetItemCommand({ TableName: this.#table, Key: { pk: INCIDENTS, sk: { S: id } }, ConsistentRead: true }),
    );
    return parsed<Incident>(Item, "incident", now)[0];
  }

  async list(filter: Filter, { limit, after = "~" }: Paging, now: number): Promise<Page<Incident>> {
    const floor = activeFloor(filter);
    const found: Incident[] = [];
    if (floor === undefined) {
      const range = {
        KeyConditionExpression: "pk = :pk AND sk < :after",
        ExpressionAttributeValues: { ":pk": INCIDENTS, ":after": { S: after } },
      };
      const all = this.#query<Incident>(
        { ...range, ScanIndexForward: false, ConsistentRead: true, Limit: Math.max(limit + 1, 100) },
        "incident",
        now,
      );
      for await (const incident of all) if (fitsFilter(incident, filter) && found.push(incident) > limit) break;
      return pageOf(found, limit, ({ id }) => id);
    }
    const ids = (await this.activeSince(floor, now))
      .filter((summary) => summary.id < after && fitsFilter(summary, filter))
      .map(({ id }) => id);
    const page = pageOf([...new Set(ids)].sort().reverse(), limit, (id) => id);
    const keys = page.items.map((id): Item => ({ pk: INCIDENTS, sk: { S: id } }));
    await untilProcessed(keys, READ_BATCH, async (Keys) => {
      const { Responses, UnprocessedKeys } = await this.#client.send(
        new BatchGetItemCommand({ RequestItems: { [this.#table]: { Keys, ConsistentRead: true } } }),
      );
      found.push(...(Responses?.[this.#table] ?? []).flatMap((item) => parsed<Incident>(item, "incident", now)));
      return UnprocessedKeys?.[this.#table]?.Keys;
    });
    // The index can lag behind the table, so the filter is applied again.
    return { ...page, items: found.filter((incident) => fitsFilter(incident, filter)).sort((a, b) => (a.id < b.id ? 1 : -1)) };
  }

  async timeline(id: string, { limit, after = "!" }: Paging, now: number): Promise<Page<Entry>> {
    const range = {
      KeyConditionExpression: "pk = :pk AND sk > :after",
      ExpressionAttributeValues: { ":pk": { S: `timeline#${id}` }, ":after": { S: after } },
    };
    const entries: Entry[] = [];
    for await (const entry of this.#query<Entry>({ ...range, ConsistentRead: true, Limit: limit + 1 }, "entry", now))
      if (entries.push(entry) > limit) break;
    return pageOf(entries, limit, ({ key }) => key);
  }

  async activeSince(since: number, now: number): Promise<Summary[]> {
    const range = {
      KeyConditionExpression: "pk = :pk AND activeUntil >= :since",
      ExpressionAttributeValues: { ":pk": INCIDENTS, ":since": number(since) },
    };
    const summaries: Summary[] = [];
    for await (const summary of this.#query<Summary>({ ...range, IndexName: ACTIVITY_INDEX }, "summary", now))
      summaries.push(summary);
    return summaries;
  }

  /** The table's TTL does this. */
  async expire(): Promise<void> {}
}
