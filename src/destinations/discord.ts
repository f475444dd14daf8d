import { ok } from "../incident/check.ts";
import { VERSION } from "../incident/version.ts";
import { type Message, type Receipt, Refusal, type Sender } from "../notify/destination.ts";
import type { Content, Line, Part } from "../wording/content.ts";
import { deliver, failedCheck, refusalOf, request } from "./http.ts";
import { linesWithin, oneLine } from "./text.ts";
import type { Connection, DestinationType } from "./type.ts";

// A Discord webhook. It can edit its own messages, but cannot read the channel or reply in a thread.

const MAX_CONTENT_LENGTH = 2000;
/** A channel takes 30 messages a minute from webhooks. */
const GAP_MS = 2100;
const UNKNOWN_MESSAGE = 10008;
const ARCHIVED_THREAD = 50083;
const SUPPRESS_EMBEDS = 1 << 2;
const HEADERS = { "user-agent": `DiscordBot (https://www.npmjs.com/package/flux-holdup, ${VERSION})` };

/** A backslash makes any punctuation plain. Without its colon an address is no link, and without its `@` or `<` nothing is a mention. */
function escaped(text: string): string {
  return oneLine(text).replace(/[\\*_~`|<>[\]@]|:(?=\S)(?!\d)|^[#+-]|(?<=^\d{1,9})\./g, "\\$&");
}

function linkOf(text: string, url: string): string {
  return text === url ? `<${new URL(url)}>` : `[${escaped(text)}](<${new URL(url)}>)`;
}

function markdownOf(part: Part): string {
  if (typeof part === "string") return escaped(part);
  // Nothing can be escaped inside code, so a command that holds a backtick is shown as text, with each character as it is.
  if ("code" in part) return part.code.includes("`") ? escaped(part.code) : `\`${oneLine(part.code)}\``;
  return "time" in part ? `<t:${Math.floor(part.time / 1000)}:f>` : linkOf(part.text, part.url);
}

/** Whole lines are left out where it is too long, since a cut could leave markup open. */
function textOf({ headline, lines, link }: Content): string {
  const first = `**${escaped(headline)}**`;
  const last = link ? [linkOf(link.label, link.url)] : [];
  const room = MAX_CONTENT_LENGTH - [first, ...last].join("\n").length;
  const lineOf = (line: Line): string => line.map(markdownOf).join("");
  return [first, ...linesWithin(lines, room, (line) => lineOf(line).length + 1).map(lineOf), ...last].join("\n");
}

interface Answer {
  id?: unknown;
  code?: unknown;
  /** In seconds. */
  retry_after?: unknown;
  /** The limit that was passed is that of all routes. */
  global?: unknown;
}

/** The address that Discord's settings give has no version, and would get a deprecated one. */
function addressOf(url: string, messageId?: string): URL {
  const address = new URL(url);
  const path = address.pathname.replace(/\/api(\/v\d+)?\/webhooks\//, "/api/v10/webhooks/").replace(/\/$/, "");
  address.pathname = messageId ? `${path}/messages/${messageId}` : path;
  return address;
}

function refusalIn(response: Response, answer: Answer | null): Refusal {
  const refusal = refusalOf(response, answer?.retry_after);
  if (answer?.code === UNKNOWN_MESSAGE) return new Refusal("unknown_message", "gone");
  if (answer?.code === ARCHIVED_THREAD) return new Refusal("archived_thread", "message");
  if (response.status === 404) return new Refusal(refusal.message, "dead");
  return answer?.global ? new Refusal(refusal.message, "later", refusal.retryAfterMs) : refusal;
}

function connect({ title, url, variable }: Connection): Sender {
  /** Posts a message, or edits the one with this id. */
  const write = async (content: Content, id?: string): Promise<Receipt | undefined> => {
    const address = addressOf(url, id);
    // Without `wait`, Discord gives neither the message's id nor an error.
    if (!id) address.searchParams.set("wait", "true");
    const body = JSON.stringify({ content: textOf(content), allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS });
    const response = await request(address, { method: id ? "PATCH" : "POST", headers: HEADERS, body });
    const answer = (await response.json().catch(() => null)) as Answer | null;
    if (!response.ok) throw refusalIn(response, answer);
    return answer?.id ? { channel: "", ts: encodeURIComponent(String(answer.id)) } : undefined;
  };
  const send: Sender["send"] = ({ method, ts, content, firing }: Message) => {
    if (method !== "update") return write(content);
    return write(content, ts).catch(async (refusal: Refusal) => {
      if (refusal.message !== "archived_thread") throw refusal;
      // Only a new message wakes an archived thread. An end is worth one, and other changes wait for the next.
      if (firing) return undefined;
      await write(content);
      return write(content, ts).catch(() => undefined);
    });
  };
  const check: Sender["check"] = () =>
    deliver(addressOf(url), { method: "GET", headers: HEADERS }).then(
      () => [ok(`${title} knows the webhook.`)],
      (refusal) => [failedCheck(title, refusal, variable("URL"))],
    );
  return { send, check, requests: 3 };
}

export const discord: DestinationType = {
  title: "Discord",
  needs: ["URL"],
  abilities: {
    // An edit notifies nobody, so what Slack's whole channel would see is a new message here.
    hears: ["new-fault", "cluster-joined", "facts-changed", "reminder"],
    editsInPlace: true,
    endsByEdit: true,
    gathers: true,
    finds: false,
    knowsKeys: false,
    showsText: true,
    rate: () => ({ name: "all", gapMs: GAP_MS }),
  },
  connect,
};
