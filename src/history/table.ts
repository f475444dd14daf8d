import { type CreateTableCommandInput, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { FetchHttpHandler } from "@smithy/fetch-http-handler";

/** DynamoDB answers in milliseconds, and a page that does without history must not wait long for it. */
const REQUEST_TIMEOUT_MS = 3000;

export const ACTIVITY_INDEX = "activity";
export const TTL_ATTRIBUTE = "expiresAt";

export interface DynamoSettings {
  table: string;
  region: string;
  endpoint?: string;
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

/** The credentials are always given, so that the SDK never goes looking for any. */
export function dynamoClient({ region, endpoint, credentials }: DynamoSettings): DynamoDBClient {
  const requestHandler = new FetchHttpHandler({ requestTimeout: REQUEST_TIMEOUT_MS });
  return new DynamoDBClient({ region, endpoint, credentials, requestHandler, maxAttempts: 1, defaultsMode: "standard" });
}

/**
 * Incidents are in the partition `incidents`, sorted by id, which sorts by start. A timeline is the partition
 * `timeline#ID`. The index holds each incident's summary, sorted by when it was last active.
 */
export function tableDefinition(name: string): CreateTableCommandInput {
  return {
    TableName: name,
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: [
      { AttributeName: "pk", AttributeType: "S" },
      { AttributeName: "sk", AttributeType: "S" },
      { AttributeName: "activeUntil", AttributeType: "N" },
    ],
    KeySchema: [
      { AttributeName: "pk", KeyType: "HASH" },
      { AttributeName: "sk", KeyType: "RANGE" },
    ],
    GlobalSecondaryIndexes: [
      {
        IndexName: ACTIVITY_INDEX,
        KeySchema: [
          { AttributeName: "pk", KeyType: "HASH" },
          { AttributeName: "activeUntil", KeyType: "RANGE" },
        ],
        Projection: { ProjectionType: "INCLUDE", NonKeyAttributes: ["summary", TTL_ATTRIBUTE] },
      },
    ],
  };
}
