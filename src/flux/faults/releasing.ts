import { readBareTimeout, readFailedHook } from "../helm.ts";
import { APPLIES } from "./applying.ts";
import { cause, type FaultKind, nuance } from "./kind.ts";
import { readBuild, readSourceName } from "./readers.ts";

const aftermath = () => ({ aftermath: true });

/** These hold a chart's own words, which can sound like any other error, so they are tried first. */
export const RENDERING: FaultKind[] = [
  cause("helm-failed", /^(reconciliation failed: )?Helm test failed/, {
    nuance: "test-failed",
    read: () => ({ inTest: true }),
    brief: "{root} [fails|failed] its Helm tests",
  }),
  cause(
    "helm-failed",
    /values don't meet the specifications[\s\S]{1,1000}?(failing loading|invalid file url|Get "http|not valid against metaschema)/,
    {
      nuance: "schema-unreadable",
      brief: "Helm [cannot|could not] load the schema of the chart of {root}",
      hint: "The values may be right. The chart's schema is invalid, or refers to an address that Helm cannot read.",
    },
  ),
  cause("helm-failed", /values don't meet the specifications/, {
    nuance: "values-schema",
    brief: "{root} [has|had] values that its chart's schema [rejects|rejected]",
  }),
  cause("helm-failed", /running post render/, {
    nuance: "post-render",
    read: readBuild,
    brief: "{root} [fails|failed] in post-rendering",
    hint: "A patch in spec.postRenderers does not fit, or the chart renders YAML that Kustomize does not take.",
  }),
  cause("helm-failed", /execution error at \(|\btemplate: \S{1,600}:\d|parse error (at|on) |executing "[^"]{1,600}" at </, {
    nuance: "render",
    unless: /error calling lookup|admission webhook/,
    of: "HelmRelease",
    brief: "{root} [has|had] a chart that [does|did] not render",
  }),
];

/** Helm's own errors, and time that runs out with nothing named. */
export const RELEASING: FaultKind[] = [
  cause("workload-failed", /\bjob (\S{1,253} )?failed: |\bpod \S{1,253} failed/, { read: readFailedHook }),
  cause(
    "helm-failed",
    /retries exhausted|^Failed to \w{1,20} after \d|another operation \(install|has no deployed releases|Helm uninstall [^\n]{0,600}failed|previous release attempt remediation failed|Failed to perform remediation/,
    {
      read: aftermath,
      brief: ["Helm cannot {action} {root}", "{root} fails in Helm"],
      full: ["Helm's {action} of {root} failed", "{root} [fails|failed] in Helm"],
    },
  ),
  cause(
    "timeout-unattributed",
    /deadline exceeded|timed out waiting for the condition|would exceed context deadline|rate limiter Wait|timeout waiting for|^[Hh]ealth check (failed|timed out)/,
    {
      read: readBareTimeout,
      brief: "{root} timed out",
      full: ["{unexplained} ran out of time, and Flux [does|did] not say which object held it up", "{root} ran out of time"],
      next: ["kubectl -n {namespace} events --types=Warning", "kubectl events -A --types=Warning"],
    },
  ),
  cause("helm-failed", /^(reconciliation failed: )?Helm rollback/),
  cause("build-failed", undefined, { reason: /^BuildFailed$/, read: readBuild }),
  cause("artifact-unavailable", undefined, { reason: /^(ArtifactFailed|SourceNotReady)$/, read: readSourceName }),
  cause(
    "invalid-manifest",
    /values must be of type string|^\S{1,600} validation error: |cannot be handled as a|error validating data|field not declared in schema|strict decoding error/,
  ),
  cause("helm-failed", /\b([Hh]elm|release|chart|values)\b/, {
    of: "HelmRelease",
    reason: /^(Install|Upgrade|Rollback|Uninstall|Test|Init)Failed$|^ValuesError$|^PendingRelease$/,
  }),
  nuance(
    "release-too-large",
    APPLIES,
    /"sh\.helm\.release\.v1\.[^"]{1,253}" is invalid: \S{1,9} Too long|(create: failed to create|update: failed to update): (Request entity|etcdserver: request is) too large/,
    {
      brief: "{root} is too large for Helm to store",
      full: "{root} [does|did] not fit the 1 MiB Secret in which Helm stores a release",
    },
  ),
  nuance("owned-elsewhere", APPLIES, /cannot be imported into the current release/, {
    brief: "{root} [collides|collided] with an object that it [does|did] not own",
  }),
  nuance("release-locked", APPLIES, /another operation \(install/, {
    brief: "{root} [is|was] locked by an unfinished Helm action",
    hint: "If nobody is running Helm on it, roll it back to its last deployed revision.",
  }),
  nuance("never-deployed", APPLIES, /has no deployed releases/, {
    brief: "{root} [has|had] no deployed revision to upgrade",
    hint: "An earlier action failed or was cut off, and helm history shows which. Helm cannot upgrade until one is deployed.",
  }),
  nuance("forced-replace", ["helm-failed"], /cannot use (force conflicts|server-side apply) and force replace/, {
    hint: "Helm cannot replace objects while it applies on the server's side. Take force: true out of the release, or disable serverSideApply.",
  }),
  nuance("not-uninstalled", ["helm-failed"], /Helm uninstall failed/, { brief: "Helm [cannot|could not] uninstall {root}" }),
  nuance("values-unreadable", ["helm-failed"], /chart values reference/, {
    brief: "{root} [cannot|could not] read its values",
    next: "kubectl get {reporter} -o jsonpath={.spec.valuesFrom}",
  }),
  nuance("cancelled", ["helm-failed", "other"], /context canceled|the object has been modified; please apply/, {
    brief: "{root} was interrupted",
  }),
];
