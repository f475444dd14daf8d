// Text from a cluster stays text in a comment. A backslash does not stop a host from reading `@name` as a mention, or `#1` as a
// reference, but no host looks into code.

import { DateTime } from "luxon";
import type { Line, Part } from "../wording/content.ts";

/** A word, a name or a number, which no host reads as anything else. `GH-1` and `ABC-1` are references, and `www.` starts a link. */
const PLAIN = /^(?![A-Z][A-Z\d]+-\d|gh-\d|www\.)\p{L}?[\p{L}\d]+([-.,'][\p{L}\d]+)*$|^→$/u;

function code(text: string): string {
  const line = text.replace(/\s+/g, " ");
  const fence = "`".repeat((line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 1));
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

export function textMarkdown(text: string): string {
  return text.replace(/\s+/g, " ").replace(/\S+/g, (word) => {
    const [, before = "", core = "", after = ""] = /^([("]{0,2})(.*?)([)".,;:…]{0,3})$/s.exec(word) ?? [];
    return core === "" || PLAIN.test(core) ? word : before + code(core) + after;
  });
}

function partMarkdown(part: Part, zone: string): string {
  if (typeof part === "string") return textMarkdown(part);
  if ("code" in part) return code(part.code);
  // The reader may be anywhere, and may come days later.
  if ("time" in part) return DateTime.fromMillis(part.time, { zone, locale: "en-US" }).toFormat("d LLL HH:mm ZZZZ");
  const label = /^[A-Za-z ']+$/.test(part.text) ? part.text : code(part.text);
  return `[${label}](${part.url.replace(/[\s()<>\\`|]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}

export function lineMarkdown(line: Line, zone: string): string {
  return line.map((part) => partMarkdown(part, zone)).join("");
}
