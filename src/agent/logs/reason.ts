// Picks the line of a log that says why a program fails.
import { MAX_EXCERPT_LINE_LENGTH, MAX_EXCERPT_LINES } from "../../flux/snapshot-pods.ts";
import { type Entry, entriesOf } from "./entries.ts";
import { AFTERMATH, AFTERWORD, CAUSE, FAILURE, HARMLESS, SIGNALLED, STOPPING, saysNothing, UNDER_WAY } from "./vocabulary.ts";

/** A program that logs this much more after an error was not stopped by it. */
const MOST_WORK_AFTER = 10;
const MOST_WORK_WHILE_STOPPING = 60;

/** Two lines that end alike for this long are one error, logged twice. */
const SAME_END_LENGTH = 40;

const ROOM_FOR_TWO = MAX_EXCERPT_LINE_LENGTH - 20;

/** A cause this short, such as "Connection refused", leaves out what was being done. */
const SHORT_CAUSE_LENGTH = 70;

/** Not yet redacted. */
export interface Picked {
  type: "error" | "earlier" | "last";
  line: string;
  around: string[];
}

/** What adds nothing to an exception's message. */
const PADDING =
  /^(?:Unhandled exception\. |Exception in thread "[^"]*" |(?:fail|crit): \S+\[\d+\] |APPLICATION FAILED TO START Description: )|\b(?:[a-z]\w{0,30}\.){2,12}(?=[A-Z][\w$]*(?:Error|Exception)\b)|\(\d+\) (?=panicked)/g;

/** The deepest cause, and before it what was being done, where there is room or it would say too little alone. */
function textOf(chain: string[]): string {
  const links = chain.map((link) => link.replace(PADDING, "").replace(/\s+/g, " ").trim()).filter(Boolean);
  const [deepest = "", outer] = links.reverse();
  if (!outer || saysNothing(outer)) return deepest;
  if (deepest.length > SHORT_CAUSE_LENGTH && outer.length + deepest.length > ROOM_FOR_TWO) return deepest;
  return outer.includes(deepest.replace(/^\S+: /, "")) ? outer : `${outer.replace(/[.:]$/, "")}; caused by ${deepest}`;
}

interface Said extends Entry {
  text: string;
  /** `failure`: it may be the reason. `work`: the program goes about its business. */
  role: "failure" | "work" | "stopping" | "empty" | "other";
}

function judged(entry: Entry): Said {
  const text = textOf(entry.chain);
  const level = entry.level ?? (FAILURE.test(text) && !HARMLESS.test(text) && !AFTERWORD.test(text) ? "error" : undefined);
  const isEmpty = saysNothing(text);
  const as = (role: Said["role"]): Said => ({ ...entry, level, text, role });
  if ((level === "error" || level === "fatal") && !isEmpty) return as("failure");
  if (AFTERMATH.test(text) || (STOPPING.test(text) && !CAUSE.test(text))) return as("stopping");
  if (isEmpty) return as("empty");
  return as(entry.stamped && level !== "warning" ? "work" : "other");
}

/** A closed connection is a reason by itself, and none after another failure or a shutdown. */
function withAftermath(all: Said[]): Said[] {
  return all.map((each, index) => {
    const follows = all[index - 1]?.role === "failure" || all[index - 1]?.role === "stopping";
    return follows && each.level !== "fatal" && AFTERMATH.test(each.text) ? { ...each, role: "stopping" } : each;
  });
}

/**
 * The failures that the log ends in, with no ordinary work between them. Once the program has begun to stop, only its
 * very last failure counts too: many a program says why only after it has cleaned up.
 */
function lastFailures(said: Said[]): Said[] {
  let failures: Said[] = [];
  let late: Said | undefined;
  let stopping = false;
  let work = 0;
  let bare = 0;
  for (const each of said) {
    if (each.role === "failure") {
      if ((work > 0 || bare > 1) && !stopping) failures = [];
      late = stopping && each.level !== "fatal" && !each.isException ? each : undefined;
      if (!late) failures.push(each);
      [work, bare] = [0, 0];
    } else if (each.role === "stopping") stopping ||= failures.length > 0 && work === 0;
    else if (each.role !== "empty") {
      late = undefined;
      work += Number(each.role === "work");
      bare += Number(!each.level);
      const goesOn = UNDER_WAY.test(each.text) || work > (stopping ? MOST_WORK_WHILE_STOPPING : MOST_WORK_AFTER);
      if (goesOn) [failures, stopping] = [[], false];
    }
  }
  return late ? [...failures, late] : failures;
}

/** The failure that ended the program, and before it the one that led to it, unless it says enough by itself. */
function chosen(failures: Said[]): Said[] {
  const final = failures.findLast(({ level }) => level === "fatal") ?? failures.at(-1);
  if (!final) return [];
  const isConcrete = CAUSE.test(final.text);
  const earlier = failures
    .slice(0, failures.indexOf(final))
    .filter(({ text }) => !final.text.includes(text.slice(-SAME_END_LENGTH)) && !text.includes(final.text));
  // An exception or a fatal error that names a cause follows only from another of its sort.
  const sort = final.isException ? earlier.filter(({ isException }) => isException && !isConcrete) : earlier;
  const leads = final.level === "fatal" && isConcrete ? sort.filter(({ level }) => level === "fatal") : sort;
  const lead = leads.find(({ text }) => CAUSE.test(text)) ?? leads[0];
  if (!lead) return [final];
  const fits = lead.text.length + final.text.length < ROOM_FOR_TWO;
  return fits || isConcrete || !CAUSE.test(lead.text) ? [lead, final] : [lead];
}

/** Some programs log the reason as a warning, or as mere information. */
function isComplaint({ level, text, role }: Said): boolean {
  return (
    role !== "failure" && (level === "warning" ? FAILURE : CAUSE).test(text) && !HARMLESS.test(text) && !AFTERWORD.test(text)
  );
}

function isSignal({ text, level }: Said): boolean {
  return SIGNALLED.test(text) && level !== "fatal" && !/SEGV|ABRT|HUP|CHLD|handler/i.test(text);
}

/** The entries that give the reason, and how sure that is. */
function reasonIn(said: Said[]): [Picked["type"], ...Said[]] | undefined {
  const telling = said.filter(({ role }) => role !== "stopping" && role !== "empty");
  const last = telling.findLast(({ text }) => /^usage\b/i.test(text)) ?? telling.at(-1) ?? said.at(-1);
  const complaint = telling.slice(-2).findLast(isComplaint);
  const failures = chosen(lastFailures(said));
  const final = failures.at(-1);
  if (!final || !last) return complaint ? ["error", complaint] : last && ["last", last];

  // A program that gives up often has the cause only in the warning about its last try.
  const before = said[said.indexOf(final) - 1];
  const isVague = failures.length === 1 && !final.isException && !CAUSE.test(final.text);
  if (isVague && before?.level === "warning" && CAUSE.test(before.text) && isComplaint(before)) failures.unshift(before);

  const after = said.slice(said.indexOf(final) + 1);
  const wentOn = after[0]?.role === "work" && final.level !== "fatal";
  if (wentOn && complaint && after.includes(complaint)) return ["error", complaint];
  // After an error that need not have been the end, a line with no level may be what the program printed as it gave up.
  const isBare = !last.level && !AFTERWORD.test(last.text) && (after[0] === last || (wentOn && after.includes(last)));
  const mayGoOn = failures.length === 1 && (wentOn || (final.level === "error" && !final.isException));
  if (isBare && mayGoOn) return ["error", final, last];
  return [wentOn ? "earlier" : "error", ...failures];
}

export function pickReason(log: string): Picked | undefined {
  const all = withAftermath(
    entriesOf(log)
      .map(judged)
      .filter(({ text }) => text),
  );
  const signalled = all.findLastIndex((each, index) => index >= all.length - MOST_WORK_WHILE_STOPPING && isSignal(each));
  const said = signalled < 0 ? all : all.slice(0, signalled);
  const [type, ...picked] = reasonIn(said) ?? [];
  if (!type) return undefined;
  const from = Math.max(0, Math.min(said.indexOf(picked[0] as Said) - 2, said.length - MAX_EXCERPT_LINES));
  const around = said.slice(from, from + MAX_EXCERPT_LINES).map(({ text }) => text);
  return { type, line: picked.map(({ text }) => text).join(" … "), around };
}
