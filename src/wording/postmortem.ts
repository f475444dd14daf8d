import type { Episode, Incident } from "../incident/incident.ts";
import { refLabel } from "../incident/ref.ts";
import { MINUTE_MS } from "../incident/time.ts";
import type { Entry } from "../incident/timeline.ts";
import { counted, listed, span } from "../incident/words.ts";
import { shortSha } from "./commit.ts";
import { lineText } from "./content.ts";
import { minutesLabel } from "./digest-rows.ts";
import { headlineOf } from "./headline.ts";
import { factsOf } from "./incident.ts";
import { codeBlock, escaped, markdownTable } from "./markdown.ts";

const MAX_NAMED = 50;

type Block = string | false | undefined;

const utc = (time: string): string => new Date(time).toISOString().slice(0, 19).replace("T", " ");
const bullets = (items: Block[]): string => items.flatMap((item) => (item ? `- ${escaped(item)}` : [])).join("\n");

function whatHappened(incident: Incident): Block[] {
  const { id, cluster, root, cause, confidence, startedAt, resolvedAt, recovery, evidence } = incident;
  const error = evidence.particulars?.whole ?? evidence.error;
  const ended = resolvedAt ? `${utc(resolvedAt)} (${recovery})` : "It is still open.";
  return [
    bullets(factsOf(incident, { timeZone: "UTC" }).map(lineText)),
    markdownTable([
      ["Incident", "Cluster", "Root", "Cause", "Began (UTC)", "Ended (UTC)"],
      [id, cluster, `${refLabel(root)} (${confidence})`, cause, utc(startedAt), ended],
    ]),
    evidence.log && `From the log:\n\n${codeBlock(evidence.log.join("\n"), "text")}`,
    error && `Flux's own words:\n\n${codeBlock(error, "text")}`,
  ];
}

function impact({ episodes, episodeCount, heldCount, affected, affectedCount, status }: Incident, now: number): Block[] {
  const lengthOf = ({ startedAt, resolvedAt }: Episode): number =>
    Math.max(0, (resolvedAt ? Date.parse(resolvedAt) : now) - Date.parse(startedAt));
  const total = episodes.reduce((sum, episode) => sum + lengthOf(episode), 0);
  const blocked = episodes.reduce((sum, episode) => sum + lengthOf(episode) * episode.held, 0);
  const most = episodes.reduce((largest, { held }) => Math.max(largest, held), heldCount);
  const counting = episodes.length < episodeCount ? `the latest ${episodes.length} of ` : "";
  const inEpisodes = episodeCount > 1 ? `, in ${counting}${counted(episodeCount, "episode")}` : "";
  const labelled = (label: string, role: "failing" | "waiting"): Block => {
    const names = affected
      .filter((each) => each.role === role)
      .map((each) => refLabel(each) + (each.link === "inferred" ? " (inferred)" : ""));
    return names.length > 0 && `${label}: ${listed(names, MAX_NAMED)}.`;
  };
  return [
    bullets([
      `It ${status === "open" ? "has lasted" : "lasted"} ${span(total)}${inEpisodes}.`,
      most > 0 &&
        `It held ${episodeCount > 1 ? "up to " : ""}${counted(most, "Kustomization")}: ${minutesLabel(blocked / MINUTE_MS)} of blocked delivery (minutes × Kustomizations held).`,
      labelled("Failing", "failing"),
      labelled("Waiting", "waiting"),
      affectedCount > affected.length && `${counted(affectedCount - affected.length, "more object")} are not listed.`,
    ]),
  ];
}

function timeline(entries: Entry[]): Block[] {
  const rows = entries.map(({ at, text, count, lastAt }) => [
    utc(at),
    count && lastAt ? `${text} (${count} times, the last at ${utc(lastAt)})` : text,
  ]);
  return [markdownTable([["Time (UTC)", "What happened"], ...rows])];
}

function commitsHeld({ keptCommits }: Incident): Block[] {
  if (!keptCommits) return ["Holdup saw it keep no commit back."];
  const { count, commits } = keptCommits;
  const rows = commits.map((commit) => [shortSha(commit), utc(commit.arrivedAt), commit.subject ?? ""]);
  return [
    `It kept ${counted(count, "commit")} back.${count > commits.length ? ` These are the latest ${commits.length}.` : ""}`,
    markdownTable([["Commit", "Arrived (UTC)", "Subject"], ...rows]),
  ];
}

function prevention({ advice }: Incident): Block[] {
  if (advice.length === 0) return ["Holdup knows of no change to Flux's settings that would have prevented it."];
  return advice.flatMap(({ summary, detail, target, patch }) => [
    `**${escaped(summary)}**`,
    escaped(detail),
    patch && target && `Merge this into ${escaped(refLabel(target))}:\n\n${codeBlock(patch, "yaml")}`,
  ]);
}

/** An incident written up in Markdown, as the start of a postmortem. */
export function postmortemOf(incident: Incident, entries: Entry[], now: number): string {
  const sections = Object.entries({
    "What happened": whatHappened(incident),
    Impact: impact(incident, now),
    Timeline: timeline(entries),
    "Commits held": commitsHeld(incident),
    "The change that prevents it": prevention(incident),
  });
  const blocks = sections.flatMap(([title, body]) => [`## ${title}`, ...body]);
  return [`# ${escaped(headlineOf(incident))}`, ...blocks].filter(Boolean).join("\n\n");
}
