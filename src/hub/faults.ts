import { type Check, error } from "../incident/check.ts";
import { MINUTE_MS } from "../incident/time.ts";
import { Table } from "../rows/rows.ts";
import type { HubParts } from "./parts.ts";

/** A cluster's object tries again at least every two minutes, so a fault that is not reported for this long is over. */
const FAULT_LASTS_MS = 3 * MINUTE_MS;

/** A cluster's object fails at its timed work, or cannot be read; or the Hub fails to take what the cluster publishes. */
type Kind = "timed-work" | "store" | "publishing";

interface Fault {
  kind?: Kind;
  at: number;
  text?: string;
}

export function damagedCluster(cluster: string): Check {
  return error(
    `The store of cluster ${cluster} cannot be read, so nothing from that cluster is heard.`,
    `If the disk has room, the store is damaged. To start it afresh, and keep its history, run: holdup forget ${cluster}`,
  );
}

function checkOf(cluster: string, { kind = "timed-work", text }: Fault): Check {
  if (kind === "store") return damagedCluster(cluster);
  if (kind === "publishing")
    return error(
      `The Hub fails to take the incidents of ${cluster}, so nobody is told of them (${text}).`,
      "They wait in the cluster's store. Read Holdup's log, and report this with it.",
    );
  return error(
    `Holdup fails at its timed work for ${cluster}, so it can miss waits and recoveries there (${text}).`,
    `This is a fault in Holdup: report it with the log. To start afresh, run: holdup forget ${cluster}`,
  );
}

/** The clusters for which Holdup itself fails. */
export class ClusterFaults {
  readonly #now: () => number;
  readonly #table: Table<Fault>;

  constructor({ rows, now }: HubParts) {
    this.#now = now;
    this.#table = new Table(rows, "cluster-faults");
  }

  note(cluster: string, kind: Kind, text?: string): void {
    this.#table.put(cluster, { kind, at: this.#now(), text });
  }

  /** A store that cannot be read reports nothing by itself, so its fault lasts until this. */
  storeWasRead(cluster: string): void {
    if (this.#table.get(cluster)?.kind === "store") this.delete(cluster);
  }

  delete(cluster: string): void {
    this.#table.delete(cluster);
  }

  current(): [cluster: string, fault: Fault][] {
    return this.#table.entries().filter(([, { kind, at }]) => kind === "store" || this.#now() - at < FAULT_LASTS_MS);
  }

  checks(sees: (cluster: string) => boolean): Check[] {
    return this.current().flatMap(([cluster, fault]) => (sees(cluster) ? checkOf(cluster, fault) : []));
  }
}
