// A model of Flux's controllers: enough of their timing, retries and silences to produce the events of a real cluster.
import * as flux from "../support/flux.ts";

const { SECOND, MINUTE, START } = flux;
const POLL = 5 * SECOND;

export class SimulatedCluster {
  events = [];
  now = START;
  revision = "r0";
  webhookDown = false;
  #timers = [];
  #sent = new Map();
  #version = 100;

  /** Each unit is a Kustomization, with a Deployment, a release of one, or children that it waits for. */
  constructor(units, random) {
    this.units = units.map((unit) => ({
      ...unit,
      ready: true,
      appliedAt: "r0",
      healthyAt: 0,
      version: 1,
      helm: { state: "ready", version: 1 },
    }));
    this.byName = new Map(this.units.map((unit) => [unit.name, unit]));
    this.random = random;
    for (const unit of this.units) this.#schedule(unit, random.between(0, 60) * SECOND);
  }

  after(ms, work) {
    const at = this.now + ms;
    const index = this.#timers.findLastIndex((timer) => timer.at <= at);
    this.#timers.splice(index + 1, 0, { at, work });
  }

  runUntil(time) {
    while (this.#timers[0]?.at <= time) {
      const { at, work } = this.#timers.shift();
      this.now = at;
      work();
    }
    this.now = time;
  }

  /** notification-controller drops an event that it has sent in the last five minutes. */
  #emit(body, version) {
    const key = JSON.stringify([body.involvedObject, body.message, body.metadata?.revision]);
    if (this.now - (this.#sent.get(key) ?? Number.NEGATIVE_INFINITY) < 5 * MINUTE) return;
    this.#sent.set(key, this.now);
    this.events.push(flux.stamped(body, this.now, version));
  }

  /** `changes` gives units a new manifest: `{ rolloutMs }`, or `{ fault }`. */
  commit(changes) {
    this.revision = `r${++this.#version}`;
    for (const [name, change] of Object.entries(changes)) this.byName.get(name).wanted = change;
    this.#emit(flux.commit(this.revision, `change ${this.revision}`), this.#version);
    for (const unit of this.units) this.#schedule(unit, this.random.between(0, 3000));
  }

  #schedule(unit, ms) {
    if (unit.running) unit.again = true;
    if (unit.running) return;
    const turn = {};
    unit.turn = turn;
    this.after(ms, () => unit.turn === turn && this.#reconcile(unit));
  }

  #finish(unit, ready, nextMs) {
    Object.assign(unit, { ready, running: false, version: ++this.#version });
    this.#schedule(unit, unit.again ? 100 : nextMs);
    unit.again = false;
  }

  #reconcile(unit) {
    const { name, version, wanted } = unit;
    const { revision } = this;
    const emit = (body) => this.#emit(body, version);
    const fail = (body) => {
      emit(body);
      this.#finish(unit, false, unit.retryMs);
      unit.failed = true;
    };
    const dependencies = unit.dependsOn.map((each) => this.byName.get(each));
    if (dependencies.some((each) => !each?.ready || each.appliedAt !== revision)) {
      emit(flux.waits(name, revision));
      return this.#finish(unit, false, 30 * SECOND);
    }
    Object.assign(unit, { running: true, ready: false });
    if (wanted?.fault === "build") return fail(flux.buildFails(name, revision));
    if (this.webhookDown && unit.usesWebhook) return fail(flux.webhookFails(name, revision));
    const changed = wanted !== unit.applied;
    if (changed) this.#apply(unit, emit);
    const startedAt = this.now;
    const poll = () => {
      const tookMs = this.now - startedAt;
      const blockers = this.#blockers(unit);
      if (blockers.length === 0) {
        if (changed || unit.failed) emit(flux.passes(name, revision, tookMs));
        emit(flux.heartbeat(name, revision, tookMs + this.random.between(1, 999), unit.intervalMs));
        Object.assign(unit, { appliedAt: revision, failed: false });
        this.#finish(unit, true, unit.intervalMs);
      } else if (unit.helm.state === "stalled")
        fail(flux.failsEarly(name, revision, tookMs + this.random.between(1, 99), ...blockers));
      else if (tookMs >= unit.timeoutMs)
        fail(flux.timesOut(name, revision, unit.timeoutMs + this.random.between(1, 99), ...blockers));
      else this.after(POLL, poll);
    };
    this.after(500, poll);
  }

  #blockers({ type, name, children, helm, healthyAt }) {
    if (type === "parent")
      return children.filter((child) => !this.byName.get(child).ready).map((child) => `Kustomization/flux-system/${child}`);
    if (type === "release") return helm.state === "ready" ? [] : [`HelmRelease/apps/${name}`];
    return this.now >= healthyAt ? [] : [`Deployment/apps/${name}`];
  }

  #apply(unit, emit) {
    const { name, type, wanted } = unit;
    unit.applied = wanted;
    emit(flux.applies(name, this.revision, `${type === "release" ? "HelmRelease" : "Deployment"}/apps/${name} configured`));
    unit.healthyAt = wanted.fault ? Number.POSITIVE_INFINITY : this.now + wanted.rolloutMs;
    if (type === "release") this.#upgrade(unit, wanted, 1);
  }

  #upgrade(unit, wanted, attempt) {
    const { name, helm, helmTimeoutMs } = unit;
    const path = `apps/${name}`;
    const version = ++this.#version;
    const later = (ms, work) => this.after(ms, () => unit.applied === wanted && work());
    helm.state = "upgrading";
    if (wanted.fault === "chart") return later(SECOND, () => this.#emit(flux.chartMissing(`apps-${name}`), version));
    later(wanted.fault ? helmTimeoutMs : wanted.rolloutMs, () => {
      if (!wanted.fault) {
        helm.state = "ready";
        return this.#emit(flux.upgrades(path), version);
      }
      const log = `\n\nLast Helm logs:\n\n${new Date(this.now - helmTimeoutMs).toISOString()}: `;
      const errors = [
        `timeout waiting for: [Deployment/${path} status: 'InProgress']${log}performing update: {}`,
        `context deadline exceeded${log}Deployment is not ready: ${path}. 0 out of 1 expected pods are ready`,
        `client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context deadline${log}Patched resource: {"gvk":"apps/v1, Kind=Deployment","name":"${name}","namespace":"apps"}`,
      ];
      this.#emit(flux.upgradeFails(path, this.random.pick(errors)), version);
      this.#emit(flux.rollsBack(path), version);
      if (attempt === 2) helm.state = "stalled";
      else later(10 * SECOND, () => this.#upgrade(unit, wanted, 2));
    });
  }
}
