import { event, MINUTE, SECOND } from "../../support/flux.ts";

const MAX_BACK_OFF = 15 * MINUTE;

/** What every controller does with its objects: one run at a time, a queue, a Ready condition, and events. */
export class FluxObject {
  ready = { status: "True", reason: "Succeeded", message: "" };
  generation = 1;
  observedGeneration = 1;
  /** When its spec was changed, when it ran well, and when it sent an event. */
  goodRuns = [];
  specChanges = [];
  spokeAt = [];
  /** The faults that made its last run fail. Only the checks read this: no event tells of it. */
  blamed = [];
  #running = false;
  #again = false;
  #turn;
  #failures = 0;

  /** With no `controller`, its runs are too short to keep anything waiting for a worker. */
  constructor(cluster, kind, path, controller) {
    const [namespace, name] = path.split("/");
    Object.assign(this, { cluster, controller, kind, path, namespace, name, key: `${kind}/${path}` });
    this.createdAt = this.readySince = cluster.now;
    this.version = this.runVersion = cluster.nextVersion();
    cluster.objects.set(this.key, this);
  }

  get isReady() {
    return this.ready.status === "True" && this.observedGeneration === this.generation;
  }

  get exists() {
    return this.cluster.objects.get(this.key) === this;
  }

  /** Asks for a run. One that is under way is never interrupted, and is followed by another. */
  enqueue(ms = 0) {
    this.#again = this.#running;
    if (this.#running) return;
    const turn = {};
    this.#turn = turn;
    this.cluster.after(ms, () => {
      if (this.#turn !== turn || !this.exists) return;
      if (this.controller) this.controller.request(this);
      else this.run();
    });
  }

  run() {
    this.#turn = undefined;
    this.#running = true;
    this.runVersion = this.version;
    this.runGeneration = this.generation;
    this.reconcile();
  }

  specChanged() {
    this.generation++;
    this.specChanges.push(this.cluster.now);
    this.version = this.cluster.nextVersion();
    this.enqueue(100);
  }

  mark(status, reason, message) {
    const { ready, cluster } = this;
    if (ready.status !== status) this.readySince = cluster.now;
    if (ready.status !== status || ready.message !== message) this.version = cluster.nextVersion();
    if (status !== "Unknown" && reason !== "SourceNotReady") this.observedGeneration = this.runGeneration;
    this.ready = { status, reason, message };
  }

  /** Ends the run. With no `nextMs`, only a change starts another. */
  finish(nextMs) {
    this.#running = false;
    if (this.#again) this.enqueue(100);
    else if (nextMs !== undefined) this.enqueue(nextMs);
    this.controller?.release(this);
  }

  /** An event carries the version that the object had when its run began. */
  say(severity, reason, message, metadata) {
    this.spokeAt.push(this.cluster.now);
    this.cluster.send(event(this.kind, this.path, severity, reason, message, metadata), this.runVersion);
  }

  fail(faults, reason, message, metadata) {
    this.blamed = faults;
    this.mark("False", reason, message);
    this.say("error", reason, message, metadata);
    if (faults.length === 0) this.cluster.blameless.push({ at: this.cluster.now, key: this.key });
    for (const fault of faults) fault.errors.push({ at: this.cluster.now, key: this.key });
  }

  succeed(reason, message) {
    this.blamed = [];
    this.#failures = 0;
    this.goodRuns.push(this.cluster.now);
    this.mark("True", reason, message);
  }

  backOff() {
    this.finish(Math.min(0.75 * SECOND * 2 ** this.#failures++, MAX_BACK_OFF));
  }
}
