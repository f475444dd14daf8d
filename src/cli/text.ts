// Every file that a user brings becomes text here.
import { createReadStream, readFileSync } from "node:fs";
import { Problem } from "../incident/problem.ts";

/** How UTF-16 and UTF-32 look when they are read as UTF-8: a BOM that is no character, or NULs between the letters. */
const WIDE_ENCODINGS = Object.entries({
  "UTF-32": /(?:\0{3}[ -~]){4}/,
  "UTF-16": /\uFFFD{2}\0?[^\0]\0|(?:\0[ -~]){4}/,
});

/** How an error names a file. */
export function labelOf(file: string): string {
  return file === "-" ? "Standard input" : file;
}

function utf8Only(text: string, file: string): string {
  const [encoding] = (text.includes("\0") && WIDE_ENCODINGS.find(([, pattern]) => pattern.test(text))) || [];
  if (encoding) throw new Problem(`${labelOf(file)} is encoded as ${encoding}. Save it as UTF-8.`);
  return text;
}

/** Where files were joined, the BOM of each begins a line. */
export function withoutBoms(text: string): string {
  return text.replace(/^\uFEFF+/gm, "");
}

/** Reads a small file at once. */
export function readText(file: string): string {
  return withoutBoms(utf8Only(readFileSync(file, "utf8"), file));
}

/** Reads a file, or standard input for `-`, piece by piece. BOMs are left in, since a piece can start anywhere in a line. */
export async function* piecesOf(file: string): AsyncGenerator<string> {
  try {
    for await (const piece of (file === "-" ? process.stdin : createReadStream(file)).setEncoding("utf8"))
      yield utf8Only(piece, file);
  } catch (error) {
    throw error instanceof Problem ? error : new Problem(`Cannot read ${file}: ${(error as Error).message}`);
  }
}
