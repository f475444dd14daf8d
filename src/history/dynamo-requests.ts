import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  ConditionalCheckFailedException,
  type DynamoDBClient,
  DynamoDBServiceException,
  GetItemCommand,
  PutItemCommand,
  type PutItemCommandInput,
  QueryCommand,
  type QueryCommandInput,
  type QueryCommandOutput,
} from "@aws-sdk/client-dynamodb";
import { SECOND_MS } from "../incident/time.ts";
import type { Item } from "./dynamo-items.ts";
import { type DynamoSettings, dynamoClient } from "./table.ts";

export type Query = Omit<QueryCommandInput, "TableName">;

/** After a request that got no answer, the others fail at once for this long, so that no page waits more than once. */
const HUNG_MS = 5 * SECOND_MS;

/** A request that fails is tried once more, but only one in this time: an invocation's subrequests are counted. */
const RETRY_GAP_MS = 5 * SECOND_MS;

/** Waits after DynamoDB has left items unprocessed this many times in a row, as it does when it throttles. */
export function backOff(times: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, Math.min(25 * 2 ** times, 800)));
}

/** The requests that history makes of its table. Each method is one request. */
export class DynamoRequests {
  readonly #client: DynamoDBClient;
  readonly #table: string;
  #hung: { until: number; error: unknown } | undefined;
  #retriedAt = 0;

  constructor(settings: DynamoSettings) {
    this.#client = dynamoClient(settings);
    this.#table = settings.table;
  }

  async #send<T>(request: (client: DynamoDBClient) => Promise<T>): Promise<T> {
    if (this.#hung && Date.now() < this.#hung.until) throw this.#hung.error;
    try {
      return await request(this.#client);
    } catch (error) {
      const isTimeout = (error as Error).name === "TimeoutError";
      if (isTimeout) this.#hung = { until: Date.now() + HUNG_MS, error };
      const isOurFault = error instanceof DynamoDBServiceException && error.$fault === "client";
      if (isTimeout || isOurFault || Date.now() - this.#retriedAt < RETRY_GAP_MS) throw error;
      this.#retriedAt = Date.now();
      return this.#send(request);
    }
  }

  async get(pk: AttributeValue, sortKey: string): Promise<Item | undefined> {
    const command = new GetItemCommand({ TableName: this.#table, Key: { pk, sk: { S: sortKey } }, ConsistentRead: true });
    return (await this.#send((client) => client.send(command))).Item;
  }

  /** Reads items of one partition. Gives each sort key that was processed, with its item if there is one. */
  async getBatch(pk: AttributeValue, sortKeys: string[]): Promise<Map<string, Item | undefined>> {
    const Keys = sortKeys.map((key): Item => ({ pk, sk: { S: key } }));
    const command = new BatchGetItemCommand({ RequestItems: { [this.#table]: { Keys, ConsistentRead: true } } });
    const { Responses, UnprocessedKeys } = await this.#send((client) => client.send(command));
    const items = new Map(Responses?.[this.#table]?.map((item) => [item.sk?.S, item]));
    const left = new Set(UnprocessedKeys?.[this.#table]?.Keys?.map(({ sk }) => sk?.S));
    return new Map(sortKeys.filter((key) => !left.has(key)).map((key) => [key, items.get(key)]));
  }

  /** Does nothing if the condition does not hold. */
  async putIf(put: Omit<PutItemCommandInput, "TableName">): Promise<void> {
    await this.#send((client) => client.send(new PutItemCommand({ ...put, TableName: this.#table }))).catch((error) => {
      if (!(error instanceof ConditionalCheckFailedException)) throw error;
    });
  }

  /** Gives the sort keys of the items that were not processed. */
  async putBatch(items: Item[]): Promise<string[]> {
    const command = new BatchWriteItemCommand({
      RequestItems: { [this.#table]: items.map((Item) => ({ PutRequest: { Item } })) },
    });
    const { UnprocessedItems } = await this.#send((client) => client.send(command));
    return UnprocessedItems?.[this.#table]?.flatMap(({ PutRequest }) => PutRequest?.Item?.sk?.S ?? []) ?? [];
  }

  page(query: Query): Promise<QueryCommandOutput> {
    return this.#send((client) => client.send(new QueryCommand({ ...query, TableName: this.#table })));
  }

  /** Reads at most `most` pages. Only a page without a LastEvaluatedKey is the last. */
  async *pages(query: Query, most: number): AsyncGenerator<QueryCommandOutput> {
    let { ExclusiveStartKey } = query;
    for (let count = 0; count < most && (count === 0 || ExclusiveStartKey); count++) {
      const page = await this.page({ ...query, ExclusiveStartKey });
      ExclusiveStartKey = page.LastEvaluatedKey;
      yield page;
    }
  }
}
