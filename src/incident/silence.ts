import * as z from "zod";
import type { Incident } from "./incident.ts";
import { fits, fitsCluster, type Match, matchSchema } from "./match.ts";
import type { Ref } from "./ref.ts";
import { timeSchema } from "./time.ts";

export const silenceSchema = matchSchema
  .extend({ id: z.string(), author: z.string(), reason: z.string(), startsAt: timeSchema, endsAt: timeSchema })
  .meta({ id: "Silence" });

export type Silence = z.infer<typeof silenceSchema>;

/** Unlike the policy, a silence is typed in a hurry, so `deployment` covers a Deployment. */
function silences({ cluster, kind, namespace, name }: Match, where: string, ref: Ref): boolean {
  const same = (pattern: string | undefined, text: string | undefined): boolean =>
    fits(pattern?.toLowerCase(), text?.toLowerCase());
  return (
    fitsCluster(cluster?.toLowerCase(), where) && same(kind, ref.kind) && same(namespace, ref.namespace) && same(name, ref.name)
  );
}

function blockersOf({ blockers, root }: Incident): Ref[] {
  return blockers.length > 0 ? blockers : [root];
}

/** Whether a silence matches at least one of the incident's blockers. */
export function covers(silence: Match, incident: Incident): boolean {
  return blockersOf(incident).some((ref) => silences(silence, incident.cluster, ref));
}

/** An incident is silenced while every blocker is. This names the silence whose end ends that. */
export function silenceOf(all: Silence[], incident: Incident): Incident["silenced"] {
  const byEnd = (a: Silence, b: Silence): number => Date.parse(a.endsAt) - Date.parse(b.endsAt);
  const longest = blockersOf(incident).map((ref) =>
    all
      .filter((each) => silences(each, incident.cluster, ref))
      .sort(byEnd)
      .at(-1),
  );
  const [first] = longest.every((each) => each !== undefined) ? longest.sort(byEnd) : [];
  return first && { until: first.endsAt, by: first.author, reason: first.reason };
}

/** Until when the incident is silenced; 0 if it is not. */
export function silencedUntil({ silenced }: Incident): number {
  return silenced ? Date.parse(silenced.until) : 0;
}
