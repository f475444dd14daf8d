// What an incident has gained since its thread was last notified. An edit would show it, and notify nobody.

import { isFluxObject, isRelease } from "../flux/kinds.ts";
import { CAUSES, isOutage, isWorkloadFault } from "../incident/cause.ts";
import { fingerprint } from "../incident/fingerprint.ts";
import type { Incident } from "../incident/incident.ts";
import { type Ref, refKey, sameRef, toRef } from "../incident/ref.ts";
import { type Silence, silenceOf } from "../incident/silence.ts";
import { MINUTE_MS } from "../incident/time.ts";
import { shortRevision } from "../incident/words.ts";
import { FLAPPING_EPISODE } from "../wording/incident.ts";
import type { Profile } from "./destination.ts";
import { causeKey, commitsDiffer, gistOfWhy, whysDiffer } from "./likeness.ts";
import { isFiring, isOpen, type Thread, type Tracked } from "./thread.ts";
import type { Threads } from "./threads.ts";

/** A cluster that joins a message this soon after its post is seen by whoever opens the message. */
const FRESH_MESSAGE_MS = 3 * MINUTE_MS;
/** The workloads of one release are found unready one after another, until Helm's timeout lists them all. */
const FRESH_RELEASE_MS = 15 * MINUTE_MS;
/** Each object meets an outage at its own next run. */
const FRESH_OUTAGE_MS = 30 * MINUTE_MS;
/** Facts that no longer hold are remembered, so that a list that flaps is told once. */
const MAX_PAST_FACTS = 200;

/** One thing that is wrong. A `victim` is a Flux object that fails on a shared root, such as a host. */
export interface Fact {
  kind: "episode" | "blocker" | "victim" | "cause" | "commit" | "why";
  key: string;
  ref?: Ref;
}

/** A fact that a notification must name, and when it was learnt. */
export interface News extends Fact {
  at: number;
}

function factsOf(incident: Incident): Fact[] {
  const { root, cause, blockers, ignored, affected, why, episodeCount, evidence } = incident;
  const fact = (kind: Fact["kind"], value: string | number, ref?: Ref): Fact => ({ kind, key: `${kind} ${value}`, ref });
  const isShared = isOutage(cause) || !(isWorkloadFault(cause) || isFluxObject(root));
  const victims = isShared ? affected.filter(({ role, earlier }) => role === "failing" && !earlier) : [];
  // One Flux object can have two faults with the same cause, such as a failed test and missing values.
  const nuance = isShared || isWorkloadFault(cause) ? undefined : evidence.particulars?.nuance;
  return [
    fact("episode", Math.min(episodeCount, FLAPPING_EPISODE)),
    ...blockers.filter((ref) => !ignored.some((each) => sameRef(each, ref))).map((ref) => fact("blocker", refKey(ref), ref)),
    ...victims.map((ref) => fact("victim", refKey(ref), toRef(ref))),
    fact("cause", [causeKey(incident), nuance].filter(Boolean).join(" ")),
    ...(evidence.commit ? [fact("commit", shortRevision(evidence.commit.revision))] : []),
    ...(why ? [fact("why", fingerprint(gistOfWhy(why)))] : []),
  ];
}

/** An incident's step from one state to the next, in one thread. One that joins the thread has no state before. */
interface Update {
  thread: Thread;
  profile: Profile;
  silences: Silence[];
  before?: Tracked;
  incident: Incident;
  now: number;
}

/** Whether a fact that is new to the thread tells of more trouble. Otherwise it only says more of what was told. */
function isBadNews({ kind, ref }: Fact, known: string[], update: Update): boolean {
  const { thread, profile, silences, incident, now } = update;
  const isShared = thread.kind === "shared";
  if (kind === "episode") {
    const isFresh = isShared && profile.editsInPlace && now - (thread.posted?.at ?? now) < FRESH_MESSAGE_MS;
    return thread.incidents.length > 1 && !isFresh;
  }
  const before = update.before?.incident;
  if (!before) return false;
  const { root, evidence, confidence, episodeCount, openedAt } = incident;
  const age = now - Date.parse(openedAt);
  // The later episodes of an incident that flaps are not announced, so a difference in one of them must be.
  const isUnannounced = episodeCount > FLAPPING_EPISODE;
  // A root that replaces a vaguer one is the same fault, and has a reply of its own.
  const wasVague = before.confidence !== "certain" || (isFluxObject(before.root) && causeKey(before) === causeKey(incident));
  if (isShared && wasVague && !sameRef(before.root, root)) return false;
  switch (kind) {
    case "blocker": {
      const isFreshRelease = !isUnannounced && age < FRESH_RELEASE_MS && isRelease(evidence.reporter ?? root);
      const isSameRollout = isFreshRelease && sameRef(before.root, root) && !commitsDiffer(before, incident);
      // Nobody is looking at an incident that was muted or silenced.
      return confidence === "certain" && (!isSameRollout || before.muted || silenceOf(silences, before) !== undefined);
    }
    case "victim":
      // One that was shown as waiting has only come to its timeout.
      return age >= FRESH_OUTAGE_MS && !before.affected.some((each) => sameRef(each, ref) && !each.earlier);
    case "cause":
      if (thread.told?.causeless) return incident.cause !== "dependency-not-ready" && confidence === "certain";
      return CAUSES[before.cause].nature !== "unknown" && !before.evidence.early;
    case "commit":
      return isUnannounced || commitsDiffer(before, incident);
    case "why":
      return isUnannounced && (before.why ? whysDiffer(before, incident) : known.some((key) => key.startsWith("why ")));
  }
}

/** How a notification's mark names one piece of news. */
export function markOf({ id }: Incident, { key }: Fact): string {
  return `${id} ${key}`;
}

/** The keys of the facts that the thread knows of an incident. A row that lists none knows those of its stored state. */
function knownOf({ incident, known, news = [] }: Tracked, { told }: Thread): string[] {
  const named = news.filter((each) => told?.named?.includes(markOf(incident, each)));
  return [...(known ?? factsOf(incident).map(({ key }) => key)), ...named.map(({ key }) => key)];
}

/** Sorts an incident's present facts into those that its thread knows, and those that it must be notified of. */
export function sortFacts(update: Update): Pick<Tracked, "known" | "news"> {
  const { thread, before, incident, now } = update;
  // The post, or the reply that announces a reopening, is still to come, and will name everything.
  if (!isFiring(thread.told) && !thread.pending) return {};
  const known = before ? knownOf(before, thread) : [];
  if (!isOpen(incident)) return { known };
  const facts = factsOf(incident);
  const news = facts.flatMap((fact) => {
    if (known.includes(fact.key)) return [];
    return before?.news?.find(({ key }) => key === fact.key) ?? (isBadNews(fact, known, update) ? { ...fact, at: now } : []);
  });
  const present = facts.map(({ key }) => key).filter((key) => !news.some((each) => each.key === key));
  return { known: [...known.filter((key) => !present.includes(key)).slice(-MAX_PAST_FACTS), ...present], news };
}

/** What a channel was told of an incident that is merged is no news in the one that survives. */
export function passOnKnown(threads: Threads, merged: string, survivor: string): void {
  const { tracked } = threads.tables;
  for (const [key, thread] of threads.of(merged)) {
    const [heirKey = "", heirThread] = [...threads.of(survivor)].find(([, each]) => each.channel === thread.channel) ?? [];
    const [member, heir] = [tracked.get(key), tracked.get(heirKey)];
    if (!member || !heir || !heirThread || !isFiring(thread.told)) continue;
    const known = [...new Set([...knownOf(heir, heirThread), ...knownOf(member, thread)])];
    tracked.put(heirKey, { ...heir, known, news: heir.news?.filter((news) => !known.includes(news.key)) });
  }
}
