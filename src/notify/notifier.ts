import type { Incident } from "../incident/incident.ts";
import type { Silence } from "../incident/silence.ts";
import { Table } from "../rows/rows.ts";
import type { Content } from "../wording/content.ts";
import type { Profile } from "./destination.ts";
import { RepeatOffenders } from "./offenders.ts";
import { Outbox, type OutboxOptions } from "./outbox.ts";
import { audiencesOf, routesOver, withDefaults } from "./routes.ts";
import { route } from "./routing.ts";
import { type Recipients, SLACK } from "./settings.ts";

/** A message names only a few of the affected objects. */
const MAX_KEPT_AFFECTED = 30;

export interface NotifierOptions<Described> extends Omit<OutboxOptions, "silences"> {
  destinations: Described[];
}

/** As much of an incident as a message can show. */
function abridged(incident: Incident): Incident {
  const { affected, episodes, advice } = incident;
  return {
    ...incident,
    affected: affected.slice(0, MAX_KEPT_AFFECTED),
    episodes: episodes.slice(-1),
    advice: advice.map(({ id, summary }) => ({ id, summary, detail: "" })),
  };
}

/** Routes each incident to the outboxes of its destinations, and keeps the silences that hold for them all. */
export class Notifier<Described extends Profile = Profile> {
  readonly outboxes: Outbox<Described>[];
  /** With those that have ended, until they are cleared away. */
  readonly storedSilences: Table<Silence>;
  readonly #default: Profile | undefined;
  readonly #offenders: RepeatOffenders;
  readonly #settingsFor: OutboxOptions["settingsFor"];

  constructor({ destinations, ...options }: NotifierOptions<Described>) {
    this.outboxes = destinations.map((profile) => new Outbox(profile, { ...options, silences: (now) => this.silences(now) }));
    this.storedSilences = new Table(options.rows, "silences");
    this.#offenders = new RepeatOffenders(options.rows);
    this.#settingsFor = options.settingsFor;
    this.#default = destinations.find(({ isDefault }) => isDefault);
  }

  /** Takes the present state of an incident. */
  observe(full: Incident, now: number): void {
    const { routes, timeZone } = this.#settingsFor(full.cluster);
    const applying = routesOver(withDefaults(routes, this.#default?.name ?? SLACK), full, now);
    const silences = this.silences(now);
    const state = { incident: abridged(full), timesThisWeek: this.#offenders.count(full, now, timeZone) };
    for (const { threads, profile } of this.outboxes) {
      const stages = applying.map(({ at, routes }) => ({ at, audiences: audiencesOf(full, routes, profile) }));
      route({ ...state, stages }, { threads, profile, silences, now });
    }
  }

  knows(id: string): boolean {
    return this.outboxes.some(({ threads }) => threads.of(id).size > 0 || threads.tables.rerouteAt.get(id));
  }

  /** The incidents that share a message with this one where messages have buttons, itself included. */
  sharingMessage(id: string, channel?: string): string[] {
    const { threads } = this.outboxes.find(({ profile }) => profile.name === SLACK) ?? {};
    const all = [...(threads?.of(id).values() ?? [])];
    const thread = all.find(({ posted }) => posted?.channel === channel) ?? all[0];
    return threads && thread ? threads.membersOf(thread).map(({ incident }) => incident.id) : [id];
  }

  /** `key` tells this digest from all others, as by its week and its team. Without `to`, it goes to the default destination. */
  postDigest(key: string, digest: Content, { to, channel }: Recipients, now: number): void {
    const names = to ?? [this.#default?.showsText ? this.#default.name : SLACK];
    for (const { threads, profile } of this.outboxes.filter(({ profile }) => names.includes(profile.name))) {
      const place = { id: `${profile.prefix}digest-${key}`, channel: profile.defaultChannel === undefined ? undefined : channel };
      threads.saveText({ ...place, kind: "digest" }, digest, now);
    }
  }

  silences(now: number): Silence[] {
    return this.storedSilences.values().filter(({ endsAt }) => Date.parse(endsAt) > now);
  }

  /** Looks at every thread again, after the silences or the policy have changed. */
  reconsider(now: number): void {
    for (const { threads } of this.outboxes) for (const id of threads.tables.threads.keys()) threads.agenda.touch(id, now);
  }

  /** Deletes what is no longer needed. */
  tidy(now: number): void {
    this.#offenders.tidy(now, this.#settingsFor("").timeZone);
    for (const { threads } of this.outboxes) threads.tidy();
  }
}
