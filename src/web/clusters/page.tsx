import { Hono } from "hono";
import { clusterFor, hubFor, tokenOf } from "../../api/access.ts";
import { checksOf } from "../../api/checks.ts";
import { baseUrlOf } from "../../api/http.ts";
import { cursorSchema, nextCursorOf } from "../../api/paging.ts";
import { CLUSTERS_PER_PAGE } from "../../api/service.ts";
import type { Remote } from "../../durable/remote.ts";
import type { Page } from "../../history/history.ts";
import type { ClusterReport } from "../../hub/cluster-checks.ts";
import type { Hub } from "../../hub/hub.ts";
import { checked } from "../../incident/problem.ts";
import { iso } from "../../incident/time.ts";
import { Hazards } from "../hazards.tsx";
import { IncidentCards } from "../incident/card.tsx";
import { page, type WebEnv, zoneOf } from "../layout.tsx";
import { isRefresh } from "../notice.ts";
import { Time } from "../time.tsx";
import { Checks, ClusterCards, ClusterFacts, NoClusters } from "./card.tsx";

/** Cloudflare's free plan allows a request 50 calls, and each of these brings CLUSTERS_PER_PAGE reports. */
const MAX_CALLS = 25;

/** The reports of all clusters, so that the worst lead whatever their names. */
async function reportsAfter(
  hub: Remote<Hub>,
  after: string | undefined,
  url: string,
  calls = MAX_CALLS,
): Promise<Page<ClusterReport>> {
  const first = await hub.clusters({ limit: CLUSTERS_PER_PAGE, after }, url);
  if (!first.after || calls === 1) return first;
  const rest = await reportsAfter(hub, first.after, url, calls - 1);
  return { ...rest, items: [...first.items, ...rest.items] };
}

export const clustersPage = new Hono<WebEnv>();

clustersPage.get("/clusters", async (c) => {
  const hub = hubFor(c);
  const [url, zone] = [baseUrlOf(c), zoneOf(c)];
  const after = checked(cursorSchema.optional(), c.req.query("cursor"), "cursor");
  const [found, checks] = await Promise.all([
    reportsAfter(hub, after, url),
    // These call the destinations and the store, so a page that stays open does not repeat them.
    isRefresh(c) ? [] : checksOf(c),
  ]);
  const [reports, next] = [found.items, nextCursorOf(found)];
  const body = (
    <>
      <h1>Clusters</h1>
      <div id="service-error" data-kept>
        {checks.some(({ level }) => level === "error") && (
          <p class="notice card bad">
            <a href="#service">The service itself</a> has an error.
          </p>
        )}
      </div>
      {reports.length === 0 && <NoClusters url={url} />}
      <ClusterCards reports={reports} zone={zone} />
      {next && <a href={`/clusters?cursor=${next}`}>More clusters</a>}
      <section id="service" data-kept>
        <h2>
          The service{" "}
          <span class="soft">
            as of <Time at={iso(Date.now())} zone={zone} />
          </span>
        </h2>
        <Checks checks={checks} />
      </section>
    </>
  );
  return page(c, "Clusters", body);
});

clustersPage.get("/clusters/:cluster", async (c) => {
  const hub = hubFor(c);
  const zone = zoneOf(c);
  const [report, open] = await Promise.all([hub.cluster(c.req.param("cluster"), baseUrlOf(c)), hub.openIncidents()]);
  const { name, lastHeardAt } = report;
  const incidents = open.filter(({ cluster }) => cluster === name);
  const body = (
    <>
      <h1>Cluster {name}</h1>
      <ClusterFacts report={report} zone={zone} />
      {lastHeardAt && (
        <p class="facts">
          <a href={`/commits?cluster=${name}`}>Its commits</a>
          <a href={`/history?cluster=${name}`}>Its history</a>
          <a href={`/digest?cluster=${name}`}>Its digest</a>
        </p>
      )}
      {incidents.length > 0 && (
        <section id="open">
          <h2>Open incidents</h2>
          <IncidentCards incidents={incidents} zone={zone} />
        </section>
      )}
      {lastHeardAt && (
        <Hazards
          cluster={name}
          url={baseUrlOf(c)}
          refusal={report.snapshotsRefused}
          isPartial={Boolean(tokenOf(c).namespaces)}
          report={await clusterFor(c, name).hazards()}
        />
      )}
    </>
  );
  return page(c, `Cluster ${name}`, body);
});
