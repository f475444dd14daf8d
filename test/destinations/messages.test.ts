import { expect, test } from "vitest";
import { against, holdup } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { scratch } from "../support/service.ts";
import { SECRET } from "./servers.ts";
import { everywhere, PUBLIC_URL, startWithAll, states } from "./start.ts";

const WEB = f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web");
const WEB_PASSES = f.passes("web", "a");
const SILENCE = { kind: "deployment", duration: "1h", author: "oncall", reason: "a planned move" };
const typesOf = ({ events }) => [...events.values()].map(({ type }) => type);

test("twelve clusters are one alert in PagerDuty, which is acknowledged and resolved with them", async () => {
  const { service, servers, pagerduty, alertmanager, webhook } = await startWithAll();
  const clusters = Array.from({ length: 12 }, (_, index) => `edge-${index}`);
  for (const cluster of clusters) await service.play([["1:00", WEB]], { cluster });
  await service.advance("2:00");
  expect(states(servers)).toEqual({ ...everywhere(servers, [true]), alertmanager: Array(12).fill(true) });
  expect(pagerduty.told[0]).toMatchObject({
    text: "🔴 12 clusters: Deployment apps/web is not ready",
    links: [{ href: expect.stringContaining(`${PUBLIC_URL}/incidents/`) }],
  });
  expect(alertmanager.told.map(({ labels }) => labels)).toContainEqual(
    expect.objectContaining({
      alertname: "HoldupIncident",
      cluster: "edge-7",
      root: "Deployment/apps/web",
      cause: "workload-not-ready",
    }),
  );
  const [{ data }] = webhook.events.values();
  expect([data.incident.root.name, data.incidents.length]).toEqual(["web", 12]);

  for (const { id } of await service.incidents()) {
    expect(pagerduty.told[0].acknowledged).toBeUndefined();
    await service.call("POST", `/v1/incidents/${id}/acknowledge`, { by: "oncall" });
    await service.advance(service.now + 1000);
  }
  expect(pagerduty.told[0].acknowledged).toBe(true);
  await service.play([["5:00", WEB_PASSES], ["7:00"]], { cluster: "edge-7" });
  expect(alertmanager.told.filter(({ on }) => !on)).toMatchObject([
    { labels: { cluster: "edge-7" }, text: expect.stringMatching(/^🟢 edge-7/) },
  ]);
  for (const cluster of clusters) await service.play([["8:00", WEB_PASSES]], { cluster });
  await service.advance("10:00");
  expect(states(servers)).toEqual({ ...everywhere(servers, [false]), alertmanager: Array(12).fill(false) });
  expect(pagerduty.calls.map(({ body }) => body.event_action)).toEqual(["trigger", "acknowledge", "resolve"]);
});

test("an alert stays on between the episodes of an incident that flaps, and ends when it has stayed well", async () => {
  const { service, pagerduty, alertmanager, webhook } = await startWithAll({ types: ["pagerduty", "alertmanager", "webhook"] });
  for (const start of [0, 10, 20, 30, 40])
    await service.play([
      [`${start + 1}:00`, WEB],
      [`${start + 5}:00`, WEB_PASSES],
    ]);
  await service.advance("60:00");
  expect(states({ pagerduty, alertmanager })).toEqual({ pagerduty: [false, false, true], alertmanager: [true] });
  await service.advance("170:00");
  expect(states({ pagerduty, alertmanager })).toEqual({ pagerduty: [false, false, false], alertmanager: [false] });
  expect(typesOf(webhook).filter((type) => type !== "incident.updated")).toEqual(
    ["opened", "resolved", "reopened", "resolved", "reopened", "resolved"].map((type) => `incident.${type}`),
  );
});

test("an incident that is merged or gets a new root leaves one alert on, and Alertmanager gets it again after a restart", async () => {
  const { service, servers, alertmanager } = await startWithAll();
  await service.play(f.MERGING);
  const { teams, ntfy, ...editable } = servers;
  for (const { told } of Object.values(editable)) expect(told.filter(({ on }) => on)).toHaveLength(1);
  for (const text of [teams.cards.join(), ntfy.notifications.map(({ title }) => title).join()])
    expect(text).toContain("🔴 prod: Deployment apps/web is holding up");
  alertmanager.alerts.clear();
  await service.advance("7:01");
  expect(alertmanager.told.filter(({ on }) => on)).toMatchObject([{ labels: { root: "Deployment/apps/web" } }]);
});

test("a silence holds for every destination, and shows wherever the incident does", async () => {
  const { service, servers } = await startWithAll();
  await service.call("POST", "/v1/silences", SILENCE);
  await service.play([
    ["1:00", WEB, f.timesOut("api", "a", f.MINUTE, "Deployment/apps/api")],
    ["30:00", f.passes("api", "a")],
    ["59:00"],
  ]);
  expect(states(servers)).toEqual(everywhere(servers, []));
  const silenced = { until: "2026-01-05T15:00:00Z", by: "oncall", reason: "a planned move" };
  expect(await service.incidents()).toMatchObject([{ silenced }, { silenced }]);
  expect((await against(service)("incidents")).stdout).toMatch(/open, silenced/);
  expect(await (await service.call("GET", "/metrics")).text()).toMatch(/^holdup_silenced_incidents{cluster="prod".*} 1$/m);
  await service.advance("61:00");
  expect(states(servers)).toEqual(everywhere(servers, [true]));
  expect([
    (await service.incidents("status=open"))[0].silenced,
    (await service.incidents("status=resolved"))[0].silenced,
  ]).toEqual([undefined, silenced]);
  expect((await service.get("/v1/digest?week=2026-W02")).totals).toMatchObject({ silenced: 1, blips: 0 });
});

test("a silence on what was told stops PagerDuty's escalation, and does not keep an alert from ending", async () => {
  const { service, servers, pagerduty, slack } = await startWithAll();
  await service.play([["1:00", WEB], ["2:00"]]);
  await service.call("POST", "/v1/silences", SILENCE);
  await service.play([["3:00", WEB_PASSES], ["70:00"]]);
  expect([pagerduty.told[0].acknowledged, slack.replies, states(servers)]).toEqual([true, [], everywhere(servers, [false])]);
  await service.play([["80:00", WEB], ["82:00"]]);
  expect(slack.replies).toMatchObject([{ text: expect.stringContaining("again") }]);
});

test("one cluster's silence hides no other's fault from PagerDuty, and its end starts the cluster's own alert in Alertmanager", async () => {
  const { service, pagerduty, alertmanager } = await startWithAll({ types: ["pagerduty", "alertmanager"] });
  await service.play([["1:00", WEB], ["2:00"]], { cluster: "dev" });
  for (const cluster of ["dev", "edge"]) await service.call("POST", "/v1/silences", { ...SILENCE, cluster });
  for (const cluster of ["prod", "edge"]) await service.play([["3:00", WEB]], { cluster });
  await service.advance("10:00");
  const firing = () => alertmanager.told.filter(({ on }) => on).map(({ labels }) => labels.cluster);
  expect([pagerduty.told.map(({ acknowledged }) => acknowledged), firing()]).toEqual([[true, undefined], ["prod"]]);
  await service.advance("64:00");
  expect(firing().sort()).toEqual(["dev", "edge", "prod"]);
});

test("a cluster that gets the same fault later is told of, once", async () => {
  const { service, pagerduty, teams, slack } = await startWithAll({ types: ["pagerduty", "teams"] });
  await service.play([["1:00", WEB]], { cluster: "staging" });
  for (const cluster of ["prod", "edge"]) await service.play([["14:00", WEB]], { cluster });
  await service.advance("30:00");
  const headlines = ["🔴 staging: Deployment apps/web is not ready", "🔴 3 clusters: Deployment apps/web is not ready"];
  expect(teams.cards.map((card) => card.split("\n")[0])).toEqual(headlines);
  expect(pagerduty.calls.map(({ body }) => body.payload.summary)).toEqual(headlines);
  expect([pagerduty.told.length, slack.posts.length]).toEqual([1, 1]);
  expect(slack.replies).toMatchObject([{ reply_broadcast: "true", text: expect.stringContaining("reached edge and prod") }]);
});

test("a silence on one cluster neither keeps another's alert on, nor hides its next episode", async () => {
  const { service, pagerduty, alertmanager } = await startWithAll({ types: ["pagerduty", "alertmanager"] });
  for (const cluster of ["dev", "prod"]) await service.play([["1:00", WEB]], { cluster });
  await service.advance("2:00");
  await service.call("POST", "/v1/silences", { ...SILENCE, cluster: "dev" });
  await service.play([["5:00", WEB_PASSES], ["7:00"]]);
  expect(alertmanager.told.filter(({ on }) => on).map(({ labels }) => labels.cluster)).toEqual([]);
  await service.play([["10:00", WEB], ["12:00"]]);
  expect(pagerduty.told.map(({ on, acknowledged }) => [on, acknowledged])).toEqual([
    [true, true],
    [true, undefined],
  ]);
});

test("where a gathering message cannot be edited, what opens after it gets another", async () => {
  const { service, teams, slack } = await startWithAll({ types: ["teams"] });
  const burst = Array.from({ length: 7 }, (_, index) => f.buildFails(`app-${index}`, "a"));
  await service.play([["1:00", burst], ["1:20", f.buildFails("late", "a")], ["4:00"]]);
  expect([teams.cards.length, slack.posts.length]).toEqual([7, 6]);
  for (const text of [teams.cards[6], slack.posts[5].text]) expect(text).toContain("late");
});

test("text from a cluster stays text, and within each service's size", async () => {
  const { service, discord, teams, slack } = await startWithAll();
  const error = `\`@everyone\` [x](https://evil.example) {{DATE(2026-01-05T14:00:00Z)}} ${"障".repeat(50_000)}`;
  const failure = (more) => f.fails(`*${"障".repeat(250)}`, "a", "Novel", more + error);
  await service.play([
    [
      "1:00",
      f.commit("a", "@everyone <@&1> [x](https://evil.example)"),
      f.applies("web", "a", "Deployment/apps/web configured"),
      failure(""),
    ],
    ["2:00", WEB],
    ["5:00", failure("again ")],
    ["7:00"],
  ]);
  const outsideCode = discord.told.map(({ text }) => text.replace(/`[^`]*`/g, "").replace(/\\./g, "")).join("\n");
  expect(outsideCode).toContain("everyone");
  expect(outsideCode).not.toMatch(/@|\[x]|https:\/\/evil/);
  expect(teams.cards.join()).toContain("{ {DATE");
  expect(slack.posts[0].text).toContain("again");
});

test("a message that was deleted in Discord is posted again, and a reminder is a new one, as is the end after it", async () => {
  const { service, discord } = await startWithAll({ types: ["discord"] });
  await service.play([["1:00", WEB], ["2:00"]]);
  discord.messages.clear();
  await service.play([["5:00", f.timesOut("web", "a", f.MINUTE + 1, "Deployment/apps/web")], ["250:00"]]);
  expect(discord.told).toMatchObject([
    { text: expect.stringContaining("timed out twice") },
    { text: expect.stringContaining("not acknowledged") },
  ]);
  await service.play([["251:00", WEB_PASSES], ["252:00"]]);
  expect(discord.told.map(({ on }) => on)).toEqual([false, true, false]);
});

test("the digest goes to the destinations that it names", async () => {
  const { service, slack, discord, teams, webhook } = await startWithAll({
    policy: { digest: { to: ["discord", "teams", "webhook"] } },
  });
  await service.send(f.heartbeat("web", "a"));
  await service.advance(f.START + 8 * 24 * f.HOUR);
  expect([slack.messages, discord.told.length, teams.cards.length, typesOf(webhook)]).toEqual([[], 1, 1, ["digest.weekly"]]);
  expect(teams.cards[0]).toContain("2026-W02");
});

test("a changed policy reaches what is open, and the timeline says where each message went", async () => {
  const { service, pagerduty } = await startWithAll({
    types: ["pagerduty"],
    policy: { routes: [{ to: ["slack"] }] },
    variables: { SLACK_BOT_TOKEN: "" },
  });
  await service.play([["1:00", WEB], ["2:00"]]);
  await service.restart({ policy: { destinations: { pagerduty: { type: "pagerduty" } }, routes: [{ to: ["pagerduty"] }] } });
  const [{ id }] = await service.incidents();
  await service.advance("3:00");
  expect(pagerduty.told).toHaveLength(1);
  const texts = (await service.get(`/v1/incidents/${id}/timeline`)).entries.filter(({ type }) =>
    ["sent", "slack"].includes(type),
  );
  expect(texts.map(({ text }) => text.split(" (new-incident)")[0])).toEqual([
    "Written to the log",
    "Sent to PagerDuty (pagerduty)",
  ]);
});

test("doctor checks each destination without sending, sends a marked test on request, and shows no secret", async () => {
  const { service, servers, slack, pagerduty, discord, teams, alertmanager, webhook } = await startWithAll();
  const checked = await against(service)("doctor");
  for (const title of ["Slack", "PagerDuty", "Discord", "Teams", "ntfy", "Alertmanager", "Webhook"])
    expect(checked.stdout).toMatch(new RegExp(`ok +${title} `));
  expect([checked.code, states(servers)]).toEqual([0, everywhere(servers, [])]);

  expect(await against(service)("doctor --send-test")).toMatchObject({ code: 0 });
  for (const text of [...[slack, pagerduty, discord, alertmanager, webhook].map(({ told }) => told[0].text), teams.cards[0]])
    expect(text).toContain("This is a test from Holdup");
  expect([pagerduty.told[0].on, await service.incidents()]).toEqual([false, []]);

  discord.path = "/revoked";
  teams.down = true;
  const broken = await against(service)("doctor --send-test");
  expect(broken).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /Discord \(discord\) refuses \(http_404\).*HOLDUP_DESTINATION_DISCORD_URL.*Teams \(teams\) cannot be reached.*did not take/s,
    ),
  });
  expect(checked.stdout + broken.stdout + service.logs.join()).not.toContain(SECRET);
});

test("a user and password in an address are sent as Basic authentication, and the webhook is in the OpenAPI document", async () => {
  const { service, alertmanager } = await startWithAll({ types: ["alertmanager"] });
  const url = `http://holdup:p%40ss@127.0.0.1:${alertmanager.server.address().port}${alertmanager.path}/api/v2/alerts`;
  await service.restart({ variables: { HOLDUP_DESTINATION_ALERTMANAGER_URL: url } });
  await service.play([["1:00", WEB], ["2:00"]]);
  expect(alertmanager.calls[0].headers.authorization).toBe(`Basic ${btoa("holdup:p@ss")}`);
  expect(JSON.stringify((await service.get("/openapi.json")).webhooks.incident.post)).toMatch(/webhook-signature.*WebhookEvent/);
});

const ONCALL = (type) => ({ destinations: { "on-call": { type } } });

test.each([
  [{ routes: [{}, { to: ["oncal"] }] }, {}, /routes\.1\.to names the unknown destination "oncal"/],
  [ONCALL("webhook"), { HOLDUP_DESTINATION_ON_CALL_KEY: `whsec_${SECRET}` }, /ON_CALL_KEY: must hold 24 to 64 bytes/],
  [
    ONCALL("teams"),
    { HOLDUP_DESTINATION_ON_CALL_URL: `ftp://${SECRET}` },
    /HOLDUP_DESTINATION_ON_CALL_URL: must be an http or https URL/,
  ],
  [ONCALL("opsgenie"), {}, /destinations\.on-call\.type.*pagerduty/],
  [{ destinations: { slack: { type: "teams" } } }, {}, /destinations\.slack.*is always there/],
  [{ ...ONCALL("alertmanager"), digest: { to: ["on-call"] } }, {}, /on-call.*shows no text/],
])("%j stops serve and fails config check, by name", async (policy, variables, error) => {
  const env = { ...variables, HOLDUP_CONFIG: JSON.stringify(policy) };
  for (const { code, stderr } of await Promise.all([
    holdup("config check", { env }),
    holdup(["serve", "--data", scratch()], { env }),
  ])) {
    expect([code, stderr]).toEqual([1, expect.stringMatching(error)]);
    expect(stderr).not.toContain(SECRET);
  }
});
