import type { DigestNews } from "../cluster/digest-news.ts";
import type { Publisher } from "../cluster/publishing.ts";
import type { Digest } from "../digest/digest.ts";
import { weekAt } from "../digest/week.ts";
import { type Env, hubAddress } from "../durable/env.ts";
import { errorText, log } from "../durable/log.ts";
import { type Remote, remote } from "../durable/remote.ts";
import { type Host, type Service, TimedObject } from "../durable/timed-object.ts";
import type { ClusterChoice, Filter, Page, Paging, TimelinePaging } from "../history/history.ts";
import type { Check } from "../incident/check.ts";
import type { CommitNews } from "../incident/commit-news.ts";
import type { Incident } from "../incident/incident.ts";
import type { Silence } from "../incident/silence.ts";
import type { Change, Entry } from "../incident/timeline.ts";
import { titleOf } from "../wording/headline.ts";
import * as actions from "./actions.ts";
import { acceptChange, type RuleUse, ruleUsesOf } from "./changes.ts";
import type { ClusterReport } from "./cluster-checks.ts";
import { Roster } from "./clusters.ts";
import { acceptNews, type CommitDay, commitDaysOf, importCommitDays } from "./commit-days.ts";
import { sendTests } from "./destination-checks.ts";
import { forgetCluster } from "./forget.ts";
import { Health } from "./health.ts";
import { importChanges, importJob } from "./imports.ts";
import { createJobs } from "./jobs.ts";
import { digestWithin } from "./narrowed-digest.ts";
import { createParts, fromHistory, type HubParts } from "./parts.ts";
import type { Refusal } from "./refusals.ts";
import { Runner } from "./runner.ts";
import { type Session, SignOuts } from "./sign-outs.ts";
import { addSilence, endSilence, importSilences, type SilenceRequest, silenceAll, silenceOnce } from "./silences.ts";
import { watchdogJob } from "./watchdog-job.ts";

/** An act waits no longer than this for history to take it. */
const SAVE_WAIT_MS = 2000;

/** A time, or a while before now by the Hub's clock. */
export type Moment = number | { agoMs: number };

type ListRequest = Omit<Filter, "since" | "until"> & { since?: Moment; until?: Moment };

/** The Hub's part of an export. */
interface Backup {
  changes?: Change[];
  silences?: Silence[];
  commitDays?: CommitDay[];
}

/** Owns what clusters share: the destinations, history, silences and the digest. It sees incidents, never events. */
export class Hub implements Service, Publisher {
  readonly #parts: HubParts;
  readonly #runner: Runner;
  readonly #roster: Roster;
  readonly #health: Health;
  readonly #signOuts: SignOuts;

  constructor(host: Host) {
    this.#parts = createParts(host);
    this.#runner = new Runner(host, [
      ...createJobs(this.#parts),
      importJob(this.#parts),
      watchdogJob(this.#parts, () => this.#health.isWell()),
    ]);
    this.#roster = new Roster(this.#parts);
    this.#health = new Health(this.#parts, this.#roster, this.#runner);
    this.#signOuts = new SignOuts(host.rows);
    this.#runner.arm();
  }

  async work(): Promise<void> {
    this.#runner.start();
  }

  /** Ends when no call to a destination or to history is under way. */
  idle(): Promise<void> {
    return this.#runner.idle();
  }

  #change<T>(work: () => T): T {
    const result = this.#parts.atomically(work);
    this.#runner.start();
    return result;
  }

  /** A person who has just acted expects to see it in history. */
  async #saved<T>(result: T): Promise<T> {
    this.#runner.start();
    await Promise.race([this.#runner.idle("history"), new Promise((resolve) => setTimeout(resolve, SAVE_WAIT_MS))]);
    return result;
  }

  publish(cluster: string, changes: Change[], news?: DigestNews, storeId?: string, commits?: CommitNews[]): string {
    const parts = this.#parts;
    try {
      return this.#change(() => {
        const ownId = parts.records.meet(storeId, parts.now());
        this.#roster.add(cluster);
        if (news) acceptNews(parts, cluster, news);
        for (const change of changes) acceptChange(parts, change);
        parts.repositories.accept(cluster, commits);
        return ownId;
      });
    } catch (error) {
      this.#roster.faults.note(cluster, "publishing", errorText(error));
      throw error;
    }
  }

  incident(id: string): Promise<Incident> {
    return actions.findIncident(this.#parts, id);
  }

  /** From the Hub's own rows, so that it answers while DynamoDB is away. */
  openIncidents(choice: ClusterChoice = {}): Incident[] {
    return this.#parts.records.open(choice).map((incident) => ({ ...incident, affected: incident.affected.slice(0, 30) }));
  }

  list({ since, until, ...filter }: ListRequest, paging: Paging): Promise<Page<Incident>> {
    const now = this.#parts.now();
    const timeOf = (moment?: Moment): number | undefined => (typeof moment === "object" ? now - moment.agoMs : moment);
    return fromHistory(this.#parts.history.list({ ...filter, since: timeOf(since), until: timeOf(until), titleOf }, paging, now));
  }

  async timeline(id: string, paging: TimelinePaging): Promise<Page<Entry>> {
    await this.incident(id);
    return fromHistory(this.#parts.history.timeline(id, paging, this.#parts.now()));
  }

  digest(week: string | undefined, choice: ClusterChoice & { team?: string } = {}): Promise<Digest> {
    const { config, now } = this.#parts;
    return fromHistory(digestWithin(this.#parts, week ?? weekAt(now(), config.policy.timeZone, -1), choice));
  }

  commitDays(paging: Paging, choice: ClusterChoice = {}): Page<CommitDay> {
    return commitDaysOf(this.#parts, paging, choice);
  }

  /** Gives the ids of the incidents that are past their retention. */
  async import({ changes = [], silences = [], commitDays = [] }: Backup): Promise<string[]> {
    this.#parts.atomically(() => {
      importSilences(this.#parts, silences);
      importCommitDays(this.#parts, commitDays);
    });
    const expired = await importChanges(this.#parts, changes);
    this.#runner.arm();
    return expired;
  }

  async acknowledge(id: string, by: string): Promise<Incident> {
    await actions.acknowledge(this.#parts, id, by);
    return this.#saved(await this.incident(id));
  }

  async resolve(id: string, by: string, reason: string | undefined): Promise<Incident> {
    await actions.resolve(this.#parts, id, by, reason);
    return this.#saved(await this.incident(id));
  }

  async reopen(id: string, by: string): Promise<Incident> {
    await actions.reopen(this.#parts, id, by);
    return this.#saved(await this.incident(id));
  }

  /** A button of a Slack message. Slack wants its answer within 3 s, so this waits for nothing. */
  press(button: "acknowledge" | "silence", id: string, by: string, channel?: string): void {
    const act = button === "silence" ? silenceAll : actions.acknowledgeAll;
    this.#change(() => act(this.#parts, actions.sharingMessage(this.#parts, id, channel), by));
  }

  silences(): Silence[] {
    return this.#parts.notifier.silences(this.#parts.now());
  }

  addSilence(request: SilenceRequest): Promise<Silence> {
    return this.#saved(this.#parts.atomically(() => addSilence(this.#parts, request)));
  }

  silenceOnce(requests: SilenceRequest[]): Promise<void> {
    return this.#saved(this.#parts.atomically(() => silenceOnce(this.#parts, requests)));
  }

  endSilence(id: string, by: string): Promise<Silence> {
    return this.#saved(this.#parts.atomically(() => endSilence(this.#parts, id, by)));
  }

  ignoreRules(): RuleUse[] {
    return ruleUsesOf(this.#parts);
  }

  clusters(paging: Paging, url: string, choice: ClusterChoice = {}): Promise<Page<ClusterReport>> {
    return this.#roster.report(paging, url, choice);
  }

  cluster(name: string, url: string, choice: ClusterChoice = {}): Promise<ClusterReport> {
    return this.#roster.reportOf(name, url, choice);
  }

  clusterNames(): string[] {
    return this.#roster.names();
  }

  unheardClusters(url: string, choice: ClusterChoice = {}): Promise<ClusterReport[]> {
    return this.#roster.unheard(url, choice);
  }

  noteRefusals(refusals: Refusal[]): void {
    this.#parts.atomically(() => this.#roster.noteRefusals(refusals));
  }

  noteFault(cluster: string, text: string): void {
    this.#roster.faults.note(cluster, "timed-work", text);
  }

  /** Fails if the Hub's own storage cannot be written. The caller must catch that: the Hub's answer is what fails. */
  tryWriting(): void {
    this.#health.tryWriting();
  }

  isDamaged(): Promise<boolean> {
    return this.#health.isDamaged();
  }

  /** Gives the number of incidents that it closed. */
  async forget(cluster: string, by: string): Promise<number> {
    const closed = await forgetCluster(this.#parts, cluster, by, this.#roster.has(cluster));
    this.#parts.atomically(() => this.#roster.remove(cluster));
    log("forgotten", { cluster });
    return this.#saved(closed);
  }

  /** Holdup's own faults that can hide an incident. It calls no other service. */
  async troubles(unreported: Refusal[], choice: ClusterChoice = {}): Promise<Check[]> {
    return (await this.#health.ingestChecks(unreported, choice)).filter(({ level }) => level === "error");
  }

  checks(unreported: Refusal[] = [], choice: ClusterChoice = {}): Promise<Check[]> {
    return this.#health.checks(unreported, choice);
  }

  sendTests(): Promise<Check[]> {
    return sendTests(this.#parts);
  }

  metrics(unreported: Refusal[] = [], choice: ClusterChoice = {}): Promise<string> {
    return this.#health.metrics(unreported, choice);
  }

  signOut(session: Session): void {
    this.#signOuts.add(session, this.#parts.now());
  }

  isSignedOut(session: Session): boolean {
    return this.#signOuts.has(session);
  }
}

export class HubObject extends TimedObject {
  protected createService(host: Host): Service {
    return new Hub(host);
  }
}

export function hubOf(env: Env): Remote<Hub> {
  return remote(hubAddress(env));
}
