import { createHash } from "node:crypto";

/** A short, stable name for a value, to tell whether it was seen before. */
export function fingerprint(value: unknown): string {
  return createHash("sha1").update(JSON.stringify(value)).digest("hex").slice(0, 12);
}
