import { warning } from "../../incident/check.ts";
import type { Destination } from "../../notify/destination.ts";
import { toMessage } from "./message.ts";
import { slackProfile } from "./profile.ts";

const CURE = "Set SLACK_BOT_TOKEN and SLACK_CHANNEL.";

export type Log = (decision: string, fields: Record<string, unknown>) => void;

/** Without a token, what Slack would get goes to the log. */
export function logDestination(log: Log, isUsed: boolean): Destination {
  return {
    ...slackProfile(""),
    title: "The log",
    isIdle: !isUsed,
    describe: (method) => ({
      type: "sent",
      text: method === "update" ? "Wrote the message to the log again" : "Written to the log",
    }),
    send: async ({ method, channel, ts, key, content, mentions }) => {
      log("message", { method, channel, text: toMessage(content, mentions).text });
      return { channel: channel ?? "log", ts: ts ?? key };
    },
    check: async () => (isUsed ? [warning("Messages go to the log, not to Slack.", CURE)] : []),
    cureFor: () => CURE,
  };
}
