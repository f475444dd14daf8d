import type { Digest } from "../digest/digest.ts";
import type { ClusterChoice, History } from "../history/history.ts";
import { isHazardWithin, summaryWithin } from "../incident/team-view.ts";
import { digestOf } from "./digest-job.ts";
import type { HubParts } from "./parts.ts";

/** For a caller who is kept to namespaces, the digest is built from a history that holds only what they may see. */
export async function digestWithin(parts: HubParts, week: string, choice: ClusterChoice): Promise<Digest> {
  const { namespaces } = choice;
  if (!namespaces) return digestOf(parts, week, choice);
  const activeSince: History["activeSince"] = async (since, now) =>
    (await parts.history.activeSince(since, now)).flatMap((summary) => summaryWithin(namespaces, summary) ?? []);
  const digest = await digestOf({ ...parts, history: { activeSince } as History }, week, choice);
  return { ...digest, hazard: digest.hazard && isHazardWithin(namespaces, digest.hazard) ? digest.hazard : null };
}
