import type { Incident } from "../incident/incident.ts";
import { fits } from "../incident/match.ts";
import { refKey } from "../incident/ref.ts";

export interface Search {
  /** Words that must all be found, in any case, with `*` for any text. */
  q?: string;
  /** The title that a list gives the incident, which is searched too. History itself knows no wording. */
  titleOf?: (incident: Incident) => string;
}

/** The words by which a list shows an incident's state. */
function statesOf({ status, recovery, muted, evidence, acknowledged, silenced }: Incident): string[] {
  return [
    status,
    recovery,
    muted && "muted",
    status === "open" && evidence.early === "wait" && "waiting",
    evidence.stillFailing && "unblocked",
    recovery === "unknown" && (evidence.closedBy ? "resolved by hand" : "closed"),
    evidence.recoveredAt && "recovered",
    acknowledged && `acknowledged by ${acknowledged.by}`,
    silenced && `silenced by ${silenced.by}`,
  ].filter((state) => typeof state === "string");
}

/** Its reason, its error, and the commit that brought it. */
function wordsOf({ why, evidence: { error, particulars, commit } }: Incident): string[] {
  return [why, error, particulars?.whole, commit?.revision, commit?.range?.from, commit?.subject].filter(
    (text) => typeof text === "string",
  );
}

/** Looks in what a list shows of an incident, in its words, in its blockers, and in what it held up. */
export function fitsSearch(incident: Incident, { q = "", titleOf }: Search): boolean {
  const patterns = (q.toLowerCase().match(/\S+/g) ?? []).map((word) => `*${word}*`);
  if (patterns.length === 0) return true;
  const { id, cluster, cause, root, blockers, chain, affected } = incident;
  const objects = [root, ...blockers, ...chain, ...affected].map(refKey);
  const texts = [
    id,
    cluster,
    cause,
    titleOf?.(incident) ?? "",
    ...statesOf(incident),
    ...wordsOf(incident),
    ...objects,
    ...(incident.evidence.undecidedNames ?? []),
  ].map((text) => text.toLowerCase());
  return patterns.every((pattern) => texts.some((text) => fits(pattern, text)));
}
