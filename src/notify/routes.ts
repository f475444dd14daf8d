// Who is told of an incident, and from when.

import { fitsHolds, type Holds } from "../incident/holds.ts";
import type { Affected, Incident } from "../incident/incident.ts";
import { fits, fitsCluster, fitsMetadata } from "../incident/match.ts";
import { sameRef } from "../incident/ref.ts";
import type { Profile } from "./destination.ts";
import { type Route, SLACK } from "./settings.ts";
import { gravest, isWait, type Severity } from "./severity.ts";

const MAX_NAMED = 4;

/** A team's objects that only wait for somebody else's fault, so that its message can say so. */
export interface Blocked {
  names: string[];
  count: number;
  /** Who owns the failing object, by its metadata, as in "team: platform". */
  owner?: string;
}

/** One Slack channel, or one other destination, that the routes send an incident to. */
export interface Audience {
  channel?: string;
  mentions: string[];
  severity?: Severity;
  /**
   * An incident has one main message in Slack, which stays in its channel even if a revised root fits another route.
   * An additional audience gets a message of its own, whenever its route comes to match.
   */
  additional: boolean;
  blocked?: Blocked;
}

/** A route that names its destinations. */
export type FullRoute = Route & { to: string[] };

/**
 * Gives the default destination to each route that names none, and adds a last route for what no other takes.
 * A destination that the routes name gets only what they send it, so that a pager is never sent all the rest.
 */
export function withDefaults(routes: Route[], defaultName: string): FullRoute[] {
  const rest = routes.some(({ to }) => to?.includes(defaultName)) ? SLACK : defaultName;
  return [...routes.map((route) => ({ ...route, to: route.to ?? [defaultName] })), { to: [rest] }];
}

function heldBy({ affected }: Incident, holds: Holds): Affected[] {
  return affected.filter((each) => !each.earlier && fitsHolds(holds, each));
}

/** All of a route's conditions but `after`. */
function matches(route: Route, incident: Incident): boolean {
  const { cluster, chain, evidence, cause, metadata, heldCount } = incident;
  return (
    fitsCluster(route.cluster, cluster) &&
    [...chain, evidence.reporter].some((ref) => fits(route.namespace, ref?.namespace)) &&
    (route.cause ?? cause) === cause &&
    (!route.state || route.state === (isWait(incident) ? "waiting" : "failed")) &&
    fitsMetadata(route.metadata, metadata) &&
    heldCount >= (route.minHeld ?? 0) &&
    (!route.holds || heldBy(incident, route.holds).length > 0)
  );
}

/** The routes that apply now, and those that will at each later time when an `after` has passed, if the incident stays as it is. */
export function routesOver(routes: FullRoute[], incident: Incident, now: number): { at: number; routes: FullRoute[] }[] {
  const matching = routes.filter((route) => matches(route, incident));
  const startOf = ({ after }: Route): number => {
    if (!after) return now;
    return incident.status === "open" ? Math.max(now, Date.parse(incident.openedAt) + after) : Number.POSITIVE_INFINITY;
  };
  const times = [...new Set(matching.map(startOf))].filter(Number.isFinite).sort((a, b) => a - b);
  return times.map((at) => {
    const started = matching.filter((route) => startOf(route) <= at);
    return { at, routes: started.slice(0, started.findIndex((route) => !route.continue) + 1) };
  });
}

/** There is none if any object that the route matched may be at fault itself. */
function blockedBy(incident: Incident, { holds }: Route): Blocked | undefined {
  const held = holds ? heldBy(incident, holds) : [];
  const { root, metadata, evidence } = incident;
  const mayBeAtFault = (each: Affected): boolean =>
    each.role === "failing" || sameRef(each, root) || sameRef(each, evidence.reporter);
  if (held.length === 0 || held.some(mayBeAtFault)) return undefined;
  // The keys by which the route tells teams apart also name the owner of the fault.
  const owner = Object.keys(holds?.metadata ?? { team: "*" })
    .filter((key) => Object.hasOwn(metadata, key))
    .map((key) => `${key}: ${metadata[key]}`);
  return { names: held.slice(0, MAX_NAMED).map(({ name }) => name), count: held.length, owner: owner.join(", ") || undefined };
}

/** Such a route is meant to tell more people, or comes to match as an incident gets worse. */
function addsAudience(route: Route): boolean {
  return Boolean(route.continue || route.holds || route.minHeld || route.state || route.after);
}

/** Who is told in one destination. Routes that name the same channel give it one message. */
export function audiencesOf(incident: Incident, applying: FullRoute[], { name, defaultChannel }: Profile): Audience[] {
  const hasChannels = defaultChannel !== undefined;
  const byChannel = Map.groupBy(
    applying.filter(({ to }) => to.includes(name)),
    ({ channel }) => (hasChannels && channel !== defaultChannel ? channel : undefined),
  );
  return [...byChannel].map(([channel, routes]) => ({
    channel,
    mentions: hasChannels ? routes.flatMap(({ mention }) => mention ?? []) : [],
    severity: gravest(routes.flatMap(({ severity }) => severity ?? [])) ?? (isWait(incident) ? "warning" : undefined),
    additional: hasChannels && routes.every(addsAudience),
    blocked: routes.map((route) => blockedBy(incident, route)).find(Boolean),
  }));
}
