// test/stored/COMMIT holds what the release of that commit stored. Every later release must open it, so it is never made again.
// To add a release: WRITE_FIXTURE=COMMIT npm test -- stored
import { cpSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { PutItemCommand, ScanCommand } from "@aws-sdk/client-dynamodb";
import { describe, expect, test } from "vitest";
import { FORMAT, incidentSchema } from "../../src/incident/incident.ts";
import { against } from "../support/command.ts";
import { startDynamo } from "../support/dynamo.ts";
import * as f from "../support/flux.ts";
import { buildRelease, isInHistory } from "../support/releases.ts";
import { expectProblem, KEY, scratch, startService, startWithSlack } from "../support/service.ts";
import { playStory, RELEASES, STORED_AT, startPager } from "../support/stored.ts";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** The first release had neither commits nor any destination but Slack. */
const FIRST_RELEASE = "3a6a241";

async function historyOf(service) {
  const timelineOf = async ({ id }) => (await service.get(`/v1/incidents/${id}/timeline`)).entries;
  const incidents = [...(await service.incidents()), ...(await service.incidents("status=merged"))];
  return { incidents, timelines: await Promise.all(incidents.map(timelineOf)) };
}

async function commitsOf(service) {
  const lists = await Promise.all(["prod", "home"].map((cluster) => service.get(`/v1/clusters/${cluster}/commits`)));
  return lists.flatMap(({ commits }) =>
    commits.map(({ revision, subject, arrivedAt, status, liveAt }) => ({ revision, subject, arrivedAt, status, liveAt })),
  );
}

async function startRelease(release, options) {
  const { events, ...paging } = await startPager();
  return { events, ...(await startWithSlack({ ...options, ...(release !== FIRST_RELEASE && paging) })) };
}

test.runIf(process.env.WRITE_FIXTURE)("writes a release's fixture", { timeout: 300_000 }, async () => {
  const release = process.env.WRITE_FIXTURE;
  const [folder, data, dynamo, built] = [`test/stored/${release}`, scratch(), await startDynamo(), buildRelease(release)];
  const { service, slack, events } = await startRelease(release, { data, script: built.worker });
  const act = async (method, path, body) => expect((await service.call(method, path, body)).ok).toBe(true);
  await playStory(service, f.START, STORED_AT - 5 * f.MINUTE);
  const idOf = async (root) => (await service.incidents(`root=${root}`))[0].id;
  await act("DELETE", "/v1/clusters/staging");
  await act("POST", "/v1/silences", { name: "canary-*", duration: "7d", author: "oncall", reason: "an experiment" });
  await act("POST", `/v1/incidents/${await idOf("attic")}/resolve`, { by: "oncall", reason: "it is gone" });
  await act("POST", `/v1/incidents/${await idOf("crowdsec-agent")}/acknowledge`, { by: "oncall" });
  await playStory(service, STORED_AT - 5 * f.MINUTE, STORED_AT);
  const commits = release === FIRST_RELEASE ? undefined : await commitsOf(service);
  const expected = { history: await historyOf(service), commits, slack: slack.messages, paged: events };
  const exported = await against(service)("export", { script: built.command });
  const onDynamo = await startService({ variables: dynamo.variables, script: built.worker, start: STORED_AT });
  expect(await against(onDynamo)("import -", { script: built.command, input: exported.stdout })).toMatchObject({ code: 0 });
  await service.stop();
  // Opening and closing a database folds its log into it.
  for (const path of globSync(`${data}/state/do/*/*.sqlite`)) {
    const database = new DatabaseSync(path);
    database.exec("VACUUM");
    database.close();
  }
  cpSync(`${data}/state/do`, `${folder}/data/state/do`, { recursive: true });
  writeFileSync(`${folder}/export.jsonl`, exported.stdout);
  writeFileSync(`${folder}/expected.json`, JSON.stringify(expected));
  const { Items } = await dynamo.client.send(new ScanCommand({ TableName: "holdup" }));
  writeFileSync(`${folder}/dynamodb.json`, JSON.stringify(Items));
});

describe.each(RELEASES)("what %s stored", (release) => {
  const { history, commits, slack: messages, paged } = readJson(`test/stored/${release}/expected.json`);

  async function expectWhole(service) {
    const found = await historyOf(service);
    // An incident that gains a field, such as the silence that covers it, is in a new version.
    expect(found).toMatchObject({ ...history, incidents: history.incidents.map(({ version, ...incident }) => incident) });
    for (const incident of found.incidents) expect(incident).toMatchObject(incidentSchema.parse(incident));
    expect(found.incidents.find(({ root }) => root.name === "shop").why).toContain("did not find expected key");
    const { ranking } = await service.get("/v1/digest?week=2026-W02");
    expect(ranking[0]).toMatchObject({ cluster: "prod", root: { name: "crowdsec-agent" } });
  }

  function dataFolder() {
    const data = scratch();
    cpSync(`test/stored/${release}/data`, data, { recursive: true });
    return data;
  }

  test("the data folder opens whole, and what was open goes on in the same messages", async () => {
    const { service, slack, events } = await startRelease(release, { data: dataFolder(), start: STORED_AT });
    slack.messages.push(...messages);
    await expectWhole(service);
    expect((await service.get("/v1/silences")).silences).toMatchObject([{ name: "canary-*" }]);
    if (commits) expect(await commitsOf(service)).toEqual(commits);

    await playStory(service, STORED_AT, STORED_AT + 10 * f.MINUTE);
    const before = history.incidents.filter(({ cluster }) => ["prod", "home"].includes(cluster));
    const ended = await service.incidents("cluster=prod,home");
    expect(ended).toMatchObject(
      before.map(({ id }) => ({ id, status: "resolved", recovery: expect.stringMatching(/fixed|healed/) })),
    );
    expect(ended.find(({ cluster }) => cluster === "prod").affectedCount).toBe(29);
    expect(slack.posts.map(({ ts }) => ts)).toEqual(messages.filter(({ thread_ts }) => !thread_ts).map(({ ts }) => ts));
    expect(slack.told.filter(({ text, on }) => on && !text.includes("dev"))).toEqual([]);
    if (paged.length > 0) expect(events.at(-1)).toMatchObject({ event_action: "resolve", dedup_key: paged[0].dedup_key });
    if (commits) expect((await commitsOf(service)).filter(({ status }) => status !== "live")).toEqual([]);
  });

  test("the DynamoDB table opens whole", async () => {
    const { client, variables } = await startDynamo();
    for (const Item of readJson(`test/stored/${release}/dynamodb.json`))
      await client.send(new PutItemCommand({ TableName: "holdup", Item }));
    await expectWhole(await startService({ variables, start: STORED_AT }));
  });

  test.runIf(isInHistory(release))("once today's code has used it, that release refuses it, and an export of it", async () => {
    const [data, built] = [dataFolder(), buildRelease(release)];
    const today = await startService({ data, start: STORED_AT });
    await today.play([["0:01", f.buildFails("new", "a")], ["0:10"]]);
    const { stdout: input } = await against(today)("export");
    await today.stop();

    const earlier = await startService({ data, script: built.worker.replace("driven-", "") });
    expect((await earlier.deliver(f.stamped(f.heartbeat("new", "b"), STORED_AT), { key: KEY })).status).toBe(500);
    expect((await earlier.call("GET", "/v1/checks")).status).toBe(500);
    await expect.poll(() => earlier.logs.join()).toContain(`The stored data has format ${FORMAT}, and this release reads up to`);

    const empty = await startService({ script: built.worker });
    expect(await against(empty)("import -", { script: built.command, input })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/line 1.*incident\.format/),
    });
    expect(await empty.incidents()).toEqual([]);
  });

  // It does not look at an item's format, so it cannot be made to refuse one.
  test.runIf(isInHistory(release))("with a new data folder, that release reads today's DynamoDB table as it is", async () => {
    const { variables } = await startDynamo();
    const today = await startService({ variables });
    await today.play([["0:00", f.buildFails("new", "a")], ["1:00"]]);
    const earlier = await startService({ variables, script: buildRelease(release).worker, start: today.now });
    expect(await historyOf(earlier)).toEqual(await historyOf(today));
    expect((await earlier.get("/v1/digest?week=2026-W02")).ranking).toMatchObject([{ root: { name: "new" } }]);
  });
});

test("a data folder or a table of a later format is refused by name, and left as it is", async () => {
  const [data, { client, variables }] = [scratch(), await startDynamo()];
  const service = await startService({ data, variables });
  await service.play([["0:00", f.buildFails("web", "a")], ["0:10"]]);
  const later = new RegExp(`format ${FORMAT + 1}, and this release reads up to ${FORMAT}\\. Upgrade`);
  for (const Item of (await client.send(new ScanCommand({ TableName: "holdup" }))).Items)
    await client.send(new PutItemCommand({ TableName: "holdup", Item: { ...Item, format: { N: String(FORMAT + 1) } } }));
  await expectProblem(service.call("GET", "/v1/incidents"), 503, later);

  await service.stop();
  const stores = globSync(`${data}/state/do/*/????????????????*.sqlite`);
  for (const path of stores) {
    using database = new DatabaseSync(path);
    database.exec(`UPDATE rows SET value = '${FORMAT + 1}' WHERE bucket = 'store' AND key = 'format'`);
  }
  await service.start({ script: "dist/worker.js" });
  await expectProblem(service.call("GET", "/v1/silences"), 503, later);
  await expectProblem(service.deliver(f.stamped(f.heartbeat("web", "b"), f.START)), 503, later);
});
