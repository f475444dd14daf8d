// Which incidents share which message.

import { fingerprint } from "../incident/fingerprint.ts";
import type { Incident } from "../incident/incident.ts";
import { type Silence, silenceOf } from "../incident/silence.ts";
import type { Profile } from "./destination.ts";
import { areRivals, detailsDiffer, faultKey } from "./likeness.ts";
import { passOnKnown, sortFacts } from "./news.ts";
import type { Audience } from "./routes.ts";
import {
  addMentions,
  isFiring,
  isHeardOf,
  isOpen,
  MAX_THREAD_INCIDENTS,
  mentionsOf,
  routedChannel,
  type Thread,
  type Tracked,
} from "./thread.ts";
import type { Threads } from "./threads.ts";

/** An incident's present state, for one destination. */
export interface Arrival extends Pick<Tracked, "incident" | "timesThisWeek"> {
  threads: Threads;
  profile: Profile;
  silences: Silence[];
  now: number;
}

/** Whether an incident can keep its thread, whatever the other incidents in it are. */
function stays({ incident }: Arrival, thread: Thread, before: Incident, audience: Audience | undefined): boolean {
  const heard = isHeardOf(thread);
  if (!heard && (!audience || routedChannel(thread) !== audience.channel)) return false;
  // A thread that is left empty is forgotten, and with it the end that it still owes.
  const owesEnd = thread.incidents.length === 1 && (isFiring(thread.told) || thread.pending !== undefined);
  const reopens = isOpen(incident) && !isOpen(before);
  // An alert that was acknowledged for the other clusters would hide this one's new episode.
  if (reopens && !owesEnd && (thread.kind === "gathered" || thread.told?.acknowledged)) return false;
  // While nobody has heard of it, an incident whose fault is revised can still join another cluster's message.
  return heard || thread.kind === "gathered" || faultKey(before) === faultKey(incident);
}

/**
 * The keys of the incidents that must leave a thread, now that one of them has a new state. The message stays with the
 * fault that it was posted for: an incident whose fault has changed leaves, and otherwise those that joined later.
 */
function toPart({ threads, incident }: Arrival, thread: Thread, key: string, before: Incident): string[] {
  const signOf = (each: Incident): string =>
    JSON.stringify([faultKey(each), each.status, each.confidence, each.why, each.evidence.commit]);
  if (thread.kind !== "shared" || !isOpen(incident) || signOf(before) === signOf(incident)) return [];
  const rivals = thread.incidents.filter((other) => {
    const member = other === key ? undefined : threads.tables.tracked.get(other);
    return member && isOpen(member.incident) && areRivals(member.incident, incident);
  });
  const [first] = rivals;
  if (first === undefined) return [];
  const hasChanged = !isOpen(before) || faultKey(before) !== faultKey(incident) || detailsDiffer(before, incident);
  return hasChanged || thread.incidents.indexOf(first) < thread.incidents.indexOf(key) ? [key] : rivals;
}

function leave({ threads, now }: Arrival, thread: Thread, key: string): void {
  threads.untrack(key);
  thread.incidents = thread.incidents.filter((other) => other !== key);
  if (thread.incidents.length > 0) threads.save(thread, now);
  else threads.drop(thread.id);
}

/** Whether an incident can join the thread of other clusters. One that is acknowledged or silenced would hide a newcomer. */
function canJoin({ threads, incident, silences }: Arrival, thread: Thread): boolean {
  if (!isOpen(incident) || thread.told?.acknowledged || thread.incidents.length >= MAX_THREAD_INCIDENTS) return false;
  const open = threads.membersOf(thread).flatMap((member) => (isOpen(member.incident) ? member.incident : []));
  const isSilenced = (each: Incident): boolean => silenceOf(silences, each) !== undefined;
  if (isHeardOf(thread) && open.every(isSilenced) && !isSilenced(incident)) return false;
  const fault = faultKey(incident);
  return (
    open.some((other) => faultKey(other) === fault) &&
    open.every((other) => other.cluster !== incident.cluster && other.muted === incident.muted && !areRivals(other, incident))
  );
}

/** A message that one cluster keeps open for months would otherwise hold every incident that the others had meanwhile. */
function dropEarlierOfCluster({ threads, incident }: Arrival, thread: Thread): void {
  const earlier = thread.incidents.filter((key) => threads.tables.tracked.get(key)?.incident.cluster === incident.cluster);
  for (const key of earlier) threads.untrack(key);
  thread.incidents = thread.incidents.filter((key) => !earlier.includes(key));
}

function shareKeyOf({ incident }: Arrival, channel: string | undefined): string {
  return `${channel ?? ""} ${faultKey(incident)}`;
}

/** Adds an incident to the thread that other clusters have open for its fault, or to a new one. */
function join(arrival: Arrival, key: string, { channel }: Audience): Thread {
  const { threads, profile, incident, now } = arrival;
  const sharing = threads.offered(shareKeyOf(arrival, channel)).find((thread) => canJoin(arrival, thread));
  // An id is also a key at the destination, so an incident's threads all differ in it.
  const suffix = profile.prefix || key !== incident.id ? `-${fingerprint([profile.prefix, key])}` : "";
  let id = `${incident.id}-${incident.version}${suffix}`;
  // It has just been parted from the thread that it began.
  if (threads.get(id)) id += `-${now}`;
  const thread: Thread = sharing ?? { id, kind: "shared", createdAt: now, incidents: [], sent: 0, channel };
  dropEarlierOfCluster(arrival, thread);
  thread.incidents.push(key);
  return thread;
}

/** Lets other clusters find a thread by its fault. */
function offer(arrival: Arrival, thread: Thread): void {
  const shareKey = shareKeyOf(arrival, routedChannel(thread));
  const ids = new Set(arrival.threads.offered(shareKey).map(({ id }) => id)).add(thread.id);
  arrival.threads.tables.shares.put(shareKey, [...ids].join(" "));
}

/** Moves another cluster's incident out of a thread, to one for its own fault. */
function part(arrival: Arrival, threadId: string, key: string): void {
  const { threads } = arrival;
  const [thread, member] = [threads.get(threadId), threads.tables.tracked.get(key)];
  if (!thread || !member || member.unrouted) return;
  const { incident, timesThisWeek, mentions = mentionsOf(thread), severity, blocked } = member;
  leave(arrival, thread, key);
  const audience = { channel: routedChannel(thread), mentions, severity, blocked, additional: key !== incident.id };
  placeOne({ ...arrival, incident, timesThisWeek }, key, audience);
}

/** Without an audience, no route sends the incident here any more. */
function placeOne(arrival: Arrival, key: string, audience: Audience | undefined): void {
  const { threads, profile, incident, timesThisWeek, now } = arrival;
  let before = threads.tables.tracked.get(key);
  let thread = threads.get(before?.threadId);
  let parting: string[] = [];
  if (before && thread) {
    const reopens = isOpen(incident) && !isOpen(before.incident);
    // A new episode is told here only once a route sends it here, and with the mentions that it has earned itself.
    if (reopens && !audience && isHeardOf(thread)) return;
    if (reopens && thread.incidents.length === 1 && !isFiring(thread.told)) thread.mention = undefined;
    parting = audience ? toPart(arrival, thread, key, before.incident) : [];
    if (!stays(arrival, thread, before.incident, audience) || parting.includes(key)) {
      leave(arrival, thread, key);
      [before, thread, parting] = [undefined, undefined, []];
    }
  }
  thread ??= audience && join(arrival, key, audience);
  if (!thread) return;
  const { channel, mentions = [], severity, blocked } = audience ?? {};
  if (channel === routedChannel(thread)) addMentions(thread, mentions);
  if (isOpen(incident) && thread.kind === "shared" && !profile.groupsItself) offer(arrival, thread);
  const facts = sortFacts({ ...arrival, thread, before });
  const unrouted = !audience || undefined;
  threads.track(key, { incident, threadId: thread.id, timesThisWeek, mentions, severity, blocked, unrouted, ...facts });
  threads.save(thread, now);
  for (const other of parting) part(arrival, thread.id, other);
}

/** Puts an incident into a thread for each of its audiences, and keeps it in those that have told of it. */
export function place(arrival: Arrival, audiences: Audience[]): void {
  const { id, mergedInto } = arrival.incident;
  if (mergedInto) passOnKnown(arrival.threads, id, mergedInto);
  const present = [...arrival.threads.of(id)];
  const wanted = new Map<string, Audience | undefined>(present.map(([key]) => [key, undefined]));
  for (const audience of audiences) {
    const [heardKey] = present.find(([, thread]) => isHeardOf(thread) && routedChannel(thread) === audience.channel) ?? [];
    const key = heardKey ?? (audience.additional ? `${id} ${audience.channel ?? ""}` : id);
    wanted.set(key, wanted.get(key) ?? audience);
  }
  for (const [key, audience] of wanted) placeOne(arrival, key, audience);
}
