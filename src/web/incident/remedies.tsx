import type { JSX } from "hono/jsx/jsx-runtime";
import type { Advice, Incident } from "../../incident/incident.ts";
import { refLabel } from "../../incident/ref.ts";
import { nextCommand, retryCommand } from "../../wording/next.ts";
import type { Place } from "../../wording/settings.ts";
import { Copyable } from "../parts.tsx";

// The sections of an incident's page that help to mend it.

export function Next({ incident, place }: { incident: Incident; place: Place }): JSX.Element | null {
  if (incident.withheld || (incident.status !== "open" && !incident.evidence.stillFailing)) return null;
  const retry = retryCommand(incident, place);
  return (
    <section id="next">
      <h2>Next</h2>
      <Copyable text={nextCommand(incident, place)} what="the command" />
      {retry && <p class="soft">After a fix outside Git:</p>}
      {retry && <Copyable text={retry} what="the command that retries" />}
    </section>
  );
}

/** What follows the first paragraph is folded away: Helm adds its log there, which fills several screens of a phone. */
export function FluxError({ incident: { evidence } }: { incident: Incident }): JSX.Element | null {
  const [first, ...rest] = (evidence.particulars?.whole ?? evidence.error)?.trim().split("\n\n") ?? [];
  if (!first) return null;
  return (
    <section id="error">
      <h2>Flux's own words</h2>
      <pre>{first}</pre>
      {rest.length > 0 && (
        <details>
          <summary>Show the rest</summary>
          <pre>{rest.join("\n\n")}</pre>
        </details>
      )}
    </section>
  );
}

export function Prevention({ advice: { summary, detail, patch, target } }: { advice: Advice }): JSX.Element {
  return (
    <section>
      <h2>To prevent it: {summary}</h2>
      <p>{detail}</p>
      {patch && target && <p class="soft">Merge this into {refLabel(target)}:</p>}
      {patch && <Copyable text={patch} what="the patch" unwrapped />}
    </section>
  );
}
