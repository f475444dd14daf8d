import { cause, type FaultKind, nuance } from "./kind.ts";
import { readMissingKinds } from "./readers.ts";

export const APPLIES = ["invalid-manifest", "helm-failed"] as const;

/** The API server does not take an object as it is written. */
export const APPLYING: FaultKind[] = [
  cause("invalid-manifest", /namespace not specified/, {
    nuance: "namespace-unset",
    brief: "{root} [applies|applied] an object with no namespace",
    hint: "Give the object a namespace, or the Kustomization a targetNamespace.",
  }),
  cause(
    "invalid-manifest",
    /(current release manifest|objects for delete)[^\n]{0,1000}(no matches for kind|removed kubernetes api)/,
    {
      nuance: "stored-release",
      brief: "the stored release of {root} uses an API that is gone",
      full: "The release that Helm [has |]stored for {root} [holds|held] a kind or an API version that the cluster no longer [serves|served]",
      hint: "A newer chart does not help, since Helm reads the stored release first. Rewrite it with helm mapkubeapis, or serve that version again.",
      next: "kubectl api-versions",
    },
  ),
  cause(
    "missing-crd",
    /no matches for (kind|[\w./-]{1,280}, Resource=)|ensure CRDs are installed|(API group resources|server APIs|dry-run failed)[^\n]{0,600}the server could not find the requested resource/,
    {
      read: readMissingKinds,
      brief: ["no CRD serves {root.name} {version}", "the CRD for {root.name} is missing"],
      full: "The cluster [does|did] not serve {kinds}, which {reporter} [needs|needed]",
      hint: "The CRD is not installed, or does not have {version}.",
      next: ["kubectl api-resources --api-group={group}", "kubectl api-resources"],
      ended: "the missing CRD for {root.name}",
      mended: "the CRD for {root.name} is no longer missing",
    },
  ),
  cause("invalid-manifest", /\(Invalid\)|reason: Invalid|[^ ]" is invalid|field is immutable/, {
    brief: "{root} has an invalid manifest",
    full: "{root} [applies|applied] something that the API server [rejects|rejected]",
    next: "flux diff {kustomization} --path {path}",
  }),
  nuance("no-namespace", APPLIES, /namespaces "([a-z0-9-]{1,63})" not found/, {
    about: "Namespace",
    brief: "{root} [needs|needed] a namespace that [does|did] not exist",
    next: "kubectl get namespaces",
  }),
  nuance("removed-api", APPLIES, /no matches for kind/, {
    brief: "{root} [uses|used] a kind or an API version that the cluster [does|did] not serve",
    next: "kubectl api-resources",
  }),
  nuance("stored-version", APPLIES, /"([a-z0-9.-]{1,253})" is invalid: \[?status\.storedVersions/, {
    about: "CustomResourceDefinition",
    brief: "{root} [drops|dropped] a version of a CRD that the cluster still [stores|stored]",
    hint: "If the manifest is older than the cluster's CRD, bring it up to date. Otherwise migrate the stored objects first: for Flux's own CRDs, with flux migrate.",
    next: "kubectl describe {about}",
  }),
  nuance(
    "conversion",
    APPLIES,
    /failed to convert (pruned|live|merged) object|typed live object|request to convert CR|dry-run failed: \.\S{1,600}: field not declared/,
    {
      brief: "{root} [meets|met] a live object that the API server [cannot|could not] convert",
      hint: "The manifest may be right. The live object, or its managedFields, can still be in an older form.",
    },
  ),
  nuance("unknown-field", APPLIES, /field not declared in schema|unknown field/, {
    brief: "{root} [sets|set] a field that the cluster [does|did] not know",
    hint: "The field may be newer than the cluster's CRD or Kubernetes, removed from it, misplaced or misspelt.",
  }),
  nuance("digest-in-label", APPLIES, /labels: Invalid value: "[\w.-]{1,253}\+[0-9a-f]{12}"/, {
    brief: "{root} [puts|put] its chart's version, with a +, into a label",
    hint: "Flux adds the digest or the commit to the version, as build metadata. The chart must replace the + with _, or a post-renderer set the label.",
  }),
  nuance("immutable-job", APPLIES, /^Job\/[^\n]{1,8000}field is immutable/, {
    brief: "{root} changes a field that is immutable",
    full: "{root} [changes|changed] the template of a Job that already [exists|existed]",
    hint: "Annotate the Job with kustomize.toolkit.fluxcd.io/force: enabled, and Flux runs it anew on each change.",
  }),
  nuance(
    "immutable",
    APPLIES,
    /is immutable|immutable field|cannot change roleRef|updates to statefulset spec for fields other|may not change (once set|fields other)|updates to \w{1,30} are forbidden/,
    {
      brief: "{root} [changes|changed] a field that [is|was] immutable",
      hint: "Undo that change, or have the object created anew if it holds no data.",
    },
  ),
  nuance("field-conflict", APPLIES, /Apply failed with \d{1,5} conflict/, {
    brief: "{root} [sets|set] a field that another manager [owns|owned]",
  }),
  nuance("stale-object", ["invalid-manifest"], /the object has been modified|uid mismatch|Precondition failed: UID/, {
    brief: "{root} [is|was] in conflict with a live object that [has|had] changed",
    hint: "If this repeats, the manifest probably holds a metadata.resourceVersion or uid. Take it out.",
  }),
  nuance(
    "not-a-string",
    APPLIES,
    /expected string, got (?!&?(map|\[))|cannot convert (int64|float64|bool) to string|cannot unmarshal (number|bool)\b[^\n]{0,300} of type string/,
    {
      brief: "{root} [has|had] a value of another type where a string belongs",
      hint: "A number or a boolean needs quotes, and needs them still after a variable is substituted.",
    },
  ),
];

/** Words that another error can hold too, so they are tried last. */
export const OTHER_APPLY_ERRORS: FaultKind[] = [
  cause("invalid-manifest", /failed to create typed patch|duplicate entries|is invalid|immutable field|validation failed/),
  cause("invalid-manifest", /dry-run failed|apply failed|namespaces "[^"]{1,63}" not found/),
  // Nothing in such an error says that the manifest is at fault.
  nuance("not-applied", ["invalid-manifest"], /dry-run failed|apply failed/, {
    unless: /[Ii]nvalid|BadRequest|validat|typed patch|duplicate entries|cannot be handled|must be|decod|unmarshal/,
    brief: ["{root} [cannot|could not] apply {refused}", "{root} [cannot|could not] apply its objects"],
  }),
  nuance("not-pruned", ["other"], undefined, {
    reason: /^PruneFailed$/,
    brief: "{root} [cannot|could not] delete what was removed from its source",
  }),
];
