// The faults that need a varied layout, or that hide behind one another.
import { REGISTRY } from "../model/charts.ts";
import { committed } from "./basic.ts";

const releaseWorkload = ({ content }) => content.workload.key;

export const VARIED_FAULTS = {
  missingFile: committed({ acts: "build", part: ({ files }) => files, root: ({ key }) => key, mendedBy: "builtAt" }),
  invalid: committed({ part: ({ service }) => service, root: ({ key, service }) => [service.key, key], mendedBy: "appliedAt" }),
  databaseCrash: committed({ part: ({ database }) => database, root: ({ database }) => database.key }),
  databaseFlake: {
    fits: ({ database }) => database,
    begin(_, app, fault) {
      const { database } = app;
      database.setFault(fault);
      return {
        roots: [database.key],
        victims: [app],
        part: database,
        recoveries: ["self-healed"],
        repair: () => database.setFault(),
      };
    },
  },
  tag: committed({ part: ({ content }) => content.chartRef, root: ({ content }) => content.chartRef.key, mendedBy: "fetchedAt" }),
  chartCrash: committed({ part: ({ content }) => content.chartRef, root: releaseWorkload }),
  valuesCrash: committed({ part: ({ content }) => content.values, root: releaseWorkload }),
  failedTest: committed({
    part: ({ content }) => content.testMs && content,
    root: ({ content, path }) => [content.key, `Pod/${path}-smoke`],
    mendedBy: "wellAt",
  }),
  registry: {
    fits: ({ content }) => content.chartRef,
    single: true,
    begin({ kustomizations }, _, fault) {
      const victims = kustomizations.filter(({ content }) => content?.chartRef);
      const charts = victims.map(({ content }) => content.chartRef);
      for (const chart of charts) Object.assign(chart, { outage: fault }).enqueue();
      const repair = () => {
        for (const chart of charts) chart.outage = undefined;
      };
      return { roots: [`Host/${REGISTRY}`], victims, shared: true, anyVictim: true, repair };
    },
  },
  credential: {
    single: true,
    begin(_, { source }, fault) {
      Object.assign(source, { refusal: fault }).enqueue();
      return { roots: [source.key], victims: [], repair: () => Object.assign(source, { refusal: undefined }) };
    },
  },
  controllerDown: {
    single: true,
    begin(cluster, _, fault) {
      const controller = cluster.kustomizeController;
      controller.setDown(fault);
      const repair = () => controller.setDown(undefined, cluster.kustomizations);
      return { roots: [controller.key], victims: [], freezes: controller, repair };
    },
  },
};
