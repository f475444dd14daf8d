// Finds and reads the files that `check` is given.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../../incident/problem.ts";
import { counted } from "../../incident/words.ts";
import { labelOf, piecesOf } from "../text.ts";
import { type Document, documentsOf, type Source } from "./check-documents.ts";

const MAX_MIB = 128;
const MAX_PATHS = 100_000;

/** A file without these words is neither a manifest nor a kustomization.yaml, and need not even be YAML. */
const MANIFEST_WORDS = /\b(?:kind|resources|patches)["']?\s*:/;

/** The files of YAML and JSON in a folder and below it, in the order of their names. A link is followed once. */
function filesIn(top: string): string[] {
  const files: string[] = [];
  const seen = new Set<string>();
  const paths = [top];
  for (const path of paths) {
    if (paths.length > MAX_PATHS) throw new Problem(`${top} has over ${counted(MAX_PATHS, "file")} and folders`);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && /\.(?:ya?ml|json)$/i.test(path)) files.push(path);
    if (!stats?.isDirectory() || seen.has(realpathSync(path))) continue;
    seen.add(realpathSync(path));
    // A chart's templates are not YAML until Helm has rendered them.
    const skipped = existsSync(join(path, "Chart.yaml")) ? ["node_modules", "templates"] : ["node_modules"];
    for (const name of readdirSync(path)) if (!name.startsWith(".") && !skipped.includes(name)) paths.push(join(path, name));
  }
  return files.sort();
}

/** The documents of a file, of standard input for `-`, or of a folder. JSON is YAML too. */
export async function readDocuments(path: string): Promise<{ documents: Document[]; isFolder: boolean }> {
  const isFolder = path !== "-" && Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const sources: Source[] = [];
  let length = 0;
  for (const file of isFolder ? filesIn(path) : [path]) {
    let text = "";
    for await (const piece of piecesOf(file)) {
      text += piece;
      length += piece.length;
      if (length > MAX_MIB * 2 ** 20) throw new Problem(`${labelOf(path)} has over ${MAX_MIB} MiB`);
    }
    if (!isFolder || MANIFEST_WORDS.test(text)) sources.push({ file: labelOf(file), text });
  }
  return { documents: [...documentsOf(sources)], isFolder };
}
