import { cause, type FaultKind, nuance } from "./kind.ts";
import { readArtifactServer, readBuild, readSourceName } from "./readers.ts";

const BUILD = "flux build {kustomization} --path {path}";
const ESCAPE =
  "A script's own variable needs two dollar signs, or its object the annotation kustomize.toolkit.fluxcd.io/substitute: disabled.";

/** What comes before an apply: the artifact, its decryption and the build. */
export const BUILDING: FaultKind[] = [
  // It comes with any cause, and is recognised by `missingReference`.
  nuance("missing-reference", [], undefined, {
    brief: ["{shared} does not exist", "{root} needs {about}, which does not exist"],
    full: "{about} [does|did] not exist, and [is|was] needed by {victims}",
    hint: [],
    next: "kubectl -n {about.namespace} get {about.resource}",
    ended: "the missing {shared}",
    mended: "{about} is no longer missing",
  }),
  cause(
    "decryption-failed",
    /decryption (failed|Secret)|SOPS encrypted|sops data key|error decrypting|failed to decrypt|sops metadata not found/i,
    { brief: "{root} [cannot|could not] decrypt its secrets", next: "kubectl get {reporter} -o jsonpath={.spec.decryption}" },
  ),
  nuance(
    "not-decrypting",
    ["decryption-failed", "invalid-manifest", "missing-crd", "build-failed"],
    /configuring decryption is required|ENC\[AES256_GCM|\.sops: field not declared|unknown field \\?"sops\\?"/,
    {
      brief: "{root} [applies|applied] an object that [is|was] still encrypted",
      hint: "Set spec.decryption on the Kustomization that applies it.",
      next: "kubectl get {reporter} -o jsonpath={.spec.decryption}",
    },
  ),
  // Flux walks through every kustomization.yaml for files to decrypt, and so meets their faults before the build does.
  nuance(
    "unreadable-files",
    ["decryption-failed"],
    /error decrypting (env )?sources[^\n]{0,1000}(no such file or directory|kustomization file)/,
    { brief: "{root} [cannot|could not] read the files that it builds from", next: BUILD },
  ),
  cause(
    "build-failed",
    /kustomization path not found|kustomize (build|create) failed|post build failed|var(iable)? substitution failed|failed to decode Kubernetes/,
    { read: readBuild, brief: "{root} [cannot|could not] be built", next: BUILD },
  ),
  nuance("no-path", ["build-failed"], /kustomization path not found/, {
    brief: "{root} [has|had] a path that [is|was] not in its source",
    next: "kubectl get {reporter} -o jsonpath={.spec.path}",
  }),
  nuance("duplicate", ["build-failed"], /already registered id/, {
    brief: "{root} [includes|included] one object twice",
    hint: "Two files define it, or two paths lead to one file. A folder without a kustomization.yaml includes all that is below it.",
  }),
  nuance("not-a-manifest", ["build-failed"], /failed to decode Kubernetes YAML[^\n]{1,600}missing (Resource metadata|kind)/, {
    brief: "{root} [includes|included] a YAML file that [is|was] no manifest",
    hint: "A folder without a kustomization.yaml includes every YAML file. Add one, or list the file in .sourceignore.",
  }),
  nuance("unset-variable", ["build-failed"], /variable not set \(strict mode\)/, {
    brief: "{root} [uses|used] a variable that [is|was] not set",
    hint: `Set it, or give it a default. ${ESCAPE}`,
    next: `${BUILD} --strict-substitute`,
  }),
  nuance("bad-variable", ["build-failed"], /missing closing brace|bad substitution|unable to parse (variable|substitution)/, {
    brief: "{root} [holds|held] text that Flux [takes|took] for a variable, and [cannot|could not] read",
    hint: ESCAPE,
  }),
  nuance("substitution", ["build-failed"], /post build failed|substitution failed/, {
    brief: "{root} [fails|failed] to substitute its variables",
  }),
  cause("artifact-unavailable", /failed to download (the )?(archive|artifact|chart)|:\/\/source-(controller|watcher)\b/, {
    read: readArtifactServer,
    brief: ["{Service.name} does not serve artifacts", "{root} has no artifact"],
    full: [
      "Flux [cannot|could not] download its artifacts from {Service}",
      "{reporter} [gets|got] no artifact from {upstream}",
      "{reporter} [gets|got] no artifact from its source",
    ],
    next: ["kubectl -n {Service.namespace} describe pods -l app={Service.name}", "flux get sources all -A"],
    ended: "{Service.name}",
  }),
  cause("chart-not-found", /chart with version matching|no chart (name|version) found|invalid chart reference/, {
    read: readSourceName,
  }),
  cause(
    "artifact-unavailable",
    /[Ss]ource (is not ready|artifact not found|'[^']{1,600}' not found)|artifact not found|(HelmChart|Repository) '[^']{1,507}' is not ready|failed to (verify|untar) (archive|artifact)/,
    { read: readSourceName },
  ),
  nuance("disk-full", ["source-unavailable", "artifact-unavailable", "build-failed", "other"], /no space left on device/, {
    brief: "{root} [fails|failed] on a full disk in Flux's controller",
    next: "kubectl get pods -A -l app={controller} -o wide",
  }),
  nuance(
    "too-large",
    ["source-unavailable", "artifact-unavailable"],
    /exceeds the maximum|larger than the maximum|bigger than max|exceeds ('?\d{1,20}'? bytes|limit|the max download)/,
    { brief: "{root} [is|was] over one of Flux's size limits", next: [] },
  ),
  nuance(
    "no-source",
    ["artifact-unavailable"],
    /\.toolkit\.fluxcd\.io "[^"]{1,253}" not found|referenced ImageRepository does not exist/,
    {
      nature: "manifest",
      brief: "{root} [names|named] a source that [does|did] not exist",
      hint: "A sourceRef without a namespace looks in that of its own object.",
    },
  ),
  nuance(
    "bad-artifact",
    ["artifact-unavailable"],
    /failed to (verify|untar|extract) (archive|artifact)|Could not load chart|does not match chart version/,
    {
      unless: /failed to download|file not found|:\/\//,
      brief: "{root} [cannot|could not] use the artifact of its source",
      next: [],
    },
  ),
];
