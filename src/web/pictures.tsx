import type { JSX } from "hono/jsx/jsx-runtime";
import type { Affected, Episode, Incident } from "../incident/incident.ts";
import { type Ref, refKey } from "../incident/ref.ts";
import { iso } from "../incident/time.ts";
import { counted, span } from "../incident/words.ts";
import { Time } from "./parts.tsx";

const MAX_CHIPS = 60;
const MAX_LISTED_EPISODES = 10;

function Node({ object, root }: { object: Ref; root: boolean }): JSX.Element {
  return (
    <li class={root ? "node root" : "node"}>
      <span class="soft">{object.kind}</span>
      <strong>{object.name}</strong>
      {object.namespace && <span class="soft">{object.namespace}</span>}
    </li>
  );
}

function Chip({ member }: { member: Affected }): JSX.Element {
  return (
    <li class={`chip ${member.role} ${member.link}`} title={`${refKey(member)}: ${member.role}, ${member.link}`}>
      {member.name}
    </li>
  );
}

/** Workload → release → Kustomization → those that wait. */
export function Chain({ incident: { chain, affected, affectedCount, status } }: { incident: Incident }): JSX.Element {
  const drawn = new Set(chain.map(refKey));
  const others = affected.filter((member) => !drawn.has(refKey(member)));
  const total = affectedCount - (affected.length - others.length);
  return (
    <figure>
      <ol class={status === "open" ? "chain" : "chain ended"}>
        {chain.map((object, index) => (
          <Node object={object} root={index === 0} />
        ))}
        {total > 0 && (
          <li class="node held">
            <span class="soft">{total} held</span>
            <ul class="chips">
              {others.slice(0, MAX_CHIPS).map((member) => (
                <Chip member={member} />
              ))}
              {total > MAX_CHIPS && <li class="soft">and {(total - MAX_CHIPS).toLocaleString("en-US")} more</li>}
            </ul>
          </li>
        )}
      </ol>
      {total > 0 && (
        <figcaption class="soft">
          Red ones have failed, and the rest wait. A dashed outline means that Holdup inferred the link, and Flux did not state
          it.
        </figcaption>
      )}
    </figure>
  );
}

const endOf = ({ resolvedAt }: Episode): number => (resolvedAt ? Date.parse(resolvedAt) : Date.now());

/** The episodes on a time axis. Sizes are attributes, since the CSP allows no inline style. */
export function Episodes({ incident: { episodes }, zone }: { incident: Incident; zone: string }): JSX.Element {
  const from = Math.min(...episodes.map(({ startedAt }) => Date.parse(startedAt)));
  const length = Math.max(1, ...episodes.map((episode) => endOf(episode) - from));
  const share = (ms: number): string => `${((ms / length) * 100).toFixed(2)}%`;
  return (
    <figure>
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
            width={share(Math.max(endOf(episode) - Date.parse(episode.startedAt), length / 200))}
            height="22"
            rx="4"
          />
        ))}
      </svg>
      <p class="row soft">
        <Time at={iso(from)} zone={zone} />
        {episodes.at(-1)?.resolvedAt ? <Time at={iso(from + length)} zone={zone} /> : <span>now</span>}
      </p>
      <ol class="plain">
        {episodes.slice(-MAX_LISTED_EPISODES).map((episode) => (
          <li>
            <Time at={episode.startedAt} zone={zone} />, for {span(endOf(episode) - Date.parse(episode.startedAt))}:{" "}
            {episode.recovery ?? "still open"}, {counted(episode.held, "Kustomization")} held
          </li>
        ))}
      </ol>
    </figure>
  );
}

export function Bars({ now, before, most }: { now: number; before: number; most: number }): JSX.Element | null {
  if (now + before === 0) return null;
  const share = (value: number): string => `${value > 0 ? Math.max(0.5, (value / most) * 100).toFixed(2) : 0}%`;
  return (
    <svg class="bars" width="100%" height="20" aria-hidden="true">
      <rect class="fault" width={share(now)} height="12" rx="3" />
      <rect class="before" y="15" width={share(before)} height="5" rx="2" />
    </svg>
  );
}
