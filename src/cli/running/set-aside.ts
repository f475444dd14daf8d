import { readdirSync, renameSync } from "node:fs";
import { basename, join } from "node:path";

/** Renames the files of one object's store, so that the object starts afresh and what they hold can still be rescued. */
export function setStoreAside(data: string, objectId: string): void {
  const folder = join(data, "state");
  const [name, aside] = [`${objectId}.sqlite`, `damaged-${Date.now()}-${objectId}.sqlite`];
  for (const path of readdirSync(folder, { recursive: true, encoding: "utf8" }))
    if (basename(path).startsWith(name)) renameSync(join(folder, path), join(data, basename(path).replace(name, aside)));
}
