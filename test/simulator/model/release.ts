import { goDuration, MINUTE, SECOND } from "../../support/flux.ts";
import { HelmChart, OciChart } from "./charts.ts";
import { asPart, reach } from "./manifest.ts";
import { FluxObject } from "./object.ts";
import { Workload } from "./workload.ts";

export const RELEASE_INTERVAL = 30 * MINUTE;
const REQUEUE = 30 * SECOND;

/** How Helm 4 and Helm 3 say that their wait ran out. The last names the workload only as a suspect. */
const TIMEOUTS = [
  ({ path }, log) => `timeout waiting for: [Deployment/${path} status: 'InProgress']${log}performing update: {}`,
  ({ path }, log) => `context deadline exceeded${log}Deployment is not ready: ${path}. 0 out of 1 expected pods are ready`,
  ({ namespace, name }, log) =>
    `client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context deadline${log}Patched resource: {"gvk":"apps/v1, Kind=Deployment","name":"${name}","namespace":"${namespace}"}`,
];

const same = (manifests, others) => manifests.every((manifest, index) => manifest === others?.[index]);

/**
 * A HelmRelease of one Deployment. It sends no heartbeat, and stalls in silence when its retries are used up. Its spec may name
 * a `chartRef`, take `values` from a ConfigMap that is `watched` or only `polled`, and have tests that take `testMs`.
 */
export class Release extends FluxObject {
  /** The faults that take its values away, and that name a dependency which does not exist. */
  missingValues;
  missingDependency;
  stalled = false;
  /** The condition that tells of its last Helm action or test, if that failed. */
  failedAction;
  /** When it first told of a test that had passed or failed. */
  testedAt;
  /** When it last recovered with no event. */
  recoveredUnsaidAt;
  /** The manifests that Helm last tried, and those of the release that is deployed, if that is a good one. */
  attempted;
  #deployed;
  #goodVersion;
  #pulled;
  #failure;
  #releases = 1;

  constructor(cluster, path, { helmTimeoutMs = 5 * MINUTE, retries = 0, chartRef, values, testMs }, owner) {
    super(cluster, "HelmRelease", path, cluster.helmController);
    Object.assign(asPart(this), { helmTimeoutMs, retries, testMs, owner });
    this.workload = new Workload(this);
    if (chartRef) {
      this.chart = this.chartRef = asPart(new OciChart(cluster, `${this.namespace}/${chartRef}`, this));
      this.chart.store();
    } else this.chart = new HelmChart(cluster, "HelmChart", `flux-system/${path.replace("/", "-")}`);
    if (values) {
      const rollOut = () => values === "watched" && this.enqueue(100);
      this.values = asPart({ key: `ConfigMap/${path}-values`, release: this, rollOut });
      this.enqueue(cluster.random.between(0, RELEASE_INTERVAL));
    }
    this.#pulled = this.applied;
    this.attempted = this.#deployed = this.#desired;
    this.attemptedVersion = this.#goodVersion = this.chart.chartVersion ?? "1.0.0";
  }

  get status() {
    if (this.stalled && this.observedGeneration === this.generation) return "Failed";
    return this.isReady ? "Current" : "InProgress";
  }

  get #desired() {
    return [this.applied, this.chartRef?.artifact, this.values?.applied].filter(Boolean);
  }

  holders() {
    if (this.isReady) return [];
    const own = [...this.blamed, ...this.chart.blamed, ...this.workload.holders(), this.missingDependency];
    return [...own, ...this.controller.holdersOf(this)].filter(Boolean);
  }

  rollOut(manifest) {
    this.applied = manifest;
    this.specChanged();
  }

  /** Only a release that takes values can find anything to do at its interval. */
  #rest() {
    this.finish(this.values && RELEASE_INTERVAL);
  }

  reconcile() {
    const { applied, missingValues, missingDependency, cluster, chart } = this;
    // Each run begins by taking the Stalled condition away.
    this.stalled = false;
    if (missingDependency) {
      this.mark("False", "DependencyNotReady", `dependency '${missingDependency.dependency}' is not ready`);
      this.say("info", "DependencyNotReady", this.ready.message);
      return this.finish(REQUEUE);
    }
    if (missingValues) {
      const error = `'${this.namespace}/shared-values' with key 'values.yaml': configmaps "shared-values" not found`;
      this.fail([missingValues], "ValuesError", `could not resolve ConfigMap chart values reference ${error}`);
      return this.backOff();
    }
    if (!this.chartRef && applied !== this.#pulled) {
      this.#pulled = applied;
      applied.version ??= `1.${this.generation}.0`;
      chart.pull(applied, applied.version);
    }
    if (!chart.isReady) {
      this.mark("False", "SourceNotReady", `${chart.kind} '${chart.path}' is not ready: ${chart.ready.message}`);
      return this.finish(this.chartRef && REQUEUE);
    }
    const desired = this.#desired;
    if (same(desired, this.#deployed)) return this.#staysInSync(desired);
    if (same(desired, this.attempted)) return this.#staysStalled();
    this.attempted = desired;
    this.attemptedVersion = chart.chartVersion ?? this.attemptedVersion;
    cluster.after(SECOND, () => this.#upgrade(desired, this.retries));
  }

  /** It says nothing, even if it has just been failing. */
  #staysInSync(desired) {
    if (this.ready.status === "False") this.recoveredUnsaidAt = this.cluster.now;
    this.attempted = desired;
    this.attemptedVersion = this.#goodVersion;
    this.failedAction = undefined;
    for (const manifest of desired) reach(manifest, this.cluster.now, "runningAt", "wellAt");
    this.succeed("UpgradeSucceeded", "Helm upgrade succeeded");
    this.#rest();
  }

  /** Whatever came before Helm's action has passed, so the action's own failure shows again, with no event. */
  #staysStalled() {
    const { blamed, ready } = this.#failure;
    this.blamed = blamed;
    this.stalled = true;
    this.mark("False", ready.reason, ready.message);
    this.#rest();
  }

  #upgrade(desired, retriesLeft) {
    const { cluster, path, workload, attemptedVersion: revision } = this;
    const log = `\n\nLast Helm logs:\n\n${new Date(cluster.now).toISOString()}: `;
    const faults = desired.flatMap(({ fault }) => fault ?? []);
    const crash = faults.find(({ kind }) => kind !== "failedTest");
    const rolloutMs = desired.findLast((manifest, index) => manifest !== this.#deployed?.[index])?.rolloutMs ?? 10 * SECOND;
    const action = { desired, retriesLeft, revision, number: ++this.#releases, previous: this.#deployed };
    this.#deployed = undefined;
    this.runVersion = this.version;
    this.mark("Unknown", "Progressing", `Running 'upgrade' action with timeout of ${goDuration(this.helmTimeoutMs)}`);
    workload.rollOut({ fault: crash, rolloutMs });
    if (crash)
      return cluster.after(this.helmTimeoutMs, () => {
        const error = cluster.random.pick(TIMEOUTS)(this, log);
        const message = `Helm upgrade failed for release ${path} with chart app@${revision}: ${error}`;
        this.fail([crash], "UpgradeFailed", message, { revision });
        this.#remediate(action);
      });
    cluster.after(rolloutMs, () => {
      const subject = `release ${path}.v${action.number} with chart app@${revision}`;
      const message = `Helm upgrade succeeded for ${subject}`;
      this.failedAction = undefined;
      for (const manifest of desired) reach(manifest, cluster.now, "runningAt");
      if (!this.testMs) return this.#succeed(action, "UpgradeSucceeded", message);
      this.say("info", "UpgradeSucceeded", message, { revision });
      this.mark(
        "Unknown",
        "AwaitingTests",
        `Helm release ${path}.v${action.number} with chart app@${revision} is awaiting tests`,
      );
      cluster.after(this.testMs, () => this.#test(action, subject, faults[0]));
    });
  }

  #test(action, subject, fault) {
    this.testedAt ??= this.cluster.now;
    if (!fault)
      return this.#succeed(action, "TestSucceeded", `Helm test succeeded for ${subject}: 1 test hook completed successfully`);
    const message = `Helm test failed for ${subject}: 1 error occurred:\n\t* pod ${this.name}-smoke failed`;
    this.fail([fault], "TestFailed", message, { revision: action.revision });
    this.#remediate(action);
  }

  #succeed({ desired, revision }, reason, message) {
    this.#deployed = desired;
    this.#goodVersion = revision;
    for (const manifest of desired) reach(manifest, this.cluster.now, "wellAt");
    this.succeed(reason, message);
    this.say("info", reason, message, { revision });
    this.#rest();
  }

  #remediate({ desired, retriesLeft, number, previous }) {
    const { cluster, path } = this;
    const revision = this.#goodVersion;
    this.failedAction = { ...this.ready, type: this.ready.reason === "TestFailed" ? "TestSuccess" : "Released" };
    if (this.retries === 0) return this.#stall();
    this.workload.rollOut({});
    cluster.after(5 * SECOND, () => {
      const rolledBack = `Helm rollback to previous release ${path}.v${number - 1} with chart app@${revision} succeeded`;
      this.#deployed = previous;
      this.mark("False", "RollbackSucceeded", rolledBack);
      this.say("info", "RollbackSucceeded", rolledBack, { revision });
      if (retriesLeft === 0 || !same(desired, this.#desired)) this.#stall();
      else cluster.after(10 * SECOND, () => this.#upgrade(desired, retriesLeft - 1));
    });
  }

  #stall() {
    this.stalled = true;
    this.#failure = { blamed: this.blamed, ready: this.ready };
    this.version = this.cluster.nextVersion();
    this.#rest();
  }
}
