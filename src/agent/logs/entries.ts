// A log as the things that it says. One of them can take many lines, as an exception does.
import { stripVTControlCharacters } from "node:util";
import { MASK } from "../../incident/redact.ts";
import { type Level, readLine } from "./line.ts";
import { AFTERWORD, CAUSED_BY, EXCEPTION, FAILURE, FRAME, HARMLESS, LAST_WORDS, NOISE, saysNothing } from "./vocabulary.ts";

const MAX_DETAILS = 4;

export interface Entry {
  /** As the line gives it, or else as its words suggest. */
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

interface Open {
  entry: Entry;
  /** How many more lines may add to its message. */
  room: number;
  /** Its message goes on in lines that are not indented. */
  flowing: boolean;
}

function opened(line: string): Open {
  const { level: given, text, stamped, error } = readLine(line);
  const [first = "", ...more] = text.trim().split("\n");
  const isException = EXCEPTION.test(first);
  const worded = FAILURE.test(first) && !HARMLESS.test(first);
  const guessed = isException || ERROR_HEADING.test(first) || ((worded || error) && !given) ? "error" : undefined;
  const level = LAST_WORDS.test(first) ? "fatal" : (given ?? guessed);
  const inner = [more.join("\n"), error ?? ""].flatMap((each) => (each ? (gistOfTrace(each) ?? []) : []));
  const [own, ...causes] = inner;
  const whole = own && !first.includes(own) ? [saysNothing(first) ? "" : first, own].filter(Boolean).join(": ") : first;
  const flowing = HEADING.test(first) || isException;
  return { entry: { level, stamped, isException, chain: [whole, ...causes] }, room: MAX_DETAILS, flowing };
}

/** The exceptions in a field of a structured line, or else its text. */
function gistOfTrace(text: string): string[] | undefined {
  if (!text.trim().includes("\n")) return [text.trim()];
  // Unescaped lines are not read as JSON again, which bounds the nesting.
  const entries = entriesOf(text.replace(/^\{/gm, " {"));
  return (entries.findLast(({ isException }) => isException) ?? entries[0])?.chain;
}

function append(open: Open, text: string): void {
  const { chain } = open.entry;
  if (open.room-- <= 0) return;
  const start = chain.pop() ?? "";
  const stop = /[\w'")]$/.test(start) && /^[A-Z][a-z ]/.test(text) && !HEADING.test(start) ? "." : "";
  chain.push(`${start}${stop} ${text}`.trim());
}

export function entriesOf(log: string): Entry[] {
  const lines = stripVTControlCharacters(log)
    .replace(PEM, MASK)
    .split(/\r?\n|\r/);
  const entries: Entry[] = [];
  let open: Open | undefined;
  let inTrace = false;
  for (const [index, line] of lines.entries()) {
    const text = line.trim().slice(0, 4000);
    const indented = /^\s/.test(line);
    const isDetail = open?.entry.level !== undefined && open.entry.level !== "info";
    if (!/[\p{L}\d]/u.test(text) || NOISE.test(text)) continue;
    const [cause] =
      CAUSED_BY.exec(text) ?? (indented && /^\*\* \(|^\d+: (?!0x|\S+::)/.exec(text) && open && !inTrace ? [""] : []);
    if (cause !== undefined && open) {
      open.entry.chain.push(text.slice(cause.length).replace(/^\d+: /, ""));
      Object.assign(open, { room: MAX_DETAILS, flowing: false });
      inTrace = false;
    } else if (FRAME.test(line.slice(0, 1000)) || (indented && inTrace) || /^\s*\^+\s*$/.test(lines[index + 1] ?? "")) {
      // The line above a caret is source code.
      inTrace = true;
    } else {
      const next = opened(indented && EXCEPTION.test(text) ? text : line);
      const detail = /\bDETAIL: +(.*)/.exec(text)?.[1];
      const plain = !next.entry.stamped && !next.entry.isException && !AFTERWORD.test(text);
      if (open && isDetail && !inTrace && (detail || (plain && (indented || open.flowing)))) append(open, detail ?? text);
      else if (!(indented && plain && open)) {
        open = next;
        entries.push(next.entry);
      }
      inTrace = false;
    }
  }
  return entries;
}
