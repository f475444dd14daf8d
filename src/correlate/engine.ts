import type { Input } from "../flux/recording.ts";
import { earliest } from "../incident/time.ts";
import { type Change, closedText } from "../incident/timeline.ts";
import { audit } from "./audit.ts";
import { closeIncident, forgetCluster } from "./close.ts";
import { type Coverage, coverageOf } from "./coverage.ts";
import { type EngineOptions, Ledger } from "./ledger.ts";
import { concludeStep } from "./merge.ts";
import { onEvent } from "./on-event.ts";
import { onSnapshot } from "./on-snapshot.ts";
import { checkSilence } from "./silence.ts";
import { sweepWaiters } from "./sweep.ts";
import { timelineOf } from "./timeline.ts";
import { viewOf } from "./view.ts";

export const MAX_CHANGES = 50;

/** When the engine next has work: `wakeAt` for `tick`, and at once for `changes` if `changed`. */
export interface Outlook {
  wakeAt: number | undefined;
  changed: boolean;
}

/**
 * Folds one cluster's inputs into incidents. It does no I/O and reads no clock, and all its state is in the rows,
 * so a new engine on the same rows goes on where the last one stopped.
 */
export class Engine {
  readonly #options: EngineOptions;

  constructor(options: EngineOptions) {
    this.#options = options;
  }

  #step(now: number, work: (ledger: Ledger) => void): Outlook {
    const ledger = new Ledger(this.#options, now);
    work(ledger);
    concludeStep(ledger);
    ledger.flush();
    const { sweepAt, auditAt, silenceAt, unpublished = false } = ledger.state;
    return { wakeAt: earliest(sweepAt, auditAt, silenceAt), changed: unpublished };
  }

  ingest(input: Input, now: number): Outlook {
    return this.#step(now, (ledger) =>
      input.type === "event" ? onEvent(ledger, input.event) : onSnapshot(ledger, input.snapshot),
    );
  }

  outlook(now: number): Outlook {
    return this.#step(now, () => {});
  }

  /** Does whatever has come due. */
  tick(now: number): Outlook {
    return this.#step(now, (ledger) => {
      const { state } = ledger;
      const due = (at: number | undefined): boolean => at !== undefined && at <= now;
      if (due(state.silenceAt)) checkSilence(ledger);
      if (due(state.auditAt)) audit(ledger);
      concludeStep(ledger);
      if (due(state.sweepAt)) sweepWaiters(ledger);
      concludeStep(ledger);
      // An incident that the sweep opened gets its waiters before anybody sees it.
      if (state.sweepAll && state.sweepAt !== undefined && state.sweepAt <= now + 1000) sweepWaiters(ledger);
    });
  }

  /** The incidents that have changed since they were last delivered, as they stand now. */
  changes(now: number): Change[] {
    const ledger = new Ledger(this.#options, now);
    return ledger.incidents.all(ledger.set("outbox").keys(MAX_CHANGES)).map((incident) => {
      const delivered = ledger.delivered.get(incident.id) ?? 0;
      ledger.delivered.put(incident.id, delivered);
      const entries = timelineOf(ledger, incident.id).values();
      return {
        incident: viewOf(ledger, incident),
        entries: entries.filter(({ version }) => version > delivered).map(({ entry }) => entry),
      };
    });
  }

  markDelivered(changes: Change[], now: number): Outlook {
    return this.#step(now, (ledger) => {
      for (const { id, version } of changes.map(({ incident }) => incident)) {
        ledger.delivered.put(id, version);
        if (ledger.incidents.get(id)?.version === version) ledger.set("outbox").delete(id);
      }
      ledger.state.unpublished = ledger.set("outbox").keys(1).length > 0 || undefined;
    });
  }

  /** Has every open incident published again, after the ignore rules have changed. */
  republish(now: number): void {
    this.#step(now, (ledger) => {
      for (const incident of ledger.openIncidents()) ledger.touch(incident);
    });
  }

  /** Closes an incident at a person's word. Says whether it was open. */
  close(id: string, by: string, reason: string | undefined, now: number): boolean {
    let found = false;
    this.#step(now, (ledger) => {
      const incident = ledger.openIncident(id);
      found = incident !== undefined;
      if (incident) closeIncident(ledger, incident, by, closedText(by, reason));
    });
    return found;
  }

  /** Gives the number of incidents that it closed. */
  forget(by: string, now: number): number {
    let closed = 0;
    this.#step(now, (ledger) => {
      closed = forgetCluster(ledger, by);
    });
    return closed;
  }

  coverage(now: number): Coverage {
    return coverageOf(new Ledger(this.#options, now));
  }
}
