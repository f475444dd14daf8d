import type { Incident } from "../incident/incident.ts";
import { caseOf, resettable } from "./case.ts";
import { commandText, resume, retry } from "./commands.ts";
import type { Line } from "./content.ts";
import type { Place } from "./settings.ts";
import { wordsOf } from "./situations.ts";

/** The command to run next. */
export function nextCommand(incident: Incident, place?: Place): string {
  const { suspended } = incident.evidence;
  const it = caseOf(incident);
  return commandText(suspended ? resume(suspended) : wordsOf(it).next(it), place);
}

/** What gets a stalled release going once its fault is mended, unless that is the next command already. */
export function retryCommand(incident: Incident, place?: Place): string | undefined {
  const [release] = resettable(incident);
  const command =
    release && !incident.evidence.suspended && incident.status === "open" ? commandText(retry(release), place) : undefined;
  return command === nextCommand(incident, place) ? undefined : command;
}

export function nextLines(incident: Incident, place?: Place): Line[] {
  if (incident.withheld) return [];
  const then = retryCommand(incident, place);
  return [["Next: ", { code: nextCommand(incident, place) }], ...(then ? [["After a fix outside Git: ", { code: then }]] : [])];
}
