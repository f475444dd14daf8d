import type { JSX } from "hono/jsx/jsx-runtime";
import type { Episode, Incident } from "../../incident/incident.ts";
import { iso } from "../../incident/time.ts";
import { counted, span } from "../../incident/words.ts";
import { Time } from "../time.tsx";
import { lengthOf } from "./card.tsx";

const MAX_LISTED = 10;

function endingOf(episode: Episode, { episodes, evidence }: Incident): string {
  const { recovery } = episode;
  if (episode === episodes.at(-1) && evidence.recoveredAt) return "resolved by hand, and recovered later";
  if (episode === episodes.at(-1) && evidence.stillFailing) return "deploys flow again, with no recovery seen";
  return recovery === "unknown" ? "no recovery seen" : (recovery ?? "still open");
}

/** The episodes on a time axis, if there are several. Sizes are attributes, since the CSP allows no inline style. */
export function Episodes({ incident, zone }: { incident: Incident; zone: string }): JSX.Element | null {
  const { episodes, episodeCount } = incident;
  if (episodes.length < 2) return null;
  const from = Math.min(...episodes.map(({ startedAt }) => Date.parse(startedAt)));
  const length = Math.max(1, ...episodes.map((episode) => Date.parse(episode.startedAt) + lengthOf(episode) - from));
  const share = (ms: number): string => `${((ms / length) * 100).toFixed(2)}%`;
  return (
    <section id="episodes">
      <h2>{counted(episodeCount, "episode")}</h2>
      <svg
        class="axis"
        width="100%"
        height="22"
        role="img"
        aria-label={`${counted(episodes.length, "episode")} in ${span(length)}`}
      >
        <rect class="track" width="100%" height="22" rx="4" />
        {episodes.map((episode) => (
          <rect
            class={episode.recovery === "self-healed" ? "flake" : "fault"}
            x={share(Date.parse(episode.startedAt) - from)}
            width={share(Math.max(lengthOf(episode), length / 200))}
            height="22"
            rx="4"
          />
        ))}
      </svg>
      <p class="row soft">
        <Time at={iso(from)} zone={zone} />
        {episodes.at(-1)?.resolvedAt ? <Time at={iso(from + length)} zone={zone} /> : <span>now</span>}
      </p>
      {episodes.length > MAX_LISTED && <p class="soft">The latest {MAX_LISTED}:</p>}
      <ol class="plain">
        {episodes.slice(-MAX_LISTED).map((episode) => (
          <li>
            <Time at={episode.startedAt} zone={zone} />, for {span(lengthOf(episode))}: {endingOf(episode, incident)}
            {episode.held > 0 && `, ${counted(episode.held, "Kustomization")} affected`}
          </li>
        ))}
      </ol>
    </section>
  );
}
