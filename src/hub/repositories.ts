import { type Config, policyFor } from "../config.ts";
import type { Host } from "../durable/timed-object.ts";
import { Budget } from "../git-hosts/budget.ts";
import { commentOf } from "../git-hosts/comment.ts";
import { Comments, type Writer } from "../git-hosts/comments.ts";
import { gitea } from "../git-hosts/gitea.ts";
import { github } from "../git-hosts/github.ts";
import { gitlab } from "../git-hosts/gitlab.ts";
import type { Credentials, GitHost, HostType } from "../git-hosts/host.ts";
import { statusOf } from "../git-hosts/status.ts";
import { Statuses } from "../git-hosts/statuses.ts";
import type { CommitNews } from "../incident/commit-news.ts";
import { fingerprint } from "../incident/fingerprint.ts";
import type { Incident } from "../incident/incident.ts";
import { gitShaOf, type Repository, repositoryOf } from "../incident/repository.ts";
import { LINK_LASTS_MS, signedPath } from "./links.ts";
import type { Records } from "./records.ts";

const TYPES = { github, gitlab, gitea };

export const OUTBOXES = ["comments", "statuses"] as const;

/** A repository whose host is told of commits. */
export interface Connected extends Omit<Repository, "type"> {
  type: HostType;
  credentials: Credentials;
  host: GitHost;
  budget: Budget;
  /** Put before the names of its tables. Marks mean nothing to another repository that takes over the name. */
  prefix: string;
  statuses: Statuses;
  comments: Comments;
}

function connect(object: Host, config: Config, repository: Repository, type: HostType, credentials: Credentials): Connected {
  const { rows, now, atomically } = object;
  const { policy, publicUrl, apiToken } = config;
  const host = type.connect(repository, credentials);
  const budget = new Budget(rows, new URL(repository.url).origin, type.limits);
  const prefix = `repository:${fingerprint(repository.url)}:`;
  const surroundings = { rows, prefix, host, budget, now, atomically };
  const write: Writer = (blamed, reader) => {
    const pathTo = (id: string): string =>
      reader === "private" && apiToken ? signedPath(apiToken, id, now() + LINK_LASTS_MS) : `/incidents/${id}`;
    return commentOf(blamed, {
      pullName: type.pullName,
      isPrivate: reader !== "public",
      timeZone: policy.timeZone,
      placeOf: (cluster) => policyFor(policy, cluster),
      linkTo: (id) => (publicUrl && reader !== "draft" ? publicUrl + pathTo(id) : undefined),
    });
  };
  const statuses = new Statuses(
    surroundings,
    (cluster, sha) => publicUrl && `${publicUrl}/commits?cluster=${cluster}&sha=${sha}`,
  );
  return { ...repository, type, credentials, host, budget, prefix, statuses, comments: new Comments(surroundings, write) };
}

/** Hands commits and incidents to the outboxes of the repositories that they come from. */
export class Repositories {
  readonly all: Connected[];
  readonly #config: Config;
  readonly #records: Records;

  constructor(object: Host, config: Config, records: Records) {
    this.#config = config;
    this.#records = records;
    const all = Object.entries(config.policy.repositories).flatMap(([name, { type, ...settings }]) => {
      const credentials = config.repositoryCredentials.get(name);
      return type && credentials ? connect(object, config, { ...settings, name }, TYPES[type], credentials) : [];
    });
    // The policy can name one repository twice, for other sources in other clusters. It still has one comment for a pull request.
    this.all = all.filter(({ url }, index) => all.findIndex((each) => each.url === url) === index);
  }

  #of(cluster: string, source: CommitNews["source"] | undefined): Connected | undefined {
    const { type, url } = repositoryOf(this.#config.policy.repositories, cluster, source) ?? {};
    return type && this.all.find((each) => each.url === url);
  }

  /** The incidents that the news names must have been taken first. */
  accept(cluster: string, commits: CommitNews[] = []): void {
    for (const news of commits)
      this.#of(cluster, news.source)?.statuses.accept(cluster, news, statusOf(news, this.#records.get(news.incidents[0] ?? "")));
  }

  /** A wait is no fault yet, and what the policy ignores is not told. */
  observe(incident: Incident): void {
    const { cluster, status, muted, evidence } = incident;
    const commit = status === "merged" || muted || evidence.early === "wait" ? undefined : evidence.commit;
    const own = this.#of(cluster, commit?.source);
    const { settle } = policyFor(this.#config.policy, cluster);
    for (const repository of this.all)
      repository.comments.observe(incident, repository === own ? gitShaOf(commit?.revision, commit?.source) : undefined, settle);
  }

  tidy(now: number): void {
    for (const repository of this.all) for (const name of OUTBOXES) repository[name].tidy(now);
  }
}
