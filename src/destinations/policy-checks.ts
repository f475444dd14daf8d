// Where a policy sends anything at all, and what in it can have no effect.

import { type Check, warning } from "../incident/check.ts";
import { reachable, routeChecks } from "../notify/route-checks.ts";
import { withDefaults } from "../notify/routes.ts";
import { SLACK } from "../notify/settings.ts";
import { type DestinationSettings, digestsOf, TYPES } from "./settings.ts";

/** The destination of a route or a digest that names none. */
export function defaultNameOf({ destinations }: DestinationSettings, hasSlack: boolean): string {
  const [only = SLACK, ...others] = Object.keys(destinations);
  return hasSlack || others.length > 0 ? SLACK : only;
}

/** The destinations that can be sent an incident or a digest. */
export function usedNames(policy: DestinationSettings, defaultName: string): Set<string> {
  const type = policy.destinations[defaultName]?.type;
  // A digest that has nowhere to go but the log is no reason to speak of Slack.
  const digestDefault = !type || TYPES[type].abilities.showsText ? [defaultName] : [];
  return new Set([
    ...reachable(withDefaults(policy.routes, defaultName)).flatMap(({ to }) => to),
    ...digestsOf(policy).flatMap(({ to = digestDefault }) => to),
  ]);
}

export function policyChecks(policy: DestinationSettings, defaultName: string): Check[] {
  const used = usedNames(policy, defaultName);
  const unused = Object.keys(policy.destinations)
    .filter((name) => !used.has(name))
    .map((name) =>
      warning(`No route sends anything to the destination ${name}.`, `Add a route, such as { to: [${name}], continue: true }`),
    );
  return [...routeChecks(policy.routes), ...unused];
}
