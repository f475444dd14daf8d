import { errorText } from "../durable/log.ts";
import { type ClusterChoice, isChosen } from "../history/history.ts";
import type { Check } from "../incident/check.ts";
import { Table } from "../rows/rows.ts";
import { serviceChecks } from "./checks.ts";
import type { Roster } from "./clusters.ts";
import { destinationFailures, healthGauges, incidentGauges } from "./gauges.ts";
import type { HubParts } from "./parts.ts";
import type { Refusal } from "./refusals.ts";
import { repositoryGauges } from "./repository-checks.ts";
import type { Runner } from "./runner.ts";

/** With its back-off, a job or a destination has failed this often in a row after half a minute. Fewer failures are a hiccup. */
const LASTING_FAILURES = 5;

/** What SQLite says of a damaged page, and JSON of a damaged row. */
const DAMAGE = /SQLITE_(CORRUPT|NOTADB)|SyntaxError/;

/** How the service itself is doing. `unreported` is what the Worker has refused, and has not been able to tell the Hub. */
export class Health {
  readonly #parts: HubParts;
  readonly #roster: Roster;
  readonly #runner: Runner;

  constructor(parts: HubParts, roster: Roster, runner: Runner) {
    this.#parts = parts;
    this.#roster = roster;
    this.#runner = runner;
  }

  tryWriting(): void {
    const { rows, atomically } = this.#parts;
    atomically(() => new Table(rows, "store").put("last-tried", crypto.randomUUID()));
  }

  /** Reads what every message needs, and looks for signs of damage in what has failed. */
  async isDamaged(): Promise<boolean> {
    const { config, history, records, notifier, now } = this.#parts;
    const read = async (): Promise<unknown> => [
      records.open(),
      notifier.silences(now()),
      config.dynamo ?? (await history.list({}, { limit: 1 }, now())),
    ];
    const errors = [
      await read().then(() => "", errorText),
      ...this.#runner.states().map(({ name, error }) => (config.dynamo && name === "history" ? "" : error)),
      ...this.#roster.faults.current().map(([, { kind, text }]) => (kind === "publishing" ? text : "")),
    ];
    return errors.some((text = "") => DAMAGE.test(text));
  }

  /** What keeps events from becoming incidents. It calls no other service. */
  async ingestChecks(unreported: Refusal[], choice: ClusterChoice): Promise<Check[]> {
    const sees = (cluster: string): boolean => isChosen(choice, cluster);
    return [...(await this.#roster.refusalChecks(unreported, sees)), ...this.#roster.faults.checks(sees)];
  }

  async checks(unreported: Refusal[], choice: ClusterChoice): Promise<Check[]> {
    return (await Promise.all([this.ingestChecks(unreported, choice), serviceChecks(this.#parts, this.#runner.states())])).flat();
  }

  /** Whether Holdup does its own part. A cluster that is silent, or signs wrongly, is not Holdup's fault, and is told of otherwise. */
  async isWell(unreported: Refusal[] = []): Promise<boolean> {
    await this.#roster.probe();
    const jobs = this.#runner.states().filter(({ name }) => name !== "watchdog");
    const failures = [...jobs.map(({ failures }) => failures), ...destinationFailures(this.#parts).values()];
    const isAnyGone = this.#parts.notifier.outboxes.some(({ pace }) => pace.pause?.dead);
    if (isAnyGone || failures.some((count) => count >= LASTING_FAILURES) || (await this.isDamaged())) return false;
    return (await this.ingestChecks(unreported, {})).every(({ level }) => level !== "error");
  }

  /** In Prometheus's text format. */
  async metrics(unreported: Refusal[], choice: ClusterChoice): Promise<string> {
    const { config, metrics, records } = this.#parts;
    // Nothing else is counted by namespace.
    if (choice.namespaces) return incidentGauges(records.open(choice));
    const isWell = await this.isWell(unreported);
    const clusters = this.#roster.names();
    const faulty = new Set(this.#roster.faults.current().map(([cluster]) => cluster));
    return [
      incidentGauges(records.open()),
      healthGauges(this.#parts, { isWell, clusters, faulty, jobs: this.#runner.states() }),
      repositoryGauges(this.#parts),
      metrics.render(clusters, config.slack !== undefined),
      this.#roster.refusals.metrics(unreported),
    ].join("");
  }
}
