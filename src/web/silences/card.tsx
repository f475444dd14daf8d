import type { JSX } from "hono/jsx/jsx-runtime";
import type { Incident } from "../../incident/incident.ts";
import { fitsCluster, matchLabel } from "../../incident/match.ts";
import { covers, type Silence } from "../../incident/silence.ts";
import { counted } from "../../incident/words.ts";
import { headingOf } from "../incident/card.tsx";
import { ActButton } from "../parts.tsx";
import { Time } from "../time.tsx";

const MAX_UNFOLDED = 10;

function Covered({ silence, incidents }: { silence: string; incidents: Incident[] }): JSX.Element {
  const list = (
    <ul class="plain">
      {incidents.map((incident) => (
        <li id={`silence-${silence}-${incident.id}`}>
          <a href={`/incidents/${incident.id}`}>
            {incident.cluster}: {headingOf(incident)}
          </a>
          {!incident.silenced && <span class="soft"> Not silenced, since no silence matches its other blockers.</span>}
        </li>
      ))}
    </ul>
  );
  const count = `It covers ${counted(incidents.length, "open incident")}`;
  return incidents.length > MAX_UNFOLDED ? (
    <details>
      <summary>{count}</summary>
      {list}
    </details>
  ) : (
    <div>
      <p>{count}:</p>
      {list}
    </div>
  );
}

interface Props {
  silence: Silence;
  open: Incident[];
  clusters: string[];
  zone: string;
  mayEnd: boolean;
}

export function SilenceCard({ silence, open, clusters, zone, mayEnd }: Props): JSX.Element {
  const { id, cluster, reason, author, endsAt } = silence;
  const covered = open.filter((incident) => covers(silence, incident));
  const isUnknown = cluster && !clusters.some((name) => fitsCluster(cluster.toLowerCase(), name));
  return (
    <li class={covered.length > 0 ? "card warn" : "card none"} id={`silence-${id}`}>
      <div class="row">
        <span class="title">{matchLabel(silence)}</span>
        {mayEnd && <ActButton path={`/silences/${id}/end`} label="End now" quiet />}
      </div>
      <p class="facts">
        <span>{reason}</span>
        <span>by {author}</span>
        <span>
          until <Time at={endsAt} zone={zone} />
        </span>
      </p>
      {covered.length > 0 ? (
        <Covered silence={id} incidents={covered} />
      ) : (
        <p>It covers no open incident. {isUnknown && <strong>No cluster that Holdup has heard fits "{cluster}".</strong>}</p>
      )}
    </li>
  );
}
