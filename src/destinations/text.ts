import { clipped, counted } from "../incident/words.ts";
import type { Content, Line } from "../wording/content.ts";

const MAX_PART_LENGTH = 900;

/** A part of a message on one line, and of a bounded length. */
export function oneLine(text: string): string {
  return clipped(text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " "), MAX_PART_LENGTH);
}

/** Cuts text to a number of bytes of UTF-8, between two characters. */
export function clippedBytes(text: string, most: number): string {
  if (Buffer.byteLength(text) <= most) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(most - Buffer.byteLength("…")));
  return `${text.slice(0, read)}…`;
}

/** As many lines as fit, from the first, and a last one that counts the rest. */
export function linesWithin(lines: Line[], most: number, sizeOf: (line: Line) => number): Line[] {
  const sizes = lines.map(sizeOf);
  if (sizes.reduce((sum, size) => sum + size, 0) <= most) return lines;
  const restOf = (count: number): Line => [`No room for ${counted(count, "more line")}.`];
  let room = most - sizeOf(restOf(lines.length));
  const count = sizes.findIndex((size) => {
    room -= size;
    return room < 0;
  });
  return [...lines.slice(0, count), restOf(lines.length - count)];
}

export function plainLine(line: Line): string {
  const texts = line.map((part) => {
    if (typeof part === "string") return part;
    if ("code" in part) return part.code;
    return "url" in part && part.url !== part.text ? `${part.text} ${part.url}` : part.text;
  });
  return texts.map(oneLine).join("");
}

/** The lines under the headline, for a reader that has no markup. */
export function plainText({ lines }: Pick<Content, "lines">): string {
  return lines.map(plainLine).join("\n");
}
