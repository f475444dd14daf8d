import { request } from "node:http";
import { CreateTableCommand, waitUntilTableExists } from "@aws-sdk/client-dynamodb";
import dynalite from "dynalite";
import { readConfig } from "../../src/config.ts";
import { dynamoClient, tableDefinition } from "../../src/history/table.ts";
import { listen, sendJson, serverOf } from "./http.ts";

/** Lets through only the first item of each batch, and gives the rest back as unprocessed. */
function halve(operation, input) {
  const [[table, all] = []] = Object.entries(input.RequestItems ?? {});
  if (operation === "BatchWriteItem" && all.length > 1) return { UnprocessedItems: { [table]: all.splice(1) } };
  if (operation === "BatchGetItem" && all.Keys.length > 1)
    return { UnprocessedKeys: { [table]: { ...all, Keys: all.Keys.splice(1) } } };
  if (operation === "Query") input.Limit = 2;
  return {};
}

/** dynalite, behind a proxy that can be `away`, `hanging`, `throttling`, or `grudging`: short pages, and batches taken one item at a time. */
export async function startDynamo({ table = true } = {}) {
  const upstream = await listen(dynalite({ createTableMs: 0 }));
  const dynamo = { mode: "well", operations: new Set(), requests: 0 };
  const proxy = serverOf((incoming, response, raw) => {
    const operation = incoming.headers["x-amz-target"].split(".")[1];
    dynamo.operations.add(operation);
    dynamo.requests++;
    if (dynamo.mode === "away") return incoming.socket.destroy();
    if (dynamo.mode === "hanging") return undefined;
    if (dynamo.mode === "throttling")
      return sendJson(
        response,
        { __type: "com.amazonaws.dynamodb.v20120810#ProvisionedThroughputExceededException", message: "Slow down" },
        400,
      );
    const input = JSON.parse(raw);
    const withheld = dynamo.mode === "grudging" ? halve(operation, input) : {};
    const body = JSON.stringify(input);
    const headers = { ...incoming.headers, "content-length": Buffer.byteLength(body) };
    const forward = async (answer) =>
      sendJson(response, { ...JSON.parse(Buffer.concat(await answer.toArray()).toString()), ...withheld }, answer.statusCode);
    return request(upstream, { method: "POST", headers }, forward)
      .on("error", () => response.destroy())
      .end(body);
  });
  const variables = {
    DYNAMODB_TABLE: "holdup",
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: "local",
    AWS_SECRET_ACCESS_KEY: "aws-secret",
    AWS_ENDPOINT_URL: await listen(proxy),
  };
  const client = dynamoClient({ ...readConfig(variables).dynamo, endpoint: upstream });
  if (table) {
    await client.send(new CreateTableCommand(tableDefinition("holdup")));
    await waitUntilTableExists({ client, maxWaitTime: 10, minDelay: 0.05, maxDelay: 0.2 }, { TableName: "holdup" });
  }
  return Object.assign(dynamo, { variables, client });
}
