import { isFluxObject } from "../flux/kinds.ts";
import { isOutage, isWorkloadFault } from "../incident/cause.ts";
import type { Incident } from "../incident/incident.ts";
import { caseOf } from "./case.ts";
import type { Line } from "./content.ts";

/** Either text may have been cut short. */
function holds(text: string, part: string): boolean {
  return part.split("…").every((piece) => text.includes(piece.trim()));
}

/** The incident's `why`. Where that is Flux's own error, the line says who speaks. */
export function reasonLines(incident: Incident): Line[] {
  const { why, root, cause, reporter, evidence, say } = caseOf(incident);
  const { error = "", quote } = evidence;
  const speaker = evidence.reporterFault || !isFluxObject(reporter) ? `${root.kind}'s controller` : "Flux";
  const past = evidence.outageOver || (isOutage(cause) && evidence.stalled) || evidence.rolledBack || evidence.rootReady;
  const quoted: Line[] = quote ? [[past ? `${speaker} said: ` : say`${speaker} [says|said]: `, { code: quote }]] : [];
  // An incident that was stored before it had a `why` has the reason in its evidence.
  const reason = why ?? evidence.why;
  if (!reason || holds(error, reason)) return quoted;
  // Of a workload, Flux only says again that it is not ready.
  return [["Why: ", reason], ...(isWorkloadFault(cause) || holds(reason, error) ? [] : quoted)];
}
