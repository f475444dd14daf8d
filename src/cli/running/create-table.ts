import {
  CreateTableCommand,
  DescribeTableCommand,
  DescribeTimeToLiveCommand,
  type DynamoDBClient,
  ResourceInUseException,
  UpdateTimeToLiveCommand,
  waitUntilTableExists,
} from "@aws-sdk/client-dynamodb";
import { readConfig } from "../../config.ts";
import { ACTIVITY_INDEX, dynamoClient, TTL_ATTRIBUTE, tableDefinition } from "../../history/table.ts";
import { Problem } from "../../incident/problem.ts";
import { say, warn } from "../terminal.ts";

async function create(client: DynamoDBClient, TableName: string): Promise<void> {
  const created = await client.send(new CreateTableCommand(tableDefinition(TableName))).catch((error) => {
    if (!(error instanceof ResourceInUseException)) throw error;
  });
  await waitUntilTableExists({ client, maxWaitTime: 120, minDelay: 1, maxDelay: 5 }, { TableName });
  const { Table } = await client.send(new DescribeTableCommand({ TableName }));
  if (!Table?.GlobalSecondaryIndexes?.some(({ IndexName }) => IndexName === ACTIVITY_INDEX)) {
    throw new Error(`it exists, and is not Holdup's: it has no index named ${ACTIVITY_INDEX}`);
  }
  say(created ? `Created table ${TableName}.` : `Table ${TableName} exists already.`);
}

async function enableTtl(client: DynamoDBClient, TableName: string): Promise<void> {
  const { TimeToLiveDescription: ttl } = await client.send(new DescribeTimeToLiveCommand({ TableName }));
  if (ttl?.TimeToLiveStatus?.startsWith("ENABL")) return;
  await client.send(
    new UpdateTimeToLiveCommand({ TableName, TimeToLiveSpecification: { AttributeName: TTL_ATTRIBUTE, Enabled: true } }),
  );
  say(`Turned on TTL, by the attribute ${TTL_ATTRIBUTE}.`);
}

export async function createTable(): Promise<void> {
  const { dynamo } = readConfig(process.env);
  if (!dynamo)
    throw new Problem(
      "DYNAMODB_TABLE is not set. Set it to the table's name, with AWS_REGION, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
    );
  const client = dynamoClient(dynamo);
  await create(client, dynamo.table).catch((error) => {
    throw new Problem(`Cannot create table ${dynamo.table}: ${error.cause?.message ?? error.message}`);
  });
  await enableTtl(client, dynamo.table).catch((error) => {
    warn(`Warning: TTL could not be turned on (${error.name}). Expired incidents will be hidden, but not deleted.`);
  });
}
