import type { Digest } from "../digest/digest.ts";
import type { Incident } from "../incident/incident.ts";
import { refKey, refLabel } from "../incident/ref.ts";
import type { Entry } from "../incident/timeline.ts";
import { listed } from "../incident/words.ts";
import { commitName } from "../wording/commit.ts";
import { lineText } from "../wording/content.ts";
import { digestContent } from "../wording/digest.ts";
import { durationOf, headlineOf } from "../wording/headline.ts";
import { factsOf } from "../wording/incident.ts";
import { nextLines } from "../wording/next.ts";
import { indented, table, when } from "./terminal.ts";

export function incidentTable(incidents: Incident[], now?: number): string {
  const rows = incidents.map((incident) => {
    const { id, cluster, startedAt, status, recovery, muted, silenced, cause, root, heldCount } = incident;
    return [
      id,
      cluster,
      when(startedAt),
      durationOf(incident, now),
      `${recovery ?? status}${muted ? ", muted" : ""}${silenced ? ", silenced" : ""}`,
      cause,
      String(heldCount),
      refKey(root),
    ];
  });
  return table([["ID", "CLUSTER", "STARTED", "LASTED", "STATE", "CAUSE", "HELD", "ROOT"], ...rows]);
}

export function incidentText(incident: Incident, entries: Entry[]): string {
  const { silenced, keptCommits } = incident;
  const advice = incident.advice.flatMap(({ summary, detail, target, patch }) => [
    "",
    `To prevent it: ${summary}`,
    indented(detail),
    ...(patch && target ? [`  Merge this into ${refLabel(target)}:`, indented(patch, "    ")] : []),
  ]);
  const story = entries.map(({ at, type, text, count, lastAt }) => [
    when(at),
    type,
    count && lastAt ? `${text} (${count} times, the last at ${when(lastAt)})` : text,
  ]);
  return [
    headlineOf(incident),
    ...factsOf(incident, { timeZone: "UTC" }).map(lineText),
    ...(incident.evidence.log ? ["From the log:", ...incident.evidence.log.map((line) => indented(line))] : []),
    ...(silenced ? [`Silenced by ${silenced.by} until ${when(silenced.until)}: ${silenced.reason}`] : []),
    ...(incident.status === "open" ? nextLines(incident).map(lineText) : []),
    ...(keptCommits ? [`It kept back ${listed(keptCommits.commits.map(commitName), 5, keptCommits.count)}.`] : []),
    ...advice,
    "",
    table(story),
  ].join("\n");
}

export function digestText(digest: Digest): string {
  const { headline, lines } = digestContent(digest, Number.POSITIVE_INFINITY);
  return [headline, ...lines.map(lineText)].join("\n");
}
