// Finds the routes of a policy that can never apply.

import { type Check, warning } from "../incident/check.ts";
import type { Holds } from "../incident/holds.ts";
import { clusterPatterns, fits, fitsCluster, fitsMetadata } from "../incident/match.ts";
import type { Route } from "./settings.ts";

/** A pattern that fits another, whose `*` is read as text, fits all that the other does. */
function coversNames(wide: Holds, narrow: Holds): boolean {
  return (
    fits(wide.namespace, narrow.namespace ?? "*") &&
    fits(wide.name, narrow.name ?? "*") &&
    fitsMetadata(wide.metadata, narrow.metadata)
  );
}

/** Whether one route matches whenever another does. */
function covers(wide: Route, narrow: Route): boolean {
  return (
    clusterPatterns(narrow.cluster).every((pattern) => fitsCluster(wide.cluster, pattern)) &&
    coversNames(wide, narrow) &&
    (["cause", "state"] as const).every((field) => !wide[field] || wide[field] === narrow[field]) &&
    (["minHeld", "after"] as const).every((field) => (wide[field] ?? 0) <= (narrow[field] ?? 0)) &&
    (!wide.holds || (narrow.holds !== undefined && coversNames(wide.holds, narrow.holds)))
  );
}

/** The index of the first earlier route that takes all that this one matches, or -1. */
function hiddenBy(routes: Route[], route: Route, index: number): number {
  return routes.slice(0, index).findIndex((earlier) => !earlier.continue && covers(earlier, route));
}

export function reachable<Each extends Route>(routes: Each[]): Each[] {
  return routes.filter((route, index) => hiddenBy(routes, route, index) < 0);
}

export function routeChecks(routes: Route[]): Check[] {
  return routes.flatMap((route, index) => {
    const earlier = hiddenBy(routes, route, index);
    if (earlier >= 0)
      return warning(
        `The route routes.${index} cannot be reached: routes.${earlier} takes all that it matches.`,
        `Move it up, or give routes.${earlier} continue: true.`,
      );
    return clusterPatterns(route.cluster)
      .filter((pattern) => !/^[a-z0-9*-]+$/.test(pattern))
      .map((pattern) =>
        warning(
          `The route routes.${index} has the cluster ${JSON.stringify(pattern)}, which can never match.`,
          "A cluster's name has only lower-case letters, digits and hyphens, and * stands for any text.",
        ),
      );
  });
}
