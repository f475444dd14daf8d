import { cause, type FaultKind, nuance } from "./kind.ts";

/** The API server forbids something: by a role, or by one of its own admission plugins. */
export const PERMITTING: FaultKind[] = [
  cause(
    "forbidden",
    /\((Forbidden|Unauthorized)\)|reason: (Forbidden|Unauthorized)| is forbidden| forbidden, error: |: Unauthorized|cross-namespace references|asked for the client to provide credentials/,
    {
      reason: /^AccessDenied$/,
      brief: "{root} lacks a permission",
      full: ["{root} [lacks|lacked] a permission as {user}", "{root} [lacks|lacked] a permission"],
      next: ["kubectl -n {namespace} auth can-i --list --as={user}", "kubectl auth can-i --list --as={user}"],
    },
  ),
  nuance("secret-error-hidden", ["forbidden", "invalid-manifest"], /, error: data values must be of type string/, {
    brief: "{root} [cannot|could not] apply a Secret",
    hint: "This version of Flux ends every error about a Secret in the same words. The true reason is the word before them.",
  }),
  nuance("quota", ["forbidden"], /(?:exceeded|failed|unknown for) quota: ([a-z0-9.-]{1,253})/, {
    about: "ResourceQuota",
    brief: "{root} [is|was] refused by a quota",
    next: "kubectl describe {about}",
  }),
  nuance("limit-range", ["forbidden"], /(?:maximum|minimum) \S{1,60} usage per \w{1,30} is/, {
    brief: "{root} [is|was] refused by a LimitRange",
    next: "kubectl -n {namespace} describe limitranges",
  }),
  nuance("pod-security", ["forbidden"], /violates PodSecurity/, {
    brief: "{root} is refused by Pod Security",
    full: "{root} [applies|applied] a pod that its namespace's Pod Security level [does|did] not allow",
    next: "kubectl get namespace {namespace} --show-labels",
  }),
  nuance("namespace-terminating", ["forbidden"], /in namespace ([a-z0-9-]{1,63}) because it is being terminated/, {
    about: "Namespace",
    brief: "{root} [applies|applied] to a namespace that [is|was] terminating",
    hint: "The namespace's conditions say which finalizer it waits for.",
    next: "kubectl describe {about}",
  }),
  nuance("cross-namespace", ["forbidden", "other"], /cross-namespace references/, {
    brief: "{root} [refers|referred] to another namespace, which this Flux forbids",
  }),
  nuance("unauthenticated", ["forbidden"], /Unauthorized|asked for the client to provide credentials/, {
    brief: "{root} cannot sign in to the API server",
    full: "{root} [has|had] a credential that the API server [does|did] not accept",
  }),
  nuance("no-service-account", ["forbidden"], /dry-run failed[^\n]{1,600}error looking up service account/, {
    brief: "{root} [applies|applied] a Pod whose ServiceAccount [does|did] not exist",
    hint: "Flux makes a dry run of all objects first, so a bare Pod cannot arrive together with its ServiceAccount.",
  }),
  nuance("not-deletable", ["forbidden"], /delete failed[^\n]{1,600}may not be deleted/, {
    brief: "{root} [cannot|could not] prune a namespace that may not be deleted",
    hint: "Annotate that namespace with kustomize.toolkit.fluxcd.io/prune: disabled, and Flux leaves it alone.",
  }),
  // Admission plugins forbid things too, which no role would allow.
  nuance("not-allowed", ["forbidden"], / is forbidden: (?!User |user |unknown)/, {
    brief: "{root} [is|was] refused by the API server",
  }),
];
