import { MINUTE } from "../../support/flux.ts";
import { reach } from "./manifest.ts";

const PROGRESS_DEADLINE = 10 * MINUTE;

/** A Deployment or a StatefulSet, as a health check sees it. */
export class Workload {
  /** The fault that keeps its pod from being ready. */
  fault;
  generation = 1;
  readyAt = 0;
  failedAt = Number.POSITIVE_INFINITY;

  constructor(owner, kind = "Deployment", path = owner.path) {
    Object.assign(this, { owner, kind, path, key: `${kind}/${path}` });
    this.changedAt = owner.cluster.now;
  }

  rollOut(manifest) {
    const { fault, rolloutMs = 0 } = manifest;
    const { cluster } = this.owner;
    const { now } = cluster;
    const generation = ++this.generation;
    this.setFault(fault);
    this.readyAt = now + rolloutMs;
    // Only a Deployment's rollout has a deadline: a pod that breaks later leaves it in progress for ever.
    this.failedAt = fault && this.kind === "Deployment" ? now + PROGRESS_DEADLINE : Number.POSITIVE_INFINITY;
    if (!fault)
      cluster.after(rolloutMs, () => generation === this.generation && reach(manifest, cluster.now, "runningAt", "wellAt"));
  }

  setFault(fault) {
    this.fault = fault;
    this.changedAt = this.owner.cluster.now;
  }

  get status() {
    const { now } = this.owner.cluster;
    if (now >= this.failedAt) return "Failed";
    return this.fault || now < this.readyAt ? "InProgress" : "Current";
  }

  holders() {
    return this.fault ? [this.fault] : [];
  }
}
