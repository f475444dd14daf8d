import { Hono } from "hono";
import { hubFor, mayWrite, tokenOf } from "../../api/access.ts";
import { cursorSchema, nextCursorOf } from "../../api/paging.ts";
import { policyFor } from "../../config.ts";
import { signedPath } from "../../hub/links.ts";
import { checked } from "../../incident/problem.ts";
import { configOf } from "../../worker-config.ts";
import { KeptCommits } from "../commits.tsx";
import { page, type WebEnv, zoneOf } from "../layout.tsx";
import { Actions } from "./acts.tsx";
import { Badge, headingOf } from "./card.tsx";
import { Chain } from "./chain.tsx";
import { Episodes } from "./episodes.tsx";
import { Facts } from "./facts.tsx";
import { FluxError, Next, Prevention } from "./remedies.tsx";
import { Timeline } from "./timeline.tsx";
import { Withheld } from "./withheld.tsx";

const ENTRIES_PER_PAGE = 300;

export const incidentPage = new Hono<WebEnv>();

incidentPage.get("/incidents/:id", async (c) => {
  const hub = hubFor(c);
  const zone = zoneOf(c);
  const incident = await hub.incident(c.req.param("id"));
  const { id, cluster, cause, confidence, status, mergedInto } = incident;
  // The link to a merged incident is as good for its survivor, and lasts no longer.
  if (mergedInto)
    return c.redirect(
      c.var.user ? `/incidents/${mergedInto}` : signedPath(tokenOf(c).secret, mergedInto, Number(c.req.query("expires")) * 1000),
    );
  const { cursor: given, ...query } = c.req.query();
  const after = checked(cursorSchema.optional(), given, "cursor");
  // The page is wanted most when something is down, so it does without history if it must.
  const timeline = await hub.timeline(id, { limit: ENTRIES_PER_PAGE, after, newestFirst: true }).catch(() => undefined);
  const next = timeline && nextCursorOf(timeline);
  const timelinePath = (cursor?: string): string => `?${new URLSearchParams({ ...query, ...(cursor && { cursor }) })}#timeline`;
  const place = policyFor(configOf(c.env).policy, cluster);
  const body = (
    <>
      <p class="facts">
        <Badge incident={incident} />
        {c.var.user ? <a href={`/clusters/${cluster}`}>{cluster}</a> : <span>{cluster}</span>}
        <span>{cause}</span>
        <span>confidence: {confidence}</span>
        <a href="#timeline">Timeline ↓</a>
      </p>
      <h1>{headingOf(incident)}</h1>
      <Withheld incident={incident} />
      {mayWrite(c) && !incident.withheld && <Actions incident={incident} />}
      {!c.var.user && status === "open" && <a href={`/sign-in?next=/incidents/${id}`}>Sign in to acknowledge it</a>}
      <Facts incident={incident} zone={zone} place={place} />
      <Next incident={incident} place={place} />
      <Chain incident={incident} />
      <KeptCommits incident={incident} zone={zone} linked={Boolean(c.var.user)} />
      <FluxError incident={incident} />
      <div id="prevention">
        {incident.advice.map((advice) => (
          <Prevention advice={advice} />
        ))}
      </div>
      <Episodes incident={incident} zone={zone} />
      <section id="timeline">
        <h2>Timeline</h2>
        {next && <a href={timelinePath(next)}>Earlier entries</a>}
        {timeline ? <Timeline entries={timeline.items.toReversed()} zone={zone} /> : <p>History cannot be read just now.</p>}
        {after && <a href={timelinePath()}>The latest entries</a>}
      </section>
    </>
  );
  return page(c, `${cluster}: ${headingOf(incident)}`, body);
});
