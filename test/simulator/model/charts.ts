import { sha } from "../../support/flux.ts";
import { reach } from "./manifest.ts";
import { FluxObject } from "./object.ts";

export const REGISTRY = "registry.example.com";

export const digestOf = (text) => `sha256:${(sha(text).slice(-40) + sha(`${text} more`).slice(-24)).slice(0, 64)}`;

/** The HelmChart that helm-controller makes for a release. */
export class HelmChart extends FluxObject {
  pull(manifest, version) {
    this.runVersion = this.version;
    this.runGeneration = this.generation;
    this.stalled = manifest.fault?.kind === "chart";
    if (this.stalled) {
      const error = `failed to get chart version for remote reference: no 'app' chart with version matching '${version}' found`;
      return this.fail([manifest.fault], "InvalidChartReference", `invalid chart reference: ${error}`);
    }
    this.revision = this.chartVersion = version;
    reach(manifest, this.cluster.now, "fetchedAt");
    this.succeed("ChartPullSucceeded", `pulled 'app' chart with version '${version}'`);
    this.say("info", "ChartPullSucceeded", this.ready.message, { revision: version });
  }
}

/** The OCIRepository in a release's `chartRef`. While it fails, its release stays as it is. */
export class OciChart extends FluxObject {
  /** The fault that keeps the registry from answering. */
  outage;
  /** The manifest whose tag it last fetched. */
  artifact;

  constructor(cluster, path, release) {
    super(cluster, "OCIRepository", path);
    Object.assign(this, { release, owner: release.owner, url: `oci://${REGISTRY}/charts/${this.name}` });
  }

  get status() {
    return this.isReady ? "Current" : "InProgress";
  }

  holders() {
    return this.blamed;
  }

  rollOut() {
    this.specChanged();
  }

  /** Takes the applied tag as its artifact. */
  store() {
    this.artifact = this.applied;
    this.artifact.tag ??= `1.${this.generation}.0`;
    const digest = digestOf(`${this.path} ${this.artifact.tag}`);
    this.revision = `${this.artifact.tag}@${digest}`;
    this.chartVersion = `${this.artifact.tag}+${digest.slice(7, 19)}`;
  }

  reconcile() {
    const { applied, outage } = this;
    if (outage || applied.fault?.kind === "tag") {
      const tag = `1.${this.generation}.0`;
      const error = outage
        ? `Get "https://${REGISTRY}/v2/": dial tcp 192.0.2.9:443: i/o timeout`
        : `GET https://${REGISTRY}/v2/charts/${this.name}/manifests/${tag}: MANIFEST_UNKNOWN: manifest unknown; map[Tag:${tag}]`;
      this.fail([outage ?? applied.fault], "OCIArtifactPullFailed", `failed to determine artifact digest: ${error}`);
      return this.backOff();
    }
    const isNew = applied !== this.artifact;
    this.store();
    reach(applied, this.cluster.now, "fetchedAt");
    const { revision } = this;
    const message = `stored artifact with revision '${revision}' from '${this.url}'`;
    if (isNew || this.ready.status === "False") this.say("info", isNew ? "NewArtifact" : "Succeeded", message, { revision });
    this.succeed("Succeeded", `stored artifact for digest '${revision}'`);
    if (isNew) this.release.enqueue(100);
    this.finish();
  }
}
