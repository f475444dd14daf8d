import type { Incident } from "./incident.ts";
import { isKustomization, type Ref, sameRef } from "./ref.ts";

/** The digest reads eight weeks of summaries at once. This is room for about 1,000 usual names. */
const MAX_HELD_BYTES = 30_000;

/** Kustomizations that share a namespace and metadata, and so need those said only once. */
export interface HeldGroup {
  namespace?: string;
  metadata?: Record<string, string>;
  /** Only an earlier episode held them. */
  earlier?: true;
  names: string[];
}

/** What an incident's summary holds for the digest alone. One that an earlier release stored has none of it. */
export interface DigestFacts {
  why?: string;
  /** The failing Flux object nearest to the root, and its metadata. */
  reporter?: Ref;
  metadata?: Record<string, string>;
  /** It has ended, and what failed was seen to be well or gone. */
  recovered?: boolean;
  /** A commit brought its latest episode. */
  byCommit?: boolean;
  held?: HeldGroup[];
  /** It is another team's fault, and the reader sees only a part of it. */
  withheld?: true;
}

function heldGroupsOf({ affected }: Incident): HeldGroup[] {
  const groups = new Map<string, HeldGroup>();
  let bytes = 0;
  for (const { namespace, metadata, earlier, name } of affected.filter(isKustomization)) {
    const key = JSON.stringify({ namespace, metadata, earlier });
    bytes += name.length + '"",'.length + (groups.has(key) ? 0 : Buffer.byteLength(`${key}"names":[],,`));
    if (bytes > MAX_HELD_BYTES) break;
    const group = groups.get(key) ?? { namespace, metadata, earlier, names: [] };
    group.names.push(name);
    groups.set(key, group);
  }
  return [...groups.values()];
}

export function digestFactsOf(incident: Incident): DigestFacts {
  const { why, root, metadata, status, recovery, evidence } = incident;
  // Whoever waits for a dead operator or controller has no part in its fault.
  const isVictim = Boolean(evidence.operatorOf ?? evidence.controller);
  return {
    why: why ?? undefined,
    ...(!isVictim && { reporter: sameRef(evidence.reporter, root) ? undefined : evidence.reporter, metadata }),
    recovered: status === "resolved" && recovery !== "unknown" && !evidence.stillFailing,
    byCommit: evidence.commit !== undefined,
    held: heldGroupsOf(incident),
  };
}
