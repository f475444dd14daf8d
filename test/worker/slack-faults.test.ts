import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { startWithSlack } from "../support/service.ts";

const FAILS = ["1:00", f.timesOut("web", "a", f.MINUTE, "Deployment/apps/web")];
const RECOVERS = ["20:00", f.passes("web", "a")];
const marks = (messages) => messages.map(({ text }) => [...text][0]);
const POST = "chat.postMessage";

const ERRORS = [
  "not_in_channel",
  "channel_not_found",
  "is_archived",
  "invalid_auth",
  "token_revoked",
  "account_inactive",
  "missing_scope",
  "invalid_blocks",
  "msg_blocks_too_long",
  "msg_too_long",
  "internal_error",
];

test.each([
  ["429", [{ status: 429, retryAfter: 30 }]],
  ["500, then 503", [{ status: 500 }, { status: 503 }]],
  ["nothing", [{ hang: true }]],
  ["by dropping the connection, having taken the message", [{ drop: true }]],
  ["fatal_error, having taken the message", [{ error: "fatal_error", taken: true }]],
  ["each documented error", ERRORS.map((error) => ({ error }))],
])("when Slack answers %s, neither the post nor the reply is lost or doubled", async (_, faults) => {
  const { service, slack } = await startWithSlack();
  // Other people's messages push the lost one off the first page of the look-up.
  const chatter = [1, 2, 3].map((index) => ({
    channel: "C0DEFAULT",
    ts: `${Math.floor(Date.now() / 1000)}.90000${index}`,
    text: "-",
  }));
  slack.messages.push(...chatter);
  slack.faults.push(...faults.map((fault) => ({ method: POST, ...fault })));
  await service.play([FAILS, ["19:00"]]);
  expect(marks(slack.messages)).toEqual(["-", "-", "-", "🔴"]);
  slack.faults.push(...faults.filter(({ hang }) => !hang).map((fault) => ({ method: POST, ...fault })));
  await service.play([RECOVERS, ["50:00"]]);
  expect([marks(slack.posts), marks(slack.replies), slack.faults]).toEqual([["-", "-", "-", "🟢"], ["🟢"], []]);
});

test("Retry-After is kept to", async () => {
  const { service, slack } = await startWithSlack();
  slack.faults.push({ method: POST, status: 429, retryAfter: 120 });
  await service.play([FAILS, ["3:29"]]);
  expect(slack.posts).toEqual([]);
  await service.advance("3:31");
  expect(slack.posts).toHaveLength(1);
});

test("a 429 on an edit holds up the edits, and no new post", async () => {
  const { service, slack } = await startWithSlack();
  slack.faults.push({ method: "chat.update", status: 429, retryAfter: 600 });
  const again = f.timesOut("web", "a", f.MINUTE + 1, "Deployment/apps/web");
  await service.play([FAILS, ["3:00", again], ["4:00", f.buildFails("other", "a")], ["4:35"]]);
  expect([slack.posts.length, slack.posts[0].text.includes("twice")]).toEqual([2, false]);
  await service.advance("13:10");
  expect(slack.posts[0].text).toContain("twice");
});

test("a reply that is refused does not hold up the edit of its message", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([FAILS, ["2:00"]]);
  slack.faults.push(...Array(20).fill({ method: POST, error: "novel_error" }));
  await service.play([RECOVERS, ["20:10"]]);
  expect(marks(slack.messages)).toEqual(["🟢"]);
});

test("where a thread takes no replies, its end is an edit, and a reopening goes to the channel", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([FAILS, ["2:00"]]);
  slack.faults.push({ method: POST, error: "restricted_action_thread_locked" });
  await service.play([RECOVERS, ["25:00"]]);
  expect(marks(slack.messages)).toEqual(["🟢"]);
  await service.play([["30:00", FAILS[1]], ["32:00"]]);
  expect([marks(slack.posts), slack.replies]).toEqual([["🔴", "🔴"], []]);
});

test("a lost post is found after a restart, and where the app may not look it is sent again", async () => {
  const { service, slack } = await startWithSlack();
  slack.faults.push({ method: POST, drop: true });
  await service.play([FAILS, ["1:30"]]);
  await service.restart();
  await service.advance("5:00");
  expect(slack.posts).toHaveLength(1);
  slack.scopes = "chat:write";
  slack.faults.push({ method: POST, status: 500 });
  await service.play([["6:00", f.buildFails("other", "a")], ["9:00"]]);
  expect(slack.posts).toHaveLength(2);
});

test("a message that was deleted is posted again", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([FAILS, ["2:00"]]);
  slack.messages.length = 0;
  await service.play([["5:00", f.timesOut("web", "a", f.MINUTE + 1, "Deployment/apps/web")], ["7:00"]]);
  expect(slack.messages).toMatchObject([{ text: expect.stringContaining("timed out twice") }]);
  slack.messages.length = 0;
  await service.play([RECOVERS, ["22:00"]]);
  expect(marks(slack.messages)).toEqual(["🟢"]);
});

test.each(["cant_update_message", "edit_window_closed"])("after %s the thread still hears of the recovery", async (error) => {
  const { service, slack } = await startWithSlack();
  slack.faults.push({ method: "chat.update", error });
  await service.play([FAILS, ["5:00", f.timesOut("web", "a", f.MINUTE + 1, "Deployment/apps/web")], RECOVERS, ["25:00"]]);
  expect([marks(slack.posts), marks(slack.replies)]).toEqual([["🔴"], ["🟢"]]);
});

test("a day's outage ends in the present truth, not a backlog", async () => {
  const { service, slack } = await startWithSlack({ policy: { silentAfter: "10d" } });
  slack.down = true;
  await service.play([FAILS, ["2:00", f.upgradeFails("apps/lasting", "template: broken")], RECOVERS, ["1440:00"]]);
  slack.down = false;
  await service.advance("1445:00");
  expect(slack.messages).toMatchObject([{ text: expect.stringContaining("apps/lasting") }]);
});

test("the digest is posted once, at its hour in its zone, across a restart and an outage", async () => {
  const policy = { timeZone: "Asia/Tokyo", digest: { day: "tuesday", hour: 8 }, silentAfter: "100d" };
  const { service, slack } = await startWithSlack({ policy, start: Date.parse("2026-01-07T00:00:00Z") });
  const due = Date.parse("2026-01-13T08:00:00+09:00");
  const digests = () => slack.posts.filter(({ text }) => text.startsWith("📊")).map(({ text }) => text);
  await service.play([["1:00", FAILS[1]], ["20:00", RECOVERS[1]], [due - 1000]]);
  expect(digests()).toEqual([]);
  slack.faults.push({ method: POST, status: 503 }, { method: POST, drop: true });
  await service.advance(due + 5000);
  await service.restart();
  await service.incidents();
  await service.advance(due + 6 * 24 * f.HOUR);
  expect(digests()).toEqual([
    expect.stringMatching(
      /^📊 2026-W02: 1 incident cost 20 min.*\n1\. Deployment apps\/web \(prod.*\): 20 min blocked, 1 episode, 1 flake, new/,
    ),
  ]);
  await service.advance(due + 8 * 24 * f.HOUR);
  expect(digests().slice(1)).toEqual([expect.stringMatching(/^📊 2026-W03 was quiet/)]);
});

test("an archived default channel costs only its own messages", async () => {
  const { service, slack } = await startWithSlack({ policy: { routes: [{ cause: "build-failed", channel: "C0BUILD" }] } });
  slack.channels.add("C0BUILD");
  await service.play([FAILS, ["2:00"]]);
  slack.archived.add("C0DEFAULT");
  await service.play([RECOVERS, ["90:00", f.buildFails("other", "a")], ["90:31"]]);
  expect(slack.posts.map(({ channel }) => channel)).toEqual(["C0DEFAULT", "C0BUILD"]);
  const before = slack.calls.length;
  await service.advance("150:00");
  // The edit and the reply are each tried once in 15 minutes.
  expect(slack.calls.length - before).toBeLessThanOrEqual(2 * 4);
  slack.archived.clear();
  await service.advance("170:00");
  expect([marks(slack.posts)[0], marks(slack.replies)[0]]).toEqual(["🟢", "🟢"]);
});

test("an archived channel's message goes on in the default one, unless that has its own", async () => {
  const routes = [
    { cause: "build-failed", channel: "C0OLD" },
    { channel: "C0OLD", continue: true },
  ];
  const { service, slack } = await startWithSlack({ policy: { routes } });
  slack.channels.add("C0OLD");
  await service.play([[...FAILS, f.buildFails("other", "a")], ["2:00"]]);
  slack.archived.add("C0OLD");
  await service.play([["3:00", RECOVERS[1], f.heartbeat("other", "b")], ["9:00"]]);
  expect(slack.posts.filter(({ channel }) => channel === "C0DEFAULT").map(({ text }) => text)).toEqual([
    expect.stringMatching(/^🟢 prod: Deployment/),
    expect.stringMatching(/^🟢 prod: Kustomization other.*meant for channel C0OLD, which refused it \(is_archived\)/s),
  ]);
});

test("an error code that Holdup does not know stops no other message, and doubles none", async () => {
  const { service, slack } = await startWithSlack({ policy: { routes: [{ cause: "build-failed", channel: "C0BUILD" }] } });
  slack.channels.add("C0BUILD");
  const novel = { method: POST, channel: "C0DEFAULT", error: "novel_error" };
  slack.faults.push(...Array(9).fill(novel), { ...novel, taken: true });
  await service.play([FAILS, ["8:00", f.buildFails("other", "a")], ["8:31"]]);
  expect(slack.posts.map(({ channel }) => channel)).toEqual(["C0BUILD"]);
  await service.advance("19:00");
  expect([slack.posts.map(({ channel }) => channel), slack.faults]).toEqual([["C0BUILD", "C0DEFAULT"], []]);
});

test("a message whose routed channel has become the default one is still shared", async () => {
  const { service, slack } = await startWithSlack({ policy: { routes: [{ channel: "C0NEW" }] } });
  slack.channels.add("C0NEW");
  await service.play([FAILS, ["2:00"]]);
  await service.restart({ policy: {}, variables: { SLACK_CHANNEL: "C0NEW" } });
  await service.play([["3:00", FAILS[1]], ["5:00"]], { cluster: "edge" });
  expect(slack.posts).toMatchObject([{ text: expect.stringContaining("2 clusters") }]);
});

test("when SLACK_CHANNEL moves on from an archived channel, so do its open messages", async () => {
  const { service, slack } = await startWithSlack();
  await service.play([FAILS, ["2:00"]]);
  slack.archived.add("C0DEFAULT");
  slack.channels.add("C0NEW");
  await service.restart({ variables: { SLACK_CHANNEL: "C0NEW" } });
  await service.play([RECOVERS, ["22:00"]]);
  expect(slack.posts.slice(1)).toMatchObject([{ channel: "C0NEW", text: expect.stringMatching(/^🟢/) }]);
});
