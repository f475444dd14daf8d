import { CommitReader } from "../../src/correlate/commits/reader.ts";
import { refKey } from "../../src/incident/ref.ts";
import { MINUTE } from "../support/flux.ts";
import { mayPassFor, reportedAt } from "./invariants/terms.ts";

/** The faults that have their one victim for a root until they have a second, with the cause by which they are known then. */
const CAUSES = { policy: "webhook-denied", values: "helm-failed", registry: "source-unavailable" };

/** The objects on the way from a fault's victims to its root. Until Flux has said more, any of them is a fair root. */
function onTheWay({ victims, roots }) {
  return [...roots, ...victims.flatMap(({ key, content }) => [key, content?.key, content?.chartRef?.key])];
}

/** What Holdup believes at one minute, beside what is true. */
export class View {
  /** For each incident's id, the faults that it was last about, and all that it has ever been about. */
  about = new Map();
  ever = new Map();
  posted = new Set();
  /** For each incident's id, the last minute in which a green message was sent about it. */
  greenAt = new Map();
  /** The faults that a post, or a reply to the channel, has been about. */
  notified = new Set();
  /** Each episode that has ended, as its incident stood then. */
  endings = new Map();
  /** Since when each object has been waiting with a fault to hold it. */
  waitingSince = new Map();
  /** Since when each has been waiting, for whatever reason. */
  waitBeganAt = new Map();
  /** For each incident's id, the waiters that it counted while only its fault held them. Empty once it has reopened. */
  rightlyCounted = new Map();
  /** The last minute in which a fault held each object. */
  heldAt = new Map();
  #read = 0;
  #since = new Map();

  /** `storeAt` gives the engine's store at a time. */
  constructor(world, replayer, delivery, storeAt) {
    Object.assign(this, { world, replayer, delivery, storeAt });
  }

  readCommits(now) {
    return new CommitReader(this.storeAt(now));
  }

  moveTo(minute) {
    const { replayer, world } = this;
    this.minute = minute;
    this.now = minute.at;
    this.isAtEnd = minute === world.minutes.at(-1);
    this.faults = world.faults.filter(({ startedAt }) => startedAt <= this.now);
    this.incidents = [...replayer.incidents.values()].filter(({ status }) => status !== "merged");
    this.open = this.incidents.filter(({ status }) => status === "open");
    for (const incident of this.incidents) {
      const episode = `${incident.id} ${incident.episodeCount}`;
      if (incident.status === "resolved" && this.endings.has(episode)) continue;
      const faults = this.#explain(incident);
      if (faults.length > 0) this.about.set(incident.id, faults);
      this.ever.set(incident.id, [...new Set([...(this.ever.get(incident.id) ?? []), ...faults])]);
      if (incident.status === "resolved")
        this.endings.set(episode, { incident, faults: this.faultsOf(incident), endedAt: this.now });
    }
    for (const message of replayer.slack.slice(this.#read)) this.#noteMessage(message);
    this.#read = replayer.slack.length;
    for (const key of minute.held.keys()) this.heldAt.set(key, this.now);
    const waiting = [...minute.waits].filter((key) => minute.held.has(key));
    this.waitingSince = new Map(waiting.map((key) => [key, this.waitingSince.get(key) ?? this.now]));
    this.waitBeganAt = new Map([...minute.waits].map((key) => [key, this.waitBeganAt.get(key) ?? this.now]));
    for (const incident of this.open) this.#noteCounted(incident);
  }

  #noteMessage({ incidents, method, reason, broadcast, text }) {
    const notifies = method === "post" || (broadcast && reason !== "reminder");
    for (const id of incidents) {
      this.posted.add(id);
      if (text.startsWith("🟢")) this.greenAt.set(id, this.now);
      const { mergedInto = id } = this.replayer.incidents.get(id);
      if (notifies) for (const fault of this.faultsOf({ id: mergedInto })) this.notified.add(fault);
    }
  }

  #noteCounted({ id, affected, episodeCount, evidence }) {
    const faults = this.ever.get(id);
    const isRight = (key) =>
      this.waitingSince.get(key) <= this.now - 10 * MINUTE && this.minute.held.get(key).every((fault) => fault === faults[0]);
    // By rule 4, a waiter that a second incident comes to explain is counted for neither.
    const rivals = this.faults.filter(
      (fault) => fault !== faults[0] && reportedAt(fault) <= this.now && fault.feltAt >= this.now,
    );
    const before = evidence.undecided > 0 ? [] : (this.rightlyCounted.get(id) ?? []);
    const keys = [...before, ...affected.map(refKey).filter(isRight)].filter(
      (key) => !rivals.some((fault) => mayPassFor(this, key, fault)),
    );
    // One that moves on before any recovery has shown is taken back too.
    const isKept = episodeCount === 1 && faults.length === 1 && !faults[0].unnoticedMs;
    this.rightlyCounted.set(id, new Set(isKept ? keys : []));
  }

  /** The faults that an incident's root and blockers point to. One that only knows who waits is about whatever holds its root. */
  #explain({ root, blockers, cause, episodes }) {
    const key = refKey(root);
    const ends = [key, ...blockers.map(refKey)];
    const began = Date.parse(episodes.at(-1).startedAt);
    const current = this.faults.filter(({ feltAt }) => feltAt >= began - 2 * MINUTE);
    if (cause === "cluster-silent") return current.filter(({ freezes }) => freezes);
    const isAtVictim = (fault) => CAUSES[fault.kind] === cause && onTheWay(fault).includes(key);
    const exact = current.filter((fault) => fault.roots.some((each) => ends.includes(each)) || isAtVictim(fault));
    const holding = this.minute.held.get(key) ?? [];
    if (cause === "dependency-not-ready" && holding.length > 0) return holding;
    if (exact.length > 0) return exact;
    const near = current.filter((fault) => onTheWay(fault).includes(key) || key === `Deployment/${fault.victims[0]?.path}`);
    const failing = near.filter((fault) => holding.includes(fault));
    return [failing, near, holding].find((each) => each.length > 0) ?? [];
  }

  faultsOf(incident) {
    return this.about.get(incident.id) ?? [];
  }

  /** The open incidents about a fault. */
  openFor(fault) {
    return this.open.filter((incident) => this.faultsOf(incident).includes(fault));
  }

  /** Those of the complaints that an invariant has made at every minute for this long. */
  lasting(invariant, complaints, minutes) {
    const before = this.#since.get(invariant);
    const since = new Map(complaints.map((text) => [text, before?.get(text) ?? this.now]));
    this.#since.set(invariant, since);
    return complaints.filter((text) => this.now - since.get(text) >= minutes * MINUTE);
  }
}
