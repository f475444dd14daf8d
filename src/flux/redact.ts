import { MASK, redact as redactCredentials } from "../incident/redact.ts";
import { LOG_HEADING, splitHelmLog } from "./helm.ts";
import { withoutManifestValues } from "./manifest-values.ts";
import { EXACT_VALUE, NO_VALUE, ODD_WORD, REFUSAL, SENSITIVE, VALUE_START } from "./secret-patterns.ts";

const PIECE = new RegExp(
  `(?<name>${NO_VALUE.source})|(?<exact>${EXACT_VALUE.source})|${VALUE_START.source}|(?<odd>${ODD_WORD.source})`,
  "g",
);

/** Where a value ends: at the last quote or bracket, if the error goes on from there. Otherwise it was cut off. */
function endOfValue(text: string, start: number): number {
  const sops = text.lastIndexOf(" does not match sops' data format");
  if (sops > start) return sops;
  const enclosed = /^(?:\\*["'`{]|map\[|\[\])/.test(text.slice(start, start + 20));
  // Behind these words a quote can be the value's own first character.
  if (/(?:got|line:|sources|from:) $/.test(text.slice(Math.max(0, start - 10), start))) return text.length;
  if (text.startsWith('value: "', start - "value: ".length)) return text.length;
  const end = 1 + Math.max(...[...`"'\`}]`].map((mark) => text.lastIndexOf(mark)));
  return enclosed && end > start + 1 && /^(?:[:,)]? |\n)/.test(text.slice(end, end + 2)) ? end : text.length;
}

/** Keeps the names in an error, and drops all from the first thing that could be a value to the last. */
function withoutValues(text: string): string {
  const from = text.search(SENSITIVE);
  if (from < 0) return text;
  const isRefusal = REFUSAL.test(text);
  let clean = "";
  let copied = 0;
  PIECE.lastIndex = from;
  for (let piece = PIECE.exec(text); piece; piece = PIECE.exec(text)) {
    const { name, exact, odd } = piece.groups ?? {};
    if (name || (odd && isRefusal)) continue;
    if (text.startsWith(MASK, piece.index)) {
      PIECE.lastIndex = piece.index + MASK.length;
      continue;
    }
    clean += text.slice(copied, piece.index) + MASK;
    copied = exact || odd ? PIECE.lastIndex : endOfValue(text, piece.index);
    PIECE.lastIndex = copied;
    if (copied === text.length) break;
  }
  return clean + text.slice(copied);
}

/**
 * Removes from a text of Flux's whatever could be a Secret's value, and whatever looks like a credential. The values of a
 * manifest stay only where it is known to be free of secrets.
 */
export function redact(message: string, freeOfSecrets = false): string {
  const cleaned = (part: string): string => (freeOfSecrets ? withoutValues(part) : withoutManifestValues(withoutValues(part)));
  const { text, log } = splitHelmLog(message);
  const clean = cleaned(text);
  // Helm's log repeats the error, in a form that may be cut anywhere.
  if (!log || clean !== text) return redactCredentials(clean);
  return redactCredentials(clean + LOG_HEADING + log.split("\n").map(cleaned).join("\n"));
}
