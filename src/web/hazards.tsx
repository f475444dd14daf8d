import type { JSX } from "hono/jsx/jsx-runtime";
import { connectCommand } from "../hub/cluster-checks.ts";
import { fingerprint } from "../incident/fingerprint.ts";
import { ACCEPT, doubtsOf, type Hazard, type HazardReport, hazardKey } from "../incident/hazard.ts";
import { refLabel } from "../incident/ref.ts";
import { counted } from "../incident/words.ts";
import { Copyable } from "./parts.tsx";

const MAX_SHOWN = 50;

function HazardCard({ hazard }: { hazard: Hazard }): JSX.Element {
  const { id, severity, object, summary, cure, detail, target, patch } = hazard;
  const tone = severity === "error" ? "bad" : "warn";
  return (
    <li id={`hazard-${fingerprint([hazardKey(hazard), summary])}`} class={`card ${tone}`}>
      <div class="row">
        <strong>
          {object.name}: {id}
        </strong>
        <span class={`badge ${tone}`}>{severity}</span>
      </div>
      <p>{summary}</p>
      <details>
        <summary>To prevent it: {cure}</summary>
        <p>{detail}</p>
        {patch && target && <p class="soft">Merge this into {refLabel(target)}:</p>}
        {patch && <Copyable text={patch} what={`the patch for ${object.name}`} unwrapped />}
        <p class="soft">
          If it is meant, annotate {refLabel(object)} with{" "}
          <code>
            {ACCEPT}: {id}
          </code>
          .
        </p>
      </details>
    </li>
  );
}

function Report({ cluster, report, isPartial }: { cluster: string; report: HazardReport; isPartial: boolean }): JSX.Element {
  const { hazards, hazardCount, acceptedCount } = report;
  const doubts = doubtsOf(report);
  return (
    <>
      <p class="soft">
        The snapshot shows {hazardCount > 0 ? counted(hazardCount, "hazard") : "no hazard"}
        {isPartial && " in your namespaces"}
        {acceptedCount > 0 && `, besides ${acceptedCount} that an annotation accepts`}.
        {hazardCount > MAX_SHOWN && ` These are the worst ${MAX_SHOWN}; /v1/clusters/${cluster}/hazards has more.`}
      </p>
      <ul class="cards">
        {hazards.slice(0, MAX_SHOWN).map((hazard) => (
          <HazardCard hazard={hazard} />
        ))}
      </ul>
      {doubts.length > 0 && (
        <>
          <h3>Not judged</h3>
          <ul>
            {doubts.map((doubt) => (
              <li>{doubt}</li>
            ))}
          </ul>
        </>
      )}
    </>
  );
}

interface Props {
  cluster: string;
  /** Holdup's address. */
  url: string;
  report: HazardReport | undefined;
  /** Why the cluster's snapshots are refused, if they are. */
  refusal: string | null;
  /** The report is only of the namespaces that the reader is kept to. */
  isPartial: boolean;
}

/** The part of a cluster's page that says what could hold its next deploy up. */
export function Hazards({ cluster, url, report, refusal, isPartial }: Props): JSX.Element {
  return (
    <section id="hazards">
      <h2>What could hold the next deploy up</h2>
      {refusal && (
        <p class="card warn">
          {report ? "These hazards are from an older snapshot." : "Hazards are found in snapshots."} {refusal}
        </p>
      )}
      {report && <Report cluster={cluster} report={report} isPartial={isPartial} />}
      {!report && !refusal && (
        <>
          <p>
            Hazards are found in snapshots, and Holdup has none of {cluster}. Run <code>holdup check</code>, or add the agent:
          </p>
          <Copyable text={`${connectCommand(cluster, url)} --snapshots | kubectl apply -f -`} what="the command for snapshots" />
        </>
      )}
    </section>
  );
}
