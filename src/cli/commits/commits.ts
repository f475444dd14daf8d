import { type ClusterDoubt, type Commit, shaSchema } from "../../incident/commit.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { refPath } from "../../incident/ref.ts";
import { clipped, listed } from "../../incident/words.ts";
import { commitFacts, commitHeadline, DOUBTS, shortSha, tookOf } from "../../wording/commit.ts";
import { type Client, queryString } from "../client.ts";
import { say, sayJson, table, when } from "../terminal.ts";

export interface CommitList {
  commits: Commit[];
  nextCursor: string | null;
  doubt?: ClusterDoubt;
}

export function commitsPath(cluster: string): string {
  return `/v1/clusters/${encodeURIComponent(cluster)}/commits`;
}

/** Those that the token may see. */
async function clusterNames(client: Client): Promise<string[]> {
  const clusters = await Array.fromAsync(client.all<{ name: string; lastHeardAt: string | null }>("/v1/clusters", "clusters"));
  return clusters.filter(({ lastHeardAt }) => lastHeardAt).map(({ name }) => name);
}

function knownOnes(names: string[]): string {
  return names.length > 0 ? `The known ones: ${listed(names, names.length)}.` : "This token sees no cluster that has spoken.";
}

export function listCommits(client: Client, cluster: string, query: { limit?: string; cursor?: string }): Promise<CommitList> {
  return client.send<CommitList>("GET", commitsPath(cluster) + queryString(query)).catch(async (error) => {
    if (!(error instanceof Problem && error.status === 404)) throw error;
    throw new Problem(`There is no cluster ${cluster}. ${knownOnes(await clusterNames(client))}`, 404);
  });
}

function commitTable(commits: Commit[]): string {
  const rows = commits.map((commit) => {
    const { source, arrivedAt, status, takenCount, pendingCount, heldBy, subject } = commit;
    const took = `${tookOf(commit, Date.now())}${status === "live" ? "" : " so far"}`;
    const taken = `${takenCount}/${takenCount + pendingCount}`;
    return [
      shortSha(commit),
      refPath(source),
      when(arrivedAt),
      status,
      took,
      taken,
      heldBy.join(","),
      clipped(subject ?? "", 60),
    ];
  });
  return table([["COMMIT", "SOURCE", "ARRIVED", "STATE", "TOOK", "TAKEN", "HELD BY", "SUBJECT"], ...rows]);
}

async function onlyCluster(client: Client): Promise<string> {
  const names = await clusterNames(client);
  if (names.length !== 1 || !names[0]) throw new Problem(`Name a cluster with --cluster. ${knownOnes(names)}`);
  return names[0];
}

interface CommitsOptions {
  cluster?: string;
  limit?: string;
  cursor?: string;
  json?: boolean;
}

export async function showCommits(client: Client, sha: string | undefined, options: CommitsOptions): Promise<void> {
  const { limit, cursor, json } = options;
  const cluster = options.cluster ?? (await onlyCluster(client));
  if (sha !== undefined) {
    const commit = await client.send<Commit>("GET", `${commitsPath(cluster)}/${checked(shaSchema, sha, "SHA")}`);
    const holders = commit.heldBy.map(
      (id) => `${commit.status === "live" ? "It was held" : "Held"} by an incident: holdup show ${id}`,
    );
    return json ? sayJson(commit) : say(commitHeadline(commit, cluster, Date.now()), ...commitFacts(commit), ...holders);
  }
  const page = await listCommits(client, cluster, { limit, cursor });
  if (json) return sayJson(page);
  const doubts = new Set(
    [page.doubt, ...page.commits.map(({ doubt }) => doubt)].flatMap((doubt) => (doubt ? DOUBTS[doubt] : [])),
  );
  say(
    ...(page.commits.length > 0 ? [commitTable(page.commits)] : ["No commits."]),
    ...doubts,
    ...(page.nextCursor ? [`There are more: add --cursor ${page.nextCursor}`] : []),
  );
}
