// A commit's status in words. Anybody who can read the repository reads them, so they hold only names.

import type { Commit } from "../incident/commit.ts";
import type { CommitNews } from "../incident/commit-news.ts";
import type { Incident } from "../incident/incident.ts";
import { refLabel } from "../incident/ref.ts";
import { clipped, counted } from "../incident/words.ts";
import { caseOf, nameOf } from "../wording/case.ts";
import { titleOf } from "../wording/headline.ts";
import { wordsOf } from "../wording/situations.ts";
import type { Status } from "./host.ts";

/** GitHub's limit, which is the lowest. */
const MAX_DESCRIPTION = 140;

const DOUBTS: Partial<Record<NonNullable<Commit["doubt"]>, string>> = {
  reset: "the branch was reset to an earlier commit",
  "no-heartbeats": "the cluster does not say when a Kustomization has finished",
  "no-kustomizations": "no Kustomization has reported on its source",
};

/** What is wrong, without the counts that change while an incident is open. */
function faultOf(incident: Incident): string {
  const it = caseOf(incident);
  return it.status === "open" ? wordsOf(it).brief(it) : titleOf(it);
}

function descriptionOf(news: CommitNews, incident: Incident | undefined): string {
  const { status, blame, incidents, doubt, missing, uncountedCount } = news;
  const fault = incident ? `: ${faultOf(incident)}` : "";
  const faults = incidents.length > 1 ? `${incidents.length} faults` : "a fault";
  if (blame === "alone") return `It came with ${faults}${fault}`;
  if (blame === "among") return `It is one of several commits that may have brought ${faults}${fault}`;
  switch (status) {
    case "held": {
      const more = incidents.length > 1 ? `, and ${incidents.length - 1} more` : "";
      return `It waits behind ${incident ? `the incident about ${nameOf(incident.root)}` : "an incident"}${more}`;
    }
    case "unverified":
      return `It is unverified: ${(doubt && DOUBTS[doubt]) ?? `no outcome is known of ${missing ? refLabel(missing) : "its changes"}`}`;
    case "rolling":
      return "It is rolling out";
    case "live":
      return `It is live${uncountedCount > 0 ? `, not counting ${counted(uncountedCount, "suspended or silent object")}` : ""}`;
  }
}

/** `incident` is the first of the news's. */
export function statusOf(news: CommitNews, incident: Incident | undefined): Status {
  // GitHub refuses a character of four bytes, such as an emoji.
  const text = descriptionOf(news, incident).replace(/[\p{Cc}\u{10000}-\u{10ffff}]/gu, " ");
  return {
    state: news.blame === "alone" ? "failure" : news.status === "live" ? "success" : "pending",
    description: clipped(text, MAX_DESCRIPTION),
  };
}
