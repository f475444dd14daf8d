import * as z from "zod";
import type { Incident } from "./incident.ts";
import { matches, matchSchema } from "./match.ts";
import { timeSchema } from "./time.ts";

export const silenceSchema = matchSchema
  .extend({ id: z.string(), author: z.string(), reason: z.string(), startsAt: timeSchema, endsAt: timeSchema })
  .meta({ id: "Silence" });

export type Silence = z.infer<typeof silenceSchema>;

/** Until when every blocker of the incident is covered by a silence; 0 if one is not. */
export function silencedUntil(silences: Silence[], incident: Incident): number {
  const until = (ref: Incident["root"]): number =>
    Math.max(0, ...silences.filter((silence) => matches(silence, incident.cluster, ref)).map(({ endsAt }) => Date.parse(endsAt)));
  const blockers = incident.blockers.length > 0 ? incident.blockers : [incident.root];
  return Math.min(...blockers.map(until));
}
