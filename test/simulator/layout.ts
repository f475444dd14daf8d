import { MINUTE, SECOND } from "../support/flux.ts";

const MAX_DEPTH = 4;

// Few enough that teams share names.
const NAMESPACES = ["shop", "billing", "media", "infra", "search"];
const NAMES = ["web", "api", "db", "cache", "worker", "gateway", "queue", "auth"];

export function appSpec(random, path, more = {}) {
  return {
    path,
    type: random.pick(["plain", "release"]),
    dependsOn: [],
    wait: true,
    intervalMs: random.pick([10, 30, 60]) * MINUTE,
    retryMs: random.pick([1, 2, 5]) * MINUTE,
    timeoutMs: random.pick([2, 3, 5, 15]) * MINUTE,
    helmTimeoutMs: random.pick([2, 5]) * MINUTE,
    retries: random.pick([0, 1]),
    usesWebhook: random.chance(0.3),
    ...more,
  };
}

/** What sets an app apart in a varied layout: what it applies, what it checks, and where its release gets chart and values. */
function variations(random, { path, source, timeoutMs }) {
  const database = random.chance(0.4);
  const name = path.split("/")[1];
  const lists = [[], ["content"], ...(database ? [["database"], ["content", "database"]] : [])];
  return {
    database,
    wait: random.chance(0.55),
    healthChecks: random.pick(lists),
    chartRef: random.pick([undefined, undefined, name, `${name}-chart`]),
    values: random.pick([undefined, undefined, "watched", "polled"]),
    testMs: random.pick([undefined, undefined, 20 * SECOND, Math.min(2 * MINUTE, timeoutMs / 3)]),
    sourceKind: source === "team-3" ? "OCIRepository" : undefined,
  };
}

/**
 * A random repository: a parent, and apps that depend on earlier ones. Some apps have a source of their own. Unless it is
 * `varied`, each app applies one object and waits for it. What `each` gives is laid over an app's spec.
 */
export function layout(random, { apps = random.between(4, 20), sources = random.pick([1, 1, 2, 3]), varied, each } = {}) {
  const free = NAMESPACES.flatMap((namespace) => NAMES.map((name) => `${namespace}/${name}`));
  const specs = [];
  while (specs.length < apps) {
    const [path] = free.splice(random.between(0, free.length - 1), 1);
    const candidates = specs.filter(({ depth }) => depth < MAX_DEPTH);
    const count = specs.length === 0 ? 0 : random.pick([0, 1, 1, 1, 2]);
    const dependencies = [...new Set(Array.from({ length: count }, () => random.pick(candidates)))];
    const source = sources > 1 && random.chance(0.3) ? `team-${random.between(2, sources)}` : undefined;
    const depth = Math.max(0, ...dependencies.map((other) => other.depth + 1));
    const spec = appSpec(random, path, { dependsOn: dependencies.map((other) => other.path), depth, source });
    specs.push({ ...spec, ...(varied && variations(random, spec)), ...each?.(spec) });
  }
  const parent = { type: "parent", wait: random.chance(0.3), intervalMs: 10 * MINUTE, timeoutMs: 15 * MINUTE };
  return [appSpec(random, "flux-system/apps", parent), ...specs];
}
