import { fitsHolds, type Holds } from "../incident/holds.ts";
import type { Affected, Incident } from "../incident/incident.ts";
import { fits, fitsCluster, fitsMetadata } from "../incident/match.ts";
import { sameRef } from "../incident/ref.ts";
import type { Profile } from "./destination.ts";
import { DEFAULT_DESTINATION, type Route } from "./settings.ts";

const MAX_NAMED = 4;

/** The objects that a `holds` route matched, where all of them only wait. */
export interface Blocked {
  names: string[];
  count: number;
  /** What the failing object has for the route's keys of metadata, or else for `team`, as in "team: platform". */
  owner?: string;
}

/** One place in a destination that an incident is sent to. */
export interface Audience {
  channel?: string;
  mentions: string[];
  /**
   * It is told besides whoever has heard already. Otherwise it is the incident's main place: once that has a message, a
   * revised root that fits another route starts no second one.
   */
  additional: boolean;
  blocked?: Blocked;
}

function heldBy({ affected }: Incident, holds: Holds): Affected[] {
  return affected.filter((each) => !each.earlier && fitsHolds(holds, each));
}

function matches(route: Route, incident: Incident): boolean {
  const { cluster, chain, evidence, cause, metadata, heldCount } = incident;
  return (
    fitsCluster(route.cluster, cluster) &&
    [...chain, evidence.reporter].some((ref) => fits(route.namespace, ref?.namespace)) &&
    (route.cause ?? cause) === cause &&
    fitsMetadata(route.metadata, metadata) &&
    heldCount >= (route.minHeld ?? 0) &&
    (!route.holds || heldBy(incident, route.holds).length > 0)
  );
}

/** The routes that match, up to the first without `continue`. If there is none such, the default destination is told too. */
export function routesOf(routes: Route[], incident: Incident): Route[] {
  const matching: Route[] = [];
  for (const route of routes) {
    if (!matches(route, incident)) continue;
    matching.push(route);
    if (!route.continue) return matching;
  }
  return [...matching, { to: [DEFAULT_DESTINATION] }];
}

function blockedBy(incident: Incident, { holds }: Route): Blocked | undefined {
  const held = holds ? heldBy(incident, holds) : [];
  const { root, metadata, evidence } = incident;
  const mayBeAtFault = (each: Affected): boolean =>
    each.role === "failing" || sameRef(each, root) || sameRef(each, evidence.reporter);
  if (held.length === 0 || held.some(mayBeAtFault)) return undefined;
  const owner = Object.keys(holds?.metadata ?? { team: "*" })
    .filter((key) => Object.hasOwn(metadata, key))
    .map((key) => `${key}: ${metadata[key]}`);
  return { names: held.slice(0, MAX_NAMED).map(({ name }) => name), count: held.length, owner: owner.join(", ") || undefined };
}

/** Who is told in one destination. Routes that name the same channel give it one message. */
export function audiencesOf(incident: Incident, matching: Route[], { name, defaultChannel }: Profile): Audience[] {
  const hasChannels = defaultChannel !== undefined;
  const byChannel = Map.groupBy(
    matching.filter(({ to }) => to.includes(name)),
    ({ channel }) => (hasChannels && channel !== defaultChannel ? channel : undefined),
  );
  return [...byChannel].map(([channel, routes]) => ({
    channel,
    mentions: hasChannels ? routes.flatMap(({ mention }) => mention ?? []) : [],
    additional: hasChannels && routes.every((route) => route.continue || route.holds || route.minHeld),
    blocked: routes.map((route) => blockedBy(incident, route)).find(Boolean),
  }));
}
