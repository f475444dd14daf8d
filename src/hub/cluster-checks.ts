import * as z from "zod";
import type { ClusterStatus } from "../cluster/cluster.ts";
import { type Coverage, coverageSchema } from "../correlate/output/coverage.ts";
import { type Check, checkSchema, error, ok, warning } from "../incident/check.ts";
import { isWithin, type Namespaces } from "../incident/team-view.ts";
import { MINUTE_MS, timeSchema } from "../incident/time.ts";
import { listed } from "../incident/words.ts";
import { agentChecks } from "./agent-checks.ts";
import { keyChecks } from "./key-checks.ts";
import type { WrongSignature } from "./wrong-signatures.ts";

export const clusterReportSchema = coverageSchema
  .extend({
    name: z.string(),
    isKnown: z.boolean().describe("False for a name under which everything was refused"),
    agentVersion: z.string().nullable().describe("As its latest snapshot gives it"),
    snapshotsRefused: z.string().nullable().describe("Why its last snapshot was refused, if it was"),
    lastRefusedAt: timeSchema.nullable().describe("When a request last had a wrong signature"),
    checks: z.array(checkSchema),
  })
  .meta({ id: "Cluster" });

export type ClusterReport = z.infer<typeof clusterReportSchema>;

export const UNHEARD: ClusterStatus = {
  coverage: {
    lastHeardAt: null,
    lastEventAt: null,
    lastSnapshotAt: null,
    heardIn: {},
    objects: 0,
    openIncidents: 0,
    sends: "nothing",
    silent: false,
    uncovered: [],
  },
  outdatedKeys: [],
};

/** Leaves out what names another team's namespace. */
export function statusWithin(namespaces: Namespaces, status: ClusterStatus): ClusterStatus {
  if (!namespaces) return status;
  const { coverage, outdatedKeys, agent } = status;
  const isOwn = (namespace: string): boolean => isWithin(namespaces, { namespace });
  return {
    coverage: { ...coverage, uncovered: coverage.uncovered.filter(({ namespace }) => isOwn(namespace)) },
    outdatedKeys: outdatedKeys.filter(({ sender }) => isOwn(sender)),
    agent: agent && {
      agentVersion: agent.agentVersion,
      uncovered: agent.uncovered?.filter(isOwn),
      unread: agent.unread?.filter(({ namespace }) => !namespace || isOwn(namespace)),
    },
  };
}

export function hasError(checks: Check[]): boolean {
  return checks.some(({ level }) => level === "error");
}

export function connectCommand(name: string, url: string): string {
  return `holdup connect ${name} --url ${url}`;
}

const SENDS: Record<Coverage["sends"], (connect: string) => Check> = {
  everything: () => ok("It sends errors, changes and heartbeats."),
  nothing: (connect) => warning("It has sent no event that Holdup accepted.", `Apply the output of: ${connect}`),
  "errors-only": () =>
    warning(
      "Lately it has sent only errors. Until it sends more, Holdup sees neither who waits nor any recovery.",
      "Check that its Alert has eventSeverity: info, and that kustomize-controller runs.",
    ),
  "no-heartbeats": () =>
    warning(
      "It sends no heartbeats, so Holdup cannot speak before Flux's timeout.",
      "notification-controller 1.8.0 to 1.8.3 drop them: upgrade it, or send snapshots. Check too that the Alert has eventSeverity: info, and no exclusionList for them.",
    ),
  "no-heartbeats-yet": () =>
    warning(
      "It has sent no heartbeats yet.",
      "One comes with each reconciliation. If none does, upgrade notification-controller past 1.8.3.",
    ),
};

interface Examined extends ClusterStatus {
  name: string;
  /** The variable from which its keys are derived. */
  setting: string;
  wrong: WrongSignature[];
  /** What its last snapshot was answered, if that was refused. */
  snapshotsRefused: string | null;
  /** Holdup's own address. */
  url: string;
}

function snapshotChecks({ coverage, agent, wrong, snapshotsRefused }: Examined, connect: string, now: number): Check[] {
  // An error already says why no snapshot arrives.
  if (coverage.silent || wrong.some(({ input, acceptedSince }) => input === "snapshots" && !acceptedSince)) return [];
  const cure = "Read the log of deployment/holdup-agent.";
  if (snapshotsRefused) return [warning(`Its snapshots are refused: ${snapshotsRefused}`, cure)];
  if (now - Date.parse(coverage.lastSnapshotAt ?? "") > 5 * MINUTE_MS) return [warning("Its snapshots have stopped.", cure)];
  return agent ? agentChecks(agent, connect) : [];
}

/** What is wrong with what a cluster sends, each with its cure. */
export function clusterChecks(examined: Examined, now: number): Check[] {
  const { name, coverage, agent, setting, wrong, outdatedKeys, url } = examined;
  const { sends, silent, uncovered, lastHeardAt } = coverage;
  const connect = connectCommand(name, url);
  const keys = keyChecks({ name, setting, hasSpoken: lastHeardAt !== null, wrong, outdated: outdatedKeys }, connect, now);
  const areRefused = wrong.some(({ input, acceptedSince }) => input === "events" && !acceptedSince);
  // A namespace that the agent names, or whose events are refused, is told of once.
  const explained = new Set([...(agent?.uncovered ?? []), ...wrong.flatMap(({ namespaces }) => namespaces)]);
  const gaps = uncovered
    .filter(({ namespace }) => !explained.has(namespace))
    .map(({ kind, namespace }) => `${kind} in namespace ${namespace}`);
  return [
    ...keys,
    silent &&
      error(
        "It has gone silent.",
        `Read notification-controller's log. If the cluster was taken down, run: holdup forget ${name}`,
      ),
    // What a cluster used to send says nothing while its events are refused or have stopped.
    !(sends !== "nothing" && (silent || areRefused)) && SENDS[sends](connect),
    gaps.length > 0 && warning(`No Alert covers ${listed(gaps, 10)}.`, `With every namespace, apply the output of: ${connect}`),
    ...snapshotChecks(examined, connect, now),
  ].filter((check) => check !== false);
}
