// Whose fault an incident is, and what it cost a team that only waited for it.

import { isOutage } from "../incident/cause.ts";
import { fitsHolds, type Holds } from "../incident/holds.ts";
import type { Summary } from "../incident/incident.ts";
import type { DigestRow } from "./schema.ts";

/** A source's own fault, such as a branch that does not exist, is no outage of anything shared. */
export function isSharedOutage({ cause, root }: Pick<Summary, "cause" | "root">): boolean {
  return cause === "cluster-silent" || (isOutage(cause) && ["Host", "Service", "APIService"].includes(root.kind));
}

/** The objects whose owner can mend it. The one that reports an outage is its victim, and the metadata is that victim's. */
function atFault(summary: Summary): Parameters<typeof fitsHolds>[1][] {
  const { cause, root, reporter, metadata } = summary;
  if (isSharedOutage(summary) || (isOutage(cause) && reporter)) return [root];
  return [root, ...(reporter ? [reporter] : [])].map((ref) => ({ ...ref, metadata }));
}

export function ownerOf(summary: Summary): DigestRow["owner"] {
  const objects = atFault(summary);
  const team = objects[0]?.metadata?.team;
  const namespace = objects.find((each) => each.namespace)?.namespace;
  if (team) return { kind: "team", name: team };
  return namespace ? { kind: "namespace", name: namespace } : null;
}

/**
 * The incident as it was for a team that it held, or nothing if it held none of the team's Kustomizations. Which of them
 * an earlier episode held is not kept, so it counts them all, up to its own number.
 */
function sufferedBy(holds: Holds, summary: Summary): Summary[] {
  const own = (summary.held ?? []).flatMap((group) =>
    group.names.filter((name) => fitsHolds(holds, { ...group, name })).map(() => group),
  );
  const latest = own.filter(({ earlier }) => !earlier).length;
  const episodes = summary.episodes.map((episode, index, all) => ({
    ...episode,
    held: Math.min(episode.held, index === all.length - 1 ? latest : own.length),
  }));
  return own.length > 0 ? [{ ...summary, episodes }] : [];
}

/** Parts a team's incidents. Without a team, all count as caused, but those that the reader sees only as another team's fault. */
export function causedAndSuffered(summaries: Summary[], holds: Holds | undefined): { caused: Summary[]; suffered: Summary[] } {
  const isCaused = (summary: Summary): boolean =>
    !summary.withheld && (!holds || atFault(summary).some((object) => fitsHolds(holds, object)));
  const others = summaries.filter((summary) => !isCaused(summary));
  return { caused: summaries.filter(isCaused), suffered: holds ? others.flatMap((each) => sufferedBy(holds, each)) : others };
}
