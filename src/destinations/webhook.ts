import { createHmac } from "node:crypto";
import * as z from "zod";
import { incidentSchema } from "../incident/incident.ts";
import { iso, SECOND_MS, timeSchema } from "../incident/time.ts";
import { type Message, Refusal } from "../notify/destination.ts";
import type { Reason } from "../notify/reasons.ts";
import { deliver, reachCheck } from "./http.ts";
import { plainText } from "./text.ts";
import type { DestinationType } from "./type.ts";

// JSON for a program, signed as Standard Webhooks says.

/** The standard writes a secret in base64, after a prefix that its libraries do not insist on. */
const STANDARD_SECRET = /^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/;
const KEY_BYTES = { least: 24, most: 64 };
const TIMEOUT_MS = 15 * SECOND_MS;

export const webhookSchema = z
  .object({
    type: z.enum([
      "incident.opened",
      "incident.updated",
      "incident.reopened",
      "incident.resolved",
      "digest.weekly",
      "holdup.notice",
      "holdup.test",
    ]),
    timestamp: timeSchema,
    data: z.object({
      key: z.string().describe("The same in every event about one message's incidents"),
      incident: incidentSchema
        .optional()
        .describe("The incident that speaks for the message. A digest, a notice and a test have none."),
      incidents: z
        .array(incidentSchema.pick({ id: true, cluster: true, status: true }))
        .describe("All that share the message, such as one fault in twelve clusters"),
      headline: z.string(),
      text: z.string(),
      url: z.string().optional().describe("The page, where HOLDUP_PUBLIC_URL is set"),
    }),
  })
  .meta({ id: "WebhookEvent" });

type WebhookEvent = z.infer<typeof webhookSchema>;

const TYPES: Partial<Record<Reason, WebhookEvent["type"]>> = {
  "new-incident": "incident.opened",
  reopened: "incident.reopened",
  flapping: "incident.reopened",
  recovered: "incident.resolved",
  "stayed-well": "incident.resolved",
  "weekly-digest": "digest.weekly",
  notice: "holdup.notice",
  test: "holdup.test",
};

function eventOf({ reason, threadId, incidents, content }: Message, now: number): WebhookEvent {
  return {
    type: TYPES[reason] ?? "incident.updated",
    timestamp: iso(now),
    data: {
      key: threadId,
      incident: incidents[0],
      incidents: incidents.map(({ id, cluster, status }) => ({ id, cluster, status })),
      headline: content.headline,
      text: plainText(content),
      url: content.link?.url,
    },
  };
}

function secretOf(key: string): Buffer {
  const [, encoded] = STANDARD_SECRET.exec(key) ?? [];
  return encoded ? Buffer.from(encoded, "base64") : Buffer.from(key);
}

function keyFault(key: string): string | undefined {
  if (key.startsWith("whsec_") && !STANDARD_SECRET.test(key)) return "must be base64 after whsec_";
  const { length } = secretOf(key);
  if (length >= KEY_BYTES.least && length <= KEY_BYTES.most) return undefined;
  return `must hold ${KEY_BYTES.least} to ${KEY_BYTES.most} bytes. Make one with: echo "whsec_$(openssl rand -base64 32)"`;
}

export const webhook: DestinationType = {
  title: "Webhook",
  needs: ["URL", "KEY"],
  keyFault,
  abilities: {
    hears: ["facts-changed"],
    editsInPlace: false,
    gathers: false,
    finds: false,
    knowsKeys: true,
    showsText: true,
    rate: () => ({ name: "all", gapMs: 0 }),
  },
  connect: ({ title, url, key, variable, now }) => ({
    send: async (message) => {
      const body = JSON.stringify(eventOf(message, now()));
      const id = `msg_${message.key}`;
      // The receiver compares this with its own clock, to refuse an old request that is played again.
      const timestamp = String(Math.floor(Date.now() / 1000));
      const signature = createHmac("sha256", secretOf(key)).update(`${id}.${timestamp}.${body}`).digest("base64");
      const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
      await deliver(url, { body, headers, timeoutMs: TIMEOUT_MS }).catch((refusal: Refusal) => {
        throw refusal.message === "http_410" ? new Refusal(refusal.message, "dead") : refusal;
      });
      return undefined;
    },
    check: async () => [await reachCheck(title, url, variable("URL"))],
  }),
};
