import * as z from "zod";
import type { Repository } from "../incident/repository.ts";
import { iso } from "../incident/time.ts";
import { anyObject, commentsSchema, comparisonSchema, idSchema } from "./answers.ts";
import type { Credentials, GitHost, HostType } from "./host.ts";
import { isRefusal, jsonApi, noneIfMissing } from "./http.ts";

const repositorySchema = z.object({ private: z.boolean().optional(), permissions: z.object({ push: z.boolean() }).nullish() });

function connect({ url, api }: Repository, { token }: Credentials): GitHost {
  // Whatever stands before the owner and the name is the path under which the host is served.
  const [, root, path] = /^(.*)(\/[^/]+\/[^/]+)$/.exec(url) ?? [];
  const call = jsonApi(`${api ?? `${root}/api/v1`}/repos${path}`, { authorization: `token ${token}` });

  return {
    repository: async () => {
      const answer = await call(repositorySchema, "GET", "");
      return { isPrivate: answer.private === true, mayWrite: answer.permissions?.push };
    },
    status: async (sha, context) => {
      const statusSchema = z.object({ context: z.string(), status: z.string(), description: z.string() });
      const { statuses } = await call(
        z.object({ statuses: z.array(statusSchema).nullable() }),
        "GET",
        `/commits/${sha}/status?limit=100`,
      );
      const found = statuses?.find((each) => each.context === context);
      return found && { state: found.status, description: found.description };
    },
    setStatus: async ({ sha, context, state, description, url }) => {
      await call(anyObject, "POST", `/statuses/${sha}`, { context, state, description, target_url: url }).catch(
        async (thrown) => {
          // A commit that Gitea lacks gets a 500, which must not be taken for an outage. Reading it gets a 404.
          if (isRefusal(thrown, 500)) await call(anyObject, "GET", `/git/commits/${sha}?stat=false&files=false`);
          throw thrown;
        },
      );
    },
    pullOf: async (sha) =>
      (await call(z.object({ number: z.number() }), "GET", `/commits/${sha}/pull`).catch(noneIfMissing))?.number,
    commitsBetween: (from, to) => call(comparisonSchema, "GET", `/compare/${from}...${to}?files=false&verification=false`),
    comments: (pull, since) => call(commentsSchema, "GET", `/issues/${pull}/comments?since=${iso(since)}`),
    addComment: (pull, body) => call(idSchema, "POST", `/issues/${pull}/comments`, { body }),
    editComment: async (_, id, body) => void (await call(anyObject, "PATCH", `/issues/comments/${id}`, { body })),
  };
}

/** Forgejo has the same API. */
export const gitea: HostType = {
  title: "Gitea",
  pullName: "pull request",
  needs: "the scopes write:repository and write:issue, and an account that may push",
  limits: { gapMs: 0 },
  connect,
};
