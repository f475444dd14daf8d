// What a snapshot says of itself, beside its objects.
import * as z from "zod";
import { timeSchema } from "../incident/time.ts";
import { name } from "./snapshot-fields.ts";

export const MAX_UNREAD = 100;
export const MAX_UNCOVERED = 1000;

export const unreadSchema = z.object({
  verb: z.enum(["list", "get"]),
  group: name.describe("Empty for the core group"),
  resource: name.describe("As a role names it, such as `certificates` or `pods/log`"),
  kind: name.optional(),
  namespace: name.optional(),
});

/** A permission that the agent lacked. What it could not read is left out of the snapshot, and is not deleted. */
export type Unread = z.infer<typeof unreadSchema>;

export const envelopeSchema = z.object({
  observedAt: timeSchema,
  agentVersion: z.string().max(64).optional(),
  uncovered: z.array(name).max(MAX_UNCOVERED).optional().describe("The namespaces that have Flux objects and no Alert"),
  uncoveredBecause: z.string().max(300).optional(),
  unread: z.array(unreadSchema).max(MAX_UNREAD).optional().describe("What the agent's role did not let it read"),
});

export type Envelope = z.infer<typeof envelopeSchema>;
