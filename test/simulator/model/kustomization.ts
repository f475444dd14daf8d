import { goDuration, SECOND } from "../../support/flux.ts";
import { APPLY_ERRORS } from "./apply-errors.ts";
import { asPart, inert, reach } from "./manifest.ts";
import { FluxObject } from "./object.ts";
import { Release } from "./release.ts";
import { Workload } from "./workload.ts";

const REQUEUE = 30 * SECOND;
const POLL = 5 * SECOND;

/**
 * A Kustomization whose `content` is a Deployment (`plain`) or a HelmRelease (`release`), or which applies the others (`parent`).
 * Its spec may add a `database`. Without `wait`, it checks the parts that `healthChecks` names, if any.
 */
export class Kustomization extends FluxObject {
  /** What it applies. For a parent, these are the definitions of the children that a commit has edited. */
  parts = [];
  /** The faults outside its manifests that make it fail before it applies anything. */
  obstacles = new Set();
  /** Its run, while that is in its health check. */
  checking;
  #healthy = true;
  #pruned = false;

  constructor(cluster, spec, owner) {
    super(cluster, "Kustomization", spec.path, cluster.kustomizeController);
    Object.assign(this, { spec, owner, dependsOn: spec.dependsOn, source: cluster.source(spec.source, spec.sourceKind) });
    this.appliedRevision = this.attemptedRevision = this.source.revision;
    if (spec.type === "parent") return;
    this.content = spec.type === "plain" ? asPart(new Workload(this)) : new Release(cluster, spec.path, spec, this);
    this.database = spec.database && asPart(new Workload(this, "StatefulSet", `${spec.path}-db`));
    this.files = inert();
    this.service = inert(`Service/${spec.path}`);
    const { values, chartRef } = this.content;
    this.parts = [this.files, values, this.service, this.database, this.content, chartRef].filter(Boolean);
  }

  get status() {
    return this.isReady ? "Current" : "InProgress";
  }

  get waits() {
    return this.ready.reason === "DependencyNotReady";
  }

  /** What its health check looks at. */
  get checked() {
    const { wait, healthChecks = [] } = this.spec;
    if (!wait) return healthChecks.map((name) => this[name]);
    return this.content ? this.parts.filter(({ status }) => status) : this.cluster.kustomizations.filter(({ owner }) => owner);
  }

  /** A dependency with the same source must also have applied that source's revision. */
  #unmet() {
    return this.dependsOn.flatMap((path) => {
      const other = this.cluster.objects.get(`Kustomization/${path}`);
      if (!other) return { problem: `dependency '${path}' not found` };
      if (!other.isReady) return { other, problem: `dependency '${path}' is not ready` };
      const behind = other.source === this.source && other.appliedRevision !== this.source.revision;
      return behind ? { other, problem: `dependency '${path}' revision is not up to date` } : [];
    });
  }

  /** The faults that keep it from being ready now, or from running. */
  holders(visited = new Set()) {
    const queued = this.controller.holdersOf(this);
    if (this.isReady || visited.has(this)) return queued;
    visited.add(this);
    if (!this.waits) return [...queued, ...this.blamed, ...this.checked.flatMap((each) => each.holders(visited))];
    return [queued, this.dependencyFault ?? [], ...this.#unmet().map(({ other }) => other?.holders(visited) ?? [])].flat();
  }

  /** Its parent deletes it. A run that is under way ends first. */
  prune() {
    this.#pruned = true;
    this.specChanged();
  }

  reconcile() {
    const { cluster } = this;
    if (this.#pruned) {
      const lines = this.parts.filter(({ key }) => key).map(({ key }) => `${key} deleted`);
      this.say("info", this.ready.reason, lines.join("\n"));
      cluster.remove(this);
      return this.finish();
    }
    const { head } = this.source;
    const [unmet] = this.#unmet();
    if (unmet) {
      this.mark("False", "DependencyNotReady", unmet.problem);
      this.say("info", "DependencyNotReady", "Dependencies do not meet ready condition, retrying in 30s", head.metadata);
      return this.finish(REQUEUE);
    }
    const run = {
      startedAt: cluster.now,
      commit: head,
      manifests: new Map(this.parts.map((part) => [part, part.wanted])),
      definition: cluster.definitions.get(this.path)?.applied,
      checked: this.content && this.checked,
      behind: cluster.stuck(),
    };
    this.mark("Unknown", "Progressing", "Reconciliation in progress");
    this.attemptedRevision = head.metadata.revision;
    cluster.after(cluster.random.between(150, cluster.random.pick([600, 2000])), () => this.#apply(run));
  }

  /** Only the first error of a run is ever told. */
  #apply(run) {
    const { manifests, commit } = run;
    const { now, random } = this.cluster;
    const faults = [...this.obstacles, ...[...manifests.values()].map((manifest) => manifest?.fault)];
    const [fault] = Object.keys(APPLY_ERRORS).flatMap((kind) => faults.find((each) => each?.kind === kind) ?? []);
    if (!["artifacts", "build"].includes(fault?.kind)) for (const manifest of manifests.values()) reach(manifest, now, "builtAt");
    if (fault) {
      this.fail([fault], ...APPLY_ERRORS[fault.kind](this, fault), commit.metadata);
      return this.finish(this.spec.retryMs);
    }
    const lines = [];
    for (const [part, manifest] of manifests) {
      if (manifest === part.applied) continue;
      if (part.key) lines.push(`${part.key} ${manifest.deletes ? "deleted" : part.applied ? "configured" : "created"}`);
      part.applied = manifest;
      part.rollOut?.(manifest);
      reach(manifest, now, "appliedAt");
      if (!run.checked?.includes(part)) reach(manifest, now, "uncheckedAt");
      if (part.isInert || manifest.deletes) reach(manifest, now, "wellAt");
    }
    this.#note(commit, "applied");
    if (lines.length > 0) this.say("info", "Progressing", lines.join("\n"), commit.metadata);
    this.checking = { ...run, changed: lines.length > 0, checkedAt: now };
    this.cluster.after(random.between(10, 99), () => this.#check(this.checking));
  }

  #note(commit, stage) {
    for (let each = commit; each && !each[stage].has(this); each = each.parent) each[stage].set(this, this.cluster.now);
  }

  #check(run) {
    const { cluster, spec } = this;
    if (this.controller.down) return this.finish();
    const tookMs = cluster.now - run.checkedAt;
    const checked = run.checked ?? this.checked;
    const blockers = checked.filter(({ status }) => status !== "Current");
    const failed = blockers.filter(({ status }) => status === "Failed");
    if (blockers.length === 0) return this.#pass(run, checked.length > 0, tookMs);
    if (failed.length === 0 && tookMs < spec.timeoutMs) return cluster.after(POLL, () => this.#check(run));
    const [why, named] =
      failed.length > 0 ? ["failed early due to stalled resources", failed] : ["timeout waiting for", blockers];
    const list = named.map(({ key, status }) => `${key} status: '${status}'`).join(", ");
    // Real durations have nanoseconds, so no two of these messages are the same.
    const duration = goDuration(tookMs).replace(/s$/, `${cluster.random.between(100_000, 999_999)}s`);
    const faults = [...new Set(named.flatMap((each) => each.holders()))];
    this.#healthy = false;
    this.fail(faults, "HealthCheckFailed", `health check failed after ${duration}: ${why}: [${list}]`, run.commit.metadata);
    this.finish(spec.retryMs);
  }

  #pass({ commit, changed, startedAt, behind, definition }, hasChecked, tookMs) {
    const { cluster, spec } = this;
    const { metadata } = commit;
    if (hasChecked && (changed || !this.#healthy))
      this.say("info", "Progressing", `Health check passed in ${goDuration(tookMs)}`, metadata);
    const finished = `Reconciliation finished in ${goDuration(cluster.now - startedAt)}, next run in ${goDuration(spec.intervalMs)}`;
    this.say("info", "ReconciliationSucceeded", finished, { ...metadata, commit_status: "update" });
    this.#healthy = true;
    this.appliedRevision = metadata.revision;
    this.#note(commit, "passed");
    reach(definition, cluster.now, "wellAt");
    this.succeed("ReconciliationSucceeded", `Applied revision: ${metadata.revision}`);
    cluster.onGoodRun?.(this, behind);
    this.finish(spec.intervalMs * (0.95 + 0.1 * cluster.random.next()));
  }

  finish(nextMs) {
    this.checking = undefined;
    super.finish(nextMs);
  }
}
