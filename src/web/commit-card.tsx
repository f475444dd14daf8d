import type { JSX } from "hono/jsx/jsx-runtime";
import type { Commit } from "../incident/commit.ts";
import { refLabel } from "../incident/ref.ts";
import { commitFacts, progressOf, shortSha, tookOf } from "../wording/commit.ts";
import type { Place } from "../wording/settings.ts";
import { commitUrl } from "../wording/since.ts";
import { Time } from "./time.tsx";

const TONES = { live: "good", rolling: "warn", unverified: "warn", held: "bad" } as const;

interface CardProps {
  cluster: string;
  commit: Commit;
  /** The headings of incidents, by id. */
  titles: Map<string, string>;
  zone: string;
  place: Place;
}

export function CommitCard({ cluster, commit, titles, zone, place }: CardProps): JSX.Element {
  const url = commitUrl(commit.originRevision ?? commit.revision, cluster, commit.source, place);
  const { source, subject, arrivedAt, status, takenCount, pendingCount, heldBy, broke } = commit;
  const took = tookOf(commit, Date.now());
  return (
    <li
      class={`card ${TONES[status]}`}
      id={`commit-${cluster}-${source.namespace}-${source.name}-${shortSha(commit)}-${arrivedAt}`}
    >
      <div class="row">
        <strong class="title">{subject ?? commit.revision}</strong>
        <span class={`badge ${TONES[status]}`}>{status}</span>
      </div>
      <p class="facts">
        <strong>{cluster}</strong>
        {url ? <a href={url}>{shortSha(commit)}</a> : <span>{shortSha(commit)}</span>}
        <span>{refLabel(source)}</span>
        <Time at={arrivedAt} zone={zone} />
        <span>{status === "live" ? `live after ${took}` : `${took} so far`}</span>
        {takenCount + pendingCount > 0 && <span>{progressOf(commit)}</span>}
      </p>
      {pendingCount > 0 && (
        <progress value={takenCount} max={takenCount + pendingCount} aria-label="Kustomizations that have taken it" />
      )}
      {heldBy.map((id) => (
        <p>
          {broke.includes(id) ? "It caused" : status === "live" ? "It was held by" : "Held by"}:{" "}
          <a href={`/incidents/${id}`}>{titles.get(id) ?? `incident ${id}`}</a>
        </p>
      ))}
      {commitFacts(commit).map((fact) => (
        <p class="soft">{fact}</p>
      ))}
    </li>
  );
}
