import { isRelease, isSource } from "../flux/kinds.ts";
import { isWorkloadFault } from "../incident/cause.ts";
import type { Incident } from "../incident/incident.ts";
import { isKustomization, type Ref, refLabel, sameRef } from "../incident/ref.ts";
import { capitalized, listed, span } from "../incident/words.ts";
import { type Case, caseOf } from "./case.ts";
import type { Line } from "./content.ts";
import { titleOf } from "./headline.ts";
import { policyLinks } from "./links.ts";
import { nextLines } from "./next.ts";
import { endingOf, OPEN_NOTES } from "./notes.ts";
import { reasonLines } from "./reason.ts";
import type { Place } from "./settings.ts";
import { changeLine, sinceLine } from "./since.ts";
import { wordsOf } from "./situations.ts";

export const FLAPPING_EPISODE = 3;

function timeoutsOf({ evidence: { timeouts, gate } }: Incident): string {
  if (!timeouts) return "";
  const { of, count, durationMs } = timeouts;
  const times = ["once", "twice"][count - 1] ?? `${count} times`;
  const each = durationMs ? (count === 1 ? `, after ${span(durationMs)}` : `, ${span(durationMs)} each`) : "";
  return ` (${isRelease(of) && gate ? "Helm " : ""}timed out ${times}${each})`;
}

function checkOf({ name }: Ref): string {
  return name.endsWith("s") ? `the health check of ${name}` : `${name}'s health check`;
}

/** Who waits, as the end of the sentence about the root or as a sentence of its own. */
function waitOf({ cause, root, blockers, reporter, evidence, say }: Case): string {
  const { gate, timeouts, rolledBack, rootReady, outageOver } = evidence;
  const awaited = (isWorkloadFault(cause) || cause === "cel-evaluation") && !(rolledBack || rootReady || outageOver);
  const whom = blockers.length > 1 && !evidence.notFound ? "them" : "it";
  if (gate && !sameRef(gate, root)) {
    if (awaited) return say`, and ${checkOf(gate)} [waits|waited] for ${whom}`;
    if (sameRef(gate, reporter) && cause === "dependency-not-ready")
      return say`. The health check of ${gate.name} [waits|waited] for it`;
    // A Kustomization that fails to apply never comes to its health check.
    if (sameRef(gate, reporter)) return sameRef(timeouts?.of, gate) ? " for its health check" : "";
    const what = sameRef(root, reporter)
      ? isSource(root)
        ? "because of it"
        : "for it"
      : `for ${reporter.kind} ${reporter.name}`;
    return say`. The health check of ${gate.name} [waits|waited] ${what}`;
  }
  const byHelm = (awaited || (isWorkloadFault(cause) && rolledBack)) && isRelease(reporter) && !sameRef(reporter, root);
  return byHelm ? `, and ${refLabel(reporter)} ${evidence.early ? say`[waits|waited] for` : "failed on"} ${whom}` : "";
}

/** What is wrong, and who waits for it. */
export function sentenceOf(incident: Incident): string {
  if (incident.withheld) return `Its root is ${refLabel(incident.root)}, and the rest of the fault is not yours to see.`;
  const it = caseOf(incident);
  const { full, hint } = wordsOf(it);
  const sentence = `${full(it)}${waitOf(it)}${timeoutsOf(it)}.`;
  if (it.status !== "open") return sentence;
  const unsure = it.evidence.early === "wait" && it.evidence.reporter && it.confidence !== "certain";
  return [sentence, unsure ? "Flux has reported no error yet, and a slow rollout looks the same." : hint?.(it)]
    .filter(Boolean)
    .join(" ");
}

/** The sentence, less what only repeats the first line. */
function beyondHeadline(it: Case): string {
  const title = `${titleOf(it).split(", holding up ")[0]}.`;
  const repeated = [title, title.replace(it.name, () => it.label)].map(capitalized);
  const sentence = sentenceOf(it);
  return sentence.slice(repeated.find((start) => sentence.startsWith(start))?.length ?? 0).trim();
}

function chainLine({ chain, affected, waitingCount, heldCount, evidence }: Incident): string | undefined {
  if (evidence.cycle && heldCount <= evidence.cycle.length) return undefined;
  const inChain = (member: Ref): boolean => chain.some((ref) => sameRef(ref, member));
  const held = affected.filter(isKustomization);
  const others = held.filter((member) => !inChain(member)).map(({ name }) => name);
  const total = heldCount - held.filter(inChain).length;
  // An app's workload, release and Kustomization often share a name, and are then one link.
  const steps = chain.filter(({ name }, index) => name !== chain[index + 1]?.name);
  const names = [...steps.map(({ name }) => name), ...others.slice(0, 3)];
  const links = steps.map(({ kind, name }) => (names.indexOf(name) < names.lastIndexOf(name) ? `${kind} ${name}` : name));
  if (total > 0) return [...links, listed(others, 2, total)].join(" → ");
  return waitingCount === 0 && links.length > 2 ? links.join(" → ") : undefined;
}

function ordinal(count: number): string {
  const suffix =
    { one: "st", two: "nd", few: "rd" }[new Intl.PluralRules("en", { type: "ordinal" }).select(count) as string] ?? "th";
  return ["second", "third", "fourth", "fifth"][count - 2] ?? `${count}${suffix}`;
}

/** Anybody who can annotate an object can set it, so it is a web address or nothing, and is shown as it is. */
function runbookOf({ metadata }: Incident): string | undefined {
  const url = URL.parse(metadata.runbook ?? metadata.runbook_url ?? "");
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

export interface Telling {
  timeZone: string;
  /** What the policy says of the incident's cluster. */
  place?: Place;
  /** How many episodes this root has had this week, this one included. */
  timesThisWeek?: number;
  /** For a reader that draws the chain. */
  withoutChain?: boolean;
}

/** The facts of an incident, a line each. A line whose facts are missing is left out. */
export function factsOf(incident: Incident, { timeZone, place, timesThisWeek = 0, withoutChain }: Telling): Line[] {
  const it = caseOf(incident);
  const { status, episodeCount, acknowledged } = it;
  if (status === "merged") return [["It turned out to share its root with another incident, whose message has the rest."]];
  const runbook = status === "open" ? runbookOf(incident) : undefined;
  const links = policyLinks(incident, place?.links);
  const lines = [
    beyondHeadline(it),
    ...reasonLines(incident),
    changeLine(incident),
    !withoutChain && chainLine(incident),
    sinceLine(incident, timeZone, place),
    ...(status === "open" ? OPEN_NOTES.map((note) => note(it)) : [endingOf(incident)]),
    episodeCount >= FLAPPING_EPISODE && `It is flapping: ${episodeCount} episodes so far.`,
    timesThisWeek >= 2 && `This is the ${ordinal(timesThisWeek)} time this week.`,
    acknowledged && `Acknowledged by ${acknowledged.by}.`,
    !!runbook && ["Runbook: ", { url: runbook, text: runbook }],
    links.length > 0 && ["Links: ", ...links.flatMap((link) => [" · ", link]).slice(1)],
  ];
  return lines.flatMap((line) => (line ? [typeof line === "string" ? [line] : line] : []));
}

/** The facts, then what to do about them. */
export function linesOf(incident: Incident, telling: Telling): Line[] {
  const [advice] = incident.status === "merged" ? [] : incident.advice;
  return [
    ...factsOf(incident, telling),
    ...(incident.status === "open" || incident.evidence.stillFailing ? nextLines(incident, telling.place) : []),
    ...(advice ? [[`To prevent it: ${advice.summary}`]] : []),
  ];
}
