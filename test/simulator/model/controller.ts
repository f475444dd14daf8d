import { MINUTE } from "../../support/flux.ts";

/** A controller's workers. A run holds one until it ends, and the others stand in a queue and say nothing. */
export class Controller {
  running = new Set();
  /** Since when each object has stood in the queue, the first one first. */
  queue = new Map();
  /** The faults of its pod being down, and of all its workers being taken. */
  down;
  starved;
  /** When it last began a run. */
  startedAt;

  constructor(cluster, name, workers) {
    Object.assign(this, { cluster, name, workers, key: `Deployment/flux-system/${name}` });
  }

  request(object) {
    if (!this.queue.has(object)) this.queue.set(object, this.cluster.now);
    this.#dispatch();
  }

  release(object) {
    this.running.delete(object);
    this.#dispatch();
  }

  #dispatch() {
    for (const object of this.queue.keys()) {
      if (this.down || this.running.size >= this.workers) return;
      this.queue.delete(object);
      if (!object.exists) continue;
      this.running.add(object);
      this.startedAt = this.cluster.now;
      object.run();
    }
  }

  /** When its pod is back, it runs all its objects. */
  setDown(fault, objects) {
    this.down = fault;
    this.changedAt = this.cluster.now;
    if (!fault) for (const object of objects) object.enqueue();
  }

  /** How long the first in the queue has stood there. */
  get queuedMs() {
    return this.cluster.now - (this.queue.values().next().value ?? this.cluster.now);
  }

  holdersOf(object) {
    return this.queue.get(object) <= this.cluster.now - MINUTE ? [this.down ?? this.starved ?? []].flat() : [];
  }
}
