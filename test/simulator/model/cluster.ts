// A model of Flux's controllers: enough of their timing, retries and silences to produce the events of a real cluster.
import { MINUTE, SECOND, START, stamped } from "../../support/flux.ts";
import { Clock } from "./clock.ts";
import { Controller } from "./controller.ts";
import { Kustomization } from "./kustomization.ts";
import { Source } from "./source.ts";

const RATE_LIMIT = 5 * MINUTE;

export class SimulatedCluster extends Clock {
  /** The webhook bodies sent so far. A long run takes them out as it goes. */
  events = [];
  /** The errors that no fault explains: a stream of commits can keep all that a check looks at from being ready at once. */
  blameless = [];
  objects = new Map();
  kustomizations = [];
  sources = new Map();
  /** By a child's path, the part of the parent that defines it. */
  definitions = new Map();
  /** The longest time between the starts of two runs after a commit. It grows when the controller's workers are busy. */
  queueGapMs = 60;
  #sent = new Map();
  #version = 100;

  /** The specs come with dependencies first, and one of type `parent` applies the others. All start out ready. */
  constructor(specs, random, workers = specs.length * 2) {
    super(START);
    this.random = random;
    this.kustomizeController = new Controller(this, "kustomize-controller", workers);
    this.helmController = new Controller(this, "helm-controller", workers);
    for (const spec of specs) this.add(spec).enqueue(random.between(0, 60 * SECOND));
    this.every(
      () => RATE_LIMIT,
      () => {
        for (const [key, at] of this.#sent) if (this.now - at >= RATE_LIMIT) this.#sent.delete(key);
      },
    );
  }

  get parent() {
    return this.kustomizations.find(({ spec }) => spec.type === "parent");
  }

  nextVersion() {
    return ++this.#version;
  }

  source(name = "flux-system", kind = undefined) {
    if (!this.sources.has(name)) this.sources.set(name, new Source(this, name, kind));
    return this.sources.get(name);
  }

  add(spec) {
    const added = new Kustomization(this, spec, this.parent);
    this.kustomizations.push(added);
    return added;
  }

  /** Deletes an object and what it applied, with no event. */
  remove(object) {
    for (const each of [object, object.content, object.chart, object.content?.chart]) this.objects.delete(each?.key);
    this.kustomizations = this.kustomizations.filter((each) => each !== object);
  }

  /** Commits a new manifest for a part of a Kustomization. */
  change(kustomization, manifest, part = kustomization.content) {
    kustomization.source.push(`update ${kustomization.name}`, { kustomization, part, manifest });
  }

  /** Commits a change to a Kustomization itself. When its parent applies that, the manifest's `work` is done. */
  edit(path, manifest) {
    const { parent, definitions } = this;
    if (!definitions.has(path)) {
      const key = `Kustomization/${path}`;
      const applied = this.objects.has(key) ? {} : undefined;
      // The edits that the parent has skipped are in the manifest too.
      const rollOut = (each) => {
        if (each.before && !each.before.appliedAt) rollOut(each.before);
        each.work?.();
      };
      definitions.set(path, { key, isDefinition: true, applied, wanted: applied, rollOut });
      parent.parts.push(definitions.get(path));
    }
    parent.source.push(`edit ${path}`, { kustomization: parent, part: definitions.get(path), manifest });
  }

  /** The Kustomizations that have plainly been waiting or failing for some seconds. */
  stuck() {
    if (!this.onGoodRun) return [];
    return this.kustomizations.filter(({ ready, readySince }) => ready.status === "False" && readySince < this.now - 20 * SECOND);
  }

  /** notification-controller drops an event that it has sent in the last five minutes. */
  send(body, version) {
    const key = `${body.involvedObject.uid} ${body.metadata?.revision} ${body.message}`;
    if (this.now - this.#sent.get(key) < RATE_LIMIT) return;
    this.#sent.set(key, this.now);
    this.events.push(stamped(body, this.now, version));
  }
}
