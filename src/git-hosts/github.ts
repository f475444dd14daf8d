import { createAppAuth } from "@octokit/auth-app";
import { request as octokit } from "@octokit/request";
import * as z from "zod";
import { MAX_RETRY_AFTER_MS, request } from "../destinations/http.ts";
import type { Repository } from "../incident/repository.ts";
import { iso, MINUTE_MS, SECOND_MS } from "../incident/time.ts";
import { VERSION } from "../incident/version.ts";
import { Refusal } from "../notify/destination.ts";
import { anyObject, commentsSchema, comparisonSchema, idSchema } from "./answers.ts";
import type { Credentials, GitHost, HostType } from "./host.ts";
import { answerAs, hostRefusalOf, isRefusal, noneIfMissing } from "./http.ts";

const pullSchema = z.object({
  number: z.number(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
});

/** A limit answers 403 or 429, and need not say for how long: GitHub then asks for a minute at least. */
async function githubRefusalOf(response: Response): Promise<Refusal> {
  const { status, headers } = response;
  const text = await response.text().catch(() => "");
  const isSpent = headers.get("x-ratelimit-remaining") === "0";
  const { retryAfterMs } = hostRefusalOf(response);
  if (status !== 429 && !(status === 403 && (isSpent || retryAfterMs || /rate limit/i.test(text))))
    return hostRefusalOf(response);
  const resetMs = isSpent ? Number(headers.get("x-ratelimit-reset")) * SECOND_MS - Date.now() : 0;
  return new Refusal(
    "rate_limited",
    "limited",
    retryAfterMs ?? (resetMs > 0 ? Math.min(resetMs, MAX_RETRY_AFTER_MS) : MINUTE_MS),
  );
}

/** Octokit's requests get the timeout and the errors of every other, and follow no redirect with the token. */
async function send(url: string, init: { method: string; headers: Record<string, string>; body?: string }): Promise<Response> {
  const response = await request(url, init);
  if (!response.ok) throw await githubRefusalOf(response);
  return response;
}

function unwrap(thrown: unknown): never {
  throw (thrown as Error).cause instanceof Refusal ? (thrown as Error).cause : thrown;
}

/** Gives what makes a token. An App's lasts an hour, and is for the installation that has this repository. */
function tokenSource(api: typeof octokit, { token, app }: Credentials, path: string): () => Promise<string> {
  if (!app) return async () => token;
  const auth = createAppAuth({ ...app, request: api });
  let installationId: number | undefined;
  return async () => {
    if (!installationId) {
      const headers = { authorization: `bearer ${(await auth({ type: "app" })).token}` };
      const answer = await api(`GET ${path}/installation`, { headers }).catch(unwrap).catch(noneIfMissing);
      if (!answer) throw new Refusal("app_not_installed", "later");
      installationId = answerAs(idSchema, answer.data);
    }
    const grant = await auth({ type: "installation", installationId }).catch((thrown) => {
      installationId = undefined;
      throw thrown;
    });
    return grant.token;
  };
}

function connect({ url, api: address }: Repository, credentials: Credentials): GitHost {
  const { origin, hostname, pathname } = new URL(url);
  const api = octokit.defaults({
    baseUrl: address ?? (hostname === "github.com" ? "https://api.github.com" : `${origin}/api/v3`),
    headers: { accept: "application/vnd.github+json", "user-agent": `holdup/${VERSION}` },
    request: { fetch: send },
  });
  const repo = `/repos${pathname}`;
  let token = tokenSource(api, credentials, repo);

  async function call<T extends z.ZodType>(schema: T, method: string, path: string, fields = {}): Promise<z.output<T>> {
    const answer = await token()
      .then((value) => api(`${method} ${repo}${path}`, { ...fields, headers: { authorization: `token ${value}` } }))
      .catch(unwrap)
      .catch((thrown) => {
        // An App that was installed anew, or given another permission, needs a new token.
        if (isRefusal(thrown, 401) || isRefusal(thrown, 403)) token = tokenSource(api, credentials, repo);
        throw thrown;
      });
    return answerAs(schema, answer.data);
  }

  return {
    repository: async () => ({
      isPrivate: (await call(z.object({ private: z.boolean().optional() }), "GET", "")).private === true,
    }),
    status: async (sha, context) => {
      const schema = z.array(z.object({ context: z.string(), state: z.string(), description: z.string().nullish() }));
      // The newest come first.
      return (await call(schema, "GET", `/commits/${sha}/statuses`, { per_page: 100 })).find((each) => each.context === context);
    },
    setStatus: async ({ sha, context, state, description, url }) => {
      await call(anyObject, "POST", `/statuses/${sha}`, { context, state, description, target_url: url });
    },
    pullOf: async (sha) => {
      // Off the default branch, the list also has open pull requests that merely contain the commit.
      const merged = (await call(z.array(pullSchema), "GET", `/commits/${sha}/pulls`)).filter((pull) => pull.merged_at !== null);
      return (merged.find((pull) => pull.merge_commit_sha === sha) ?? (merged.length === 1 ? merged[0] : undefined))?.number;
    },
    commitsBetween: (from, to) => call(comparisonSchema, "GET", `/compare/${from}...${to}`),
    comments: (pull, since) =>
      call(commentsSchema, "GET", `/issues/${pull}/comments`, {
        since: iso(since),
        per_page: 100,
      }),
    addComment: (pull, body) => call(idSchema, "POST", `/issues/${pull}/comments`, { body }),
    editComment: async (_, id, body) => void (await call(anyObject, "PATCH", `/issues/comments/${id}`, { body })),
  };
}

export const github: HostType = {
  title: "GitHub",
  pullName: "pull request",
  needs: "write access to Commit statuses and Pull requests, and read access to Contents",
  // GitHub takes 80 writes a minute and 500 an hour. These make at most 61 and 488.
  limits: { gapMs: SECOND_MS, allowance: { burst: 200, refillMs: 12.5 * SECOND_MS } },
  connect,
};
