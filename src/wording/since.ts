import { DateTime } from "luxon";
import { episodeStart, type Incident } from "../incident/incident.ts";
import { isKustomization, type Ref, refLabel } from "../incident/ref.ts";
import { gitShaOf, repositoryOf, webAddressOf } from "../incident/repository.ts";
import { DAY_MS } from "../incident/time.ts";
import { commitLabel, counted, listed, shortRevision } from "../incident/words.ts";
import type { Line, Part } from "./content.ts";
import type { Place } from "./settings.ts";

export function timePart(ms: number, zone: string, relativeTo: number = ms): Part {
  return {
    time: ms,
    text: DateTime.fromMillis(ms, { zone }).toFormat(Math.abs(relativeTo - ms) >= DAY_MS ? "d LLL HH:mm" : "HH:mm"),
  };
}

/** The page of a Git commit, in its source's repository or else in its cluster's. An OCI digest or a chart's version has none. */
export function commitUrl(revision: string, cluster: string, source: Ref | undefined, place: Place = {}): string | undefined {
  const sha = gitShaOf(revision, source);
  const { url = place.repository, type } = repositoryOf(place.repositories, cluster, source) ?? {};
  if (!sha || !url) return undefined;
  const page = type === "gitlab" ? "-/commit" : new URL(url).hostname === "bitbucket.org" ? "commits" : "commit";
  return `${webAddressOf(url)}/${page}/${sha}`;
}

function afterCommit({ cluster, evidence: { commit } }: Incident, place: Place | undefined): Line {
  if (!commit) return [];
  const { range, revision, source } = commit;
  const linked = (text: string, to: string): Part => {
    const url = commitUrl(to, cluster, source, place);
    return url ? { url, text } : text;
  };
  const last = linked(commitLabel(commit), revision);
  if (!range) return [", after ", last];
  return [`, after ${counted(range.count, "commit")}, from `, linked(shortRevision(range.from), range.from), " to ", last];
}

/** A later commit may well be live for the rest of the cluster. */
function laterCommitsOf({ status, evidence: { laterCommits = 0 }, heldCount, affected }: Incident): string {
  if (status !== "open" || laterCommits === 0 || heldCount === 0) return "";
  const whom = heldCount === 1 ? (affected.find(isKustomization)?.name ?? "it") : "them";
  return ` ${counted(laterCommits, "later commit")} ${laterCommits === 1 ? "has" : "have"} not reached ${whom}.`;
}

export function sinceLine(incident: Incident, zone: string, place: Place | undefined): Line {
  const start = timePart(Date.parse(episodeStart(incident)), zone, Date.parse(incident.updatedAt));
  const lead = incident.status === "open" ? "Since " : "It began at ";
  return [lead, start, ...afterCommit(incident, place), `.${laterCommitsOf(incident)}`];
}

const MAX_CHANGES = 2;

/** "What changed: chart 1.6.4 → 1.7.0. To undo it: git revert d52f5f8". Nothing is left to undo once the incident has ended. */
export function changeLine({ status, evidence: { chart, images = [], commit, revert, rootReady } }: Incident): Line | undefined {
  const versions = [
    ...(chart ? [{ name: "chart", ...chart }] : []),
    ...images.map((image) => ({ ...image, name: `image ${image.name}` })),
  ];
  const changes = versions.map(({ name, from, to }) => `${name} ${from} → ${to}`);
  if (commit?.via && !chart) changes.push(refLabel(commit.via));
  const what = changes.length > 0 ? `What changed: ${listed(changes, MAX_CHANGES)}.` : undefined;
  if (!revert || rootReady || status !== "open") return what ? [what] : undefined;
  // Git reverts a merge only if it is told which side to keep.
  const code = `git revert ${commit?.subject?.startsWith("Merge ") ? "-m 1 " : ""}${revert}`;
  return [`${what ? `${what} ` : ""}To undo it: `, { code }];
}
