import * as z from "zod";
import type { Repository } from "../incident/repository.ts";
import { anyObject, commentsSchema, idSchema } from "./answers.ts";
import type { Credentials, GitHost, HostType } from "./host.ts";
import { isRefusal, jsonApi } from "./http.ts";

const DEVELOPER = 30;

const accessSchema = z.object({ access_level: z.number() }).nullish();
const projectSchema = z.object({
  visibility: z.string().optional(),
  permissions: z.object({ project_access: accessSchema, group_access: accessSchema }).nullish(),
});
const mergeRequestSchema = z.object({
  iid: z.number(),
  state: z.string().default("merged"),
  merge_commit_sha: z.string().nullish(),
  squash_commit_sha: z.string().nullish(),
});

function connect({ url, api }: Repository, { token }: Credentials): GitHost {
  const { origin, pathname } = new URL(url);
  const base = api ?? `${origin}/api/v4`;
  // A GitLab under a path has that path before its projects' too.
  const root = new URL(base).pathname.replace(/api\/v4$/, "");
  const project = pathname.slice(pathname.startsWith(root) ? root.length : 1);
  const call = jsonApi(`${base}/projects/${encodeURIComponent(project)}`, { "private-token": token });

  return {
    repository: async () => {
      const { visibility, permissions } = await call(projectSchema, "GET", "");
      const levels = Object.values(permissions ?? {}).flatMap((access) => access?.access_level ?? []);
      // Anybody who can sign up can read an `internal` project.
      return { isPrivate: visibility === "private", mayWrite: levels.length > 0 ? Math.max(...levels) >= DEVELOPER : undefined };
    },
    status: async (sha, context) => {
      const schema = z.array(z.object({ status: z.string(), description: z.string().nullish() }));
      const found = await call(schema, "GET", `/repository/commits/${sha}/statuses?name=${encodeURIComponent(context)}`);
      const { status, description } = found.at(-1) ?? {};
      return status === undefined ? undefined : { state: status === "failed" ? "failure" : status, description };
    },
    setStatus: async ({ sha, context, state, description, url, isPending }) => {
      const post = (to: string): Promise<unknown> =>
        call(anyObject, "POST", `/statuses/${sha}`, { name: context, state: to, description, target_url: url });
      // A status is a job, and a job that is pending cannot become so again. To change its words, a new job takes its place.
      const replace = (): Promise<unknown> => post("canceled").then(() => post("pending"));
      if (state !== "pending") await post(state === "failure" ? "failed" : state);
      else if (isPending) await replace();
      else await post("pending").catch((thrown) => (isRefusal(thrown, 400) ? replace() : Promise.reject(thrown)));
    },
    pullOf: async (sha) => {
      const all = await call(z.array(mergeRequestSchema), "GET", `/repository/commits/${sha}/merge_requests`);
      const merged = all.filter(({ state }) => state === "merged");
      const own = merged.find((each) => [each.merge_commit_sha, each.squash_commit_sha].includes(sha));
      return (own ?? (merged.length === 1 ? merged[0] : undefined))?.iid;
    },
    commitsBetween: async (from, to) => {
      const schema = z.object({ commits: z.array(z.object({ id: z.string(), parent_ids: z.array(z.string()) })) });
      const { commits } = await call(schema, "GET", `/repository/compare?from=${from}&to=${to}`);
      return commits.map(({ id, parent_ids }) => ({ sha: id, parents: parent_ids }));
    },
    // The newest come first.
    comments: (pull) => call(commentsSchema, "GET", `/merge_requests/${pull}/notes?per_page=100`),
    addComment: (pull, body) => call(idSchema, "POST", `/merge_requests/${pull}/notes`, { body }),
    editComment: async (pull, id, body) => void (await call(anyObject, "PUT", `/merge_requests/${pull}/notes/${id}`, { body })),
  };
}

export const gitlab: HostType = {
  title: "GitLab",
  pullName: "merge request",
  needs: "the scope api, and a role that may push or merge to the branch",
  // GitLab.com takes 2,000 requests a minute.
  limits: { gapMs: 100 },
  connect,
};
