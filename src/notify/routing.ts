// Follows a route's `after`: an incident's audiences change with time, though no cluster says anything.

import type { Audience } from "./routes.ts";
import { type Arrival, place } from "./sharing.ts";

/** An incident's state, with its audiences in one destination from each time on. The earliest comes first. */
export interface Routing extends Pick<Arrival, "incident" | "timesThisWeek"> {
  stages: { at: number; audiences: Audience[] }[];
}

type Context = Pick<Arrival, "threads" | "profile" | "silences" | "now">;

/** Places an incident by its present audiences, and keeps it for the time when they next change. */
export function route({ stages, ...state }: Routing, context: Context): void {
  const { routings, rerouteAt } = context.threads.tables;
  const { id } = state.incident;
  const audiences = stages.findLast(({ at }) => at <= context.now)?.audiences ?? [];
  place({ ...state, ...context }, audiences);
  const later = stages.filter(({ at }) => at > context.now);
  const next = later.find((stage) => JSON.stringify(stage.audiences) !== JSON.stringify(audiences));
  if (next) {
    routings.put(id, { ...state, stages: later });
    rerouteAt.put(id, next.at);
  } else if (rerouteAt.get(id)) {
    routings.delete(id);
    rerouteAt.delete(id);
  }
}

export function rerouteDue(context: Context): void {
  const { routings, rerouteAt } = context.threads.tables;
  for (const [id, at] of rerouteAt.entries()) {
    const routing = at <= context.now && routings.get(id);
    if (routing) route(routing, context);
  }
}
