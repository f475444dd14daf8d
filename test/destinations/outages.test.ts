import { expect, test } from "vitest";
import { serving } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { listen } from "../support/http.ts";
import { APPS } from "../support/monolith.ts";
import { scratch, startSlack } from "../support/service.ts";
import { SECRET, startDestinations, TYPES } from "./servers.ts";
import { everywhere, startWithAll, states } from "./start.ts";

const CASCADE = [
  APPS.map((name) => f.waits(name, "a")),
  f.timesOut("infrastructure", "a", f.MINUTE, "DaemonSet/crowdsec/agent"),
].flat();
const REPAIR = [f.passes("infrastructure", "a"), ...["infrastructure", ...APPS].map((name) => f.heartbeat(name, "a"))];

test("a cascade is one alert or message in each of the seven, and ends, across a kill -9", async () => {
  const [data, slack, all] = [scratch(), await startSlack(), await startDestinations(listen)];
  const servers = { slack, ...all.servers };
  for (const server of Object.values(servers)) server.now = Date.now;
  const start = () =>
    serving(data, { ...slack.variables, ...all.variables, HOLDUP_CONFIG: JSON.stringify({ ...all.policy, settle: "3s" }) });
  const send = async ({ caller }, events) => {
    for (const event of events) expect((await caller.deliver(f.stamped(event, Date.now()))).status).toBe(202);
  };
  const first = await start();
  await send(first, CASCADE);
  await first.kill("SIGKILL");
  const second = await start();
  await expect.poll(() => states(servers)).toEqual(everywhere(servers, [true]));
  // Discord, Teams and ntfy cannot be asked for a lost message, so a kill before the answer is stored would repeat theirs.
  const [{ id }] = await second.caller.incidents();
  const posts = async () =>
    (await second.caller.get(`/v1/incidents/${id}/timeline`)).entries.filter(({ text }) => text.includes("(new-incident)"));
  await expect.poll(posts).toHaveLength(7);
  await second.kill("SIGKILL");
  const third = await start();
  await send(third, REPAIR);
  await expect.poll(() => states(servers)).toEqual(everywhere(servers, [false]));
  for (const { told, violations } of Object.values(servers))
    expect([told[0].text, violations]).toEqual([expect.stringMatching(/🟢.*agent|agent is/), []]);
  expect([first, second, third].map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain(SECRET);
});

test.each(["slack", ...TYPES])("an hour without %s delays no other, and then it gets the present truth", async (name) => {
  const { service, servers } = await startWithAll();
  const away = servers[name];
  away.down = true;
  await service.play([["1:00", CASCADE], ["1:40"]]);
  expect(states(servers)).toEqual({ ...everywhere(servers, [true]), [name]: [] });
  await service.advance("61:00");
  away.down = false;
  await service.advance("66:00");
  expect(states(servers)).toEqual(everywhere(servers, [true]));

  away.down = true;
  await service.play([["70:00", REPAIR], ["70:20"]]);
  expect(states(servers)).toEqual({ ...everywhere(servers, [false]), [name]: [true] });
  await service.restart();
  await service.incidents();
  await service.advance("130:00");
  away.down = false;
  await service.advance("135:00");
  expect(states(servers)).toEqual(everywhere(servers, [false]));
  expect(service.logs.join()).not.toContain(SECRET);
});

test("where the answer to a post is lost, only Discord, Teams and ntfy repeat it", async () => {
  const { service, servers, webhook } = await startWithAll();
  for (const type of TYPES) servers[type].faults.push({ drop: true });
  await service.play([["1:00", CASCADE], ["3:00"]]);
  expect(states(servers)).toEqual({
    ...everywhere(servers, [true]),
    discord: [true, true],
    teams: [true, true],
    ntfy: [true, true],
  });
  const [first, second] = webhook.calls.map(({ headers, body }) => [headers["webhook-id"], body.type]);
  expect([first[1], second]).toEqual(["incident.opened", first]);
});

test("an alert whose opening was never confirmed is ended too", async () => {
  const { service, servers } = await startWithAll({ types: ["pagerduty", "alertmanager", "webhook"] });
  const { slack, ...others } = servers;
  for (const server of Object.values(others)) server.faults.push({ drop: true }, ...Array(8).fill({ status: 503 }));
  await service.play([["1:00", CASCADE], ["2:00", REPAIR], ["30:00"]]);
  expect(states(others)).toEqual(everywhere(others, [false]));
});

test("a chat gets no backlog of what began and ended while it was away", async () => {
  const { service, discord, teams } = await startWithAll({ types: ["discord", "teams"] });
  for (const server of [discord, teams]) server.down = true;
  await service.play([["1:00", CASCADE], ["10:00", REPAIR], ["20:00"]]);
  for (const server of [discord, teams]) server.down = false;
  await service.advance("30:00");
  expect([discord.calls, teams.calls]).toEqual([[], []]);
});

test.each([403, 500])("a receiver that answers %i to one message still gets the others", async (status) => {
  const { service, webhook } = await startWithAll({ types: ["webhook"] });
  webhook.breaksOn = { text: "poison", status };
  await service.play([["1:00", f.buildFails("poison", "a")], ["10:00", f.buildFails("other", "a")], ["13:00"]]);
  expect(webhook.told).toMatchObject([{ text: expect.stringContaining("other") }]);
});

test("Retry-After is kept to, and a message that is refused stops no other", async () => {
  const { service, pagerduty, webhook } = await startWithAll({ types: ["pagerduty", "webhook"] });
  pagerduty.faults.push({ status: 429, retryAfter: "120" });
  webhook.faults.push({ status: 400 });
  await service.play([["1:00", f.buildFails("one", "a"), f.buildFails("two", "a")], ["1:31"]]);
  expect(webhook.told).toHaveLength(1);
  expect((await service.get("/v1/checks")).checks.map(({ text }) => text)).toEqual(
    expect.arrayContaining([
      "The last call to PagerDuty (pagerduty) failed (http_429).",
      "Webhook (webhook) refuses 1 message (http_400).",
    ]),
  );
  expect(await (await service.call("GET", "/metrics")).text()).toContain(
    'holdup_destination_failures{destination="pagerduty"} 1',
  );
  await service.advance("3:29");
  expect([pagerduty.told.length, webhook.told.length]).toEqual([0, 2]);
  await service.advance("3:35");
  expect(pagerduty.told).toHaveLength(2);
});

test("an alert ends although Alertmanager's clock is behind", async () => {
  const { service, alertmanager } = await startWithAll({ types: ["alertmanager"] });
  alertmanager.clock = () => service.now - 20 * f.SECOND;
  await service.play([["1:00", CASCADE], ["10:00", REPAIR], ["12:00"]]);
  expect(alertmanager.told).toMatchObject([{ on: false }]);
});

test("doctor stops naming a refused message once it is no longer owed", async () => {
  const { service, pagerduty } = await startWithAll({ types: ["pagerduty"] });
  pagerduty.breaksOn = { text: "agent", status: 400 };
  const checks = async () => (await service.get("/v1/checks")).checks.map(({ text }) => text).join();
  await service.play([["1:00", CASCADE], ["2:40", f.buildFails("other", "a")], ["3:11"]]);
  expect(await checks()).toContain("refuses 1 message");
  await service.play([["4:00", REPAIR], ["5:00"]]);
  expect(await checks()).not.toContain("refuses");
});
