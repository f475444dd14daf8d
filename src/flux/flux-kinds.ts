/** What Holdup knows of a kind of Flux object. */
export interface FluxKind {
  kind: string;
  group: string;
  /** Its name in the API's paths. */
  resource: string;
  /**
   * An `applier` applies objects and may wait for their health. A `release` does the same through Helm, and sends no
   * heartbeat. A `source` fetches or makes what others use, and they go on with the old result while it fails.
   */
  role: "applier" | "release" | "source";
  /** Its revisions are commits of a repository, and not versions of a chart. */
  commits?: true;
  /** It sends no heartbeat, and no event when a run ends well. */
  finishesSilently?: true;
  /** Each of its successes shows that a host outside Flux has answered. */
  reachesHost?: true;
  /** Other projects have a kind of this name. */
  hasNamesakes?: true;
  /** What a cluster needs before its Alert takes the kind. A kind that it does not take invalidates the whole Alert. */
  alertNeeds?: "flux-2.8" | "flux-operator";
  /** How `flux resume` and `flux reconcile` name the kind, where they know it. */
  command?: string;
}

const SOURCE = { group: "source.toolkit.fluxcd.io", role: "source" } as const;
const REMOTE = { ...SOURCE, reachesHost: true } as const;
const IMAGE = { group: "image.toolkit.fluxcd.io", role: "source" } as const;
const OPERATOR = { group: "fluxcd.controlplane.io", alertNeeds: "flux-operator" } as const;

export const FLUX_KINDS: readonly FluxKind[] = [
  {
    kind: "Kustomization",
    group: "kustomize.toolkit.fluxcd.io",
    resource: "kustomizations",
    role: "applier",
    command: "kustomization",
  },
  { kind: "HelmRelease", group: "helm.toolkit.fluxcd.io", resource: "helmreleases", role: "release", command: "helmrelease" },
  { ...REMOTE, kind: "GitRepository", resource: "gitrepositories", commits: true, command: "source git" },
  { ...REMOTE, kind: "OCIRepository", resource: "ocirepositories", commits: true, command: "source oci" },
  { ...REMOTE, kind: "HelmRepository", resource: "helmrepositories", command: "source helm" },
  { ...SOURCE, kind: "HelmChart", resource: "helmcharts", command: "source chart" },
  { ...REMOTE, kind: "Bucket", resource: "buckets", commits: true, hasNamesakes: true, command: "source bucket" },
  { ...SOURCE, kind: "ExternalArtifact", resource: "externalartifacts", commits: true, alertNeeds: "flux-2.8" },
  {
    kind: "ArtifactGenerator",
    group: "source.extensions.fluxcd.io",
    resource: "artifactgenerators",
    role: "source",
    alertNeeds: "flux-2.8",
  },
  { ...IMAGE, kind: "ImageRepository", resource: "imagerepositories", reachesHost: true, command: "image repository" },
  { ...IMAGE, kind: "ImagePolicy", resource: "imagepolicies", command: "image policy" },
  { ...IMAGE, kind: "ImageUpdateAutomation", resource: "imageupdateautomations", command: "image update" },
  { ...OPERATOR, kind: "ResourceSet", resource: "resourcesets", role: "applier", finishesSilently: true },
  { ...OPERATOR, kind: "FluxInstance", resource: "fluxinstances", role: "applier", finishesSilently: true },
  { ...OPERATOR, kind: "ResourceSetInputProvider", resource: "resourcesetinputproviders", role: "source" },
];
