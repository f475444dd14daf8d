import { MAX_SNAPSHOT_BYTES } from "../flux/snapshot.ts";
import { Problem } from "../incident/problem.ts";
import { labelOf, piecesOf } from "./text.ts";

/** A snapshot that is not projected yet is several times the size of one that is. */
const MAX_LINE_MIB = (4 * MAX_SNAPSHOT_BYTES) / 2 ** 20;

/** The last line may lack its end. */
async function* textOf(file: string): AsyncGenerator<string> {
  yield* piecesOf(file);
  yield "\n";
}

/** Reads JSON Lines from a file, or from standard input for `-`. Blank lines are skipped, and a fault is named with its line. */
export async function* readLines<T>(file: string, parse: (line: string) => T, maxMib: number = MAX_LINE_MIB): AsyncGenerator<T> {
  let number = 1;
  let line = "";
  const fault = (message: string): Problem => new Problem(`${labelOf(file)}, line ${number}: ${message}`);
  for await (const text of textOf(file)) {
    const [first = "", ...rest] = text.split("\n");
    line += first;
    if (line.length > maxMib * 2 ** 20) throw fault(`a line can have at most ${maxMib} MiB`);
    for (const next of rest) {
      let value: T | undefined;
      try {
        // Trimming also drops a BOM.
        value = line.trim() ? parse(line.trim()) : undefined;
      } catch (error) {
        throw error instanceof Problem ? fault(error.message) : error;
      }
      if (value !== undefined) yield value;
      number++;
      line = next;
    }
  }
}
