// The fields that the objects of a snapshot share. The schemas are the projection: zod drops every field that they do not name.
import * as z from "zod";
import { timeSchema } from "../incident/time.ts";
import { clippedInside } from "../incident/words.ts";
import { redact } from "./redact.ts";

const MAX_MESSAGE_LENGTH = 40_000;

export const name = z.string().max(253);
export const text = z.string().transform((value) => clippedInside(redact(value), MAX_MESSAGE_LENGTH));
export const time = timeSchema.nullish();
export const count = z.number().optional();
/** A field that only adds to the words. A file of manifests can hold a variable in its place, and is still read. */
export const extra = <T extends z.ZodType>(field: T) => field.optional().catch(undefined);
export const listOf = <T extends z.ZodType>(item: T) => z.array(item).nullish();

function keysMatching(pattern: RegExp) {
  const keep = (all: Record<string, unknown>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(all).flatMap(([key, value]) =>
        pattern.test(key) && !(value instanceof Object) ? [[key, redact(String(value))]] : [],
      ),
    );
  return z.record(z.string(), z.unknown()).transform(keep).nullish();
}

export const base = {
  apiVersion: name.optional(),
  kind: name,
  metadata: z.object({
    name,
    namespace: name.optional(),
    uid: name.optional(),
    resourceVersion: name.optional(),
    generation: count,
    creationTimestamp: time,
    deletionTimestamp: time,
    labels: keysMatching(/^((kustomize|helm)\.toolkit\.fluxcd|(resourceset\.)?fluxcd\.controlplane)\.io\/name(space)?$/),
    annotations: keysMatching(/^(event\.toolkit\.fluxcd\.io\/|holdup\/|helm\.sh\/hook$)/),
    ownerReferences: listOf(z.object({ kind: name, name })),
  }),
};

export const conditions = listOf(
  z.object({
    type: name,
    status: name,
    reason: name.optional(),
    message: text.optional(),
    lastTransitionTime: time,
    observedGeneration: extra(z.number()),
  }),
);
export const reference = z.object({ apiVersion: name.optional(), kind: name.optional(), namespace: name.optional(), name });

type Condition = NonNullable<z.output<typeof conditions>>[number];

export function conditionOf(item: { status?: { conditions?: Condition[] | null } }, type: string): Condition | undefined {
  return item.status?.conditions?.find((condition) => condition.type === type);
}
