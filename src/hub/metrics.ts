import { type Rows, Table } from "../rows/rows.ts";

type Labels = Record<string, string>;

export type Sample = [labels: Labels, value: number];

const COUNTERS = {
  holdup_episodes_total: "Episodes that have begun",
  holdup_slack_calls_total: "Calls to Slack, by method and result",
  holdup_destination_calls_total: "Calls to the other destinations, by method and result",
  holdup_repository_calls_total: "Calls to each repository's host, for statuses or comments, by result",
  holdup_history_failures_total: "Writes to history that failed",
};

const LIVE_SECONDS = "holdup_commit_live_seconds";
const LIVE_BUCKETS = [15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 4 * 3600, 24 * 3600, Number.POSITIVE_INFINITY];

/** The times that one cluster's commits took to go live. `counts` has those up to each of LIVE_BUCKETS. */
interface Histogram {
  counts: number[];
  sum: number;
}

/** A label is a name, a cause, a version or an error code. Nothing else of it is let through. */
function series(name: string, labels: Labels): string {
  const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value.replace(/[^\w.+-]/g, "_")}"`);
  return pairs.length > 0 ? `${name}{${pairs.join(",")}}` : name;
}

function linesOf(name: string, type: string, help: string, samples: [series: string, value: number][]): string {
  return [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...samples.map((sample) => sample.join(" ")), ""].join("\n");
}

/** One metric, in Prometheus's text format. */
export function family(name: string, type: "gauge" | "counter", help: string, samples: Sample[]): string {
  return linesOf(
    name,
    type,
    help,
    samples.map(([labels, value]) => [series(name, labels), value]),
  );
}

/** What is counted. It is kept in rows, since an idle object is evicted. */
export class Metrics {
  readonly #counters: Table<number>;
  readonly #liveTimes: Table<Histogram>;

  constructor(rows: Rows) {
    this.#counters = new Table(rows, "counters");
    this.#liveTimes = new Table(rows, "live-times");
  }

  count(name: keyof typeof COUNTERS, labels: Labels = {}): void {
    const key = series(name, labels);
    this.#counters.put(key, (this.#counters.get(key) ?? 0) + 1);
  }

  commitWentLive(cluster: string, seconds: number): void {
    const { counts = [], sum = 0 } = this.#liveTimes.get(cluster) ?? {};
    const raised = LIVE_BUCKETS.map((most, index) => (counts[index] ?? 0) + Number(seconds <= most));
    this.#liveTimes.put(cluster, { counts: raised, sum: sum + seconds });
  }

  /** Each cluster's histogram starts at zero, so that Prometheus sees its first commit as an increase. */
  #liveSamples(cluster: string): [string, number][] {
    const { counts = [], sum = 0 } = this.#liveTimes.get(cluster) ?? {};
    const buckets = LIVE_BUCKETS.map((most, index): [string, number] => [
      series(`${LIVE_SECONDS}_bucket`, { cluster, le: Number.isFinite(most) ? String(most) : "+Inf" }),
      counts[index] ?? 0,
    ]);
    return [
      ...buckets,
      [series(`${LIVE_SECONDS}_sum`, { cluster }), sum],
      [series(`${LIVE_SECONDS}_count`, { cluster }), counts.at(-1) ?? 0],
    ];
  }

  /** In Prometheus's text format. */
  render(clusters: string[], hasSlack: boolean): string {
    const counted = this.#counters.entries();
    const counters = Object.entries(COUNTERS)
      .filter(([name]) => hasSlack || !name.includes("slack"))
      .map(([name, help]) =>
        linesOf(
          name,
          "counter",
          help,
          counted.filter(([key]) => key.startsWith(name)),
        ),
      );
    const live = clusters.flatMap((cluster) => this.#liveSamples(cluster));
    return [...counters, linesOf(LIVE_SECONDS, "histogram", "From a commit's arrival until it was live", live)].join("");
  }
}
