import { type Incident, MAX_WHY_LENGTH } from "./incident.ts";
import { clipped } from "./words.ts";

/** Brings an incident that an earlier release stored or exported up to date. Its `format` still says which one wrote it. */
export function upgraded(incident: Incident): Incident {
  if (incident.format > 1) return incident;
  const reason = incident.why ?? incident.evidence.why ?? incident.evidence.quote;
  return { ...incident, why: reason ? clipped(reason, MAX_WHY_LENGTH) : null };
}
