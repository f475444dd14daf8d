import { sha } from "../../support/flux.ts";
import { digestOf } from "./charts.ts";
import { FluxObject } from "./object.ts";

/** What each kind of source sends. An OCIRepository holds what a pipeline has built from each commit. */
const KINDS = {
  GitRepository: {
    urlOf: (host) => `https://${host}/fleet`,
    metadataOf: (commit) => ({ revision: commit }),
    stored: (_, { subject }) => `stored artifact for commit '${subject}'`,
    recovered: (_, { metadata }) => `stored artifact for commit '${metadata.revision}'`,
    failed: ({ url }, error) => [
      "GitOperationFailed",
      `failed to checkout and determine revision: unable to list remote for '${url}': ${error}`,
    ],
    refusal: "authentication required",
  },
  OCIRepository: {
    urlOf: (host) => `oci://${host}/fleet`,
    metadataOf: (commit) => ({ revision: `latest@${digestOf(commit)}`, originRevision: commit }),
    stored: ({ url }, { metadata: { revision, originRevision } }) =>
      `stored artifact with revision '${revision}' from '${url}', origin source 'https://git.example.com/fleet', origin revision '${originRevision}'`,
    failed: ({ host }, error) => [
      "OCIArtifactPullFailed",
      `failed to determine artifact digest: Get "https://${host}/v2/": ${error}`,
    ],
    refusal: "UNAUTHORIZED: authentication required",
  },
};

/** A source of manifests, which a Receiver tells of each push. While it fails, its last artifact is still served. */
export class Source extends FluxObject {
  /** The faults that keep the host from answering, and that make it refuse the credential. */
  outage;
  refusal;
  /**
   * Every commit that it has fetched as the head of its branch. Each has its `parent`, the `changes` that it made, and for each
   * Kustomization the time at which that had `applied` it or a later one, and had `passed` with it.
   */
  commits = [];
  #pushed = [];
  #count = 0;

  constructor(cluster, name, kind = "GitRepository") {
    super(cluster, kind, `flux-system/${name}`);
    this.host = `${name}.${kind === "GitRepository" ? "git" : "registry"}.example.com`;
    this.url = KINDS[kind].urlOf(this.host);
    this.head = this.#commit("Add the apps");
  }

  get revision() {
    return this.head.metadata.revision;
  }

  #commit(subject) {
    const hash = sha(`${this.name} ${this.#count++}`);
    return { subject, hash, metadata: KINDS[this.kind].metadataOf(hash), changes: [], applied: new Map(), passed: new Map() };
  }

  /** Each change gives a `part` a `manifest`, once the commit has been fetched. */
  push(subject, ...changes) {
    this.#pushed.push({ ...this.#commit(subject), changes });
    this.enqueue();
  }

  /** The commits from the head back to the one that brought this fault, if that has been fetched and no push is pending. */
  commitsSince(fault) {
    const commits = [];
    for (let commit = this.head; commit && this.#pushed.length === 0 && !this.resetTo; commit = commit.parent) {
      commits.push(commit);
      if (commit.changes.some(({ manifest }) => manifest.fault === fault)) return commits;
    }
    return [];
  }

  /** Moves the branch back past these commits, the latest first. */
  reset(commits) {
    this.resetTo = commits.at(-1).parent;
    this.enqueue();
  }

  reconcile() {
    const words = KINDS[this.kind];
    if (this.outage || this.refusal) {
      const error = this.outage ? "dial tcp 192.0.2.7:443: i/o timeout" : words.refusal;
      this.fail([this.outage ?? this.refusal], ...words.failed(this, error));
      return this.backOff();
    }
    const before = this.head;
    this.#fetch();
    const { head, revision } = this;
    if (head !== before) this.say("info", "NewArtifact", words.stored(this, head), { revision });
    else if (!this.isReady) this.say("info", "Succeeded", (words.recovered ?? words.stored)(this, head), { revision });
    this.succeed("Succeeded", `stored artifact for revision '${revision}'`);
    if (head !== before) this.#wakeKustomizations();
    this.finish();
  }

  #fetch() {
    const { now, kustomizations } = this.cluster;
    for (; this.resetTo && this.head !== this.resetTo; this.head = this.head.parent) {
      this.head.droppedAt = now;
      for (const { part, manifest } of this.head.changes.toReversed()) part.wanted = manifest.before;
    }
    this.resetTo = undefined;
    const pushed = this.#pushed.splice(0);
    if (pushed.length === 0) return;
    const changes = pushed.flatMap((commit) => commit.changes);
    for (const { part, manifest } of changes) {
      manifest.before = part.wanted;
      part.wanted = manifest;
    }
    const members = kustomizations.filter(({ source }) => source === this);
    this.head = { ...pushed.at(-1), changes, members, parent: this.head, fetchedAt: now };
    this.commits.push(this.head);
  }

  /** They are queued with dependencies first, so whether a dependent has to wait is a race. */
  #wakeKustomizations() {
    const { random, kustomizations, queueGapMs } = this.cluster;
    let delayMs = 100;
    for (const each of kustomizations.filter(({ source }) => source === this)) {
      delayMs += random.between(5, queueGapMs);
      each.enqueue(delayMs);
    }
  }
}
