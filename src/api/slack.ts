import { createRoute, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import { toMessage } from "../destinations/slack/message.ts";
import { hubOf } from "../hub/hub.ts";
import { hmac, sameSignature } from "../hub/links.ts";
import { checked, Problem, parseJson } from "../incident/problem.ts";
import { MINUTE_MS } from "../incident/time.ts";
import { counted } from "../incident/words.ts";
import { listLines } from "../notify/content.ts";
import { configOf } from "../worker-config.ts";
import { limitBody } from "./body-limit.ts";
import { type AppEnv, problems, routes } from "./http.ts";
import { commitAnswer } from "./slack-commits.ts";

const MAX_AGE_MS = 5 * MINUTE_MS;
const MAX_BYTES = 256 * 1024;

const interactionSchema = z.object({
  user: z.object({ id: z.string(), username: z.string().optional(), name: z.string().optional() }),
  channel: z.object({ id: z.string() }).nullish(),
  actions: z.array(z.object({ action_id: z.string(), value: z.string().optional() })).default([]),
});

async function signedForm(c: Context<AppEnv>): Promise<URLSearchParams> {
  const secret = configOf(c.env).slackSigningSecret;
  if (!secret) throw new Problem("SLACK_SIGNING_SECRET is not set, so no request from Slack can be trusted", 401);
  const timestamp = c.req.header("x-slack-request-timestamp");
  if (!(Math.abs(Date.now() - Number(timestamp) * 1000) <= MAX_AGE_MS))
    throw new Problem("X-Slack-Request-Timestamp is missing, or more than 5 minutes off", 401);
  const body = new Uint8Array(await c.req.arrayBuffer());
  if (!sameSignature(c.req.header("x-slack-signature"), `v0=${hmac(secret, `v0:${timestamp}:`, body)}`))
    throw new Problem("X-Slack-Signature is wrong", 401);
  return new URLSearchParams(new TextDecoder().decode(body));
}

export const slack = routes();

const FROM_SLACK = {
  method: "post" as const,
  security: [{ slack: [] }],
  middleware: limitBody(MAX_BYTES, "a request from Slack"),
  responses: { 200: { description: "Done" }, ...problems(400, 401, 413) },
};

slack.openapi(
  createRoute({
    ...FROM_SLACK,
    path: "/slack/interactions",
    operationId: "pressSlackButton",
    summary: "Take the press of a message's button",
  }),
  async (c) => {
    const what = "Not an interaction";
    const { user, channel, actions } = checked(
      interactionSchema,
      parseJson((await signedForm(c)).get("payload") ?? "", what),
      what,
    );
    const [{ action_id: button, value } = {}] = actions;
    const by = (user.username ?? user.name ?? user.id).slice(0, 100);
    if (value && (button === "acknowledge" || button === "silence")) await hubOf(c.env).press(button, value, by, channel?.id);
    return c.body(null, 200);
  },
);

slack.openapi(
  createRoute({
    ...FROM_SLACK,
    path: "/slack/commands",
    operationId: "answerSlackCommand",
    summary: "Answer /holdup [cluster] with what is held up now, and /holdup SHA [cluster] with whether that commit is live",
  }),
  async (c) => {
    const text = (await signedForm(c)).get("text") ?? "";
    const commit = await commitAnswer(c.env, text);
    if (commit) return c.json({ response_type: "ephemeral", ...toMessage(commit) }, 200);
    const cluster = text.trim().slice(0, 63);
    const open = (await hubOf(c.env).openIncidents()).filter((incident) => !cluster || incident.cluster === cluster);
    const where = cluster ? ` in ${cluster}` : "";
    const headline = open.length > 0 ? `${counted(open.length, "open incident")}${where}` : `Nothing is held up${where}.`;
    const { publicUrl } = configOf(c.env);
    const link = publicUrl && open.length > 0 ? { label: "Open incidents", url: publicUrl } : undefined;
    return c.json({ response_type: "ephemeral", ...toMessage({ headline, lines: listLines(open), link }) }, 200);
  },
);
