import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DescribeTableCommand } from "@aws-sdk/client-dynamodb";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { tableDefinition } from "../../src/history/table.ts";
import { against, holdup } from "../support/command.ts";
import { startDynamo } from "../support/dynamo.ts";
import * as f from "../support/flux.ts";
import { CRASH_LOOP } from "../support/monolith.ts";
import { scratch, startService, startWithSlack } from "../support/service.ts";

test("incidents, show and digest print what the API has, and resolve and forget end it", async () => {
  const service = await startService();
  const run = against(service);
  expect((await run("incidents")).stdout).toContain("No incidents.");
  await service.play([...CRASH_LOOP, ["36:00", f.buildFails("other", "later")], ["37:00"]]);
  const [, { id }] = await service.incidents();

  expect(JSON.parse((await run("incidents --json --root crowdsec-*")).stdout)).toEqual(
    await service.get("/v1/incidents?root=crowdsec-*"),
  );
  expect((await run("incidents")).stdout).toMatch(
    new RegExp(`${id} +prod .* open +workload-not-ready +29 +DaemonSet/crowdsec/crowdsec-agent`),
  );
  expect((await run(`show ${id}`)).stdout).toMatch(
    /is holding up 29 Kustomizations.*28 Kustomizations began to wait.*\(2 times, the last at/s,
  );
  expect((await run("digest --week 2026-W02")).stdout).toContain("1. DaemonSet crowdsec/crowdsec-agent (prod,");
  expect(await run("digest --week soon")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("week: must be an ISO week"),
  });
  expect(await run("show nothing")).toMatchObject({ code: 1, stderr: "holdup: There is no incident nothing\n" });

  expect((await run(`acknowledge ${id} --by oncall`)).stdout).toContain("Acknowledged");
  expect((await run(`resolve ${id} --by oncall`)).stdout).toContain("resolved by hand");
  expect((await run("forget prod")).stdout).toContain("closed 1 open incident");
});

test("a new silence says which open incidents it covers", async () => {
  const service = await startService();
  const run = against(service);
  await service.play([["1:00", f.timesOut("apps", "a", f.MINUTE, "Deployment/apps/web", "Deployment/apps/db")], ["2:00"]]);
  expect((await run("silence add --name wbe --reason work")).stdout).toContain("It covers no incident");
  expect((await run("silence add --name web --reason work")).stdout).toMatch(/covers 1 open incident:\n.*still told\)\n$/);
  expect((await run("silence add --name db --reason work")).stdout).toMatch(/covers 1 open incident:\n(?!.*still told)/);
});

test("filters are taken as they are typed", async () => {
  const service = await startService();
  await service.play([["1:00", f.buildFails("web", "a")], ["2:00"]]);
  const typed = ["--status", "Open", "--cause", "Build-Failed ", "--root", " web", "--cluster", "Pro* ", "--since", "7D"];
  expect((await against(service)(["incidents", ...typed])).stdout).toContain("flux-system/web");
  expect((await against(service)("digest --week 2026-w02")).stdout).toContain("2026-W02: 1 incident");
});

test("silences are made, listed and ended", async () => {
  const run = against(await startService());
  const { id } = JSON.parse((await run("silence add --name canary-* --for 30m --reason testing --by oncall --json")).stdout);
  expect((await run("silence list")).stdout).toMatch(/name=canary-\* +2026-01-05 14:30:00Z +oncall +testing/);
  expect((await run(`silence end ${id}`)).code).toBe(0);
  expect((await run("silence list")).stdout).toBe("Nothing is silenced.\n");
});

test("doctor names each fault with its cure, and fails only for an error", async () => {
  const { service, slack } = await startWithSlack();
  const run = against(service);
  await service.play([["0:00", f.buildFails("web", "a")], ["0:05"]]);
  expect(await run("doctor")).toMatchObject({ code: 0, stdout: expect.stringMatching(/only errors.*\n.*eventSeverity: info/) });
  slack.scopes = "channels:history";
  slack.channels.clear();
  await service.deliver("{}", { key: "wrong" });
  expect(await run("doctor")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/lacks the scope chat:write.*\/invite @Holdup.*wrong signature/s),
  });
  await service.restart({ variables: { SLACK_BOT_TOKEN: "xoxb-revoked", ...(await startDynamo({ table: false })).variables } });
  expect((await against(service)("doctor")).stdout).toMatch(/holdup create-table.*does not accept the token \(invalid_auth\)/s);
  await service.stop();
  expect(await run("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining("Cannot reach Holdup") });
});

test("create-table can be run twice, and warns where the server has no TTL call", async () => {
  const { variables: env, client } = await startDynamo({ table: false });
  expect(await holdup("create-table", { env })).toMatchObject({
    code: 0,
    stdout: "Created table holdup.\n",
    stderr: expect.stringContaining("Warning: TTL"),
  });
  expect(await holdup("create-table", { env })).toMatchObject({ code: 0, stdout: "Table holdup exists already.\n" });
  expect((await client.send(new DescribeTableCommand({ TableName: "holdup" }))).Table.GlobalSecondaryIndexes).toHaveLength(1);
  expect((await holdup("create-table")).stderr).toContain("DYNAMODB_TABLE is not set");
});

test("export and import move history between the stores, within the template's table and policy", async () => {
  const dynamo = await startDynamo();
  const [from, to] = [await startService(), await startService({ variables: dynamo.variables })];
  const file = join(scratch(), "history.jsonl");
  await from.play([...CRASH_LOOP, ["36:00", f.buildFails("other", "later")], ["37:00", f.heartbeat("other", "fix")], ["38:00"]]);
  expect((await against(from)(["export", file])).stderr).toMatch(/^Exported 2 incidents, 3 commits/);
  const exported = readFileSync(file, "utf8");
  for (const input of [exported, `\uFEFF${exported.replaceAll("\n", "\r\n")}`])
    expect((await against(to)("import -", { input })).stderr).toMatch(/^Imported 2 incidents, 3 commits/);
  const lines = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .map((line) => line.commits?.items.map(({ revision, status }) => [revision, status]) ?? line);
  expect(lines((await against(to)("export")).stdout)).toEqual(lines(exported));
  expect(await against(to)("import -", { input: exported.replace(/"format":\d+/, '"format":9') })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/line 1: This incident has format 9.*Upgrade Holdup/),
  });

  await to.incidents("status=open");
  const { Table, Policy } = parse(readFileSync("infra/aws/template.yaml", "utf8")).Resources;
  const { TableName: _, ...definition } = tableDefinition("holdup");
  expect(Table.Properties).toMatchObject(definition);
  expect(Policy.Properties.PolicyDocument.Statement[0].Action.toSorted()).toEqual(
    [...dynamo.operations].map((name) => `dynamodb:${name}`).sort(),
  );
});
