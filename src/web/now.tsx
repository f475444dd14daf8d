import { Hono } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import { hubFor, tokenOf } from "../api/access.ts";
import { baseUrlOf } from "../api/http.ts";
import { unreportedRefusals } from "../api/refusals.ts";
import type { ClusterReport } from "../api/schemas.ts";
import { counted } from "../incident/words.ts";
import { Checks, NoClusters } from "./clusters/card.tsx";
import { IncidentCards } from "./incident/card.tsx";
import { page, type WebEnv, zoneOf } from "./layout.tsx";
import { Empty } from "./parts.tsx";

const MAX_SHOWN_IN_CLUSTER = 100;

/** One line for each, so that the incidents stay in sight. The cure is on the cluster's own page. */
function Unheard({ reports }: { reports: ClusterReport[] }): JSX.Element {
  return (
    <section class="card bad" id="unheard">
      <h2>Holdup may miss what is held up in {counted(reports.length, "cluster")}</h2>
      <ul>
        {reports.map(({ name, checks }) => (
          <li id={`unheard-${name}`}>
            <a href={`/clusters/${name}`}>{name}</a>:{" "}
            {checks.flatMap(({ level, text }) => (level === "error" ? text : [])).join(" ")}
          </li>
        ))}
      </ul>
    </section>
  );
}

export const nowPage = new Hono<WebEnv>();

nowPage.get("/", async (c) => {
  const hub = hubFor(c);
  const [url, zone] = [baseUrlOf(c), zoneOf(c)];
  const [open, unheard, faults, known] = await Promise.all([
    hub.openIncidents(),
    hub.unheardClusters(url),
    hub.troubles(unreportedRefusals()),
    hub.clusterNames(),
  ]);
  const byCluster = Map.groupBy(
    open.toSorted((a, b) => b.heldCount - a.heldCount),
    ({ cluster }) => cluster,
  );
  const nothingSeen = open.length + unheard.length + faults.length === 0;
  const body = (
    <>
      <h1>What is held up now</h1>
      {faults.length > 0 && (
        <section class="card bad" id="faults">
          <h2>Holdup is unwell, and may miss what is held up</h2>
          <Checks checks={faults} />
        </section>
      )}
      {unheard.length > 0 && <Unheard reports={unheard} />}
      {nothingSeen && known.length === 0 && <NoClusters url={url} />}
      {nothingSeen && known.length > 0 && (
        <Empty title={`Nothing is held up${tokenOf(c).namespaces ? " in your namespaces" : ""}`}>
          <p>
            See what happened before in <a href="/history">History</a>, or what each cluster sends in{" "}
            <a href="/clusters">Clusters</a>.
          </p>
        </Empty>
      )}
      {[...byCluster].map(([cluster, incidents]) => (
        <section id={`in-${cluster}`}>
          <h2>
            {cluster} <span class="soft">{counted(incidents.length, "incident")}</span>
          </h2>
          <IncidentCards incidents={incidents.slice(0, MAX_SHOWN_IN_CLUSTER)} zone={zone} />
          {incidents.length > MAX_SHOWN_IN_CLUSTER && <a href={`/history?status=open&cluster=${cluster}`}>See them all</a>}
        </section>
      ))}
    </>
  );
  const troubles = [
    faults.length > 0 && "Holdup is unwell",
    open.length > 0 && counted(open.length, "open incident"),
    unheard.length > 0 && `${counted(unheard.length, "cluster")} not heard`,
  ];
  return page(c, troubles.filter(Boolean).join(", ") || "Now", body);
});
