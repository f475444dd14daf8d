import { type Commit, furthestBehindFirst, hashOf, shaOf } from "../../incident/commit.ts";
import { Problem } from "../../incident/problem.ts";
import { refKey } from "../../incident/ref.ts";
import { commitFacts, commitHeadline, DOUBTS, shortSha } from "../../wording/commit.ts";
import { type Client, queryString } from "../client.ts";
import { type CommitList, commitsPath, listCommits } from "./commits.ts";
import type { LocalCommit } from "./git.ts";

export interface Sought {
  sha: string;
  local: LocalCommit | undefined;
  only: string | undefined;
  changed: boolean | undefined;
}

/** Of each source, the first commit that contains the local one. Its progress covers every commit that Flux skipped on the way. */
async function carriersOf(local: LocalCommit, commits: Commit[]): Promise<Commit[]> {
  const fromGit = commits.filter(({ source, originRevision }) => source.kind === "GitRepository" || hashOf(originRevision));
  const carriers = new Map<string, Commit>();
  for (const [source, newestFirst] of Map.groupBy(fromGit, (commit) => refKey(commit.source))) {
    for (const commit of newestFirst) {
      if (!hashOf(shaOf(commit)) || !(await local.isIn(shaOf(commit), Date.parse(commit.arrivedAt)))) break;
      carriers.set(source, commit);
    }
  }
  return [...carriers.values()];
}

/** Why a later commit that Flux fetches in this one's place might not be recognised. */
function blindSpot(short: string, local: LocalCommit | undefined): string | undefined {
  if (!local) return `Flux may skip it for a later commit, which counts only when this runs in a Git checkout that has ${short}.`;
  const last = [...local.unfetched].at(-1);
  return last && `Flux has ${last.slice(0, 7)}, which git cannot fetch from origin to see whether it contains ${short}.`;
}

/** Follows one commit in one cluster. */
export class Watch {
  readonly cluster: string;
  /** The commit, or the later one that Flux fetched in its place. */
  commit: Commit | undefined;
  readonly #client: Client;
  readonly #sought: Sought;
  #isCarried = false;
  #doubt: CommitList["doubt"];

  constructor(client: Client, cluster: string, sought: Sought) {
    this.#client = client;
    this.cluster = cluster;
    this.#sought = sought;
  }

  #get(sha: string): Promise<Commit | undefined> {
    const { only, changed } = this.#sought;
    const path = `${commitsPath(this.cluster)}/${sha}${queryString({ only, changed: changed ? "true" : undefined })}`;
    return this.#client.send<Commit>("GET", path).catch((error) => {
      if (error instanceof Problem && error.status === 404) return undefined;
      throw error;
    });
  }

  async look(): Promise<void> {
    const { sha, local } = this.#sought;
    const own = await this.#get(sha);
    const page = own ? undefined : await listCommits(this.#client, this.cluster, { limit: local ? "100" : "1" });
    const carriers = local && page ? await carriersOf(local, page.commits) : [];
    const found = await Promise.all(carriers.map((carrier) => this.#get(shaOf(carrier))));
    this.commit = own ?? found.filter((commit) => commit !== undefined).sort(furthestBehindFirst)[0];
    this.#isCarried = !own;
    this.#doubt = page?.doubt;
  }

  /** Where it stands: a headline, and then the details. */
  report(): [string, ...string[]] {
    const { commit, cluster } = this;
    const { sha, local, only } = this.#sought;
    const short = sha.slice(0, 7);
    if (!commit) {
      const doubts = [this.#doubt && DOUBTS[this.#doubt], blindSpot(short, local)];
      return [`⚪ ${cluster}: Holdup has not seen ${short}`, ...doubts.filter((doubt) => doubt !== undefined)];
    }
    return [
      commitHeadline(commit, cluster, Date.now()),
      ...(this.#isCarried ? [`${shortSha(commit)} contains ${short}, and counts in its place.`] : []),
      ...(only ? [`Only these count: ${only}.`] : []),
      ...commitFacts(commit),
    ];
  }
}
