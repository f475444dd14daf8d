import { Hono } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import { DateTime } from "luxon";
import * as z from "zod";
import { hubFor } from "../api/access.ts";
import { nextCursorOf, pagingFields, pagingOf } from "../api/paging.ts";
import { filterSchema, withoutEmpty } from "../api/schemas.ts";
import { causeSchema } from "../incident/cause.ts";
import { statusSchema } from "../incident/incident.ts";
import { checked } from "../incident/problem.ts";
import { Choice, Field, type Form, readForm, type Values, valuesOf } from "./form.tsx";
import { listByLatestStart } from "./history-order.ts";
import { IncidentCards } from "./incident/card.tsx";
import { page, type WebEnv, zoneOf } from "./layout.tsx";
import { Empty } from "./parts.tsx";

const pagingSchema = z.object({ ...pagingFields(25, 100), before: z.coerce.number().optional() });

const isDate = (text: string): boolean => z.iso.date().safeParse(text).success;

/** A date is the start of that day in the policy's zone, in which the cards tell their times. */
function filterFields({ since = "", until = "", status, cause, ...rest }: Values, zone: string): object {
  const moment = (text: string): string | null => (isDate(text) ? DateTime.fromISO(text, { zone }).toISO() : text);
  return { ...rest, since: moment(since), until: moment(until), status: status?.toLowerCase(), cause: cause?.toLowerCase() };
}

function Filters({ form, clusters }: { form: Form; clusters: string[] }): JSX.Element {
  const { root, since, until } = form.values;
  // A link can hold what a date field cannot show, such as 7d.
  const typeOf = (value: string | undefined): string => (!value || isDate(value) ? "date" : "text");
  return (
    <form class="fields" id="filters" method="get" action="/history" data-kept>
      <Field label="Search" name="q" form={form} type="search" placeholder="Name or SHA" />
      <Field label="Cluster" name="cluster" form={form} offers={clusters} placeholder="prod-*" />
      {root && <Field label="Root" name="root" form={form} />}
      <Choice label="Status" name="status" form={form} options={statusSchema.options} />
      <Choice label="Cause" name="cause" form={form} options={causeSchema.options} />
      <Field label="Active since" name="since" form={form} type={typeOf(since)} />
      <Field label="Begun before" name="until" form={form} type={typeOf(until)} />
      <button type="submit">Filter</button>
    </form>
  );
}

function NoneFound({ filtered, more }: { filtered: boolean; more: boolean }): JSX.Element {
  if (more) return <p>None so far. The search has not reached the older incidents yet.</p>;
  return (
    <Empty title="No incidents">
      {filtered ? (
        <p>
          None matches these filters. <a href="/history">Clear them</a>.
        </p>
      ) : (
        <p>
          Each failure is kept here. Check in <a href="/clusters">Clusters</a> that Flux's events arrive.
        </p>
      )}
    </Empty>
  );
}

export const historyPage = new Hono<WebEnv>();

historyPage.get("/history", async (c) => {
  const hub = hubFor(c);
  const zone = zoneOf(c);
  const values = withoutEmpty(await valuesOf(c)) as Values;
  const { before, ...paging } = checked(pagingSchema, values, "The address is wrong");
  const { data: filter, errors } = readForm(filterSchema, filterFields(values, zone));
  const [found, clusters] = await Promise.all([
    filter && listByLatestStart(hub, filter, pagingOf(paging), before),
    hub.clusterNames(),
  ]);
  const next = found && nextCursorOf(found);
  const body = (
    <>
      <h1>History</h1>
      <Filters form={{ values, errors }} clusters={clusters} />
      {found?.items.length === 0 && <NoneFound filtered={Object.keys(values).length > 0} more={Boolean(next)} />}
      <IncidentCards incidents={found?.items ?? []} zone={zone} />
      {next && (
        <a href={`/history?${new URLSearchParams({ ...values, cursor: next, before: String(found.before) })}`}>Older incidents</a>
      )}
    </>
  );
  return page(c, "History", body, found ? 200 : 400);
});
