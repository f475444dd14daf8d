import { type Context, Hono } from "hono";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { hubFor, mayWrite } from "../../api/access.ts";
import type { Incident } from "../../incident/incident.ts";
import { Problem } from "../../incident/problem.ts";
import { type Html, page, type WebEnv, zoneOf } from "../layout.tsx";
import { leadTo } from "../notice.ts";
import { ActButton } from "../parts.tsx";
import { IncidentCards } from "./card.tsx";

/** A button never gives its place to another, and the two that matter most lead to a form first. */
export function Actions({ incident: { id, status, acknowledged, evidence } }: { incident: Incident }): JSX.Element | null {
  const path = `/incidents/${id}`;
  if (status !== "open")
    return evidence.closedBy && !evidence.recoveredAt ? (
      <div class="actions" id="undo">
        <ActButton path={`${path}/reopen`} label="Undo: reopen it" quiet />
      </div>
    ) : null;
  return (
    <form class="actions" id="actions" method="post" action={`${path}/acknowledge`}>
      <button type="submit" class="acknowledge" disabled={Boolean(acknowledged)}>
        {acknowledged ? "Acknowledged" : "Acknowledge"}
      </button>
      <a class="button quiet" href={`${path}/silence`}>
        Silence…
      </a>
      <a class="button quiet" href={`${path}/resolve`}>
        Resolve…
      </a>
    </form>
  );
}

/** Does an act, and leads back to the incident. An act that came too late is no error: the page says what stands now. */
export async function act(c: Context<WebEnv>, id: string, deed: (by: string) => Promise<unknown>): Promise<Response> {
  const refusal = await deed(c.var.user as string).then(
    () => undefined,
    (error) => {
      if (error instanceof Problem && error.status === 409) return error.message.replace(`Incident ${id}`, "This incident");
      throw error;
    },
  );
  return leadTo(c, `/incidents/${id}`, refusal?.replace(/\.?$/, "."));
}

/** The page that asks before an act. The incident stays current above the form. */
export function askFirst(c: Context<WebEnv>, incident: Incident, verb: string, fields: Child, wrong: boolean): Html {
  if (!mayWrite(c)) throw new Problem("The token that you signed in with can only read.", 403);
  if (incident.withheld) throw new Problem("This fault lies outside your token's namespaces, so you cannot act on it.", 403);
  const body = (
    <>
      <h1>{verb} this incident?</h1>
      <IncidentCards incidents={[incident]} zone={zoneOf(c)} />
      <form class="asking" id="asking" method="post" action={c.req.path} data-kept>
        {fields}
        <div class="actions">
          <button type="submit">{verb}</button>
          <a class="button quiet" href={`/incidents/${incident.id}`}>
            Cancel
          </a>
        </div>
      </form>
    </>
  );
  return page(c, `${verb} this incident?`, body, wrong ? 400 : 200);
}

export const incidentActs = new Hono<WebEnv>();

for (const verb of ["acknowledge", "reopen"] as const) {
  incidentActs.post(`/incidents/:id/${verb}`, async (c) => {
    const { id } = await hubFor(c).incident(c.req.param("id"));
    return act(c, id, (by) => hubFor(c)[verb](id, by));
  });
  // Signing in again leads to the address of the act that was not done.
  incidentActs.get(`/incidents/:id/${verb}`, (c) => c.redirect(`/incidents/${encodeURIComponent(c.req.param("id"))}`));
}
