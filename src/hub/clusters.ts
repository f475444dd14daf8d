import { type ClusterStatus, clusterOf } from "../cluster/cluster.ts";
import { ObjectFailure } from "../durable/remote.ts";
import { type ClusterChoice, isChosen, type Page, type Paging, pageOf } from "../history/history.ts";
import type { Check } from "../incident/check.ts";
import { Problem } from "../incident/problem.ts";
import { iso } from "../incident/time.ts";
import { Table } from "../rows/rows.ts";
import { type ClusterReport, clusterChecks, hasError, statusWithin, UNHEARD } from "./cluster-checks.ts";
import { ClusterFaults, damagedCluster } from "./faults.ts";
import type { HubParts } from "./parts.ts";
import { type Refusal, Refusals } from "./refusals.ts";
import { WrongSignatures } from "./wrong-signatures.ts";

/** Each report is one call to a cluster's object. */
const MAX_UNHEARD_REPORTS = 40;

/** The clusters that have spoken, the names under which something was refused, and what is wrong with each. */
export class Roster {
  readonly refusals: Refusals;
  readonly faults: ClusterFaults;
  readonly #parts: HubParts;
  readonly #known: Table<1>;
  readonly #wrongSignatures: WrongSignatures;
  #lastProbed = "";

  constructor(parts: HubParts) {
    this.refusals = new Refusals(parts);
    this.faults = new ClusterFaults(parts);
    this.#parts = parts;
    this.#known = new Table(parts.rows, "clusters");
    this.#wrongSignatures = new WrongSignatures(parts);
  }

  /** Those that have spoken. */
  names(): string[] {
    return this.#known.keys();
  }

  has(name: string): boolean {
    return Boolean(this.#known.get(name) ?? this.#wrongSignatures.lastAt(name) ?? this.refusals.of(name).at(0));
  }

  add(name: string): void {
    this.#known.put(name, 1);
  }

  remove(name: string): void {
    for (const table of [this.#known, this.#wrongSignatures, this.refusals, this.faults]) table.delete(name);
  }

  noteRefusals(refusals: Refusal[]): void {
    const known = new Set(this.names());
    for (const { cluster, input, status, lastAt, namespaces = [] } of this.refusals.add(refusals, known))
      if (cluster && status === 401) this.#wrongSignatures.note(cluster, { input, at: lastAt, namespaces }, known.has(cluster));
  }

  refusalChecks(unreported: Refusal[], sees: (cluster: string) => boolean): Promise<Check[]> {
    return this.refusals.checks(unreported, sees, async (name) => (await this.#statusOf(name))?.coverage);
  }

  /** Nothing, if the cluster's store cannot be read. */
  async #statusOf(name: string): Promise<ClusterStatus | undefined> {
    if (!this.#known.get(name)) return UNHEARD;
    try {
      const status = await clusterOf(this.#parts.env, name).status();
      this.faults.storeWasRead(name);
      return status;
    } catch (error) {
      if (!(error instanceof ObjectFailure)) throw error;
      if (!this.faults.current().some(([cluster, { kind }]) => cluster === name && kind === "store"))
        this.faults.note(name, "store");
      return undefined;
    }
  }

  /** Reads the store of the next cluster in turn, and of one that could not be read, so that neither damage nor its end goes unseen. */
  async probe(): Promise<void> {
    const names = this.names();
    this.#lastProbed = names.find((name) => name > this.#lastProbed) ?? names[0] ?? "";
    const [damaged = this.#lastProbed] = this.faults.current().find(([, { kind }]) => kind === "store") ?? [];
    for (const name of new Set([this.#lastProbed, damaged])) await this.#statusOf(name);
  }

  /** Asks a cluster what it has been sent. The cures name `url` as Holdup's address. */
  async reportOf(name: string, url: string, { namespaces }: ClusterChoice = {}): Promise<ClusterReport> {
    const { config, records, now } = this.#parts;
    if (!this.has(name)) throw new Problem(`There is no cluster ${name}`, 404);
    const whole = await this.#statusOf(name);
    const status = whole && statusWithin(namespaces, whole);
    const { coverage, agent } = status ?? UNHEARD;
    const { heardIn, ...shown } = coverage;
    const wrong = this.#wrongSignatures.of(name, coverage, namespaces);
    const refused = this.refusals
      .of(name)
      .filter(({ input, lastAt }) => input === "snapshots" && !(Date.parse(coverage.lastSnapshotAt ?? "") > lastAt));
    const snapshotsRefused = refused.sort((a, b) => b.lastAt - a.lastAt)[0]?.detail ?? null;
    const examined = { name, url, wrong, snapshotsRefused, setting: config.ingestKeySetting(name) };
    const checks = status ? clusterChecks({ ...status, ...examined }, now()) : [damagedCluster(name)];
    const refusedAt = this.#wrongSignatures.lastAt(name);
    if (!namespaces && !hasError(checks)) this.#wrongSignatures.markCured(name);
    return {
      name,
      ...shown,
      ...(namespaces && { openIncidents: records.open({ cluster: name, namespaces }).length }),
      isKnown: this.#known.get(name) !== undefined,
      agentVersion: agent?.agentVersion ?? null,
      lastRefusedAt: refusedAt ? iso(refusedAt) : null,
      snapshotsRefused: snapshotsRefused && `Holdup refuses the snapshots of ${name}: ${snapshotsRefused}`,
      checks,
    };
  }

  async report({ limit, after = "" }: Paging, url: string, choice: ClusterChoice): Promise<Page<ClusterReport>> {
    const names = [...new Set([...this.names(), ...this.#wrongSignatures.names()])]
      .filter((name) => name > after && isChosen(choice, name))
      .sort();
    const page = pageOf(names, limit, (name) => name);
    return { ...page, items: await Promise.all(page.items.map((name) => this.reportOf(name, url, choice))) };
  }

  /** The clusters that Holdup does not hear: refused or silent. Known ones come first, so that no stranger can crowd them out. */
  async unheard(url: string, choice: ClusterChoice): Promise<ClusterReport[]> {
    const silent = this.#parts.records.open().flatMap(({ cause, cluster }) => (cause === "cluster-silent" ? cluster : []));
    const names = [...new Set([...this.#wrongSignatures.uncuredNames(), ...silent])]
      .filter((name) => this.has(name) && isChosen(choice, name))
      .sort((a, b) => (this.#known.get(b) ?? 0) - (this.#known.get(a) ?? 0))
      .slice(0, MAX_UNHEARD_REPORTS);
    const reports = await Promise.all(names.map((name) => this.reportOf(name, url, choice)));
    return reports.filter(({ checks }) => hasError(checks));
  }
}
