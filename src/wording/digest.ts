import type { Digest, DigestRow } from "../digest/digest.ts";
import { TOP_ROWS } from "../digest/schema.ts";
import { refLabel } from "../incident/ref.ts";
import { SECOND_MS } from "../incident/time.ts";
import { clipped, counted, listed, span } from "../incident/words.ts";
import type { Content, Line } from "./content.ts";
import { followUpSentence, minutesLabel, ownerLabel, rowFacts, savingSentence, trendOf } from "./digest-rows.ts";

/** The message must fit a phone. The digest's page has each `why` whole. */
const MAX_WHY_LENGTH = 160;

/** The address of a digest's page, or of the same choice in another week. */
export function digestPath({ week, clusters, team }: Pick<Digest, "week" | "clusters" | "team">): string {
  return `/digest?${new URLSearchParams({ ...(week && { week }), ...(clusters && { cluster: clusters }), ...(team && { team }) })}`;
}

/** "1 muted incident and 2 blips", or nothing where every incident was posted. */
export function notPostedLabel({ muted, silenced, blips }: Digest["totals"]): string {
  const kinds = Object.entries({ "muted incident": muted, "silenced incident": silenced, blip: blips });
  const parts = kinds.filter(([, count]) => count > 0).map(([noun, count]) => counted(count, noun));
  return listed(parts, parts.length);
}

function deliveryFacts({
  commits,
  live,
  held,
  unverified,
  medianSeconds,
  slowestSeconds,
}: Digest["delivery"]["current"]): string {
  const [median, slowest] = [medianSeconds, slowestSeconds].map((seconds) => span((seconds ?? 0) * SECOND_MS));
  const notLive = commits - live - unverified;
  const facts = [
    counted(commits, "commit"),
    live === 1 && `live in ${median}`,
    live > 1 && `live in a median of ${median} and at most ${slowest}`,
    held > 0 ? `${held.toLocaleString("en-US")} held` : "none held",
    unverified > 0 && `${unverified.toLocaleString("en-US")} unverified`,
    notLive > 0 && `${notLive.toLocaleString("en-US")}${unverified > 0 ? " more" : ""} not seen to go live`,
  ];
  return facts.filter(Boolean).join(", ");
}

/** The week's delivery against the week before, or nothing where neither had a commit. */
export function deliverySentence({ delivery: { current, previous } }: Digest): string | undefined {
  if (current.commits + previous.commits === 0) return undefined;
  const before = previous.commits > 0 ? ` The week before: ${deliveryFacts(previous)}.` : "";
  return `${current.commits > 0 ? deliveryFacts(current) : "No commits"}.${before}`;
}

/** Says that Holdup cannot speak for a week, or for all of it. */
export function coverageSentence({ week, clusters, coverage }: Digest): string | undefined {
  const unheard = clusters ? ` in ${clusters}: no such cluster` : ": no cluster";
  return {
    whole: undefined,
    partial: `Holdup's records cover only part of ${week}.`,
    none: `Holdup has no record of ${week}${unheard} was connected, Holdup was not running yet, or the week is past its retention.`,
    future: `${week} has not begun.`,
  }[coverage];
}

/** Where neither week blocked a minute, the incidents are all that there is to compare. */
export function totalsTrend({ totals, previous }: Pick<Digest, "totals" | "previous">): string | undefined {
  if (previous.incidents === 0) return undefined;
  if (totals.blockedMinutes + previous.blockedMinutes > 0) return trendOf(totals.blockedMinutes, previous.blockedMinutes);
  return `against ${counted(previous.incidents, "incident")} the week before`;
}

function costOf(figures: Pick<Digest, "totals" | "previous">): string {
  const { incidents, blockedMinutes } = figures.totals;
  const cost = blockedMinutes > 0 ? `cost ${minutesLabel(blockedMinutes)} of blocked delivery` : "blocked no delivery";
  return [`${counted(incidents, "incident")} ${cost}`, totalsTrend(figures)].filter(Boolean).join(", ");
}

export function isEventful({ totals, suffered }: Digest): boolean {
  return totals.incidents + suffered.totals.incidents > 0;
}

function digestHeadline(digest: Digest): string {
  const { week, clusters, team, coverage, totals, suffered } = digest;
  const name = `${week ?? "The recording"}${team ? ` for ${team}` : ""}${clusters ? ` in ${clusters}` : ""}`;
  if (!isEventful(digest)) {
    if (coverage === "partial") return `${name}: nothing held your deploys up in the part that Holdup's records cover.`;
    return coverageSentence(digest) ?? `${name} was quiet: nothing held your deploys up.`;
  }
  if (!team && suffered.totals.incidents === 0) return `${name}: ${costOf(digest)}`;
  const own = totals.incidents > 0 ? `your ${costOf(digest)}` : "you caused no incident";
  const others = suffered.totals.blockedMinutes > 0 ? minutesLabel(suffered.totals.blockedMinutes) : "nothing";
  return `${name}: ${own}; the faults of others cost you ${others}`;
}

type Lines = (Line | string | false | null | undefined)[];

function rowLine(row: DigestRow): string {
  return `${refLabel(row.root)} (${[row.cluster, ownerLabel(row)].filter(Boolean).join(", ")}): ${rowFacts(row).join(", ")} (${row.cause})`;
}

/** A root, why it failed, and what to do about it. */
function workLines(row: DigestRow, index: number): Lines {
  const { why, prevention } = row;
  return [
    `${index + 1}. ${rowLine(row)}`,
    why && ["Why: ", { code: clipped(why, MAX_WHY_LENGTH) }],
    prevention && [`To prevent it: ${prevention.summary}`, savingSentence(prevention)].filter(Boolean).join(" "),
  ];
}

/** The change that would have saved most, where it spans several roots, so that no row shows its whole worth. */
export function wideChangeOf({ bestChange, ranking, outages }: Digest): Digest["bestChange"] {
  const shown = [...ranking, ...outages].some(
    ({ prevention }) => (prevention?.savedMinutes ?? 0) >= (bestChange?.savedMinutes ?? 0),
  );
  return shown ? null : bestChange;
}

function incidentLines(digest: Digest, most: number): Lines {
  const { ranking, outages, suffered, open, openCount, totals } = digest;
  const openLabels = open.map(({ root, cluster, since }) => `${refLabel(root)} (${cluster}, since ${since.slice(0, 10)})`);
  const rest = [ranking, outages, suffered.ranking].flatMap((rows) => rows.slice(most));
  const wide = wideChangeOf(digest);
  return [
    ...ranking.slice(0, most).flatMap(workLines),
    wide &&
      `One change would have saved ${minutesLabel(wide.savedMinutes)} over several roots in ${wide.cluster}: ${wide.summary}`,
    ...outages.slice(0, most).map((row) => `Outage: ${rowLine(row)}`),
    ...suffered.ranking.slice(0, most).map((row) => `Held up by ${rowLine(row)}`),
    rest.length > 0 &&
      `Also: ${listed(
        rest.map(({ root, cluster }) => `${refLabel(root)} (${cluster})`),
        most,
      )}.`,
    openCount > 0 && `Still open: ${listed(openLabels, Math.min(most, open.length), openCount)}.`,
    notPostedLabel(totals) && `Not posted: ${notPostedLabel(totals)}.`,
    coverageSentence(digest),
  ];
}

function followUpLines({ followUps, stayedWell }: Digest, most: number): Lines {
  const followed = new Set(followUps.map(({ incident }) => incident));
  const well = stayedWell
    .filter(({ incident }) => !followed.has(incident))
    .map(({ root, cluster, fixedAt }) => `${refLabel(root)} (${cluster}, ${fixedAt.slice(0, 10)})`);
  return [
    ...followUps.map(
      (each, index) => `Last week's no. ${index + 1}, ${refLabel(each.root)} (${each.cluster}): ${followUpSentence(each)}`,
    ),
    well.length > 0 && `Fixed, and no incident since: ${listed(well, most)}.`,
  ];
}

/** Says what to fix this week, and what became of last week's list. Commits belong to no team, so a team is not told of them. */
export function digestContent(digest: Digest, most: number = TOP_ROWS): Content {
  const { hazard, team, coverage } = digest;
  const eventful = isEventful(digest);
  const delivery = !team && deliverySentence(digest);
  const lines: Lines = [
    ...(eventful ? incidentLines(digest, most) : []),
    ...(coverage === "none" ? [] : followUpLines(digest, most)),
    delivery && `Delivery: ${delivery}`,
    hazard && `The worst hazard not named before (in ${hazard.cluster}): ${hazard.summary}`,
    eventful && "Blocked minutes are minutes × Kustomizations held. A flake healed by itself.",
  ];
  return {
    headline: `📊 ${digestHeadline(digest)}`,
    lines: lines.flatMap((line) => (line ? [typeof line === "string" ? [line] : line] : [])),
  };
}
