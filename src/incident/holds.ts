// Picks out the objects of one team among those that an incident holds up.

import * as z from "zod";
import type { Affected } from "./incident.ts";
import { fits, fitsMetadata, metadataPatternsSchema, patternSchema } from "./match.ts";

export const holdsSchema = z.strictObject({
  namespace: patternSchema.optional(),
  name: patternSchema.optional(),
  metadata: metadataPatternsSchema.optional(),
});

export type Holds = z.infer<typeof holdsSchema>;

export function fitsHolds(
  holds: Holds,
  { namespace, name, metadata }: Pick<Affected, "namespace" | "name" | "metadata">,
): boolean {
  return fits(holds.namespace, namespace) && fits(holds.name, name) && fitsMetadata(holds.metadata, metadata);
}
