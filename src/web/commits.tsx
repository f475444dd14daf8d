import { type Context, Hono } from "hono";
import type { JSX } from "hono/jsx/jsx-runtime";
import * as z from "zod";
import { hubFor } from "../api/access.ts";
import { commitsOf, fleetOf } from "../api/commits.ts";
import { baseUrlOf } from "../api/http.ts";
import { cursorSchema, nextCursorOf } from "../api/paging.ts";
import { policyFor } from "../config.ts";
import { ObjectFailure } from "../durable/remote.ts";
import { type ClusterCommit, shaOf, shaSchema } from "../incident/commit.ts";
import type { Incident } from "../incident/incident.ts";
import { Problem } from "../incident/problem.ts";
import { counted, listed } from "../incident/words.ts";
import { commitName, fleetTitle, whyUnseen } from "../wording/commit.ts";
import { configOf } from "../worker-config.ts";
import { NoClusters } from "./clusters/card.tsx";
import { CommitCard } from "./commit-card.tsx";
import { Choice, Field, readForm, valuesOf } from "./form.tsx";
import { headingOf } from "./incident/card.tsx";
import { page, type WebEnv, zoneOf } from "./layout.tsx";
import { Time } from "./time.tsx";

const PER_PAGE = 30;

/** With no cluster chosen, the latest commits of this many are shown together. */
const MAX_MERGED = 20;

/** Each of these is a call to the Hub. Further incidents are shown by their ids. */
const MAX_TITLED = 10;

/** The commits that an incident kept back, for its page. Somebody with only a signed link cannot follow a link to Commits. */
export function KeptCommits({
  incident,
  zone,
  linked,
}: {
  incident: Incident;
  zone: string;
  linked: boolean;
}): JSX.Element | null {
  const { cluster, keptCommits } = incident;
  if (!keptCommits) return null;
  const { count, commits } = keptCommits;
  return (
    <section id="commits">
      <h2>{counted(count, "commit")} kept back</h2>
      {count > commits.length && <p class="soft">These are the latest {commits.length}.</p>}
      <ul>
        {commits.map((commit) => (
          <li>
            {linked ? (
              <a href={`/commits?${new URLSearchParams({ cluster, sha: shaOf(commit) })}`}>{commitName(commit)}</a>
            ) : (
              commitName(commit)
            )}
            , arrived <Time at={commit.arrivedAt} zone={zone} />
          </li>
        ))}
      </ul>
    </section>
  );
}

interface Found {
  answers: ClusterCommit[];
  cursor?: string | null;
}

/** One cluster's commits, page after page, or the latest of several clusters'. A cluster that has none, or may lack some, says why. */
async function latestOf(c: Context, names: string[], after: string | undefined): Promise<Found> {
  const read = async (cluster: string): Promise<Found> => {
    const page = await commitsOf(c, cluster, { limit: PER_PAGE, after });
    const note = page.doubt ? [{ cluster, commit: null, doubt: page.doubt }] : [];
    return { answers: [...note, ...page.items.map((commit) => ({ cluster, commit }))], cursor: nextCursorOf(page) };
  };
  if (names.length === 1) return read(String(names));
  const failed = (cluster: string, error: unknown): Found => {
    if (error instanceof ObjectFailure) return { answers: [{ cluster, commit: null, error: error.message }] };
    throw error;
  };
  const pages = await Promise.all(names.map((cluster) => read(cluster).catch((error) => failed(cluster, error))));
  const all = pages.flatMap(({ answers }) => answers);
  const timeOf = ({ commit }: ClusterCommit): number => Date.parse(commit?.arrivedAt ?? "");
  const commits = all.filter(({ commit }) => commit).sort((a, b) => timeOf(b) - timeOf(a));
  return { answers: [...commits.slice(0, PER_PAGE), ...all.filter(({ commit }) => !commit)] };
}

export const commitsPage = new Hono<WebEnv>();

commitsPage.get("/commits", async (c) => {
  const hub = hubFor(c);
  const names = await hub.clusterNames();
  if (names.length === 0) return page(c, "Commits", [<h1>Is my commit live?</h1>, <NoClusters url={baseUrlOf(c)} />]);
  const values = await valuesOf(c);
  const known = z
    .string()
    .toLowerCase()
    .refine((name) => names.includes(name), "must be one of the known clusters");
  const { data, errors } = readForm(
    z.object({ cluster: known.optional(), sha: shaSchema.optional(), cursor: cursorSchema.optional() }),
    values,
  );
  const listedNames = data?.cluster ? [data.cluster] : names.slice(0, MAX_MERGED);
  let found: Found = { answers: [] };
  try {
    if (data) found = data.sha ? { answers: await fleetOf(c, data.sha, data) } : await latestOf(c, listedNames, data.cursor);
  } catch (error) {
    if (!(error instanceof Problem && error.status === 400)) throw error;
    errors.sha = error.message;
  }
  const { answers, cursor } = found;
  const ids = [...new Set(answers.flatMap(({ commit }) => commit?.heldBy ?? []))].slice(0, MAX_TITLED);
  const incidents = await Promise.all(ids.map((id) => hub.incident(id).catch(() => [])));
  const titles = new Map(incidents.flat().map((incident) => [incident.id, headingOf(incident)]));
  const { policy } = configOf(c.env);
  const body = (
    <>
      <h1>Is my commit live?</h1>
      <form class="fields" id="commit-search" method="get" action="/commits" data-kept>
        <Choice label="Cluster" name="cluster" form={{ values, errors }} options={names} />
        <Field label="SHA" name="sha" form={{ values, errors }} placeholder="d52f5f8" />
        <button type="submit">Show</button>
      </form>
      {data?.sha && answers.length > 1 && <h2>{fleetTitle(data.sha, answers)}</h2>}
      <ul class="cards">
        {answers.map(({ cluster, commit, ...unseen }) =>
          commit ? (
            <CommitCard cluster={cluster} commit={commit} titles={titles} zone={zoneOf(c)} place={policyFor(policy, cluster)} />
          ) : (
            <li class="card" id={`unseen-${cluster}`}>
              <strong class="title">{data?.sha && !unseen.error ? `Not seen in ${cluster}` : cluster}</strong>
              <p class="soft">{whyUnseen(unseen)}</p>
            </li>
          ),
        )}
      </ul>
      {cursor && <a href={`?${new URLSearchParams({ cluster: String(listedNames), cursor })}`}>Older commits</a>}
      {data && !data.sha && listedNames.length > 1 && (
        <p class="soft">These are the latest of {listed(listedNames, 5)}. Choose a cluster to see all of its commits.</p>
      )}
    </>
  );
  return page(c, data?.cluster ? `Commits in ${data.cluster}` : "Commits", body, Object.keys(errors).length > 0 ? 400 : 200);
});
