import { DurableObject } from "cloudflare:workers";
import { checkFormat, FORMAT } from "../incident/incident.ts";
import { Problem } from "../incident/problem.ts";
import { backoffMs, SECOND_MS } from "../incident/time.ts";
import { Unfinished } from "../incident/unfinished.ts";
import { BufferedRows } from "../rows/buffered-rows.ts";
import { type Rows, Table } from "../rows/rows.ts";
import { SqlRows } from "../rows/sql-rows.ts";
import type { Env } from "./env.ts";
import { errorText, log } from "./log.ts";
import type { Reply } from "./remote.ts";

/** An alarm that is this late may never ring. */
const OVERDUE_MS = 30 * SECOND_MS;

/** What a Durable Object lends to its service. */
export interface Host {
  env: Env;
  sql: SqlStorage;
  rows: Rows;
  now: () => number;
  /** Moves the alarm earlier, never later. */
  wake: (at: number | undefined) => void;
  /** All that `work` writes is kept, or none of it. */
  atomically: <T>(work: () => T) => T;
}

export interface Service {
  /** Does what has come due, and wakes the host for what comes next. */
  work(): Promise<void>;
}

/** What both Durable Objects are: rows, one clock, one alarm, and a service to call. */
export abstract class TimedObject extends DurableObject<Env> {
  #service: Service | undefined;
  #alarmAt: number | null = null;
  #failures = 0;

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    state.blockConcurrencyWhile(async () => {
      this.#alarmAt = await state.storage.getAlarm();
    });
  }

  protected abstract createService(host: Host): Service;

  /** The object's one clock, which the demo and the tests replace together with `schedule`. */
  protected now(): number {
    return Date.now();
  }

  protected schedule(at: number): void {
    this.ctx.storage.setAlarm(at);
  }

  /** Made on first use, so that a bad setting fails a call and not the constructor. */
  protected service(): Service {
    if (this.#service) return this.#service;
    const { storage } = this.ctx;
    const rows = new BufferedRows(new SqlRows(storage.sql), (work) => storage.transactionSync(work));
    // The format is raised before anything else is written, so that no earlier release opens what this one has touched.
    const marks = new Table<number>(rows, "store");
    checkFormat("The stored data", marks.get("format") ?? FORMAT);
    marks.put("format", FORMAT);
    this.#service = this.createService({
      env: this.env,
      sql: storage.sql,
      rows,
      now: () => this.now(),
      wake: (at) => this.#wake(at),
      atomically: (work) => {
        this.#replaceOverdueAlarm();
        return rows.atomically(work);
      },
    });
    return this.#service;
  }

  #wake(at: number | undefined): void {
    if (at === undefined) return;
    const ringsAt = Math.max(at, this.now());
    if (this.#alarmAt !== null && this.#alarmAt <= ringsAt) return;
    this.#alarmAt = ringsAt;
    this.schedule(ringsAt);
  }

  /**
   * While storage cannot be written, an alarm fails whatever its handler catches. After some minutes the platform gives it up,
   * and still reports it as set. Only a call that writes anyway sets it again, so that reads go on while the disk is full.
   */
  #replaceOverdueAlarm(): void {
    if (this.#alarmAt === null || this.now() - this.#alarmAt < OVERDUE_MS) return;
    this.#alarmAt = null;
    this.#wake(this.now());
  }

  async call(format: number, method: string, args: unknown[]): Promise<Reply> {
    try {
      // For some minutes after a deploy, a new Worker can call an object that still runs the old code.
      if (format > FORMAT) throw new Problem("Holdup is being upgraded. Try again in a moment.", 503);
      return { value: await Reflect.apply(Reflect.get(this.service(), method), this.service(), args) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { problem: { message: error.message, status: error.status }, unfinished: error instanceof Unfinished };
    }
  }

  /** Empties the store, unless its files have been set aside, and ends the object. The next call finds a new one. */
  async discard(): Promise<void> {
    if (!this.env.SET_ASIDE) {
      await this.ctx.storage.deleteAll();
      await this.ctx.storage.sync();
    }
    this.ctx.abort("It is started afresh");
  }

  /** Cloudflare retries a failed alarm only six times, so this one never fails. */
  override async alarm(): Promise<void> {
    this.#alarmAt = null;
    try {
      await this.service().work();
      this.#failures = 0;
    } catch (error) {
      log("alarm-failed", { error: errorText(error) });
      this.#wake(this.now() + backoffMs(++this.#failures));
    }
  }
}
