import { cause, type FaultKind, nuance } from "./kind.ts";

/** The host answered that it does not have this. A name can hold any word, so these are tried before a host's errors. */
export const ABSENT: FaultKind[] = [
  cause(
    "source-unavailable",
    /verify (?:the )?signature|signature verification|verification error|verify Git|no (?:matching )?signatures/,
    {
      nuance: "signature",
      unless: /dial tcp|deadline exceeded|tls: |": x509|UNAUTHORIZED|DENIED|TOOMANYREQUESTS|status code [45]\d\d/,
      nature: "manifest",
      brief: "the signature of {root} does not verify",
      full: "Flux [refuses|refused] what {root} points to, since its signature [does|did] not verify",
      next: "kubectl get {reporter} -o jsonpath={.spec.verify}",
    },
  ),
  cause("chart-not-found", /MANIFEST_UNKNOWN|NAME_UNKNOWN|:[\w.+-]{1,128}: not found$/, {
    of: "HelmChart",
    unless: /content descriptor/,
  }),
  cause(
    "source-unavailable",
    /couldn't find remote ref|reference not found|MANIFEST_UNKNOWN|NOT_FOUND: artifact|no match found for semver|unable to resolve (?:commit|tag)(?! revision: unsupported)/,
    {
      nuance: "no-such-revision",
      nature: "manifest",
      brief: "{root} asks for a branch, tag or version that does not exist",
      because: "the branch, tag or version that it [names|named] [is|was] not there",
    },
  ),
  cause("other", /[Cc]annot determine latest tag|unable to determine latest version|version list argument cannot be empty/, {
    nuance: "no-matching-tag",
    brief: "{root} [finds|found] no tag that [fits|fitted] its filter and policy",
  }),
];

/** The host answered, so the fault is the source's own. */
export const FETCHING: FaultKind[] = [
  cause("helm-failed", undefined, {
    nuance: "not-packaged",
    reason: /^(ChartPackageError|ValuesFilesError|DependencyBuildError|(Chart)?MetadataPatchError)$/,
    brief: "{root} [cannot|could not] be packaged with its dependencies and values files",
  }),
  cause(
    "chart-not-found",
    /chart with version matching|no chart (name|version) found|could not locate a version|unable to locate any tags/,
    {
      brief: "{root} asks for a chart that does not exist",
      full: "{root} [asks|asked] for a chart or a version that its repository [does|did] not have",
    },
  ),
  cause("chart-not-found", /invalid chart reference|not found|\b404\b|no such file or directory/, { of: "HelmChart" }),
  nuance("missing-content", ["chart-not-found"], /could not fetch content descriptor|\.tgz\S{0,600} : 404/, {
    brief: "{root} finds its chart listed, but cannot download it",
    full: "{root} [finds|found] its chart's version, but the repository [lacks|lacked] the content",
  }),
  nuance(
    "bad-reference",
    ["chart-not-found"],
    /improper constraint|invalid version\/constraint|invalid chart name|no chart found at|no such file or directory/,
    { brief: "{root} [has|had] a chart name, path or version range that Flux [cannot|could not] use" },
  ),
  cause(
    "source-unavailable",
    /failed to push|scan failed|unable to (clone|list remote|resolve|checkout)|failed to (checkout|fetch|determine|pull|download|load|verify|extract|confirm)|chart pull error|not found|no match found|repository is empty|URL|bucket/,
    {
      reason:
        /^((Git|Bucket|OCIArtifactLayer)OperationFailed|OCIArtifactPullFailed|IndexationFailed|URLInvalid|VerificationError|Invalid(Commit|Tag)Signature)$/,
    },
  ),
  cause("source-unavailable", /error converting YAML/, { of: "HelmRepository" }),
  nuance(
    "no-repository",
    ["source-unavailable"],
    /[Rr]epository (\S{1,300} )?not found|NAME_UNKNOWN|could not be found or you don't have permission/,
    {
      nature: "manifest",
      brief: "{root} names a repository that is not found",
      because: "its host [does|did] not show that repository",
      hint: "A private repository looks the same to a credential that may not read it.",
    },
  ),
  nuance("no-artifact", ["source-unavailable"], /\/manifests\/\S{1,300}: unexpected status code 404/, {
    nature: "manifest",
    brief: "{root} asks for an artifact that its registry does not have",
    because: "its registry [has|had] no such repository or tag",
  }),
  nuance("no-index", ["source-unavailable"], /index\.yaml : 404/, {
    nature: "manifest",
    brief: "{root} finds no index.yaml at its address",
    because: "its address [has|had] no index.yaml",
    hint: "The repository may have moved. An OCI registry needs type: oci, and a Git repository a GitRepository.",
  }),
  nuance("moved-to-oci", ["source-unavailable"], /unsupported protocol scheme \\?"oci/, {
    nature: "manifest",
    brief: "the chart of {root} is in an OCI registry",
    because: "its repository's index [points|pointed] to an OCI registry",
    hint: "Take the chart from that registry, with an OCIRepository or a HelmRepository of type: oci.",
  }),
  nuance("bad-index", ["source-unavailable"], /failed to load Helm repository|error converting YAML/, {
    brief: "{root} [gets|got] an index that [cannot|could not] be read",
    hint: "Its publisher may have broken the index, or the address leads to a web page, such as one to sign in.",
  }),
  nuance(
    "bad-layer",
    ["source-unavailable"],
    /requires gzip-compressed body|unsupported file type|failed to find layer with media type/,
    {
      nature: "manifest",
      brief: "{root} [points|pointed] to an artifact that Flux [cannot|could not] unpack",
      hint: "Flux takes the first layer, unless spec.layerSelector names a media type. A container's image is no artifact.",
    },
  ),
  nuance("plain-http", ["source-unavailable"], /server gave HTTP response to HTTPS client/, {
    nature: "manifest",
    because: "its host [does|did] not speak TLS",
    hint: "A registry without TLS needs spec.insecure: true.",
  }),
  nuance(
    "bad-address",
    ["source-unavailable"],
    /failed to parse url|URL validation failed|invalid (Helm repository|OCI registry) URL/,
    { nature: "manifest", brief: "{root} has an invalid address", because: "its address [is|was] invalid" },
  ),
];
