import { clusterOf } from "../cluster/cluster.ts";
import type { Env } from "../durable/env.ts";
import { hubOf } from "../hub/hub.ts";
import { type ClusterCommit, shaSchema } from "../incident/commit.ts";
import type { Incident } from "../incident/incident.ts";
import { Problem } from "../incident/problem.ts";
import { counted } from "../incident/words.ts";
import { clusterLine, commitFacts, commitHeadline, fleetHeadline } from "../wording/commit.ts";
import type { Content, Line } from "../wording/content.ts";
import { titleOf } from "../wording/headline.ts";
import { configOf } from "../worker-config.ts";
import { askFleet, clustersFitting, knownOnes } from "./fleet.ts";

/** Each cluster is one call, and Slack wants its answer within 3 s. */
const MAX_ASKED = 40;
const MAX_TOLD = 10;

function holderLines({ commit }: ClusterCommit, open: Incident[], publicUrl: string | undefined): Line[] {
  return open
    .filter(({ id }) => commit?.status === "held" && commit.heldBy.includes(id))
    .map((incident) => [
      "Held by: ",
      publicUrl ? { url: `${publicUrl}/incidents/${incident.id}`, text: titleOf(incident) } : titleOf(incident),
    ]);
}

async function describe(env: Env, sha: string, answers: ClusterCommit[]): Promise<Content> {
  const { publicUrl } = configOf(env);
  const now = Date.now();
  const [worst] = answers;
  const open = worst?.commit?.status === "held" ? await hubOf(env).openIncidents() : [];
  const detailsOf = (answer: ClusterCommit): Line[] => [
    ...holderLines(answer, open, publicUrl),
    ...(answer === worst && answer.commit ? commitFacts(answer.commit) : []).map((fact) => [fact]),
  ];
  const link = publicUrl ? { label: "Commits", url: `${publicUrl}/commits?sha=${sha}` } : undefined;
  if (answers.length === 1 && worst?.commit)
    return { headline: commitHeadline(worst.commit, worst.cluster, now), lines: detailsOf(worst), link };
  const lines = answers.slice(0, MAX_TOLD).flatMap((each): Line[] => [[clusterLine(each, now)], ...detailsOf(each)]);
  if (answers.length > MAX_TOLD) lines.push([`And ${counted(answers.length - MAX_TOLD, "more cluster")}.`]);
  return { headline: fleetHeadline(sha, answers), lines, link };
}

/** Answers `/holdup SHA [cluster]`. No text, or a known cluster's name, is left to the caller. */
export async function commitAnswer(env: Env, text: string): Promise<Content | undefined> {
  const [word = "", patterns] = text.replaceAll("`", "").trim().toLowerCase().split(/\s+/);
  if (word === "") return undefined;
  const all = await hubOf(env).clusterNames();
  if (all.includes(text.trim())) return undefined;
  try {
    const { data: sha, error } = shaSchema.safeParse(word);
    // A mistyped name must not be answered with "nothing is held up".
    if (error)
      throw new Problem(
        `As a SHA, ${text.trim().slice(0, 70)} ${error.issues[0]?.message}. Nor is it a cluster. ${knownOnes(all)}`,
      );
    return await describe(
      env,
      sha,
      await askFleet(clustersFitting(all, patterns, MAX_ASKED), (name) => clusterOf(env, name), sha),
    );
  } catch (error) {
    // Slack shows nothing of an answer that is not 200.
    if (error instanceof Problem) return { headline: error.message, lines: [] };
    throw error;
  }
}
