import murmur from "imurmurhash";

/** A short, stable name for a value, to tell whether it was seen before. It guards no secret, and is made for every event. */
export function fingerprint(value: unknown): string {
  const text = JSON.stringify(value);
  return [1, 2].map((seed) => murmur(text, seed).result().toString(16).padStart(8, "0").slice(2)).join("");
}
