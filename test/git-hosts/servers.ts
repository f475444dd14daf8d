// GitHub and GitLab on loopback, as far as Holdup uses them, with the limits that they document.
import { createHash, createVerify, generateKeyPairSync } from "node:crypto";
import { Hono } from "hono";
import { HOUR, MINUTE } from "../support/flux.ts";
import { listen, serverOf } from "../support/http.ts";

export const TOKEN = "token-of-the-git-host";

/** Serves `handle`, which can be made to fail. */
export async function front(handle) {
  const gate = {
    calls: [],
    /** The status with which every call is turned away. */
    outage: undefined,
    /** Is asked after a call has had its effect. If it says so, the caller gets no answer. */
    swallows: (_call) => false,
  };
  const server = serverOf(async ({ method, url, headers }, response, body) => {
    const call = `${method} ${url}`;
    gate.calls.push(call);
    if (gate.outage) return response.writeHead(gate.outage).end();
    const { host, connection, "content-length": _, ...passed } = headers;
    const answer = await handle(url, { method, headers: passed, body: body || undefined });
    const text = await answer.text();
    if (await gate.swallows(call)) return response.destroy();
    const kept = [...answer.headers].filter(([name]) => /^(content-type|retry-after|x-ratelimit)/.test(name));
    response.writeHead(answer.status, Object.fromEntries(kept)).end(text);
  });
  return Object.assign(gate, { origin: await listen(server) });
}

/** One repository, and what a test does to it and reads of it. The real Gitea has the same methods. */
class Repository {
  now = Date.now;
  isPrivate = true;
  /** What a real host would have refused. */
  violations = [];
  commits = [];
  written = [];
  notes = [];

  /** A commit on the branch. With `pull`, that pull request merged it. */
  push(name, pull?) {
    const sha = createHash("sha1").update(name).digest("hex");
    this.commits.push({ sha, parents: this.commits.slice(-1).map((parent) => parent.sha), pull });
    return { sha, pull };
  }

  merge(name) {
    return this.push(name, this.commits.length + 1);
  }

  /** Oldest first. */
  statuses(sha, cluster = "prod") {
    return this.written.filter((each) => each.sha === sha && each.context === `holdup/${cluster}`);
  }

  comments(pull) {
    return this.notes.filter((each) => each.pull === pull).map(({ body }) => body);
  }

  commit(sha) {
    return this.commits.find((each) => each.sha === sha);
  }

  between(from, to) {
    const [first, last] = [from, to].map((sha) => this.commits.indexOf(this.commit(sha)));
    return first < 0 || last < 0 ? undefined : this.commits.slice(first + 1, last + 1);
  }

  addNote(pull, body) {
    const note = { id: 1000 + this.notes.length, pull: Number(pull), body };
    this.notes.push(note);
    return note;
  }

  editNote(id, body) {
    const note = this.notes.find((each) => each.id === Number(id));
    return note && Object.assign(note, { body });
  }

  refuse(c, status, message) {
    this.violations.push(message);
    return c.json({ message }, status);
  }
}

const missing = (c) => c.json({ message: "Not Found" }, 404);

async function served(repository, type, app) {
  const gate = await front((url, init) => app.request(url, init));
  return Object.assign(repository, { gate, settings: { type, url: `${gate.origin}/acme/fleet` }, token: TOKEN });
}

function githubApp(github, app) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  github.app = { id: "4711", key: privateKey.export({ type: "pkcs1", format: "pem" }), isInstalled: true, tokens: [] };
  const isApp = (c) => {
    const [header, claims = "", signature = ""] = c.req
      .header("authorization")
      .replace(/^bearer /i, "")
      .split(".");
    const isSigned = createVerify("RSA-SHA256").update(`${header}.${claims}`).verify(publicKey, signature, "base64url");
    return isSigned && String(JSON.parse(Buffer.from(claims, "base64url")).iss) === github.app.id;
  };
  const asApp = (answer) => (c) => (isApp(c) ? (github.app.isInstalled ? answer(c) : missing(c)) : c.json({}, 401));
  app.get(
    "/repos/acme/fleet/installation",
    asApp((c) => c.json({ id: 7 })),
  );
  app.post(
    "/app/installations/7/access_tokens",
    asApp((c) => {
      github.app.tokens.push(`ghs_${crypto.randomUUID()}`);
      return c.json({ token: github.app.tokens.at(-1), expires_at: new Date(Date.now() + HOUR).toISOString() }, 201);
    }),
  );
}

export function startGithub() {
  const github = Object.assign(new Repository(), { writes: [], forbidden: /^$/, limitedUntil: 0 });
  const app = new Hono().basePath("/api/v3");
  githubApp(github, app);
  app.use(async (c, next) => {
    const now = github.now();
    if (!c.req.header("user-agent")) return github.refuse(c, 403, "no User-Agent");
    if (![TOKEN, ...github.app.tokens].includes(c.req.header("authorization")?.split(" ")[1])) return c.json({}, 401);
    if (github.forbidden.test(c.req.path)) return c.json({ message: "Resource not accessible by integration" }, 403);
    if (now < github.limitedUntil) return c.json({ message: "You have exceeded a secondary rate limit." }, 403);
    if (c.req.method === "GET") return next();
    const within = (ms) => github.writes.filter((at) => at > now - ms).length;
    if (within(MINUTE) >= 80 || within(HOUR) >= 500) return github.refuse(c, 403, "You have exceeded a secondary rate limit.");
    github.writes.push(now);
    return next();
  });
  const repo = app.basePath("/repos/acme/fleet");
  repo.get("/", (c) => c.json({ private: github.isPrivate }));
  repo.post("/statuses/:sha", async (c) => {
    const { state, context, description, target_url: url } = await c.req.json();
    const { sha } = c.req.param();
    if (!github.commit(sha)) return c.json({ message: `No commit found for SHA: ${sha}` }, 422);
    if (!["error", "failure", "pending", "success"].includes(state)) return github.refuse(c, 422, "state");
    if (description.length > 140 || /[\u{10000}-\u{10ffff}]/u.test(description)) return github.refuse(c, 422, "description");
    if (github.statuses(sha, context.slice("holdup/".length)).length >= 1000) return github.refuse(c, 422, "1,000 statuses");
    github.written.push({ sha, context, state, description, url, at: github.now() });
    return c.json({ id: github.written.length }, 201);
  });
  repo.get("/commits/:sha/statuses", (c) => c.json(github.written.filter(({ sha }) => sha === c.req.param("sha")).reverse()));
  repo.get("/commits/:sha/pulls", (c) => {
    const { sha, pull } = github.commit(c.req.param("sha")) ?? {};
    const open = { number: 999, merged_at: null, merge_commit_sha: "0".repeat(40) };
    const last = github.commits.findLast((each) => each.pull === pull);
    if (!sha) return c.json({ message: "No commit found" }, 422);
    return c.json([open, ...(pull ? [{ number: pull, merged_at: "2026-01-05T14:00:00Z", merge_commit_sha: last.sha }] : [])]);
  });
  repo.get("/compare/:range", (c) => {
    const commits = github.between(...c.req.param("range").split("..."));
    if (!commits) return missing(c);
    return c.json({ commits: commits.map(({ sha, parents }) => ({ sha, parents: parents.map((parent) => ({ sha: parent })) })) });
  });
  const withBody = (write) => async (c) => {
    const { body } = await c.req.json();
    if (body.length > 65_536) return github.refuse(c, 422, "body is too long");
    const note = write(c.req.param("id"), body);
    return note ? c.json(note) : missing(c);
  };
  repo.get("/issues/:id/comments", (c) => c.json(github.notes.filter(({ pull }) => pull === Number(c.req.param("id")))));
  repo.post("/issues/:id/comments", withBody(github.addNote.bind(github)));
  repo.patch("/issues/comments/:id", withBody(github.editNote.bind(github)));
  return served(github, "github", app);
}

export function startGitlab() {
  const gitlab = new Repository();
  const app = new Hono().basePath("/api/v4/projects/:project");
  app.use((c, next) => {
    if (c.req.header("private-token") !== TOKEN) return c.json({ message: "401 Unauthorized" }, 401);
    return c.req.param("project") === "acme/fleet" ? next() : missing(c);
  });
  app.get("/", (c) => c.json({ visibility: gitlab.isPrivate ? "private" : "internal" }));
  app.post("/statuses/:sha", async (c) => {
    const { state, name: context, description, target_url: url } = await c.req.json();
    const { sha } = c.req.param();
    if (!gitlab.commit(sha)) return missing(c);
    if (!["pending", "running", "success", "failed", "canceled"].includes(state)) return gitlab.refuse(c, 400, "state");
    if (description.length > 255 || url?.length > 255) return gitlab.refuse(c, 400, "too long");
    const last = gitlab.statuses(sha, context.slice("holdup/".length)).at(-1);
    if (state === "pending" && last?.state === "pending") return gitlab.refuse(c, 400, "Cannot transition status via :enqueue");
    // A job that is cancelled is no longer shown once another has its name.
    if (state === "canceled") gitlab.written.splice(gitlab.written.indexOf(last), Number(last?.state === "pending"));
    else gitlab.written.push({ sha, context, state: state === "failed" ? "failure" : state, description, url });
    return c.json({ id: gitlab.written.length }, 201);
  });
  app.get("/repository/commits/:sha/statuses", (c) => {
    const jobs = gitlab.statuses(c.req.param("sha"), c.req.query("name").slice("holdup/".length)).slice(-1);
    return c.json(jobs.map(({ state, description }) => ({ status: state === "failure" ? "failed" : state, description })));
  });
  app.get("/repository/commits/:sha/merge_requests", (c) => {
    const { sha, pull } = gitlab.commit(c.req.param("sha")) ?? {};
    return sha ? c.json([{ iid: 999, state: "opened" }, ...(pull ? [{ iid: pull, state: "merged" }] : [])]) : missing(c);
  });
  app.get("/repository/compare", (c) => {
    const commits = gitlab.between(c.req.query("from"), c.req.query("to"));
    return commits ? c.json({ commits: commits.map(({ sha, parents }) => ({ id: sha, parent_ids: parents })) }) : missing(c);
  });
  const withBody = (write) => async (c) => {
    const { body } = await c.req.json();
    if (/^\s*\/\w/m.test(body)) return gitlab.refuse(c, 400, "a quick action");
    const note = write(c.req.param("id"), body);
    return note ? c.json(note) : missing(c);
  };
  app.get("/merge_requests/:id/notes", (c) =>
    c.json(gitlab.notes.filter(({ pull }) => pull === Number(c.req.param("id"))).reverse()),
  );
  app.post("/merge_requests/:id/notes", withBody(gitlab.addNote.bind(gitlab)));
  app.put("/merge_requests/:pull/notes/:id", withBody(gitlab.editNote.bind(gitlab)));
  return served(gitlab, "gitlab", app);
}
