import type { JSX } from "hono/jsx/jsx-runtime";
import type { Digest } from "../../digest/digest.ts";
import { counted } from "../../incident/words.ts";
import {
  coverageSentence,
  deliverySentence,
  isEventful,
  notPostedLabel,
  totalsTrend,
  wideChangeOf,
} from "../../wording/digest.ts";
import { minutesLabel } from "../../wording/digest-rows.ts";
import { Empty } from "../parts.tsx";
import { FollowUp } from "./follow-up.tsx";
import { Ranking } from "./ranking.tsx";
import { Weeks } from "./weeks.tsx";

/** What a week without incidents is called, by how much of it Holdup has a record of. */
const WITHOUT_INCIDENTS: Record<Digest["coverage"], string> = {
  whole: "A quiet week",
  partial: "No incidents on record",
  none: "No record",
  future: "Still to come",
};

function Totals({ digest, isSplit }: { digest: Digest; isSplit: boolean }): JSX.Element {
  const { totals, suffered } = digest;
  const { incidents, episodes, flakes, muted, silenced, blips } = totals;
  const cost = (word: string, figures: Pick<Digest, "totals" | "previous">): string[] => {
    const trend = figures.totals.blockedMinutes + figures.previous.blockedMinutes > 0 && totalsTrend(figures);
    return [minutesLabel(figures.totals.blockedMinutes), [word, trend].filter(Boolean).join(", ")];
  };
  const figures = [
    ...(isSplit ? [cost("caused", digest), cost("suffered", suffered)] : [cost("blocked", digest)]),
    [counted(incidents, "incident"), isSplit ? "caused" : ""],
    [counted(flakes, "flake"), `in ${counted(episodes, "episode")}`],
    [`${muted + silenced + blips} not posted`, notPostedLabel(totals)],
  ];
  return (
    <ul class="figures">
      {figures.map(([value, label]) => (
        <li>
          <strong>{value}</strong> <span class="soft">{label}</span>
        </li>
      ))}
    </ul>
  );
}

export function Report({ digest, zone }: { digest: Digest; zone: string }): JSX.Element {
  const { ranking, outages, suffered, team, coverage, hazard } = digest;
  const [caveat, delivery, wide] = [coverageSentence(digest), deliverySentence(digest), wideChangeOf(digest)];
  const isSplit = team !== null || suffered.totals.incidents > 0;
  const shared = { digest, zone };
  return (
    <>
      {isEventful(digest) ? (
        <>
          <Totals digest={digest} isSplit={isSplit} />
          <p class="soft">
            {caveat} Blocked minutes are minutes × Kustomizations held. A thin bar is the week before. A flake is an episode that
            healed by itself.
          </p>
        </>
      ) : (
        <Empty title={WITHOUT_INCIDENTS[coverage]}>
          <p>{caveat ?? "Nothing held your deploys up."}</p>
        </Empty>
      )}
      <Weeks {...shared} />
      {wide && (
        <section class="card good">
          <h2>One change for several roots</h2>
          <p>
            It would have saved {minutesLabel(wide.savedMinutes)} in {wide.cluster}:{" "}
            <a href={`/incidents/${wide.incident}#prevention`}>{wide.summary}</a>
          </p>
        </section>
      )}
      <Ranking
        id="ranking"
        title={isSplit ? "What you caused" : "Roots, by the delivery time that they cost"}
        rows={ranking}
        {...shared}
      />
      <Ranking id="outages" title="Outages of shared things" rows={outages} {...shared} />
      <Ranking id="suffered" title="What you suffered, counting only your Kustomizations" rows={suffered.ranking} {...shared} />
      <FollowUp {...shared} />
      {delivery && coverage !== "future" && (
        <section>
          <h2>Delivery{isSplit && ", of all teams"}</h2>
          <p>{delivery}</p>
        </section>
      )}
      {hazard && (
        <section class="card warn">
          <h2>The worst hazard not named before</h2>
          <p>
            In <a href={`/clusters/${hazard.cluster}`}>{hazard.cluster}</a>: {hazard.summary}
          </p>
        </section>
      )}
    </>
  );
}
