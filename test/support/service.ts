import { createHmac } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startRuntime } from "../../src/cli/running/runtime.ts";
import { clusterKey } from "../../src/flux/ingest-keys.ts";
import { START, stamped } from "./flux.ts";
import { listen } from "./http.ts";
import { CHANNEL, SlackServer, TOKEN } from "./slack-server.ts";
import { at } from "./timetable.ts";

export const KEY = "ingest-key";
export const API_TOKEN = "api-token-for-the-tests";

export const signature = (body, key = KEY) => `sha256=${createHmac("sha256", key).update(body).digest("hex")}`;

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "holdup-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function startSlack() {
  const slack = new SlackServer();
  const variables = { SLACK_BOT_TOKEN: TOKEN, SLACK_CHANNEL: CHANNEL, SLACK_API_URL: `${await listen(slack.server)}/api` };
  return Object.assign(slack, { variables });
}

/** The service over HTTP, as Flux and a program see it. */
export class Caller {
  url;

  constructor(url?) {
    this.url = url;
  }

  deliver(body, { cluster = "prod", key = clusterKey(KEY, cluster), route = "events" } = {}) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    return fetch(`${this.url}/v1/clusters/${cluster}/${route}`, {
      method: "POST",
      headers: { "x-signature": signature(text, key) },
      body: text,
    });
  }

  call(method, path, body?) {
    const headers = { authorization: `Bearer ${API_TOKEN}`, ...(body && { "content-type": "application/json" }) };
    return fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) });
  }

  async get(path) {
    const response = await this.call("GET", path);
    const body = await response.json();
    expect(response.status, JSON.stringify(body)).toBe(200);
    return body;
  }

  /** Every item of a list, page after page. */
  async all(path, field) {
    const items = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await this.get(`${path}${path.includes("?") ? "&" : "?"}cursor=${cursor}`);
      items.push(...page[field]);
      cursor = page.nextCursor;
    }
    return items;
  }

  async incidents(query = "") {
    return (await this.get(`/v1/incidents?${query}`)).incidents;
  }
}

/** The Worker in workerd, on a clock that the test moves. */
class Service extends Caller {
  logs = [];
  now;
  #runtime;
  #options;

  constructor(options) {
    super();
    this.#options = options;
    this.now = options.start;
  }

  async start(changes = {}) {
    const { policy, variables, data, script } = Object.assign(this.#options, {
      ...changes,
      variables: { ...this.#options.variables, ...changes.variables },
    });
    const all = { HOLDUP_INGEST_KEY: KEY, HOLDUP_API_TOKEN: API_TOKEN, HOLDUP_CONFIG: JSON.stringify(policy), ...variables };
    this.#runtime = await startRuntime({
      script,
      host: "127.0.0.1",
      port: 0,
      data,
      variables: all,
      onLog: (line) => this.logs.push(line),
    });
    this.url = this.#runtime.url;
    if (script.endsWith("driven-worker.js")) await this.advance(this.now);
    return this;
  }

  stop() {
    const runtime = this.#runtime;
    this.#runtime = undefined;
    return runtime?.stop();
  }

  async restart(changes?) {
    await this.stop();
    return this.start(changes);
  }

  /** To a time, or to "minutes:seconds" after the start. */
  async advance(time) {
    this.now = Math.max(this.now, typeof time === "string" ? at(time) - START + this.#options.start : time);
    expect((await this.call("POST", "/clock", { to: this.now })).status).toBe(204);
  }

  async send(bodies, options?) {
    for (const body of [bodies].flat(2)) {
      const response = body.items
        ? this.deliver({ observedAt: new Date(this.now).toISOString(), ...body }, { ...options, route: "snapshots" })
        : this.deliver(stamped(body, this.now), options);
      expect((await response).status).toBe(202);
    }
  }

  async play(rows, options?) {
    for (const [time, ...bodies] of rows) {
      await this.advance(time);
      await this.send(bodies, options);
    }
  }
}

export function startService({
  policy = {},
  variables = {},
  data = scratch(),
  script = "dist/driven-worker.js",
  start = START,
} = {}) {
  const service = new Service({ policy, variables, data, script, start });
  onTestFinished(() => service.stop());
  return service.start();
}

export async function startWithSlack({ variables, ...options } = {}) {
  const slack = await startSlack();
  return { slack, service: await startService({ ...options, variables: { ...slack.variables, ...variables } }) };
}

export async function expectProblem(answer, status, detail) {
  const response = await answer;
  expect([response.status, response.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
  expect(await response.json()).toMatchObject({ status, title: expect.any(String), detail: expect.stringMatching(detail) });
}
