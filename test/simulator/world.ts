import { MINUTE, SECOND } from "../support/flux.ts";
import { seeded } from "../support/random.ts";
import { FAULTS } from "./faults/index.ts";
import { layout } from "./layout.ts";
import { SimulatedCluster } from "./model/cluster.ts";
import { snapshotOf } from "./model/snapshot.ts";

/** Since when a queued Kustomization has let its interval or a commit go by. A retry that is late would have sent nothing new. */
function dueSince({ isReady, source }, since) {
  return isReady ? since : (source.commits.find(({ fetchedAt }) => fetchedAt >= since)?.fetchedAt ?? Number.POSITIVE_INFINITY);
}

/** A random cluster with people in it, and the truth about it, which Holdup is never sent. */
export class World {
  faults = [];
  snapshots = [];
  /**
   * For each minute: the faults that `hold` each object that is not ready, and who `waits` for a dependency. Of
   * kustomize-controller: when a run last began, how long a run has been due, and for how much of that events show why.
   */
  minutes = [];
  /** When a Kustomization first ran well while another was plainly not ready, by both their keys. */
  ranWithout = new Map();
  #faultCount = 0;
  #varied;

  constructor(seed, { snapshots = false, workers, ...shape } = {}) {
    this.random = seeded(seed);
    const cluster = new SimulatedCluster(layout(this.random, shape), this.random, workers);
    this.cluster = cluster;
    this.#varied = shape.varied;
    cluster.queueGapMs = this.random.pick([60, 60, 300, 1000]);
    cluster.onGoodRun = (object, stuck) => this.#noteGoodRun(object, stuck);
    cluster.every(
      () => MINUTE,
      () => {
        this.#noteMinute();
        if (snapshots) this.snapshots.push(snapshotOf(cluster));
      },
    );
  }

  /** The apps that no fault has touched lately. */
  get soundApps() {
    const recent = this.faults.filter(({ repairedAt, feltAt }) => !repairedAt || feltAt > this.cluster.now - 2 * MINUTE);
    return this.cluster.kustomizations.filter((each) => each.content && !recent.some(({ victims }) => victims.includes(each)));
  }

  pass(low, high = low) {
    this.cluster.pass(this.random.between(low * 60, high * 60) * SECOND);
  }

  /** An ordinary commit: a new version of one part of an app, or one that changes nothing in the cluster. */
  commit() {
    const { cluster, random } = this;
    const app = random.pick(this.soundApps);
    if (!app || !random.chance(0.8)) return cluster.source().push("docs: update the runbook");
    const part = this.#varied ? random.pick([app.content, ...app.parts]) : app.content;
    cluster.change(app, { rolloutMs: random.between(5, 50) * SECOND }, part);
  }

  /** Commits every so many minutes, until the function that it returns is called. */
  bot(low, high) {
    return this.cluster.every(
      () => this.random.between(low * 60, high * 60) * SECOND,
      () => this.commit(),
    );
  }

  /** Starts a fault every `gap` minutes, which lasts for `length`, until the function that it returns is called. */
  trouble({ gap, length, kinds }) {
    const { cluster, random } = this;
    return cluster.every(
      () => random.between(...gap) * MINUTE,
      () => {
        const fault = this.break(kinds);
        cluster.after(random.between(...length) * MINUTE, () => this.repair(fault));
      },
    );
  }

  /** Starts a fault of one of these kinds at a sound app, if any fits. */
  break(kinds, where = () => true) {
    return this.breakAmong(this.soundApps.filter(where), kinds);
  }

  breakAmong(candidates, kinds) {
    const { cluster, random } = this;
    const lasting = (name) => this.faults.some((fault) => fault.name === name && fault.feltAt > cluster.now - 60 * MINUTE);
    const choices = kinds
      .filter((name) => !(FAULTS[name].single && lasting(name)))
      .map((name) => ({ name, apps: candidates.filter(FAULTS[name].fits ?? Boolean) }))
      .filter(({ apps }) => apps.length > 0);
    if (choices.length === 0) return undefined;
    const { name, apps } = random.pick(choices);
    return this.#add(name, (fault) => FAULTS[name].begin(cluster, random.pick(apps), fault));
  }

  #add(name, begin) {
    const { now } = this.cluster;
    const fault = { name, kind: name, number: ++this.#faultCount, startedAt: now, feltAt: now, errors: [], mayHold: new Set() };
    this.faults.push(Object.assign(fault, begin(fault)));
    this.#noteDownstream(fault);
    return fault;
  }

  repair(...faults) {
    for (const fault of faults.filter((each) => each && !each.repairedAt)) {
      fault.repair();
      fault.repairedAt = fault.feltAt = this.cluster.now;
    }
  }

  /** Repairs a bad commit by resetting its branch, unless that would undo more than ordinary commits. */
  reset(fault) {
    const source = fault?.manifest && fault.victims[0].source;
    const commits = source?.commitsSince(fault) ?? [];
    const isOrdinary = ({ part, manifest }) =>
      !part.isDefinition && !manifest.before?.fault && (!manifest.fault || manifest.fault === fault);
    if (commits.length > 0 && commits.every(({ changes }) => changes.every(isOrdinary)))
      Object.assign(fault, { repair: () => source.reset(commits), wasReset: true });
    const [{ content, checked } = {}] = fault?.wasReset ? fault.victims : [];
    // A release that was rolled back already runs what the reset asks for, so it says nothing, and only a check shows it well.
    if (content?.retries > 0 && !checked.includes(content))
      Object.assign(fault, { unnoticedMs: 7 * 24 * 60 * MINUTE, recoveries: ["fixed", "unknown"] });
    this.repair(fault);
  }

  /** Commits the removal of every health check of a fault's victim, which mends nothing. */
  dropChecks(fault) {
    const [app] = fault.victims;
    const work = () => {
      Object.assign(app.spec, { wait: false, healthChecks: [] });
      app.checksDroppedAt = this.cluster.now;
      app.specChanged();
    };
    this.cluster.edit(app.path, { work });
  }

  /** A queue that stands for a minute is a fault of its own, though nobody started it. */
  #noteQueue(controller) {
    const stands = !controller.down && controller.queuedMs >= MINUTE;
    if (stands) {
      const repair = () => Object.assign(controller, { starved: undefined });
      controller.starved ??= this.#add("starved", () => ({ roots: [controller.key], victims: [], freezes: controller, repair }));
      controller.starved.seenAt = this.cluster.now;
    } else if (controller.starved) {
      const fault = controller.starved;
      this.repair(fault);
      fault.repairedAt = fault.seenAt;
    }
  }

  #noteDownstream({ victims, freezes, mayHold }) {
    for (const { key } of freezes ? this.cluster.kustomizations : victims) mayHold.add(key);
    for (let size = 0; size < mayHold.size; ) {
      size = mayHold.size;
      for (const { key, dependsOn, checked } of this.cluster.kustomizations) {
        const needs = [...dependsOn.map((path) => `Kustomization/${path}`), ...checked.map((each) => each.key)];
        if (needs.some((each) => mayHold.has(each))) mayHold.add(key);
      }
    }
  }

  #noteMinute() {
    const { now, objects, kustomizeController, helmController } = this.cluster;
    for (const controller of [kustomizeController, helmController]) this.#noteQueue(controller);
    // A commit that was already on its way can replace a pod that has just broken.
    for (const fault of this.faults)
      if (fault.part && !fault.manifest && fault.part.fault !== fault) fault.repairedAt ??= fault.part.changedAt;
    const held = new Map();
    const waits = new Set();
    const felt = new Set(this.faults.filter(({ repairedAt }) => !repairedAt));
    for (const object of objects.values()) {
      const holders = [...new Set(object.holders?.())];
      if (holders.length > 0) held.set(object.key, holders);
      if (object.ready.reason === "DependencyNotReady") waits.add(object.key);
      for (const fault of [...holders, ...object.blamed]) felt.add(fault);
    }
    for (const fault of felt) {
      fault.feltAt = now;
      this.#noteDownstream(fault);
    }
    const { queue, running, startedAt } = kustomizeController;
    const queuedFor = (all) => now - Math.min(now, ...all.map(([object, since]) => dueSince(object, since)));
    // No event names a Kustomization's source before that has had a commit.
    const known = [...queue].filter(([{ source }, since]) => source.commits.some(({ fetchedAt }) => fetchedAt < since - MINUTE));
    const isShown = [...running].every(({ checking }) => checking?.changed);
    this.minutes.push({
      at: now,
      held,
      waits,
      ranAt: startedAt,
      queuedMs: queuedFor([...queue]),
      shownMs: isShown ? Math.min(queuedFor(known), now - startedAt) : 0,
    });
  }

  #noteGoodRun({ key, source, generation }, stuck) {
    for (const other of stuck.filter((each) => each.source === source && each.ready.status === "False")) {
      const pair = `${key} ${other.key}`;
      if (this.ranWithout.get(pair)?.generation !== generation) this.ranWithout.set(pair, { at: this.cluster.now, generation });
    }
  }
}
