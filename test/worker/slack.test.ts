import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { CRASH_LOOP, FIX } from "../support/monolith.ts";
import { expectProblem, startService, startWithSlack } from "../support/service.ts";
import { CHANNEL } from "../support/slack-server.ts";

const WEB = f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web");
const SIGNING = { SLACK_SIGNING_SECRET: "signing-secret", HOLDUP_PUBLIC_URL: "https://holdup.example.com" };
const headline = ({ text }) => text.split("\n")[0];
const buttons = ({ blocks }) => blocks.find(({ type }) => type === "actions")?.elements ?? [];

function fromSlack(service, path, fields, { ageSeconds = 0, secret = SIGNING.SLACK_SIGNING_SECRET } = {}) {
  const body = String(new URLSearchParams(fields));
  const timestamp = String(Math.floor(Date.now() / 1000) - ageSeconds);
  const headers = {
    "x-slack-request-timestamp": timestamp,
    "x-slack-signature": `v0=${createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex")}`,
  };
  return fetch(`${service.url}/slack/${path}`, { method: "POST", headers, body });
}

const press = (service, { action_id, value }) =>
  fromSlack(service, "interactions", {
    payload: JSON.stringify({ user: { id: "U1", username: "oncall" }, actions: [{ action_id, value }] }),
  });

test("a cascade is one post, edited as facts change, with the recovery in its thread", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([...CRASH_LOOP, ["36:30"]]);
  expect(slack.posts.map(headline)).toEqual(["🔴 prod: crowdsec-agent is holding up 29 Kustomizations"]);
  expect(buttons(slack.posts[0])).toEqual([]);
  await service.play([...FIX, ["45:00"]]);
  expect(slack.messages.map(headline)).toEqual(Array(2).fill("🟢 prod: crowdsec-agent was fixed after 38 min"));
  expect(slack.replies).toMatchObject([
    { thread_ts: slack.posts[0].ts, metadata: { event_payload: { key: expect.any(String) } } },
  ]);
  expect(slack.violations).toEqual([]);
});

test("without a token, messages go to the log", async () => {
  const service = await startService();
  await service.play([["1:00", WEB], ["2:00"]]);
  await expect
    .poll(() => service.logs.map((line) => JSON.parse(line)))
    .toContainEqual(
      expect.objectContaining({
        decision: "message",
        method: "post",
        text: expect.stringContaining("Deployment apps/web is not ready"),
      }),
    );
});

test("text from a cluster stays text, however long", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([
    [
      "1:00",
      f.commit("a", "<!here> *bold*"),
      f.fails("<!channel>; rm -rf x", "a", "Novel", `<!channel> <@U1> <https://evil.example|click> ${"&".repeat(50_000)}`),
    ],
    ["2:00"],
  ]);
  const [{ text, blocks }] = slack.posts;
  expect(text).toContain("&lt;!channel&gt;");
  expect(text).not.toMatch(/[<>]/);
  expect(text).toContain("--for 'Kustomization/&lt;!channel&gt;; rm -rf x'");
  expect(blocks.map(({ type }) => type)).toEqual(["rich_text"]);
  expect(new Set(blocks[0].elements[0].elements.map(({ type }) => type))).toEqual(new Set(["text", "date"]));
  expect(slack.violations).toEqual([]);
});

describe("a team", () => {
  test("routes choose the channel and the mention, and a channel that refuses falls back and says why", async () => {
    const routes = [
      { metadata: { team: "pay*" }, channel: "C0PAY", mention: "S0PAYERS" },
      { namespace: "apps", cause: "workload-not-ready", channel: "C0CLOSED" },
    ];
    const { service, slack } = await startWithSlack({ policy: { routes } });
    slack.channels.add("C0PAY");
    await service.play([
      ["1:00", f.buildFails("billing", "a", { team: "payments" })],
      ["2:00", WEB],
      ["3:00", f.buildFails("other", "a")],
      ["5:00"],
    ]);
    expect(slack.posts.map(({ channel }) => channel)).toEqual(["C0PAY", CHANNEL, CHANNEL]);
    expect(slack.posts[0].text).toContain("<!subteam^S0PAYERS>");
    expect(slack.posts[1].text).toContain("meant for channel C0CLOSED, which refused it (not_in_channel)");
  });

  test("reminders go to the channel and repeat the mention, until somebody presses Acknowledge", async () => {
    const { service, slack } = await startWithSlack({ policy: { routes: [{ mention: "here" }] }, variables: SIGNING });
    await service.play([["1:00", WEB], ["730:00"]]);
    expect(slack.replies).toMatchObject(Array(2).fill({ reply_broadcast: "true", text: expect.stringContaining("<!here>") }));
    expect(buttons(slack.posts[0]).map(({ text }) => text.text)).toEqual(["Timeline", "Acknowledge", "Silence"]);
    expect((await press(service, buttons(slack.posts[0])[1])).status).toBe(200);
    await service.advance("2000:00");
    expect(slack.replies).toHaveLength(2);
    expect(slack.posts[0].text).toContain("Acknowledged by oncall.");
    expect(buttons(slack.posts[0]).map(({ text }) => text.text)).toEqual(["Timeline", "Silence"]);
    const [{ id }] = await service.incidents();
    expect((await service.get(`/v1/incidents/${id}/timeline`)).entries).toContainEqual(
      expect.objectContaining({ type: "acknowledged", text: "oncall acknowledged it." }),
    );
  });

  test("the Silence button makes a silence, and /holdup says what is held up", async () => {
    const { service, slack } = await startWithSlack({ variables: SIGNING });
    expect((await (await fromSlack(service, "commands", { text: "" })).json()).text).toBe("Nothing is held up.");
    await service.play([["1:00", WEB], ["2:00"]]);
    await press(service, buttons(slack.posts[0])[2]);
    await service.advance("2:10");
    expect((await service.get("/v1/silences")).silences).toMatchObject([
      { cluster: "prod", kind: "Deployment", name: "web", author: "oncall" },
    ]);
    expect(slack.posts[0].text).toContain("Silenced until 18:02.");
    expect(await (await fromSlack(service, "commands", { text: "prod" })).json()).toMatchObject({
      response_type: "ephemeral",
      text: "1 open incident in prod\n🔴 prod: Deployment apps/web is not ready (silenced)",
    });
    await expectProblem(fromSlack(service, "commands", {}, { secret: "wrong" }), 401, /Signature/);
    await expectProblem(fromSlack(service, "commands", {}, { ageSeconds: 301 }), 401, /5 minutes/);
    await expectProblem(fromSlack(service, "interactions", { payload: "{}" }), 400, /user/);
  });

  test("Silence on a message for several clusters leaves the others audible", async () => {
    const { service, slack } = await startWithSlack({ variables: SIGNING });
    for (const cluster of ["dev", "staging"]) await service.play([["1:00", WEB]], { cluster });
    await service.advance("2:00");
    await press(service, buttons(slack.posts[0])[2]);
    expect((await service.get("/v1/silences")).silences.map(({ cluster }) => cluster).sort()).toEqual(["dev", "staging"]);
    await service.play([["20:00", WEB], ["23:00"]]);
    expect(slack.posts.slice(1).map(headline)).toEqual(["🔴 prod: Deployment apps/web is not ready"]);
  });

  test("a silence holds the post back, and what is still broken at its end is posted", async () => {
    const { service, slack } = await startWithSlack();
    await service.call("POST", "/v1/silences", { namespace: "app*", duration: "1h", author: "oncall", reason: "a planned move" });
    await service.play([
      ["1:00", WEB, f.timesOut("api", "a", f.MINUTE, "Deployment/apps/api")],
      ["30:00", f.passes("api", "a")],
      ["59:00"],
    ]);
    expect(slack.messages).toEqual([]);
    await service.advance("61:00");
    expect(slack.messages.map(headline)).toEqual(["🔴 prod: Deployment apps/web is not ready"]);
  });

  test("one failure on twelve clusters is twelve incidents and one message", async () => {
    const { service, slack } = await startWithSlack();
    const clusters = Array.from({ length: 12 }, (_, index) => `edge-${index}`);
    for (const [index, cluster] of clusters.entries()) await service.play([[`1:${index * 10}`, WEB]], { cluster });
    for (const cluster of clusters.slice(0, 3)) await service.play([["5:00", f.passes("web", "a")]], { cluster });
    await service.advance("7:00");
    expect(await service.incidents()).toHaveLength(12);
    expect(slack.posts.map(headline)).toEqual(["🔴 9 of 12 clusters; 3 recovered: Deployment apps/web is not ready"]);
    for (const cluster of clusters.slice(3)) await service.play([["8:00", f.passes("web", "a")]], { cluster });
    await service.advance("9:00");
    expect(slack.posts.map(headline)).toEqual([expect.stringMatching(/^🟢 12 clusters: Deployment apps\/web recovered/)]);
    expect(slack.replies.filter(({ text }) => text.startsWith("🟢"))).toHaveLength(1);
  });

  test("of many unlike incidents, five are posted and the rest gathered, within Slack's rates", async () => {
    const { service, slack } = await startWithSlack();
    slack.now = () => service.now;
    const apps = Array.from({ length: 40 }, (_, index) => `app-${index}`);
    const stepTo = async (seconds) => {
      while (service.now < f.START + seconds * 1000) await service.advance(service.now + 250);
    };
    await service.send(apps.map((name) => f.buildFails(name, "a")));
    await stepTo(50);
    expect(slack.posts.map(headline).slice(4)).toEqual([
      expect.stringContaining("cannot be built"),
      "🔴 35 more incidents opened together",
    ]);
    await service.send(apps.map((name) => f.heartbeat(name, "b")));
    await stepTo(70);
    expect(slack.posts.map(({ text }) => text.startsWith("🔴"))).toEqual(Array(6).fill(false));
    expect([slack.replies.length, slack.violations]).toEqual([6, []]);
  });

  test("the thread hears when the damage grows tenfold, and edits come once a minute", async () => {
    const { service, slack } = await startWithSlack();
    await service.play([
      ["0:00", f.heartbeat("web", "a")],
      ["1:00", WEB],
      ["3:00", Array.from({ length: 12 }, (_, index) => f.waits(`app-${index}`, "b"))],
      ["5:00"],
    ]);
    expect(slack.replies.map(headline)).toEqual(["🔴 prod: Deployment apps/web is holding up 13 Kustomizations"]);
    const edits = () => slack.calls.filter(({ method }) => method === "chat.update").length;
    const before = edits();
    await service.play(
      [1, 2, 3, 4, 5].map((step) => [`6:${step * 10}`, f.timesOut("web", "a", f.MINUTE + step, "Deployment/apps/web")]),
    );
    await service.advance("7:30");
    expect(edits() - before).toBe(2);
    expect(slack.posts[0].text).toContain("timed out 6 times");
  });
});
