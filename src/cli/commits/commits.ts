import { type ClusterCommit, type ClusterDoubt, type Commit, shaSchema } from "../../incident/commit.ts";
import { checked, Problem } from "../../incident/problem.ts";
import { refPath } from "../../incident/ref.ts";
import { clipped, listed } from "../../incident/words.ts";
import { clusterLine, commitFacts, commitHeadline, DOUBTS, fleetHeadline, shortSha, tookOf } from "../../wording/commit.ts";
import { type Client, queryString } from "../client.ts";
import { indented, say, sayJson, table, when } from "../terminal.ts";

export interface CommitList {
  commits: Commit[];
  nextCursor: string | null;
  doubt?: ClusterDoubt;
}

export function commitsPath(cluster: string): string {
  return `/v1/clusters/${encodeURIComponent(cluster)}/commits`;
}

/** Those that the token may see. */
export async function clusterNames(client: Client): Promise<string[]> {
  const clusters = await Array.fromAsync(client.all<{ name: string; lastHeardAt: string | null }>("/v1/clusters", "clusters"));
  return clusters.filter(({ lastHeardAt }) => lastHeardAt).map(({ name }) => name);
}

export function knownOnes(names: string[]): string {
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

function detailsOf(commit: Commit): string[] {
  const lead = (id: string): string =>
    commit.broke.includes(id) ? "It caused" : commit.status === "live" ? "It was held by" : "Held by";
  return [...commitFacts(commit), ...commit.heldBy.map((id) => `${lead(id)} an incident: holdup show ${id}`)];
}

async function showFleet(client: Client, sha: string, { cluster, json }: CommitsOptions): Promise<void> {
  const answer = await client.send<{ clusters: ClusterCommit[] }>("GET", `/v1/commits/${sha}${queryString({ cluster })}`);
  if (json) return sayJson(answer);
  const lines = answer.clusters.flatMap((each) => [
    clusterLine(each, Date.now()),
    ...(each.commit ? detailsOf(each.commit) : []).map((line) => indented(line, "   ")),
  ]);
  say(fleetHeadline(sha, answer.clusters), ...lines);
}

/** With one cluster, named or the only one, it is that cluster's commit that is printed. */
async function showCommit(client: Client, sha: string, options: CommitsOptions): Promise<void> {
  const [cluster, ...others] = options.cluster?.split(",") ?? (await clusterNames(client));
  if (!cluster || others.length > 0 || cluster.includes("*")) return showFleet(client, sha, options);
  const commit = await client.send<Commit>("GET", `${commitsPath(cluster)}/${sha}`);
  return options.json ? sayJson(commit) : say(commitHeadline(commit, cluster, Date.now()), ...detailsOf(commit));
}

export async function showCommits(client: Client, sha: string | undefined, options: CommitsOptions): Promise<void> {
  if (sha !== undefined) return showCommit(client, checked(shaSchema, sha, "SHA"), options);
  const { limit, cursor, json } = options;
  const cluster = options.cluster ?? (await onlyCluster(client));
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
