import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Digest, DigestRow } from "../../digest/digest.ts";
import { refLabel } from "../../incident/ref.ts";
import { followUpSentence, minutesLabel } from "../../wording/digest-rows.ts";
import { Time } from "../time.tsx";

type Root = Pick<DigestRow, "incident" | "root" | "cluster">;

/** Roots, each with its link and what `children` says of it. */
function Roots<T extends Root>(props: { id: string; title: string; rows: T[]; children: (row: T) => Child }): JSX.Element | null {
  const { id, title, rows, children } = props;
  if (rows.length === 0) return null;
  return (
    <section id={id}>
      <h2>{title}</h2>
      <ul class="plain">
        {rows.map((row) => (
          <li id={`${id}-${row.incident}`}>
            <a href={`/incidents/${row.incident}`}>{refLabel(row.root)}</a> ({row.cluster}): {children(row)}
          </li>
        ))}
      </ul>
    </section>
  );
}

/** What is left of this week, and what became of earlier ones. A root is named in the first list that it fits. */
export function FollowUp({ digest, zone }: { digest: Digest; zone: string }): JSX.Element {
  const { open, openCount, followUps, stayedWell, gone } = digest;
  const notIn = (others: Root[]) => (row: Root) => !others.some(({ incident }) => incident === row.incident);
  return (
    <>
      <Roots id="open" title="Still open" rows={open}>
        {({ since }) => (
          <>
            since <Time at={since} zone={zone} />
          </>
        )}
      </Roots>
      {openCount > open.length && <a href="/history?status=open">See all {openCount}</a>}
      <Roots id="follow-ups" title="What the top rows of the week before did" rows={followUps}>
        {followUpSentence}
      </Roots>
      <Roots id="well" title="Fixed, and no incident since" rows={stayedWell.filter(notIn(followUps))}>
        {({ fixedAt, blockedMinutes }) => (
          <>
            fixed on <Time at={fixedAt} zone={zone} format="day" />
            {blockedMinutes > 0 && `, after ${minutesLabel(blockedMinutes)} blocked`}.
          </>
        )}
      </Roots>
      <Roots
        id="gone"
        title="Others of the week before, with no incident in this one"
        rows={gone.filter(notIn([...followUps, ...stayedWell]))}
      >
        {({ cause }) => cause}
      </Roots>
    </>
  );
}
