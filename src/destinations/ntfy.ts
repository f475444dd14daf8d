import { error, ok } from "../incident/check.ts";
import { MINUTE_MS } from "../incident/time.ts";
import type { Message, Sender } from "../notify/destination.ts";
import { NEWS } from "../notify/reasons.ts";
import { deliver, failedCheck } from "./http.ts";
import { linesWithin, oneLine, plainLine, plainText } from "./text.ts";
import type { Connection, DestinationType } from "./type.ts";

// A topic of ntfy. Each message is a notification on a phone, with the headline as its title.

/** A body of 4,096 bytes or more would become an attachment. */
const MAX_BODY_BYTES = 4000;
/** By default a server allows one request in 5 seconds, on average. */
const AT_MOST = { calls: 12, perMs: MINUTE_MS };
/** 2 makes no sound, 3 is ntfy's default, and 4 and 5 vibrate for longer. */
const PRIORITIES = { info: 2, warning: 3, error: 4, critical: 5 };

function priorityOf({ reason, firing, severity = "error" }: Message): number {
  if (reason === "test" || reason === "notice") return PRIORITIES.warning;
  return PRIORITIES[firing && reason !== "explained" ? severity : "info"];
}

function connect({ title, url, key, variable }: Connection): Sender {
  const authorization = key ? { authorization: `Bearer ${key}` } : undefined;
  const send: Sender["send"] = async (message) => {
    const { headline, lines, link } = message.content;
    const fitting = linesWithin(lines, MAX_BODY_BYTES, (line) => Buffer.byteLength(plainLine(line)) + 1);
    const headers = {
      ...authorization,
      "content-type": "text/plain; charset=utf-8",
      // A header holds only ASCII, so ntfy takes the encoded words of RFC 2047.
      title: `=?UTF-8?B?${Buffer.from(oneLine(headline)).toString("base64")}?=`,
      priority: String(priorityOf(message)),
      ...(link && { click: new URL(link.url).href }),
    };
    // ntfy would show an empty body as "triggered".
    await deliver(url, { headers, body: plainText({ lines: fitting }) || oneLine(headline) });
    return undefined;
  };
  const check: Sender["check"] = async () => {
    if (!/\/[\w-]{1,64}$/.test(new URL(url).pathname))
      return [error(`The address of ${title} names no topic.`, `Set ${variable("URL")} to one such as https://ntfy.sh/TOPIC.`)];
    // The topic's own `/auth` asks for the right to read, which a token that only writes lacks.
    return deliver(new URL("v1/health", url), { method: "GET", headers: authorization }).then(
      () => [ok(`${title} answers. Only a message shows whether it takes one: holdup doctor --send-test`)],
      (refusal) => [failedCheck(title, refusal, `${variable("URL")}${key && ` and ${variable("KEY")}`}`)],
    );
  };
  return { send, check };
}

export const ntfy: DestinationType = {
  title: "ntfy",
  needs: ["URL"],
  abilities: {
    hears: [...NEWS, "escalated", "reminder"],
    editsInPlace: false,
    gathers: true,
    finds: false,
    knowsKeys: false,
    showsText: true,
    rate: () => ({ name: "all", gapMs: 0, atMost: AT_MOST }),
  },
  connect,
};
