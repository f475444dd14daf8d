// The comment on a pull request, in words.

import type { Incident } from "../incident/incident.ts";
import { isKustomization, refKey, refLabel } from "../incident/ref.ts";
import { clipped, counted, listed } from "../incident/words.ts";
import { type Line, lineText } from "../wording/content.ts";
import { markOf, titleOf } from "../wording/headline.ts";
import { factsOf } from "../wording/incident.ts";
import { nextLines } from "../wording/next.ts";
import type { Place } from "../wording/settings.ts";
import { changeLine, sinceLine } from "../wording/since.ts";
import { lineMarkdown, textMarkdown } from "./markdown.ts";

// With these, a comment stays under GitHub's 65,536 characters.
const MAX_FAULTS = 3;
const MAX_CLUSTERS = 50;
const MAX_STATE_LENGTH = 200;

const WORST_FIRST = ["🔴", "🟡", "🟠", "⚪", "🟢"];

/**
 * What Flux fetched with a commit, as the host knows it: the commit `alone`, the branch that it is the `merge` of, more of
 * its `pull` request, or `others` too.
 */
export type Company = "alone" | "merge" | "pull" | "others";

export interface Blamed {
  incident: Incident;
  company: Company;
}

export interface Telling {
  /** What the host calls a pull request. */
  pullName: string;
  isPrivate: boolean;
  timeZone: string;
  placeOf: (cluster: string) => Place;
  /** Gives the address of an incident's page, which is signed only if `isPrivate`. */
  linkTo: (id: string) => string | undefined;
}

function heldLines({ status, affected, heldCount }: Incident): Line[] {
  const names = affected.filter((each) => isKustomization(each) && !each.earlier).map(({ name }) => name);
  return names.length > 0 ? [[`It ${status === "open" ? "holds" : "held"} up ${listed(names, 5, heldCount)}.`]] : [];
}

/** For strangers: names and the cause. Nothing here quotes a log, an error or an annotation. */
function publicLines(incident: Incident, zone: string, place: Place): Line[] {
  const cause = [`Root: ${refLabel(incident.root)}. Cause: `, { code: incident.cause }, "."];
  return [cause, changeLine(incident), sinceLine(incident, zone, place), ...heldLines(incident)].filter(
    (line) => line !== undefined,
  );
}

function privateLines(incident: Incident, timeZone: string, place: Place): Line[] {
  const facts = factsOf(incident, { timeZone, place, withoutChain: true }).map((line) =>
    line[0] === "Why: " ? ["Why: ", { code: lineText(line.slice(1)) }] : line,
  );
  return [...facts, ...heldLines(incident), ...(incident.status === "open" ? nextLines(incident, place) : [])];
}

/** What follows `git revert`. The wording knows a merge only by its subject, which can be the pull request's title. */
function revertOf({ incident: { evidence }, company }: Blamed): string | undefined {
  const { revert, commit } = evidence;
  if (company === "pull" || company === "others") return undefined;
  return revert && company === "merge" && !commit?.subject?.startsWith("Merge ") ? `${revert} -m 1` : revert;
}

/** Who is blamed. A revert of the last commit does not undo those that came with it. */
function blameLine({ incident: { evidence, status }, company }: Blamed, pullName: string): string {
  if (evidence.commit?.range || company === "others")
    return `Several commits reached the cluster together, this ${pullName}'s among them. Holdup cannot tell which is at fault.`;
  const undo = company === "pull" && evidence.revert && status === "open" ? ` To undo it, revert the whole ${pullName}.` : "";
  return `This fault came with this ${pullName}.${undo}`;
}

function clusterTable(incidents: Incident[]): string {
  const rows = incidents.slice(0, MAX_CLUSTERS).map((incident) => {
    const state = textMarkdown(clipped(titleOf(incident), MAX_STATE_LENGTH)).replaceAll("|", "\\|");
    return `| ${markOf(incident)} ${textMarkdown(incident.cluster)} | ${state} |`;
  });
  const more = incidents.length - rows.length;
  return ["| Cluster | State |", "| --- | --- |", ...rows, ...(more > 0 ? [`| ${more} more | |`] : [])].join("\n");
}

/** One fault, in all the clusters that have it. The one where it is worst speaks for them. */
function section(same: Blamed[], { pullName, isPrivate, timeZone, placeOf, linkTo }: Telling): string {
  const lead = same[0] as Blamed;
  const { id, cluster, evidence } = lead.incident;
  const shown = { ...lead.incident, evidence: { ...evidence, revert: revertOf(lead) } };
  const url = linkTo(id);
  const lines = (isPrivate ? privateLines : publicLines)(shown, timeZone, placeOf(cluster));
  if (url)
    lines.push([{ url, text: isPrivate ? "Timeline" : "Timeline and error" }, isPrivate ? "" : ", for those who can sign in"]);
  const where = same.length > 1 ? `${cluster} and ${counted(same.length - 1, "more cluster")}` : cluster;
  return [
    `### ${markOf(shown)} ${textMarkdown(`${where}: ${titleOf(shown)}`)}`,
    blameLine(lead, pullName),
    lines.map((line) => `- ${lineMarkdown(line, timeZone)}`).join("\n"),
    ...(same.length > 1 ? [clusterTable(same.map(({ incident }) => incident))] : []),
  ].join("\n\n");
}

/** With nothing blamed, it takes back what an earlier comment said. */
export function commentOf(blamed: Blamed[], telling: Telling): string {
  if (blamed.length === 0) return `### ⚪ Holdup no longer reports a fault of this ${telling.pullName}`;
  const badness = ({ incident }: Blamed): number => WORST_FIRST.indexOf(markOf(incident));
  const sorted = blamed.toSorted((a, b) => badness(a) - badness(b) || a.incident.startedAt.localeCompare(b.incident.startedAt));
  const faults = [...Map.groupBy(sorted, ({ incident }) => `${refKey(incident.root)} ${incident.cause}`).values()];
  const more = faults.slice(MAX_FAULTS);
  const roots = more.map(([first]) => first && refLabel(first.incident.root)).filter((label) => label !== undefined);
  return [
    ...faults.slice(0, MAX_FAULTS).map((same) => section(same, telling)),
    ...(more.length > 0 ? [textMarkdown(`${counted(more.length, "more fault")} came with it: ${listed(roots, 10)}.`)] : []),
  ].join("\n\n");
}
