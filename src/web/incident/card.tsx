import type { JSX } from "hono/jsx/jsx-runtime";
import { type Episode, episodeStart, type Incident } from "../../incident/incident.ts";
import { refLabel } from "../../incident/ref.ts";
import { capitalized, counted, span } from "../../incident/words.ts";
import { durationOf, titleOf } from "../../wording/headline.ts";
import { Why } from "../parts.tsx";
import { Time } from "../time.tsx";

/** An incident's state as a word and a colour. An end that was not seen is never green. */
function stateOf({ status, recovery, evidence, muted }: Incident): { label: string; tone: "bad" | "warn" | "good" | "none" } {
  if (status === "open" && muted) return { label: "muted", tone: "warn" };
  if (status === "open") return evidence.early === "wait" ? { label: "waiting", tone: "warn" } : { label: "open", tone: "bad" };
  if (status === "merged") return { label: "merged", tone: "none" };
  if (evidence.recoveredAt) return { label: "recovered", tone: "good" };
  if (recovery === "unknown") return { label: evidence.closedBy ? "resolved by hand" : "closed", tone: "none" };
  return evidence.stillFailing ? { label: "unblocked", tone: "warn" } : { label: recovery ?? status, tone: "good" };
}

export function Badge({ incident }: { incident: Incident }): JSX.Element {
  const { label, tone } = stateOf(incident);
  return <span class={`badge ${tone}`}>{label}</span>;
}

/** A name keeps its case, since it is a name. */
export function headingOf(incident: Incident): string {
  const title = titleOf(incident);
  return title.startsWith(incident.root.name) ? title : capitalized(title);
}

export function lengthOf({ startedAt, resolvedAt }: Episode): number {
  return Math.max(0, (resolvedAt ? Date.parse(resolvedAt) : Date.now()) - Date.parse(startedAt));
}

/** Those that no incident counts, since several could explain their wait. */
export function undecidedLabel({ status, heldCount, evidence: { undecided } }: Incident): string | undefined {
  if (!undecided) return undefined;
  const verb = status !== "open" ? "waited" : undecided === 1 ? "waits" : "wait";
  return `${counted(undecided, heldCount > 0 ? "more Kustomization" : "Kustomization")} ${verb} on this or on another incident`;
}

function IncidentCard({ incident, zone }: { incident: Incident; zone: string }): JSX.Element {
  const { id, cluster, root, cause, why, episodes, episodeCount, startedAt, acknowledged, silenced, status } = incident;
  const total = episodes.reduce((sum, episode) => sum + lengthOf(episode), 0);
  const undecided = undecidedLabel(incident);
  return (
    <li class={`card incident ${stateOf(incident).tone}`} id={`incident-${id}`}>
      <div class="row">
        <a class="title" href={`/incidents/${id}`}>
          {headingOf(incident)}
        </a>
        <Badge incident={incident} />
      </div>
      <p class="facts">
        <strong>{cluster}</strong>
        <span>
          <Time at={episodeStart(incident)} zone={zone} />
          {status === "open" && `, for ${durationOf(incident, Date.now())}`}
        </span>
        <span class="wide-only">{refLabel(root)}</span>
        <span class="wide-only">{cause}</span>
        {episodeCount > 1 && (
          <span>
            {counted(episodeCount, "episode")} since <Time at={startedAt} zone={zone} />
            {episodes.length === episodeCount && `, ${span(total)} in all`}
          </span>
        )}
        {acknowledged && <span>acknowledged by {acknowledged.by}</span>}
        {silenced && <span class="badge none">silenced by {silenced.by}</span>}
      </p>
      {why && <Why why={why} />}
      {undecided && <p class="soft">{undecided}.</p>}
    </li>
  );
}

export function IncidentCards({ incidents, zone }: { incidents: Incident[]; zone: string }): JSX.Element {
  return (
    <ul class="cards">
      {incidents.map((incident) => (
        <IncidentCard incident={incident} zone={zone} />
      ))}
    </ul>
  );
}
