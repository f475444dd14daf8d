// Which destinations a policy uses, and what happens when it changes.
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { against, holdup } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { scratch } from "../support/service.ts";
import { PUBLIC_URL, startWithAll } from "./start.ts";

const WEB = f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web");
const WEB_PASSES = f.passes("web", "a");
const UNSET = { HOLDUP_DESTINATION_PAGERDUTY_URL: "", HOLDUP_DESTINATION_PAGERDUTY_KEY: "" };

test("with no Slack and no routes, the one destination gets incidents and the digest, and nothing speaks of Slack", async () => {
  const { service, ntfy } = await startWithAll({ types: ["ntfy"], policy: { routes: [] }, variables: { SLACK_BOT_TOKEN: "" } });
  await service.play([["1:00", WEB], ["5:00", WEB_PASSES], [f.START + 8 * 24 * f.HOUR]]);
  const { code, stdout } = await against(service)("doctor --send-test");
  expect(ntfy.notifications).toMatchObject([
    {
      title: "🔴 prod: Deployment apps/web is not ready",
      priority: 4,
      click: expect.stringContaining(`${PUBLIC_URL}/incidents/`),
    },
    { title: expect.stringMatching(/^🟢/), priority: 2 },
    { title: expect.stringContaining("2026-W02") },
    { title: expect.stringContaining("a test") },
  ]);
  expect([code, stdout + service.logs.join()]).toEqual([0, expect.not.stringMatching(/slack|The log|No route/i)]);
});

test("a destination that the routes name is not sent the rest, though there is no Slack", async () => {
  const policy = { routes: [{ minHeld: 5, to: ["pagerduty"] }] };
  const { service, pagerduty } = await startWithAll({ types: ["pagerduty"], policy, variables: { SLACK_BOT_TOKEN: "" } });
  await service.play([["1:00", WEB], ["2:00"]]);
  expect([pagerduty.told, (await service.incidents())[0].posted]).toEqual([[], true]);
});

async function changedWhileOpen(change) {
  const all = await startWithAll({ types: ["pagerduty"] });
  const { service, pagerduty } = all;
  await service.play([["1:00", WEB], ["2:00"]]);
  await service.restart(
    change({ url: `http://127.0.0.1:${pagerduty.server.address().port}${pagerduty.path}`, key: pagerduty.key }),
  );
  await service.incidents();
  await service.advance("4:00");
  return all;
}

test.each([
  [
    "renamed",
    ({ url, key }) => ({
      policy: { destinations: { pager: { type: "pagerduty" } }, routes: [{ to: ["pager"] }] },
      variables: { ...UNSET, HOLDUP_DESTINATION_PAGER_URL: url, HOLDUP_DESTINATION_PAGER_KEY: key },
    }),
  ],
  ["removed, with its variables still set", () => ({ policy: {} })],
])("a destination that is %s ends its alert with the incident", async (_, change) => {
  const { service, pagerduty } = await changedWhileOpen(change);
  expect(pagerduty.told).toMatchObject([{ on: true }]);
  await service.play([["5:00", WEB_PASSES], ["6:00"]]);
  expect(pagerduty.calls.map(({ body }) => body.event_action)).toEqual(["trigger", "resolve"]);
  expect(pagerduty.told).toMatchObject([{ on: false }]);
});

test("where its variables are gone too, the channel is told once and doctor says so", async () => {
  const { service, slack } = await changedWhileOpen(() => ({ policy: {}, variables: UNSET }));
  await service.restart();
  const text = "PagerDuty (pagerduty) was removed with 1 alert still on";
  expect(JSON.stringify(await service.get("/v1/checks"))).toContain(text);
  await service.advance("6:00");
  expect(slack.posts.slice(1)).toMatchObject([{ text: expect.stringMatching(/was removed with 1 alert.*\n.*apps\/web/) }]);
});

function checked(text, env = {}) {
  const file = `${scratch()}/policy.yaml`;
  writeFileSync(file, text);
  return holdup(["config", "check", file], { env });
}

test("config check needs no secrets, and warns of what can have no effect", async () => {
  const { code, stdout } = await checked(`
destinations: { oncall: { type: pagerduty }, chat: { type: teams } }
routes:
  - { cluster: "prod-*,edge", minHeld: 2, to: [chat] }
  - { cluster: "prod-eu,edge", minHeld: 5, state: failed, to: [oncall] }
  - { cluster: "prod-eu,dev", minHeld: 5 }
  - { cluster: prod-eu }
  - { cluster: Prod_US }
`);
  expect([code, stdout.trim().split("\n").slice(1)]).toEqual([
    0,
    [
      /routes\.1 cannot be reached: routes\.0 takes all/,
      /routes\.4 has the cluster "Prod_US", which can never match/,
      /No route sends anything to the destination oncall/,
      /needs HOLDUP_DESTINATION_ONCALL_KEY .* needs HOLDUP_DESTINATION_CHAT_URL/,
    ].map((pattern) => expect.stringMatching(pattern)),
  ]);
});

test("config check has no warning for a home lab, and serve does not start without the secret", async () => {
  const env = { HOLDUP_CONFIG: '{"destinations": {"phone": {"type": "ntfy"}}}' };
  const complete = await checked("", { ...env, HOLDUP_DESTINATION_PHONE_URL: "http://127.0.0.1:1/topic" });
  expect(complete).toMatchObject({ code: 0, stdout: expect.not.stringMatching(/warning|slack/i) });
  const refused = await holdup(["serve", "--data", scratch()], { env });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("needs HOLDUP_DESTINATION_PHONE_URL") });
});
