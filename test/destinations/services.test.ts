// What each service's own rules ask of a client.
import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { listen } from "../support/http.ts";
import { startDestinations } from "./servers.ts";
import { startWithAll } from "./start.ts";

const WEB = f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web");
const WEB_AGAIN = f.timesOut("web", "a", f.MINUTE + 1, "Deployment/apps/web");
const WEB_PASSES = f.passes("web", "a");
const checksOf = async (service) => (await service.get("/v1/checks")).checks;
const errorsOf = async (service) => (await checksOf(service)).filter(({ level }) => level === "error").map(({ text }) => text);

test("a wait is a warning, and its failure replaces that alert with a graver one", async () => {
  const { service, pagerduty, alertmanager, ntfy } = await startWithAll({ types: ["pagerduty", "alertmanager", "ntfy"] });
  const waits = [1, 2, 3, 4, 5, 6, 7, 8].map((minute) => [`${minute}:10`, f.waits("apps", "b")]);
  const start = [f.heartbeat("web", "a"), f.heartbeat("apps", "a")];
  await service.play([["0:00", start], ["1:00", f.applies("web", "b", "Deployment/apps/web configured")], ...waits]);
  await service.play([["9:00", f.timesOut("web", "b", 8 * f.MINUTE, "Deployment/apps/web")], ["10:00"]]);
  expect(pagerduty.told.map(({ severity, on }) => [severity, on])).toEqual([
    ["warning", false],
    ["error", true],
  ]);
  expect(alertmanager.told.map(({ labels, on }) => [labels.severity, on])).toEqual([
    ["warning", false],
    ["critical", true],
  ]);
  await service.play([["11:00", f.passes("web", "b")], ["12:00"]]);
  expect([pagerduty.told.map(({ on }) => on), ntfy.notifications.map(({ priority }) => priority)]).toEqual([
    [false, false],
    [3, 4, 2],
  ]);
});

test("a new blocker is a new alert, which replaces the one that was on", async () => {
  const { service, pagerduty, alertmanager } = await startWithAll({ types: ["pagerduty", "alertmanager"] });
  const helm = (...names) => f.upgradeTimesOut("apps/web", ...names.map((name) => `Deployment/apps/${name}`));
  await service.play([["1:00", helm("web")], ["20:00", helm("web", "worker")], ["22:00"]]);
  for (const { told } of [pagerduty, alertmanager]) expect(told.map(({ on }) => on)).toEqual([false, true]);
  expect(alertmanager.told[1].labels.news).toBe("blocker Deployment/apps/worker");
});

test("every destination shows the why", async () => {
  const { service, servers } = await startWithAll();
  await service.play([["1:00", f.buildFails("apps", "a")], ["2:00"]]);
  const [{ why }] = await service.incidents();
  const { slack, ...others } = servers;
  expect(why).toContain("did not find expected key");
  for (const sent of [slack.posts, ...Object.values(others).map(({ calls }) => calls)])
    expect(JSON.stringify(sent)).toContain(why);
  expect(servers.pagerduty.told[0].text).toContain(why);
});

test("each of Alertmanager's replicas is told, a silence ends the alert, and an end is repeated", async () => {
  const [one, two] = await Promise.all([1, 2].map(() => startDestinations(listen, ["alertmanager"])));
  const url = [one, two].map(({ variables }) => variables.HOLDUP_DESTINATION_ALERTMANAGER_URL).join(",");
  const { service } = await startWithAll({ types: ["alertmanager"], variables: { HOLDUP_DESTINATION_ALERTMANAGER_URL: url } });
  const replicas = [one, two].map(({ servers }) => Object.assign(servers.alertmanager, { clock: () => service.now }));
  const states = () => replicas.map(({ told }) => told.map(({ on }) => on));
  await service.play([["1:00", WEB], ["3:00"]]);
  expect(states()).toEqual([[true], [true]]);

  await service.call("POST", "/v1/silences", { name: "web", duration: "5m", author: "oncall", reason: "a planned move" });
  await service.advance("5:00");
  expect([states(), replicas[0].told[0].text]).toEqual([[[false], [false]], expect.stringMatching(/^Silenced in Holdup/)]);
  await service.advance("10:00");
  expect(states()).toEqual([[true], [true]]);

  replicas[1].down = true;
  await service.play([["11:00", WEB_PASSES], ["11:30"]]);
  replicas[0].alerts.clear();
  await service.advance("20:00");
  expect([states(), await errorsOf(service)]).toEqual([
    [[false], [true]],
    [expect.stringMatching(/^Replica 2 .* cannot be reached/)],
  ]);
  replicas[1].down = false;
  await service.advance("22:00");
  const { requests } = replicas[0];
  await service.advance("30:00");
  expect([states(), replicas[0].requests]).toEqual([[[false], [false]], requests]);
});

test("a revoked PagerDuty key and a disabled Teams flow show in the gauge and in doctor, until a test gets through", async () => {
  const { service, pagerduty, teams } = await startWithAll({ types: ["pagerduty", "teams"] });
  for (const server of [pagerduty, teams]) server.breaksOn = { text: "", status: 400 };
  await service.play([["1:00", WEB], ["3:00", WEB_PASSES], ["9:00"]]);
  const metrics = await (await service.call("GET", "/metrics")).text();
  for (const name of ["pagerduty", "teams"]) expect(metrics).toMatch(new RegExp(`failures{destination="${name}"} [3-9]`));
  expect(await errorsOf(service)).toEqual(["PagerDuty", "Teams"].map((title) => expect.stringContaining(`calls to ${title}`)));
  for (const server of [pagerduty, teams]) server.breaksOn = undefined;
  await service.call("POST", "/v1/test-messages");
  expect(await errorsOf(service)).toEqual([]);
});

test("a deleted Discord webhook and a receiver's 410 are not called again, until the address is another", async () => {
  const { service, discord, webhook } = await startWithAll({ types: ["discord", "webhook"] });
  discord.faults.push({ status: 404, body: { code: 10015 } });
  webhook.faults.push({ status: 410 });
  await service.play([["1:00", WEB], ["10:00"]]);
  expect(await errorsOf(service)).toEqual(Array(2).fill(expect.stringContaining("its address is gone")));
  expect([discord.requests, webhook.requests]).toEqual([1, 1]);
  const fresh = await startDestinations(listen, ["discord", "webhook"]);
  await service.restart({ variables: fresh.variables });
  await service.incidents();
  await service.advance("13:00");
  for (const { told } of Object.values(fresh.servers)) expect(told).toMatchObject([{ on: true }]);
});

test("in Discord, a 429 on an edit holds up no post, an archived thread gets its end, and a command keeps its quoting", async () => {
  const { service, discord } = await startWithAll({ types: ["discord"] });
  await service.play([["1:00", WEB], ["2:00"]]);
  discord.faults.push({ status: 429, body: { retry_after: 300, global: false } });
  await service.play([["3:00", WEB_AGAIN], ["4:00", f.buildFails("a`;id;`b", "a")], ["4:40"]]);
  expect(discord.told).toMatchObject([
    { text: expect.not.stringContaining("twice") },
    { text: expect.stringContaining("a\\`;id;\\`b'") },
  ]);
  expect(discord.told[1].text).not.toContain("a';id;'b");
  await service.advance("10:00");
  discord.archived = true;
  await service.play([["11:00", WEB_PASSES], ["13:00"]]);
  expect(discord.told.map(({ on }) => on)).toEqual([false, true, false]);
});
