import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Incident } from "../../incident/incident.ts";
import { refLabel } from "../../incident/ref.ts";
import { iso } from "../../incident/time.ts";
import type { Part } from "../../wording/content.ts";
import { factsOf } from "../../wording/incident.ts";
import type { Place } from "../../wording/settings.ts";
import { Time } from "../time.tsx";

function partOf(part: Part, zone: string): Child {
  if (typeof part === "string") return part;
  if ("url" in part) return <a href={part.url}>{part.text}</a>;
  return "code" in part ? <code>{part.code}</code> : <Time at={iso(part.time)} zone={zone} />;
}

/** The lines of the incident's message, less the chain, which has a section of its own. */
export function Facts({ incident, zone, place }: { incident: Incident; zone: string; place: Place }): JSX.Element {
  const { why, evidence, silenced, status } = incident;
  const lines = factsOf(incident, { timeZone: zone, place, withoutChain: true });
  const related = [...(evidence.undecidedWith ?? []), ...(evidence.possibleHolders ?? [])];
  const log = evidence.log?.some((line) => !why?.includes(line.trim())) && (
    <div id="log">
      <p class="soft">From its log:</p>
      <pre>{evidence.log.join("\n")}</pre>
    </div>
  );
  return (
    <div>
      {lines.map((line) => (
        <>
          <p>{line.map((part) => partOf(part, zone))}</p>
          {line[0] === "Why: " && log}
        </>
      ))}
      {status === "open" &&
        related.map(({ id, root }) => (
          <p>
            See also <a href={`/incidents/${id}`}>the incident about {refLabel(root)}</a>.
          </p>
        ))}
      {silenced && status === "open" && (
        <p>
          <a href="/silences">Silenced</a> by {silenced.by} until <Time at={silenced.until} zone={zone} />: {silenced.reason}
        </p>
      )}
    </div>
  );
}
