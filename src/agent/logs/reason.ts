// Picks the line of a log that says why a program fails.
import { MAX_EXCERPT_LINE_LENGTH, MAX_EXCERPT_LINES } from "../../flux/snapshot-pods.ts";
import { type Entry, entriesOf } from "./entries.ts";
import { AFTERMATH, CAUSE, FAILURE, HARMLESS, SIGNALLED, STOPPING, saysNothing, UNDER_WAY } from "./vocabulary.ts";

/** A program that logs this much more after an error was not stopped by it. */
const MOST_ENTRIES_AFTER = 10;

/** A cause this short, such as "Connection refused", leaves out what was being done. */
const SHORT_CAUSE_LENGTH = 70;

/** Not yet redacted. */
export interface Picked {
  type: "error" | "last";
  line: string;
  around: string[];
}

/** What adds nothing to an exception's message. */
const PADDING =
  /^(?:Unhandled exception\. |Exception in thread "[^"]*" |(?:fail|crit): \S+\[\d+\] |APPLICATION FAILED TO START Description: )|\b(?:[a-z]\w{0,30}\.){2,12}(?=[A-Z][\w$]*(?:Error|Exception)\b)/g;

function textOf({ chain }: Entry): string {
  const links = chain.map((link) => link.replace(PADDING, "").replace(/\s+/g, " ").trim()).filter(Boolean);
  const deepest = links.at(-1) ?? "";
  const outer = links.at(-2);
  if (!outer || deepest.length > SHORT_CAUSE_LENGTH || saysNothing(outer)) return deepest;
  return outer.includes(deepest.replace(/^\S+: /, "")) ? outer : `${outer}; caused by ${deepest}`;
}

interface Said extends Entry {
  text: string;
}

function isError({ level, text }: Said): boolean {
  return (level === "error" || level === "fatal") && !saysNothing(text) && (level === "fatal" || !AFTERMATH.test(text));
}

/** Some programs log the reason as a warning, or as mere information. */
function isComplaint({ level, text }: Said): boolean {
  return (
    (level === "warning" ? FAILURE : CAUSE).test(text) && !HARMLESS.test(text) && !AFTERMATH.test(text) && !saysNothing(text)
  );
}

/** The errors that the log ends in, with no ordinary work between them. Those after it has begun to stop follow from the first ones. */
function lastErrors(said: Said[]): Said[] {
  const last = said.findLastIndex(isError);
  const isWork = (each: Said): boolean =>
    each.stamped &&
    each.level !== "warning" &&
    each.level !== "error" &&
    each.level !== "fatal" &&
    !STOPPING.test(each.text) &&
    !saysNothing(each.text);
  const run = said.slice(said.slice(0, last + 1).findLastIndex(isWork) + 1, last + 1);
  const first = run.findIndex(isError);
  const stop = run.findIndex((each, index) => index > first && !isError(each) && STOPPING.test(each.text));
  const errors = run.filter((each, index) => isError(each) && (stop < 0 || index < stop || each.level === "fatal"));
  const after = said.slice(last + 1).filter(({ text }) => !STOPPING.test(text));
  const survived = after.some(({ text }) => UNDER_WAY.test(text)) || after.filter(isWork).length > MOST_ENTRIES_AFTER;
  return survived ? [] : errors;
}

/** The error that ended the program, and before it the one that led to it, where it does not say enough by itself. */
function chosen(errors: Said[]): Said[] {
  const final = errors.findLast(({ level }) => level === "fatal") ?? errors.at(-1);
  if (!final) return [];
  const earlier = errors
    .slice(0, errors.indexOf(final))
    .filter(({ text }) => !final.text.includes(text) && !text.includes(final.text));
  const lead =
    earlier.find((each) => each.level === final.level && !each.isException && CAUSE.test(each.text)) ??
    earlier.findLast((each) => each.isException || CAUSE.test(each.text));
  const standsAlone = CAUSE.test(final.text)
    ? final.level === "fatal" || final.isException
    : final.isException && !lead?.isException;
  if (!lead || (standsAlone && (lead.level !== "fatal" || final.isException))) return [final];
  if (lead.text.length + final.text.length < MAX_EXCERPT_LINE_LENGTH) return [lead, final];
  return final.isException && CAUSE.test(final.text) ? [final] : [lead];
}

export function pickReason(log: string): Picked | undefined {
  const all = entriesOf(log).map((entry) => ({ ...entry, text: textOf(entry) }));
  const signalled = all.findLastIndex(
    ({ text, level }) => SIGNALLED.test(text) && level !== "fatal" && !/SEGV|ABRT|handler/i.test(text),
  );
  const said = (signalled < 0 ? all : all.slice(0, signalled)).filter(({ text }) => text);
  const telling = said.filter(({ text }) => !saysNothing(text) && !STOPPING.test(text) && !AFTERMATH.test(text));
  const errors = chosen(lastErrors(said));
  const complaint = telling.slice(-2).findLast(isComplaint);
  const last = telling.findLast(({ text }) => /^usage\b/i.test(text)) ?? telling.at(-1) ?? said.at(-1);
  const picked = errors.length > 0 ? errors : [complaint ?? last ?? []].flat();
  const [first] = picked;
  if (!first) return undefined;
  const from = Math.max(0, Math.min(said.indexOf(first) - 2, said.length - MAX_EXCERPT_LINES));
  return {
    type: errors.length > 0 || complaint ? "error" : "last",
    line: picked.map(({ text }) => text).join(" … "),
    around: said.slice(from, from + MAX_EXCERPT_LINES).map(({ text }) => text),
  };
}
