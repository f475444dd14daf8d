// The last eight weeks as columns. Sizes are attributes, since the CSP allows no inline style.

import type { JSX } from "hono/jsx/jsx-runtime";
import type { Digest } from "../../digest/digest.ts";
import { weekAt } from "../../digest/week.ts";
import { SECOND_MS } from "../../incident/time.ts";
import { span } from "../../incident/words.ts";
import { digestPath } from "../../wording/digest.ts";

type Week = Digest["weeks"][number];

interface Series {
  title: string;
  tone: "fault" | "flake" | "time";
  /** Null where there is nothing to measure. */
  value: (week: Week) => number | null;
  label: (value: number) => string;
}

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact" });
const minutes = (value: number): string => (value > 0 && value < 1 ? "<1" : COMPACT.format(Math.round(value)));

function seriesOf({ team, weeks }: Digest): Series[] {
  const isSplit = team !== null || weeks.some(({ sufferedMinutes }) => sufferedMinutes > 0);
  const all: (Series | false)[] = [
    {
      title: isSplit ? "Blocked minutes, caused" : "Blocked minutes",
      tone: "fault",
      value: (week) => week.blockedMinutes,
      label: minutes,
    },
    isSplit && { title: "Blocked minutes, suffered", tone: "flake", value: (week) => week.sufferedMinutes, label: minutes },
    {
      title: `Median time for a commit to go live${isSplit ? ", of all teams" : ""}`,
      tone: "time",
      value: (week) => week.delivery.medianSeconds,
      label: (seconds) => span(seconds * SECOND_MS),
    },
  ];
  return all.filter((series) => series !== false);
}

function Columns({ series, digest, zone }: { series: Series; digest: Digest; zone: string }): JSX.Element {
  const values = digest.weeks.map((week) => (["none", "future"].includes(week.coverage) ? null : series.value(week)));
  const most = Math.max(...values.map((value) => value ?? 0));
  return (
    <figure class="card">
      <figcaption>{series.title}</figcaption>
      <ol class="columns">
        {digest.weeks.map(({ from, coverage }, index) => {
          const [week, value = null] = [weekAt(Date.parse(from), zone), values[index]];
          const height = value ? Math.max(2, (value / most) * 100) : 0;
          return (
            <li aria-current={week === digest.week ? "true" : undefined}>
              <a href={digestPath({ ...digest, week })} aria-label={week}>
                {week.slice(-3)}
              </a>
              <svg width="100%" height="64" aria-hidden="true">
                <rect
                  class={series.tone}
                  y={`${(100 - height).toFixed(1)}%`}
                  width="100%"
                  height={`${height.toFixed(1)}%`}
                  rx="2"
                />
              </svg>
              <span>{value === null ? "–" : `${series.label(value)}${coverage === "partial" ? "*" : ""}`}</span>
            </li>
          );
        })}
      </ol>
    </figure>
  );
}

export function Weeks({ digest, zone }: { digest: Digest; zone: string }): JSX.Element | null {
  const coverages = new Set(digest.weeks.map(({ coverage }) => coverage));
  if (digest.coverage === "future" || !(coverages.has("whole") || coverages.has("partial"))) return null;
  return (
    <section id="weeks">
      <h2>{digest.weeks.length} weeks</h2>
      <div class="charts">
        {seriesOf(digest).map((series) => (
          <Columns series={series} digest={digest} zone={zone} />
        ))}
      </div>
      <p class="soft">
        A dash means no record, or no commit that went live.
        {coverages.has("partial") && " A star marks a week that the records cover only in part."}
      </p>
    </section>
  );
}
