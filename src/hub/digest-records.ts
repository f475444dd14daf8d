import type { DigestNews } from "../cluster/digest-news.ts";
import type { Digest } from "../digest/digest.ts";
import type { Period } from "../digest/week.ts";
import { type ClusterChoice, isChosen } from "../history/history.ts";
import type { CommitSummary } from "../incident/commit.ts";
import { type HazardNote, hazardKey, worstHazard } from "../incident/hazard.ts";
import { DAY_MS } from "../incident/time.ts";
import { type Rows, Table } from "../rows/rows.ts";

type Hazard = NonNullable<Digest["hazard"]>;

const keyOf = (hazard: Hazard): string => `${hazard.cluster}/${hazardKey(hazard)}`;

/** What the digest needs beside incidents: how each cluster's commits fared on each day, and its leading hazards. */
export class DigestRecords {
  readonly #rows: Rows;
  readonly #days: Table<1>;
  readonly #joined: Table<number>;
  readonly #hazards: Table<HazardNote[]>;
  /** The hazards that a posted digest has named. */
  readonly #named: Table<{ week: string; at: number; hazard: Hazard }>;

  constructor(rows: Rows) {
    this.#rows = rows;
    this.#days = new Table(rows, "commit-days");
    this.#joined = new Table(rows, "joined");
    this.#hazards = new Table(rows, "hazards");
    this.#named = new Table(rows, "named-hazards");
  }

  #commitsOn(day: string): Table<CommitSummary[]> {
    return new Table(this.#rows, `commits:${day}`);
  }

  accept(cluster: string, { days, hazards, joinedAt }: DigestNews): void {
    if (joinedAt && !this.#joined.get(cluster)) this.#joined.put(cluster, joinedAt);
    for (const [day, commits] of days) {
      this.#days.put(day, 1);
      this.#commitsOn(day).put(cluster, commits);
    }
    if (hazards?.length) this.#hazards.put(cluster, hazards);
    else if (hazards) this.#hazards.delete(cluster);
  }

  /** When the first of these clusters first spoke. One that spoke before such times were kept counts as always there. */
  firstJoined(clusters: string[]): number {
    return clusters.reduce((first, cluster) => Math.min(first, this.#joined.get(cluster) ?? 0), Number.POSITIVE_INFINITY);
  }

  /** The days that have commits, oldest first. */
  days(): string[] {
    return this.#days.keys();
  }

  ofDay(day: string): [cluster: string, commits: CommitSummary[]][] {
    return this.#commitsOn(day).entries();
  }

  /** The commits of every day that touches a period. */
  commits({ from, to }: Period, choice: ClusterChoice): CommitSummary[] {
    return this.days()
      .filter((day) => Date.parse(day) + DAY_MS > from && Date.parse(day) < to)
      .flatMap((day) => this.ofDay(day))
      .flatMap(([cluster, commits]) => (isChosen(choice, cluster) ? commits : []));
  }

  /** The hazard that a week's posted digest named. */
  hazardOf(week: string, choice: ClusterChoice): Hazard | undefined {
    return this.#named.values().find((each) => each.week === week && isChosen(choice, each.hazard.cluster))?.hazard;
  }

  /** Today's worst hazard, of those that no digest has named. */
  unnamedHazard(choice: ClusterChoice): Hazard | undefined {
    const chosen = this.#hazards.entries().filter(([cluster]) => isChosen(choice, cluster));
    return worstHazard(chosen, (hazard) => this.#named.get(keyOf(hazard)) !== undefined);
  }

  markNamed(week: string, hazard: Hazard, at: number): void {
    this.#named.put(keyOf(hazard), { week, at, hazard });
  }

  /** A hazard that still stands stays marked, so that it is not named again. */
  dropBefore(time: number): void {
    for (const day of this.#days.keys().filter((each) => Date.parse(each) + DAY_MS < time)) {
      this.#commitsOn(day).clear();
      this.#days.delete(day);
    }
    for (const [key, { at, hazard }] of this.#named.entries()) {
      const stands = this.#hazards.get(hazard.cluster)?.some((note) => hazardKey(note) === hazardKey(hazard));
      if (at < time && !stands) this.#named.delete(key);
    }
  }
}
