import { LogLevel, WebClient } from "@slack/web-api";
import { MINUTE_MS } from "../../incident/time.ts";
import { type LookUp, type Message, type Receipt, Refusal, type Sender } from "../../notify/destination.ts";
import { TIMEOUT_MS } from "../http.ts";
import { slackChecks } from "./checks.ts";
import { toMessage } from "./message.ts";
import { refusalOf } from "./refusals.ts";

const MAX_LOOKUP_PAGES = 20;
const EVENT_TYPE = "holdup_message";

export interface SlackConfig {
  token: string;
  channel: string;
  apiUrl?: string;
}

export interface SlackOptions {
  /** All that the policy can send to. */
  channels: string[];
  /** Whether Slack can reach Holdup, so that buttons work. */
  interactive: boolean;
}

/** By default the client would retry for half an hour and sleep through a 429. The outbox does both better. */
function slackClient({ token, apiUrl }: SlackConfig): WebClient {
  const slackApiUrl = apiUrl?.replace(/\/*$/, "/");
  return new WebClient(token, {
    slackApiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: TIMEOUT_MS,
    logLevel: LogLevel.ERROR,
  });
}

async function find(client: WebClient, channel: string, { key, since, ts }: LookUp): Promise<Receipt | undefined> {
  const range = { channel, oldest: String(Math.floor((since - MINUTE_MS) / 1000)), include_all_metadata: true, limit: 200 };
  let cursor: string | undefined;
  for (let page = 0; page < MAX_LOOKUP_PAGES; page++) {
    const { messages = [], response_metadata } = ts
      ? await client.conversations.replies({ ...range, ts, cursor })
      : await client.conversations.history({ ...range, cursor });
    const found = messages.find(
      ({ metadata }) => metadata?.event_type === EVENT_TYPE && (metadata.event_payload as { key?: string })?.key === key,
    );
    cursor = response_metadata?.next_cursor;
    if (found?.ts) return { channel, ts: found.ts };
    if (!cursor) break;
  }
  return undefined;
}

async function send(client: WebClient, channel: string, message: Message): Promise<Receipt> {
  const { method, key, ts = "", content, mentions, broadcast, plain } = message;
  const { text, blocks } = toMessage(content, mentions);
  // Where Slack has refused the blocks, the text is shown as it is, with nothing in it taken for markup.
  const body = { channel, text, blocks: plain ? [] : blocks, parse: "none" as const };
  const metadata = { event_type: EVENT_TYPE, event_payload: { key } };
  const post = { ...body, metadata, mrkdwn: false, unfurl_links: false, unfurl_media: false };
  const reply = broadcast ? { thread_ts: ts, reply_broadcast: true as const } : { thread_ts: ts };
  const result =
    method === "update"
      ? await client.chat.update({ ...body, ts })
      : await client.chat.postMessage(method === "reply" && ts ? { ...post, ...reply } : post);
  return { channel: result.channel ?? channel, ts: result.ts ?? ts };
}

export function slackSender(config: SlackConfig, { channels, interactive }: SlackOptions): Sender {
  const client = slackClient(config);
  return {
    send: (message) => {
      const content = interactive ? message.content : { ...message.content, actions: undefined };
      return send(client, message.channel ?? config.channel, { ...message, content }).catch((thrown) =>
        Promise.reject(refusalOf(thrown)),
      );
    },
    find: (lookUp) =>
      find(client, lookUp.channel ?? config.channel, lookUp).catch((thrown) => {
        const refusal = refusalOf(thrown);
        // An app without the scope to read can still post.
        throw refusal.message === "missing_scope" ? new Refusal(refusal.message, "message") : refusal;
      }),
    check: () => slackChecks(client, channels, interactive),
  };
}
