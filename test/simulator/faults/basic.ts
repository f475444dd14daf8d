import { HOUR, MINUTE, SECOND } from "../../support/flux.ts";
import { appSpec } from "../layout.ts";
import { Release } from "../model/release.ts";

/** The faults that a commit brings, and that Flux reports as an error. */
export const LOUD = ["crash", "build", "chart"];

const SOUND = () => ({ rolloutMs: 10 * SECOND });
const isRelease = ({ spec }) => spec.type === "release";
export const isLeaf = ({ cluster, path }) => !cluster.kustomizations.some(({ dependsOn }) => dependsOn.includes(path));

/** A bad commit to a `part`, which a good one repairs. The model knows it by its name, or by what it `acts` as. */
export function committed({ part: partOf = ({ content }) => content, root, acts, mendedBy = "runningAt" }) {
  return {
    fits: partOf,
    begin(cluster, app, fault) {
      const [part, manifest] = [partOf(app), { fault }];
      cluster.change(app, manifest, part);
      const repair = () => cluster.change(app, SOUND(), part);
      const roots = [root(app)].flat();
      return { kind: acts ?? fault.name, roots, victims: [app], recoveries: ["fixed"], part, manifest, mendedBy, repair };
    },
  };
}

const crash = committed({ root: ({ path }) => `Deployment/${path}` });

/** Something outside the manifests stops these Kustomizations, and passes with no commit. */
function obstacle(fault, victims, roots) {
  for (const { obstacles } of victims) obstacles.add(fault);
  const repair = () => {
    for (const { obstacles } of victims) obstacles.delete(fault);
  };
  return { roots, victims, shared: true, recoveries: ["self-healed", "fixed", "unknown"], repair };
}

/** A commit gives a Kustomization a dependency that can never be met. Flux reports no error. */
function badDependency(cluster, app, fault, dependency) {
  const set = (dependsOn, dependencyFault) =>
    cluster.edit(app.path, {
      fault: dependencyFault,
      work: () => Object.assign(app, { dependsOn, dependencyFault }).specChanged(),
    });
  set([...app.spec.dependsOn, dependency], fault);
  return { roots: [`Kustomization/${dependency}`], victims: [app], silent: true, repair: () => set(app.spec.dependsOn) };
}

/** The faults that any layout can have. */
export const BASIC_FAULTS = {
  crash,
  build: committed({ root: ({ key }) => key, mendedBy: "builtAt" }),
  chart: committed({
    part: ({ content }) => content.chart && !content.chartRef && content,
    root: ({ content }) => content.chart.key,
    mendedBy: "fetchedAt",
  }),
  flake: {
    fits: (app) => !isRelease(app),
    begin(_, app, fault) {
      app.content.setFault(fault);
      return {
        roots: [app.content.key],
        victims: [app],
        part: app.content,
        recoveries: ["self-healed"],
        repair: () => app.content.setFault(),
      };
    },
  },
  pruned: {
    fits: isLeaf,
    begin: (cluster, app, fault) => ({
      ...crash.begin(cluster, app, fault),
      recoveries: ["removed"],
      repair: () => cluster.edit(app.path, { deletes: true, work: () => app.prune() }),
    }),
  },
  deletedByHand: {
    // A parent that checks its children would make it again.
    fits: (app) => isLeaf(app) && !isRelease(app) && !app.owner?.spec.wait,
    begin: (cluster, app, fault) => ({
      ...crash.begin(cluster, app, fault),
      recoveries: ["unknown", "removed"],
      unnoticedMs: 3 * (app.spec.intervalMs + app.spec.timeoutMs),
      repair: () => cluster.remove(app),
    }),
  },
  misspelt: { begin: (cluster, app, fault) => badDependency(cluster, app, fault, `${app.path}-bsae`) },
  cycle: { begin: (cluster, app, fault) => badDependency(cluster, app, fault, dependentOf(app).path) },
  newcomer: {
    begin(cluster, { namespace, spec }, fault) {
      const path = `${namespace}/new-${fault.number}`;
      const victims = [];
      const create = () => {
        const added = cluster.add(appSpec(cluster.random, path, { dependsOn: [`${path}-bsae`], source: spec.source }));
        victims.push(Object.assign(added, { dependencyFault: fault, appliedRevision: undefined }));
        added.content.applied = undefined;
        added.specChanged();
      };
      cluster.edit(path, { fault, work: create });
      const mend = () => {
        victims[0].spec.dependsOn = [];
        Object.assign(victims[0], { dependsOn: [], dependencyFault: undefined }).specChanged();
      };
      return {
        roots: [`Kustomization/${path}-bsae`],
        victims,
        silent: true,
        repair: () => cluster.edit(path, { work: mend }),
      };
    },
  },
  webhook: {
    fits: ({ spec }) => spec.usesWebhook,
    single: true,
    begin: ({ kustomizations }, _, fault) =>
      obstacle(
        fault,
        kustomizations.filter(({ spec, content }) => spec.usesWebhook && content),
        ["Service/policy/policy-webhook"],
      ),
  },
  artifacts: {
    single: true,
    begin: ({ kustomizations }, _, fault) =>
      obstacle(fault, [...kustomizations], ["Service/flux-system/source-controller", "Deployment/flux-system/source-controller"]),
  },
  policy: {
    single: true,
    begin(_, { namespace, cluster }, fault) {
      const victims = cluster.kustomizations.filter((each) => each.namespace === namespace);
      return {
        ...obstacle(fault, victims, ["Webhook/validate.kyverno.svc-fail"]),
        rule: `rule-${fault.number}`,
        anyVictim: true,
      };
    },
  },
  values: {
    fits: isRelease,
    single: true,
    begin({ kustomizations }, { namespace }, fault) {
      const victims = kustomizations.filter((each) => each.namespace === namespace && isRelease(each));
      for (const { content } of victims) Object.assign(content, { missingValues: fault }).enqueue();
      const repair = () => {
        for (const { content } of victims) content.missingValues = undefined;
      };
      return {
        roots: [`ConfigMap/${namespace}/shared-values`],
        victims,
        shared: true,
        anyVictim: true,
        unnoticedMs: HOUR,
        repair,
      };
    },
  },
  gitHost: {
    single: true,
    begin(_, { source }, fault) {
      Object.assign(source, { outage: fault }).enqueue();
      const repair = () => Object.assign(source, { outage: undefined });
      return { roots: [`Host/${source.host}`, source.key], victims: [], recoveries: ["self-healed"], repair };
    },
  },
  preview: {
    begin(cluster, _, fault) {
      const release = new Release(cluster, `pr-${fault.number}/web`, { helmTimeoutMs: 2 * MINUTE });
      release.rollOut({ fault });
      const repair = () => cluster.remove(release);
      const recoveries = ["unknown", "removed"];
      return { roots: [release.workload.key], victims: [release], recoveries, unnoticedMs: 7 * 24 * HOUR, repair };
    },
  },
  releaseWaits: {
    begin(cluster, { namespace }, fault) {
      const release = new Release(cluster, `${namespace}/extra-${fault.number}`, {});
      Object.assign(release, { missingDependency: fault }).rollOut(SOUND());
      const dependency = `${release.path}-bsae`;
      const repair = () => Object.assign(release, { missingDependency: undefined }).specChanged();
      return { roots: [`HelmRelease/${dependency}`], dependency, victims: [release], silent: true, repair };
    },
  },
};

/** One that depends on the app, or else the app itself. */
function dependentOf(app) {
  return app.cluster.kustomizations.find(({ dependsOn }) => dependsOn.includes(app.path)) ?? app;
}
