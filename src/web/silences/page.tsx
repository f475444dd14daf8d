import { Hono } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import { hubFor, mayEnd, mayWrite } from "../../api/access.ts";
import type { RuleUse } from "../../api/schemas.ts";
import { matchLabel } from "../../incident/match.ts";
import { Problem } from "../../incident/problem.ts";
import { type Values, valuesOf } from "../form.tsx";
import { page, type WebEnv, zoneOf } from "../layout.tsx";
import { leadTo } from "../notice.ts";
import { Empty } from "../parts.tsx";
import { SilenceCard } from "./card.tsx";
import { readSilence, SilenceForm } from "./form.tsx";

function effectOf({ ignoreFailed, ignoreInProgress }: RuleUse["rule"]): string {
  if (ignoreFailed && ignoreInProgress) return "is always ignored";
  if (ignoreFailed) return "is ignored once it has failed";
  return ignoreInProgress ? "is ignored unless it has failed" : "is never ignored";
}

function IgnoreRules({ rules }: { rules: RuleUse[] }): JSX.Element | null {
  if (rules.length === 0) return null;
  return (
    <section>
      <h2>The policy's ignore rules</h2>
      <ul class="checks">
        {rules.map(({ rule, unused }) => (
          <li>
            <span class={unused ? "badge none" : "badge good"}>{unused ? "unused" : "used"}</span>
            <span>
              {matchLabel(rule)} <span class="soft">{effectOf(rule)}</span>
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Makes the silence that a form asks for, or gives what is wrong with it. */
async function silence(hub: ReturnType<typeof hubFor>, values: Values, author: string | undefined): Promise<Values | undefined> {
  const { data, errors } = readSilence(values, author);
  if (!data) return errors;
  return hub.silenceOnce([data]).then(
    () => undefined,
    (error) => {
      if (error instanceof Problem && error.status < 500) return { "": error.message };
      throw error;
    },
  );
}

export const silencesPage = new Hono<WebEnv>();

silencesPage.on(["GET", "POST"], "/silences", async (c) => {
  const hub = hubFor(c);
  const values = await valuesOf(c);
  const errors = c.req.method === "POST" ? await silence(hub, values, c.var.user) : {};
  if (!errors) return leadTo(c, "/silences");
  const [silences, open, clusters, rules] = await Promise.all([
    hub.silences(),
    hub.openIncidents(),
    hub.clusterNames(),
    hub.ignoreRules(),
  ]);
  const body = (
    <>
      <h1>Silences</h1>
      {silences.length === 0 && (
        <Empty title="Nothing is silenced">
          <p>A silence is for planned work. What is still broken when it ends is posted.</p>
        </Empty>
      )}
      <ul class="cards">
        {silences
          .toSorted((a, b) => Date.parse(b.startsAt) - Date.parse(a.startsAt))
          .map((each) => (
            <SilenceCard silence={each} open={open} clusters={clusters} zone={zoneOf(c)} mayEnd={mayEnd(c, each)} />
          ))}
      </ul>
      {mayWrite(c) && <SilenceForm form={{ values: { duration: "2h", ...values }, errors }} clusters={clusters} />}
      <IgnoreRules rules={rules} />
    </>
  );
  return page(c, "Silences", body, c.req.method === "POST" ? 400 : 200);
});

silencesPage.post("/silences/:id/end", async (c) => {
  const notice = await hubFor(c)
    .endSilence(c.req.param("id"), c.var.user as string)
    .then(
      (ended) => `The silence of ${matchLabel(ended)} has ended.`,
      (error) => {
        if (error instanceof Problem && error.status === 404) return "That silence has already ended.";
        throw error;
      },
    );
  return leadTo(c, "/silences", notice);
});

// Signing in again leads to the address of the act that was not done.
silencesPage.get("/silences/:id/end", (c) => c.redirect("/silences"));
