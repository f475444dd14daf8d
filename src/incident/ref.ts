import * as z from "zod";

export const refSchema = z
  .object({ kind: z.string().max(253), namespace: z.string().max(253).optional(), name: z.string().max(253) })
  .meta({ id: "Ref" });

/** A Kubernetes object, or a shared thing such as a host. */
export type Ref = z.infer<typeof refSchema>;

/** Copies the three fields of a ref out of anything that has them. */
export function toRef({ kind, namespace, name }: Ref): Ref {
  return namespace ? { kind, namespace, name } : { kind, name };
}

/** `namespace/name`, or the name alone. */
export function refPath(ref: Ref): string {
  return ref.namespace ? `${ref.namespace}/${ref.name}` : ref.name;
}

/** `Kind/namespace/name`, as Flux writes it. */
export function refKey(ref: Ref): string {
  return `${ref.kind}/${refPath(ref)}`;
}

/** `Kind namespace/name`, as a sentence has it. */
export function refLabel(ref: Ref): string {
  return `${ref.kind} ${refPath(ref)}`;
}

export function sameRef(a: Ref | undefined, b: Ref | undefined): boolean {
  return a !== undefined && b !== undefined && refKey(a) === refKey(b);
}

/** Incidents count Kustomizations, whichever other kinds they hold. What a kind does is in `flux/kinds.ts`. */
export function isKustomization(ref: Ref): boolean {
  return ref.kind === "Kustomization";
}

/** Keeps the first of each ref. */
export function uniqueRefs<T extends Ref>(refs: T[]): T[] {
  return [...Map.groupBy(refs, refKey).values()].flatMap((same) => same.slice(0, 1));
}

/** Tells the kind from a key alone, so that the object need not be read. */
export function isKustomizationKey(key: string | undefined): boolean {
  return key?.startsWith("Kustomization/") ?? false;
}
