import { UNREACHABLE } from "../network.ts";
import { readHostKey } from "../shared-reason.ts";
import { cause, type FaultKind, nuance } from "./kind.ts";
import { readHost, readRefusal, readSourceWithoutArtifact } from "./readers.ts";

/** What source-controller, and the controllers that scan images, say of reaching a host and signing in to it. */
export const REACHING: FaultKind[] = [
  // An ImagePolicy has no tags for as long as its ImageRepository cannot scan, which says why itself.
  cause("dependency-not-ready", /no tags in database|has not been scanned yet/, {
    read: () => ({ aftermath: true, blip: true }),
  }),
  cause("build-failed", undefined, { reason: /^BuildFailed$/ }),
  cause("forbidden", /cross-namespace references|can't be accessed due to/),
  cause(
    "source-unavailable",
    /non-fast-?forward|cannot lock ref|\(fetch first\)|incorrect old value|reference has changed concurrently/,
    {
      nuance: "push-race",
      read: () => ({ blip: true }),
      brief: "{root} keeps losing the race to push",
      full: "{root} [cannot|could not] push, since the branch [has|had] moved on",
    },
  ),
  // GitLab gives a key without write access no reason at all.
  cause("source-unavailable", /(?:hook|push) declined|protected branch|branch are not permitted|unknown error: remote:\s*$/i, {
    of: "ImageUpdateAutomation",
  }),
  nuance(
    "push-refused",
    ["source-unavailable", "source-auth"],
    /declined|protected branch|not permitted|unknown error: remote:\s*$|marked as read only|failed to push.{0,200}(?:authorization failed|denied|not granted|not allowed)/i,
    {
      of: "ImageUpdateAutomation",
      brief: "{root} [is|was] not allowed to push",
      hint: "Its key needs write access, and the branch must take direct pushes.",
    },
  ),
  cause("source-auth", /knownhosts: key |host key (mismatch|verification)/, {
    nuance: "host-key",
    read: readHostKey,
    brief: "{callee} shows an SSH key that is not in known_hosts",
    because: ["the SSH key of {about.name} [is|was] not in known_hosts", "the SSH key of its host [is|was] not in known_hosts"],
    hint: "Compare the key with the one that the host publishes before you update known_hosts in the source's Secret.",
    ended: "the SSH key of {shared}",
    mended: ["the SSH key of {about.name} is accepted again", "the SSH key of {root} is accepted again"],
  }),
  cause(
    "artifact-unavailable",
    /no artifact available for|failed to (get|retrieve) source: |get sources failed|referenced ImageRepository does not exist|could not get resource for include/,
    { read: readSourceWithoutArtifact },
  ),
  // Registries and GitHub answer 403 to a client that asks too often, which is no fault of its credential.
  cause("source-unavailable", /rate limit|TOOMANYREQUESTS|dial (tcp|udp)/, {
    read: readHost,
    brief: ["{ImageUpdateAutomation} cannot update Git", "{Host} cannot be reached", "{root} cannot be fetched"],
    because: "it [cannot|could not] reach {Host.name}",
  }),
  cause(
    "source-auth",
    /credential not found|no basic auth credentials|not found in secret|failed to (get|configure|process) (auth|credential|secret|TLS)|failed to find any PEM|ssh: no key found|(missing|invalid|required field) '?(known_hosts|identity)|knownhosts: (?!key )|identity key is encrypted|github app data/,
    {
      nuance: "no-credential",
      read: readRefusal,
      brief: "{root} has no usable credential",
      because: "it [has|had] no usable credential",
      hint: [],
    },
  ),
  cause(
    "source-auth",
    /[Aa]uthentication (is )?(required|failed)|authorization failed|(unable|failed) to authenticate|known_hosts|[Uu]nauthorized|UNAUTHORIZED|DENIED|\bdenied: |\b403 Forbidden|(status|code):? 40[13]\b|insufficient_scope|SAML SSO|[Aa]ccess ?[Dd]enied|[Pp]ermission denied \(publickey|[Ii]nvalid (username|credentials)|Bad credentials|InvalidAccessKeyId|Access Key Id|SignatureDoesNotMatch|request signature we calculated|(auth|get|authentication) secret|(get|invalid|missing|no|wrong) credential|auth(entication)? options|marked as read only|[Ww]rite access to repository not granted|not allowed to (push|upload) code|Permission to \S{1,300} denied|failed to login|[Cc]ould not read Username/,
    {
      reason: /^AuthenticationFailed$/,
      unless: /(status|code):? 5\d\d\b|gave HTTP response to HTTPS|x509: certificate/,
      read: readRefusal,
      brief: "{root} is denied access",
      because: "it [is|was] denied access",
      hint: [
        "{ImageUpdateAutomation} uses the credential of its GitRepository, which needs write access.",
        "Its credential may be missing, wrong or expired, or a name mistyped: many hosts deny access to what does not exist.",
      ],
      mended: "{root} has access again",
    },
  ),
  cause("source-unavailable", UNREACHABLE, { unless: /failed to extract layer|error converting YAML/, read: readHost }),
  nuance("proxy", ["source-unavailable"], /proxyconnect /, {
    brief: "the proxy for {root} cannot be reached",
    because: "it [cannot|could not] reach the proxy",
  }),
  nuance("server-error", ["source-unavailable"], /(?:status|code|:) ?:? 5\d\d\b(?!: not found)|Bad Gateway|Service Unavailable/, {
    brief: "{callee} answers Flux with errors",
    because: "{callee} [answers|answered] with a server error",
  }),
  nuance("no-such-host", ["source-unavailable"], /no such host/, {
    brief: "{callee} is not found in DNS",
    because: "{callee} [is|was] not found in DNS",
  }),
  nuance("slow-fetch", ["source-unavailable"], /context deadline exceeded|Client\.Timeout/, {
    unless: /dial (tcp|udp)/,
    brief: "{callee} does not answer in time",
    because: "{callee} [does|did] not answer in time",
    hint: "The host may be out of reach, or the download too large for the source's spec.timeout.",
  }),
];
