// A real Gitea on loopback, with the methods of the servers in servers.ts.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { onPath } from "../install/support.ts";
import { scratch } from "../support/service.ts";
import { front } from "./servers.ts";

export const hasGitea = onPath("gitea", "git");
export const PASSWORD = "password-of-the-test";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function launch() {
  const [folder, port] = [scratch(), await freePort()];
  const settings = {
    server: {
      HTTP_ADDR: "127.0.0.1",
      HTTP_PORT: port,
      ROOT_URL: `http://127.0.0.1:${port}/`,
      DISABLE_SSH: true,
      OFFLINE_MODE: true,
    },
    database: { DB_TYPE: "sqlite3", PATH: `${folder}/gitea.db`, SQLITE_JOURNAL_MODE: "WAL" },
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: "pbkdf2_v1" },
    "cron.update_checker": { ENABLED: false },
    log: { LEVEL: "Error" },
  };
  const sections = Object.entries(settings).map(([name, values]) => [
    `[${name}]`,
    ...Object.entries(values).map((pair) => pair.join(" = ")),
  ]);
  writeFileSync(`${folder}/app.ini`, ["I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true", ...sections.flat()].join("\n"));
  const flags = ["--config", `${folder}/app.ini`, "--work-path", folder];
  const env = { PATH: process.env.PATH, HOME: folder };
  const child = spawn("gitea", ["web", ...flags], { env, stdio: "ignore" });
  const closed = once(child, "close");
  onTestFinished(() => child.kill("SIGKILL") && closed);
  const origin = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(`${origin}/api/v1/version`)).status, { timeout: 120_000, interval: 500 }).toBe(200);
  const admin = async (...args) => (await promisify(execFile)("gitea", ["admin", "user", ...args, ...flags], { env })).stdout;
  const account = ["--username", "acme", "--password", PASSWORD, "--email", "acme@example.com"];
  await admin("create", ...account, "--admin", "--must-change-password=false");
  return origin;
}

export async function startGitea() {
  const origin = await launch();
  const api = async (method, path, body?, user = "acme") => {
    const headers = { authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`, "content-type": "application/json" };
    const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    expect(response.ok, `${method} ${path}: ${text}`).toBe(true);
    return text && JSON.parse(text);
  };
  const repo = (method, path, body?) => api(method, `/repos/acme/fleet${path}`, body);
  await api("POST", "/user/repos", { name: "fleet", private: true, auto_init: true, default_branch: "main" });
  await api("POST", "/admin/users", {
    username: "holdup",
    email: "holdup@example.com",
    password: PASSWORD,
    must_change_password: false,
  });
  await repo("PUT", "/collaborators/holdup", { permission: "write" });
  const grant = { name: "holdup", scopes: ["write:repository", "write:issue"] };
  const { sha1: token } = await api("POST", "/users/holdup/tokens", grant, "holdup");
  const gate = await front((url, init) => fetch(origin + url, init));
  let files = 0;
  const addFile = (message, more = {}) =>
    repo("POST", `/contents/${++files}.yaml`, { content: btoa("kind: List"), message, ...more });
  return {
    ...{ origin, gate, token, api, violations: [] },
    settings: { type: "gitea", url: `${origin}/acme/fleet`, api: `${gate.origin}/api/v1` },
    push: async (name) => ({ sha: (await addFile(name)).commit.sha }),
    async merge(title) {
      const head = `change-${files}`;
      await addFile(title, { new_branch: head });
      const { number } = await repo("POST", "/pulls", { title, head, base: "main" });
      // Gitea first checks, in the background, whether it can be merged.
      await expect
        .poll(() => repo("POST", `/pulls/${number}/merge`, { Do: "merge" }), { timeout: 60_000, interval: 1000 })
        .toBe("");
      return { sha: (await repo("GET", `/pulls/${number}`)).merge_commit_sha, pull: number };
    },
    statuses: async (sha, cluster = "prod") =>
      (await repo("GET", `/statuses/${sha}?limit=50`))
        .filter(({ context }) => context === `holdup/${cluster}`)
        .sort((a, b) => a.id - b.id)
        .map(({ status, description, target_url }) => ({ state: status, description, url: target_url })),
    comments: async (pull) => (await repo("GET", `/issues/${pull}/comments`)).map(({ body }) => body),
  };
}
