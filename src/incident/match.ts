import * as z from "zod";
import type { Ref } from "./ref.ts";

export const patternSchema = z.string().min(1).max(253);

/** Keys of an object's metadata, each with a pattern for its value. */
export const metadataPatternsSchema = z.record(z.string().max(63), patternSchema);

/** Picks out objects. An omitted field matches anything, and `*` stands for any text. */
export const matchSchema = z.strictObject({
  cluster: patternSchema.optional(),
  kind: patternSchema.optional(),
  namespace: patternSchema.optional(),
  name: patternSchema.optional(),
});

export type Match = z.infer<typeof matchSchema>;

/** Each part is looked for once, so no pattern can make this slow. */
export function fits(pattern: string | undefined, text = ""): boolean {
  if (pattern === undefined) return true;
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of middle) {
    const index = text.indexOf(part, from);
    if (index < 0) return false;
    from = index + part.length;
  }
  return text.length - last.length >= from && text.endsWith(last);
}

/** A cluster's pattern can be several, with commas between them. One that is omitted stands for all clusters. */
export function clusterPatterns(patterns = "*"): string[] {
  return patterns.split(",").map((pattern) => pattern.trim());
}

export function fitsCluster(patterns: string | undefined, cluster: string): boolean {
  return clusterPatterns(patterns).some((pattern) => fits(pattern, cluster));
}

/** Each key that has a pattern must be there, and fit it. */
export function fitsMetadata(patterns: Record<string, string> = {}, metadata: Record<string, string> = {}): boolean {
  return Object.entries(patterns).every(([key, pattern]) => Object.hasOwn(metadata, key) && fits(pattern, metadata[key]));
}

export function matches(match: Match, cluster: string, ref: Ref): boolean {
  return (
    fitsCluster(match.cluster, cluster) &&
    fits(match.kind, ref.kind) &&
    fits(match.namespace, ref.namespace) &&
    fits(match.name, ref.name)
  );
}

export function matchLabel({ cluster, kind, namespace, name }: Match): string {
  const fields = Object.entries({ cluster, kind, namespace, name }).filter(([, value]) => value);
  return fields.map(([field, value]) => `${field}=${value}`).join(" ") || "everything";
}
