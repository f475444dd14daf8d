// A log as the things that it says. One of them can take many lines, as an exception does.
import { stripVTControlCharacters } from "node:util";
import { MASK } from "../../incident/redact.ts";
import { cut, type Level, readLine } from "./line.ts";
import { AFTERWORD, CAUSED_BY, EXCEPTION, FAILURE, FRAME, LAST_WORDS, NOISE, saysNothing } from "./vocabulary.ts";

const MAX_DETAILS = 4;
const ENOUGH_LENGTH = 150;

/** A progress bar redraws itself many times within what the API counts as one line. */
const MAX_LINES = 2000;

export interface Entry {
  /** As the line gives it, or as its form shows. */
  level?: Level;
  stamped: boolean;
  isException: boolean;
  /** The message, and then each exception that caused the one before. */
  chain: string[];
}

/** A key's lines look like any others once they are apart. */
const PEM = /-----BEGIN [A-Z ]{1,40}-----[\w\s+/=\\]*(?:-----END [A-Z ]{1,40}-----)?/g;

/** A line that announces the reason, which the next lines give. */
const HEADING =
  /:$|^\*{3} .*\*{3}$|^APPLICATION FAILED TO START|^(?:fail|crit): \S+\[\d+\]$|^[\w.\\]+(?:Error|Exception)$|validation errors? for |^terminate called /;

/** Symfony's console and OTP's reports give no level. */
const ERROR_HEADING = /^In \S+ line \d+:$|^\*{3} FATAL |^=(?:ERROR|CRASH) REPORT=/;

/** Rust numbers an error's causes, and Elixir indents them. */
const CAUSED_BY_OR_LISTED = new RegExp(`${CAUSED_BY.source}|^ +(?:\\d+: (?!0x|\\S+::)|(?=\\*\\* \\())`);

/** A caret points into the source code above it, and Go writes a function's file under its name. */
const BELOW_CODE = /^ *\^+ ?$|^\t\S+\.go:\d+/;

interface Open {
  entry: Entry;
  /** How many more lines may add to its message. */
  room: number;
  /** Its message goes on in lines that are not indented. */
  flowing: boolean;
}

function opened(line: string): Open {
  const { level: given, text, stamped, error = "" } = readLine(line);
  const [first = "", ...more] = text.trim().split("\n");
  const isException = EXCEPTION.test(first);
  const guessed = isException || ERROR_HEADING.test(first) || error ? "error" : undefined;
  const level = LAST_WORDS.test(first) ? "fatal" : (given ?? guessed);
  const [own, ...causes] = [more.join("\n"), error].flatMap(chainOf);
  const whole = own && !first.includes(own) ? [saysNothing(first) ? "" : first, own].filter(Boolean).join(": ") : first;
  const isBad = level ? level !== "info" : FAILURE.test(first) || (stamped && HEADING.test(first));
  return {
    entry: { level, stamped, isException, chain: [whole, ...causes] },
    room: isBad && first && !AFTERWORD.test(first) ? MAX_DETAILS : 0,
    flowing: HEADING.test(first) || isException,
  };
}

/** The exceptions in a field of a structured line, or else its text. */
function chainOf(text: string): string[] {
  if (!text.trim().includes("\n")) return text.trim() ? [cut(text.trim())] : [];
  // Indented, its lines are not read as fields again, which bounds the nesting.
  const entries = entriesOf(text.replace(/^(?=\{|\S+=)/gm, " "));
  return (entries.findLast(({ isException }) => isException) ?? entries[0])?.chain ?? [];
}

function append(open: Open, text: string): void {
  const { chain } = open.entry;
  const start = chain.pop() ?? "";
  const stop = /[\w'")]$/.test(start) && /^[A-Z][a-z ]/.test(text) && !HEADING.test(start) ? "." : "";
  chain.push(`${start}${stop} ${text}`.trim());
  // The start of a long message says the most.
  open.room = start.length + text.length > ENOUGH_LENGTH ? 0 : open.room - 1;
}

/** What a line adds to the entry before it, if it is no entry of its own. */
function detailOf(open: Open, { entry }: Open, line: string): string | undefined {
  const [text = ""] = entry.chain;
  if (open.room <= 0 || entry.isException || entry.level === "fatal" || AFTERWORD.test(text)) return undefined;
  if (!entry.stamped) return /^\s/.test(line) || open.flowing ? text : undefined;
  // Some programs stamp each line of a message.
  const underHeading = open.flowing && open.entry.stamped && !open.entry.isException && entry.level === open.entry.level;
  return /\bDETAIL: +(.*)/.exec(text)?.[1] ?? (underHeading ? text : undefined);
}

export function entriesOf(log: string): Entry[] {
  const lines = stripVTControlCharacters(log)
    .replace(PEM, MASK)
    .split(/\r?\n|\r/)
    .slice(-MAX_LINES);
  const entries: Entry[] = [];
  let open: Open | undefined;
  let inTrace = false;
  for (const [index, line] of lines.entries()) {
    const text = cut(line.trim());
    const indented = /^\s/.test(line);
    if (!/[\p{L}\d]/u.test(text) || NOISE.test(text)) continue;
    const cause = (inTrace ? CAUSED_BY : CAUSED_BY_OR_LISTED).exec(cut(line));
    if (cause && open) {
      open.entry.chain.push(cut(line).slice(cause[0].length));
      if (open.entry.level === "info") open.entry.level = "error";
      Object.assign(open, { room: MAX_DETAILS, flowing: false });
      inTrace = false;
    } else if (FRAME.test(cut(line)) || (indented && inTrace) || BELOW_CODE.test(lines[index + 1] ?? "")) {
      if (open) open.room = 0;
      inTrace = true;
    } else {
      const next = opened(indented && EXCEPTION.test(text) ? text : line);
      const detail = open && detailOf(open, next, line);
      if (open && detail) append(open, detail);
      else if (!indented || !open || next.entry.stamped || next.entry.isException) {
        open = next;
        entries.push(next.entry);
      }
      inTrace = false;
    }
  }
  return entries;
}
