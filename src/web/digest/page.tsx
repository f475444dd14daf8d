import { Hono } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import * as z from "zod";
import { hubFor, tokenOf } from "../../api/access.ts";
import { clusterChoiceSchema } from "../../api/schemas.ts";
import type { Digest } from "../../digest/digest.ts";
import { weekAt, weekSchema } from "../../digest/week.ts";
import { iso } from "../../incident/time.ts";
import { digestPath } from "../../wording/digest.ts";
import { configOf } from "../../worker-config.ts";
import { Choice, Field, readForm, valuesOf } from "../form.tsx";
import { page, type WebEnv, zoneOf } from "../layout.tsx";
import { Time } from "../time.tsx";
import { Report } from "./report.tsx";

const choiceSchema = z.object({
  week: z.string().toUpperCase().pipe(weekSchema),
  cluster: clusterChoiceSchema.optional(),
  team: z.string().toLowerCase().optional(),
});

function Neighbours({ digest, zone }: { digest: Digest; zone: string }): JSX.Element {
  const { week, from, to } = digest;
  const [before = "", after = ""] = [-1, 1].map((weeks) => weekAt(Date.parse(from), zone, weeks));
  const pathOf = (other: string): string => digestPath({ ...digest, week: other });
  return (
    <p class="facts">
      <a href={pathOf(before)}>← {before}</a>
      <strong>
        {week}
        {week === weekAt(Date.now(), zone) && ", so far"}: <Time at={from} zone={zone} format="day" /> to{" "}
        <Time at={iso(Date.parse(to) - 1)} zone={zone} format="day" /> ({zone})
      </strong>
      {Date.parse(to) <= Date.now() && <a href={pathOf(after)}>{after} →</a>}
    </p>
  );
}

export const digestPage = new Hono<WebEnv>();

digestPage.get("/digest", async (c) => {
  const hub = hubFor(c);
  const zone = zoneOf(c);
  const typed = await valuesOf(c);
  const values = { ...typed, week: typed.week || weekAt(Date.now(), zone) };
  const { data, errors } = readForm(choiceSchema, values);
  // A token that is kept to namespaces is a team's already.
  const teams = tokenOf(c).namespaces ? [] : Object.keys(configOf(c.env).policy.digest.teams ?? {});
  const [digest, clusters] = await Promise.all([
    data && hub.digest(data.week, { cluster: data.cluster, team: data.team }),
    hub.clusterNames(),
  ]);
  const body = (
    <>
      <h1>What should we fix?</h1>
      <form class="fields" id="choice" method="get" action="/digest" data-kept>
        <Field label="Week" name="week" form={{ values, errors }} />
        <Field label="Cluster" name="cluster" form={{ values, errors }} offers={clusters} placeholder="prod-*" />
        {teams.length > 0 && <Choice label="Team" name="team" form={{ values, errors }} options={teams} />}
        <button type="submit">Show</button>
      </form>
      {digest && <Neighbours digest={digest} zone={zone} />}
      {digest && <Report digest={digest} zone={zone} />}
    </>
  );
  return page(c, `Digest ${data?.week ?? ""}`, body, digest ? 200 : 400);
});
