// How far a token reaches.

import { isChosen } from "../history/history.ts";
import { clusterPatterns, fits, type Match } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import { isWithin } from "../incident/team-view.ts";
import type { Token } from "./tokens.ts";

export function forbidden({ name }: Token, reason: string): Problem {
  return new Problem(`${name ? `The token ${name}` : "This link"} ${reason}`, 403);
}

export function isLimited({ clusters, namespaces, link }: Token): boolean {
  return Boolean(clusters ?? namespaces ?? link);
}

export function outOfReach(token: Token): Problem {
  const { clusters, namespaces } = token;
  const reach = [namespaces && `the namespaces ${namespaces.join(", ")}`, clusters?.join(", ")].filter(Boolean).join(" in ");
  return forbidden(token, `sees only ${reach || "one incident"}, and this would reach further.`);
}

/** What is hidden gets the same answer as what does not exist. */
export function checkCluster({ clusters }: Token, name: string): void {
  if (!isChosen({ within: clusters }, name)) throw new Problem(`There is no cluster ${name.slice(0, 63)}`, 404);
}

/** Whether some name fits both patterns. */
function overlap(a: string, b: string): boolean {
  if (!a.includes("*") || !b.includes("*")) return fits(a, b) || fits(b, a);
  const [[startA, endA], [startB, endB]] = [endsOf(a), endsOf(b)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

function endsOf(pattern: string): [start: string, end: string] {
  return [pattern.slice(0, pattern.indexOf("*")), pattern.slice(pattern.lastIndexOf("*") + 1)];
}

/** Whether a token sees a silence or a rule. One that leaves its namespaces can name another team's object, or give their reason. */
export function concerns({ clusters = ["*"], namespaces }: Token, match: Match): boolean {
  return isWithin(namespaces, match) && clusterPatterns(match.cluster).some((each) => clusters.some((own) => overlap(own, each)));
}

/** A pattern that fits one of the token's, with its own * read as text, covers nothing that the token's does not. */
export function reaches({ clusters, namespaces }: Token, match: Match): boolean {
  return isWithin(namespaces, match) && clusterPatterns(match.cluster).every((each) => isChosen({ within: clusters }, each));
}
