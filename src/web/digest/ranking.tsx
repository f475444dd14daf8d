import type { JSX } from "hono/jsx/jsx-runtime";
import { DateTime } from "luxon";
import type { Digest, DigestRow } from "../../digest/digest.ts";
import { CHECK_BEFORE_MERGING } from "../../digest/prevention.ts";
import { refKey, refLabel } from "../../incident/ref.ts";
import { ownerLabel, rowFacts, savingSentence } from "../../wording/digest-rows.ts";
import { Why } from "../parts.tsx";

function Bars({ now, before, most }: { now: number; before: number; most: number }): JSX.Element | null {
  if (now + before === 0) return null;
  const share = (value: number): string => `${value > 0 ? Math.max(0.5, (value / most) * 100).toFixed(2) : 0}%`;
  return (
    <svg class="bars" width="100%" height="20" aria-hidden="true">
      <rect class="fault" width={share(now)} height="12" rx="3" />
      <rect class="before" y="15" width={share(before)} height="5" rx="2" />
    </svg>
  );
}

/** A row of several incidents leads to the list of them all. */
function pathOf({ incident, incidentCount, cluster, root }: DigestRow, { from, to }: Digest, zone: string): string {
  if (incidentCount === 1) return `/incidents/${incident}`;
  const dateOf = (at: string): string => DateTime.fromISO(at, { zone }).toISODate() ?? "";
  return `/history?${new URLSearchParams({ cluster, root: refKey(root), since: dateOf(from), until: dateOf(to) })}`;
}

interface Props {
  digest: Digest;
  zone: string;
}

/** The rest are one click away, so that the list of work stays short. */
const MAX_UNFOLDED = 5;

/** `most` is the minutes of a bar that fills its row. */
function Row({ row, most, digest, zone }: Props & { row: DigestRow; most: number }): JSX.Element {
  const { incident, root, cluster, cause, owner, why, prevention } = row;
  return (
    <li class="card" id={`row-${incident}`}>
      <div class="row">
        <a class="title" href={pathOf(row, digest, zone)}>
          {refLabel(root)}
        </a>
        {owner && <span class="badge none">{ownerLabel(row)}</span>}
      </div>
      <Bars now={row.blockedMinutes} before={row.previousBlockedMinutes ?? 0} most={most} />
      <p class="facts">
        {[cluster, cause, ...rowFacts(row)].map((fact) => (
          <span>{fact}</span>
        ))}
      </p>
      {why && <Why why={why} />}
      {prevention && (
        <p>
          To prevent it: {prevention.summary} <strong>{savingSentence(prevention)}</strong>{" "}
          {prevention.id !== CHECK_BEFORE_MERGING && <a href={`/incidents/${prevention.incident}#prevention`}>See how</a>}
        </p>
      )}
    </li>
  );
}

export function Ranking({
  id,
  title,
  rows,
  digest,
  zone,
}: Props & { id: string; title: string; rows: DigestRow[] }): JSX.Element | null {
  if (rows.length === 0) return null;
  const all = [...digest.ranking, ...digest.outages, ...digest.suffered.ranking];
  const most = Math.max(1, ...all.flatMap((row) => [row.blockedMinutes, row.previousBlockedMinutes ?? 0]));
  const cards = rows.map((row) => <Row row={row} most={most} digest={digest} zone={zone} />);
  return (
    <section id={id}>
      <h2>{title}</h2>
      <ol class="ranking cards">{cards.slice(0, MAX_UNFOLDED)}</ol>
      {rows.length > MAX_UNFOLDED && (
        <details>
          <summary>Show the other {rows.length - MAX_UNFOLDED}</summary>
          <ol class="ranking cards" start={MAX_UNFOLDED + 1}>
            {cards.slice(MAX_UNFOLDED)}
          </ol>
        </details>
      )}
    </section>
  );
}
