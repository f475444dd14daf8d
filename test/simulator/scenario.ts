import { HOUR, MINUTE, SECOND } from "../support/flux.ts";
import { seeded } from "../support/random.ts";
import { SimulatedCluster } from "./cluster.ts";

const MAX_DEPTH = 4;

function layout(random) {
  const units = [];
  const timing = () => ({ intervalMs: random.pick([10, 30]) * MINUTE, retryMs: random.pick([1, 2, 5]) * MINUTE });
  for (let index = 0, count = random.between(3, 20); index < count; index++) {
    const candidates = units.filter(({ depth }) => depth < MAX_DEPTH);
    const dependencies = [
      ...new Set(Array.from({ length: index === 0 ? 0 : random.pick([0, 1, 1, 2]) }, () => random.pick(candidates))),
    ];
    units.push({
      name: `app-${index}`,
      type: random.pick(["plain", "release"]),
      dependsOn: dependencies.map(({ name }) => name),
      depth: Math.max(0, ...dependencies.map(({ depth }) => depth + 1)),
      timeoutMs: random.pick([2, 3, 5, 15]) * MINUTE,
      helmTimeoutMs: random.pick([2, 5]) * MINUTE,
      usesWebhook: random.chance(0.3),
      ...timing(),
    });
  }
  const children = units.filter(() => random.chance(0.6)).map(({ name }) => name);
  const parent = {
    name: "parent",
    type: "parent",
    children,
    dependsOn: [],
    timeoutMs: random.pick([8, 15]) * MINUTE,
    ...timing(),
  };
  return random.chance(0.4) ? [...units, parent] : units;
}

/** The Kustomizations that a fault in these can hold. */
function downstream(units, names) {
  const reached = new Set(names);
  for (const { name, dependsOn, children = [] } of units)
    if ([...dependsOn, ...children].some((each) => reached.has(each))) reached.add(name);
  return [...reached];
}

/** A random cluster, some ordinary commits, `faultCount` faults that do not hide each other, their fix, and a long calm. */
export function scenario(seed, faultCount) {
  const random = seeded(seed);
  const units = layout(random);
  const apps = units.filter(({ type }) => type !== "parent");
  const cluster = new SimulatedCluster(units, random);
  const pass = (ms) => cluster.runUntil(cluster.now + ms);
  const routine = (among) =>
    Object.fromEntries(
      among.filter(() => random.chance(0.15)).map(({ name }) => [name, { rolloutMs: random.between(5, 50) * SECOND }]),
    );
  pass(5 * MINUTE);
  for (let commits = random.between(1, 4); commits > 0; commits--) {
    cluster.commit(routine(apps));
    pass(random.between(1, 12) * MINUTE);
  }
  pass(10 * MINUTE);

  const faults = [];
  for (let tries = 0; faults.length < faultCount && tries < 20; tries++) {
    const { name, type } = random.pick(apps);
    const mayHold = downstream(units, [name]);
    if (faults.some((other) => other.mayHold.includes(name) || mayHold.includes(other.name))) continue;
    const fault = random.pick(type === "release" ? ["crash", "crash", "chart", "build"] : ["crash", "crash", "build"]);
    const root = {
      crash: `Deployment/apps/${name}`,
      chart: `HelmChart/flux-system/apps-${name}`,
      build: `Kustomization/flux-system/${name}`,
    }[fault];
    faults.push({ name, fault, root, mayHold });
  }
  const users = apps.filter(({ usesWebhook }) => usesWebhook).map(({ name }) => name);
  if (faultCount === 1 && users.length > 0 && random.chance(0.15)) {
    faults[0] = { fault: "webhook", root: "Service/policy/policy-webhook", mayHold: downstream(units, users) };
  }
  const own = faults.filter(({ name }) => name);
  const sound = apps.filter(({ name }) => !own.some((fault) => fault.name === name));
  cluster.webhookDown = own.length < faults.length;
  cluster.commit({ ...routine(sound), ...Object.fromEntries(own.map(({ name, fault }) => [name, { fault }])) });
  pass(random.between(10, 20) * MINUTE);
  if (random.chance(0.5)) cluster.commit(routine(sound));
  pass(random.between(10, 20) * MINUTE);
  cluster.webhookDown = false;
  cluster.commit(Object.fromEntries(own.map(({ name }) => [name, { rolloutMs: 10 * SECOND }])));
  pass(1.5 * HOUR);
  return { events: cluster.events, faults, random };
}

/** A fault that no event announces: a workload breaks between commits and heals by itself, or a dependency does not exist. */
export function quietScenario(seed, fault) {
  const random = seeded(seed);
  const units = layout(random);
  const cluster = new SimulatedCluster(units, random);
  const pass = (ms) => cluster.runUntil(cluster.now + ms);
  const unit = Object.assign(cluster.byName.get(random.pick(units.filter(({ type }) => type !== "parent")).name), {
    type: "plain",
  });
  const { name, dependsOn } = unit;
  pass(random.between(35, 60) * MINUTE);
  if (fault === "flake") unit.healthyAt = cluster.now + 70 * MINUTE;
  else unit.dependsOn = [...dependsOn, "mistyped"];
  if (fault !== "flake" || random.chance(0.5)) cluster.commit({});
  pass(40 * MINUTE);
  unit.dependsOn = dependsOn;
  if (fault !== "flake" || random.chance(0.5)) cluster.commit({});
  pass(1.5 * HOUR);
  return { events: cluster.events, name, mayHold: downstream(units, [name]), random };
}
