// What /metrics says of the present.

import type { Incident } from "../incident/incident.ts";
import { VERSION } from "../incident/version.ts";
import { SLACK } from "../notify/settings.ts";
import { family, type Sample } from "./metrics.ts";
import type { HubParts } from "./parts.ts";

export function incidentGauges(open: Incident[]): string {
  const groups = [...Map.groupBy(open, ({ cluster, cause }) => `${cluster} ${cause}`).values()];
  const byCause = (name: string, help: string, weight: (incident: Incident) => number): string => {
    const sampleOf = (same: Incident[]): Sample => {
      const { cluster, cause } = same[0] as Incident;
      return [{ cluster, cause }, same.reduce((sum, incident) => sum + weight(incident), 0)];
    };
    return family(name, "gauge", help, groups.map(sampleOf));
  };
  return [
    byCause("holdup_open_incidents", "Incidents that are open", () => 1),
    byCause("holdup_silenced_incidents", "Open incidents that a silence covers", ({ silenced }) => (silenced ? 1 : 0)),
    byCause("holdup_held_kustomizations", "Kustomizations that open incidents hold", ({ heldCount }) => heldCount),
  ].join("");
}

/** The calls to each destination that have failed in a row. */
export function destinationFailures({ notifier, config }: HubParts): Map<string, number> {
  const outboxes = notifier.outboxes.filter(({ profile }) => config.slack || profile.name !== SLACK);
  return new Map(outboxes.map(({ profile, pace }) => [profile.name, pace.pause?.failures ?? 0]));
}

interface OwnHealth {
  isWell: boolean;
  clusters: string[];
  faulty: Set<string>;
  jobs: { name: string; failures: number }[];
}

export function healthGauges(parts: HubParts, { isWell, clusters, faulty, jobs }: OwnHealth): string {
  const { config, notifier, records, now } = parts;
  const failures = destinationFailures(parts);
  const gauge = (name: string, help: string, samples: number | Sample[]): string =>
    family(name, "gauge", help, typeof samples === "number" ? [[{}, samples]] : samples);
  return [
    gauge("holdup_build_info", "Holdup's version", [[{ version: VERSION }, 1]]),
    gauge("holdup_well", "1 while Holdup can hear every cluster, tell every destination and keep history", Number(isWell)),
    gauge("holdup_clusters", "Clusters that have spoken", clusters.length),
    gauge("holdup_silences", "Silences that are on", notifier.silences(now()).length),
    gauge("holdup_history_backlog", "Incidents whose latest version history lacks", records.unsaved().length),
    gauge(
      "holdup_cluster_faults",
      "1 while Holdup's own store or work for a cluster fails",
      clusters.map((cluster) => [{ cluster }, Number(faulty.has(cluster))]),
    ),
    gauge(
      "holdup_job_failures",
      "Runs of each of the Hub's jobs that have failed in a row",
      jobs
        .filter(({ name }) => config.slack || name !== `destination-${SLACK}`)
        .map(({ name, failures }) => [{ job_name: name }, failures]),
    ),
    gauge(
      "holdup_destination_failures",
      "Calls to each destination that have failed in a row",
      [...failures].map(([destination, count]) => [{ destination }, count]),
    ),
    config.slack ? gauge("holdup_slack_failures", "Calls to Slack that have failed in a row", failures.get(SLACK) ?? 0) : "",
  ].join("");
}
