import type { JSX } from "hono/jsx/jsx-runtime";
import type { Check, ClusterReport } from "../../api/schemas.ts";
import { connectCommand } from "../../hub/cluster-checks.ts";
import { counted } from "../../incident/words.ts";
import { Copyable, Empty } from "../parts.tsx";
import { Time } from "../time.tsx";

/** Worst first. */
const LEVELS = ["error", "warning", "ok"] as const;
const TONES: Record<Check["level"], string> = { error: "bad", warning: "warn", ok: "good" };

function levelOf({ checks }: ClusterReport): Check["level"] {
  return LEVELS.find((level) => checks.some((check) => check.level === level)) ?? "ok";
}

export function Checks({ checks }: { checks: Check[] }): JSX.Element {
  return (
    <ul class="checks">
      {checks.map(({ level, text, cure }) => (
        <li>
          <span class={`badge ${TONES[level]}`}>{level}</span>
          <span>
            {text} {cure && <span class="soft cure">{cure}</span>}
          </span>
        </li>
      ))}
    </ul>
  );
}

export function ClusterFacts({ report, zone }: { report: ClusterReport; zone: string }): JSX.Element {
  const { objects, openIncidents, lastHeardAt, lastSnapshotAt, lastRefusedAt, agentVersion, checks } = report;
  const times = { "last heard": lastHeardAt, "last snapshot": lastSnapshotAt, "last refused": lastRefusedAt };
  return (
    <>
      <p class="facts">
        {lastHeardAt && <span>{counted(objects, "Flux object")}</span>}
        {lastHeardAt && <span>{counted(openIncidents, "open incident")}</span>}
        {agentVersion && <span>agent {agentVersion}</span>}
        {Object.entries(times).map(
          ([label, at]) =>
            at && (
              <span>
                {label} <Time at={at} zone={zone} />
              </span>
            ),
        )}
      </p>
      <Checks checks={checks} />
    </>
  );
}

export function ClusterCards({ reports, zone }: { reports: ClusterReport[]; zone: string }): JSX.Element {
  const worstFirst = reports.toSorted((a, b) => LEVELS.indexOf(levelOf(a)) - LEVELS.indexOf(levelOf(b)));
  return (
    <ul class="cards">
      {worstFirst.map((report) => (
        <li class={`card ${TONES[levelOf(report)]}`} id={`cluster-${report.name}`}>
          <a class="title" href={`/clusters/${report.name}`}>
            {report.name}
          </a>
          <ClusterFacts report={report} zone={zone} />
        </li>
      ))}
    </ul>
  );
}

export function NoClusters({ url }: { url: string }): JSX.Element {
  return (
    <Empty title="No cluster has spoken yet">
      <p>Connect one. It appears under Clusters at its next reconciliation.</p>
      <Copyable text={`${connectCommand("prod", url)} | kubectl apply -f -`} what="the command" />
    </Empty>
  );
}
