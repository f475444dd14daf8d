// A loopback server for each type of destination. Each refuses what its service's documentation does, and can be told to fail.
import { createServer } from "node:http";
import { text as textOf } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import * as z from "zod";
import { webhookSchema } from "../../src/destinations/webhook.ts";

/** Stands in every address and key, so that a test can look for it in what Holdup shows. */
export const SECRET = "s3cretS3cret";

class Server {
  /** Each request that was taken, and each rule that one broke. */
  calls = [];
  violations = [];
  /** Each is used once, by the next request that sends something: `{ status, retryAfter, body }`, or `{ drop }` having taken it. */
  faults = [];
  down = false;
  /** Counts every request, taken or not. */
  requests = 0;
  contentType = "application/json";
  /** `{ text, status }`: a request that holds this text gets this answer. */
  breaksOn;
  /** The time by which rates are judged. Without one they are not, as where a driven clock jumps. */
  now;
  /** `[calls, milliseconds]` */
  rates = [];
  maxBytes = Number.POSITIVE_INFINITY;
  path = `/${SECRET}`;
  server = createServer(async (request, response) => this.#handle(request, response, await textOf(request).catch(() => "")));

  serves({ pathname }) {
    return pathname.startsWith(this.path);
  }

  #handle(request, response, raw) {
    const answer = ([status, body = {}], headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const url = new URL(request.url, "http://127.0.0.1");
    this.requests++;
    if (this.down) return request.socket.destroy();
    if (!this.serves(url)) return answer([404]);
    if (!["POST", "PATCH"].includes(request.method)) return answer(this.look?.(url) ?? [405]);
    const fault = this.breaksOn && raw.includes(this.breaksOn.text) ? this.breaksOn : (this.faults.shift() ?? {});
    if (fault.status) return answer([fault.status, fault.body], fault.retryAfter && { "retry-after": fault.retryAfter });
    const at = this.now?.();
    if (this.rates.some(([most, ms]) => this.calls.filter((call) => at - call.at < ms).length >= most)) {
      this.violations.push("too often");
      return answer([429], { "retry-after": "1" });
    }
    try {
      if (Buffer.byteLength(raw) > this.maxBytes || request.headers["content-type"] !== this.contentType)
        throw new Error("too large, or of another type");
      const body = this.contentType === "application/json" ? JSON.parse(raw) : raw;
      const result = this.take(body, { url, raw, method: request.method, headers: request.headers });
      this.calls.push({ at, body, headers: request.headers });
      return fault.drop ? request.socket.destroy() : answer(result);
    } catch (error) {
      this.violations.push(error.message);
      return answer([400]);
    }
  }
}

// Each server's `told` lists what a person there would see as one alert or message: its text, and whether it is still on.

const pagerDutyEvent = z.strictObject({ routing_key: z.string().length(32), dedup_key: z.string().max(255) });
const pagerDutySchema = z.union([
  pagerDutyEvent.extend({ event_action: z.enum(["acknowledge", "resolve"]) }),
  pagerDutyEvent.extend({
    event_action: z.literal("trigger"),
    payload: z.strictObject({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.enum(["critical", "error", "warning", "info"]),
      timestamp: z.iso.datetime().optional(),
      ...Object.fromEntries(["component", "group", "class"].map((name) => [name, z.string().optional()])),
      custom_details: z.object().optional(),
    }),
    client: z.string().optional(),
    client_url: z.url().optional(),
    links: z.array(z.strictObject({ href: z.url(), text: z.string() })).optional(),
  }),
]);

class PagerDuty extends Server {
  key = SECRET.padEnd(32, "0");
  rates = [[120, 60_000]];
  maxBytes = 512 * 1024;
  told = [];

  take(body) {
    const { routing_key, dedup_key, event_action, payload, links } = pagerDutySchema.parse(body);
    if (routing_key !== this.key) throw new Error("Invalid routing key");
    const alert = this.told.find((each) => each.on && each.key === dedup_key);
    const changes = { trigger: { text: payload?.summary, links }, acknowledge: { acknowledged: true }, resolve: { on: false } }[
      event_action
    ];
    if (alert) Object.assign(alert, changes);
    else if (payload) this.told.push({ key: dedup_key, on: true, severity: payload.severity, ...changes });
    return [202, { status: "success", dedup_key }];
  }
}

class Discord extends Server {
  path = `/api/webhooks/1/${SECRET}`;
  rates = [
    [5, 2000],
    [30, 60_000],
  ];
  messages = new Map();
  /** Its thread is archived, until a message is posted there. */
  archived = false;
  #ids = 0;

  serves({ pathname }) {
    return pathname.startsWith(this.path.replace("/api/", "/api/v10/"));
  }

  get told() {
    return [...this.messages.values()].map((text) => ({ text, on: /^\*\*(🔴|🟡)/.test(text) }));
  }

  look() {
    return [200, { id: "1", type: 1 }];
  }

  take(body, { url, method, headers }) {
    z.string()
      .regex(/^DiscordBot \(https:\S+, [\d.]+\)$/)
      .parse(headers["user-agent"]);
    if (method === "PATCH" && this.archived) return [400, { message: "Thread is archived", code: 50083 }];
    this.archived = false;
    const noMentions = z.strictObject({ parse: z.tuple([]) });
    const { content } = z
      .strictObject({ content: z.string().min(1).max(2000), allowed_mentions: noMentions, flags: z.literal(4) })
      .parse(body);
    const id = method === "PATCH" ? url.pathname.split("/messages/")[1] : String(++this.#ids);
    if (method === "PATCH" && !this.messages.has(id)) return [404, { message: "Unknown Message", code: 10008 }];
    this.messages.set(id, content);
    return method === "PATCH" || url.searchParams.get("wait") === "true" ? [200, { id }] : [204];
  }
}

const openUrl = z.strictObject({ type: z.literal("Action.OpenUrl"), url: z.url(), title: z.string().optional() });
const textRun = z.object({ type: z.literal("TextRun"), text: z.string().min(1), selectAction: openUrl.optional() });
const card = z.object({
  type: z.literal("AdaptiveCard"),
  version: z.enum(["1.2", "1.3", "1.4", "1.5"]),
  body: z.array(z.object({ type: z.literal("RichTextBlock"), inlines: z.array(textRun).min(1) })),
  actions: z.array(openUrl).optional(),
});
const attachment = z.object({
  contentType: z.literal("application/vnd.microsoft.card.adaptive"),
  contentUrl: z.null(),
  content: card,
});

/** Where nothing can be edited, the nth ending is taken to be that of the nth opening. */
function toldBy(texts) {
  const opens = (text) => /^(🔴|🟡)/.test(text);
  const endings = texts.filter((text) => !opens(text));
  return texts.filter(opens).map((text, index) => ({ text: endings[index] ?? text, on: !endings[index] }));
}

class Teams extends Server {
  rates = [
    [4, 1000],
    [25, 300_000],
  ];
  maxBytes = 28_000;
  cards = [];

  get told() {
    return toldBy(this.cards);
  }

  take(body) {
    const [{ content }] = z
      .strictObject({ type: z.literal("message"), attachments: z.tuple([attachment]) })
      .parse(body).attachments;
    this.cards.push(content.body.map(({ inlines }) => inlines.map(({ text }) => text).join("")).join("\n"));
    return [202];
  }
}

class Ntfy extends Server {
  key = `tk_${SECRET}`;
  contentType = "text/plain; charset=utf-8";
  rates = [[60, 300_000]];
  maxBytes = 4095;
  notifications = [];

  get told() {
    return toldBy(this.notifications.map(({ title, message }) => `${title}\n${message}`));
  }

  serves(url) {
    return url.pathname === this.path || url.pathname === "/v1/health";
  }

  look() {
    return [200, { healthy: true }];
  }

  take(message, { headers: { title, priority, click, authorization } }) {
    if (authorization !== `Bearer ${this.key}`) return [403];
    const [, encoded] = /^=\?UTF-8\?B\?([\w+/=]+)\?=$/.exec(title);
    this.notifications.push({ title: Buffer.from(encoded, "base64").toString(), message, priority: Number(priority), click });
    return [200];
  }
}

const labelSet = z.record(z.string().regex(/^[a-zA-Z_]\w*$/), z.string());
const alertsSchema = z.array(
  z
    .strictObject({
      labels: labelSet,
      annotations: labelSet,
      startsAt: z.iso.datetime(),
      endsAt: z.iso.datetime(),
      generatorURL: z.url().optional(),
    })
    .refine(({ startsAt, endsAt }) => Date.parse(startsAt) <= Date.parse(endsAt), "start time must be before end time"),
);

class Alertmanager extends Server {
  alerts = new Map();
  /** The time by which alerts end. */
  clock = Date.now;

  get told() {
    return [...this.alerts.values()].map(({ labels, annotations, endsAt }) => ({
      labels,
      text: annotations.summary,
      on: Date.parse(endsAt) > this.clock(),
    }));
  }

  look({ pathname }) {
    return [pathname === `${this.path}/api/v2/status` ? 200 : 404];
  }

  take(body, { url }) {
    if (url.pathname !== `${this.path}/api/v2/alerts`) return [404];
    for (const alert of alertsSchema.parse(body)) {
      const key = JSON.stringify(Object.entries(alert.labels).sort());
      // Of two ends the later one stays, unless the new one has passed.
      const ends = [alert.endsAt, ...(Date.parse(alert.endsAt) > this.clock() ? [this.alerts.get(key)?.endsAt ?? ""] : [])];
      this.alerts.set(key, { ...alert, endsAt: ends.sort().at(-1) });
    }
    return [200];
  }
}

class Receiver extends Server {
  key = `whsec_${SECRET.repeat(4)}`;
  /** By id, so that repeats are dropped. */
  events = new Map();

  get told() {
    const byKey = Map.groupBy(this.events.values(), ({ data }) => data.key);
    return [...byKey.values()].map((events) => ({
      text: events.at(-1).data.headline,
      on: events.at(-1).type !== "incident.resolved",
    }));
  }

  take(_, { raw, headers }) {
    const event = webhookSchema.parse(new Webhook(this.key).verify(raw, headers));
    if (!this.events.has(headers["webhook-id"])) this.events.set(headers["webhook-id"], event);
    return [200];
  }
}

const SERVERS = {
  pagerduty: PagerDuty,
  discord: Discord,
  teams: Teams,
  ntfy: Ntfy,
  alertmanager: Alertmanager,
  webhook: Receiver,
};
export const TYPES = Object.keys(SERVERS);

/** Starts a server for each type, as a destination named like it. `listen` gives a server's address. */
export async function startDestinations(listen, types = TYPES) {
  const servers = Object.fromEntries(types.map((type) => [type, new SERVERS[type]()]));
  const variables = {};
  for (const [type, { server, path, key }] of Object.entries(servers)) {
    variables[`HOLDUP_DESTINATION_${type.toUpperCase()}_URL`] = (await listen(server)) + path;
    if (key) variables[`HOLDUP_DESTINATION_${type.toUpperCase()}_KEY`] = key;
  }
  const destinations = Object.fromEntries(types.map((type) => [type, { type }]));
  return { servers, variables, policy: { destinations, routes: [{ to: ["slack", ...types] }] } };
}
