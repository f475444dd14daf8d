import { readDenial } from "../shared-reason.ts";
import { cause, type FaultKind, nuance } from "./kind.ts";
import { readApi, readApiRequest, readWebhook } from "./readers.ts";

const CALLS = ["source-unavailable", "api-unavailable", "webhook-unavailable"] as const;
const LIST_WEBHOOKS = "kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations";

/** The other side of a call refuses or fails: an admission webhook, an API server or a host. */
export const CALLING: FaultKind[] = [
  cause(
    "webhook-denied",
    /admission webhook \\?"[^"]{1,253}" (denied|does not support dry run)|ValidatingAdmissionPolicy '[^']{1,253}' with binding/,
    {
      read: readDenial,
      brief: [
        "{shared} refuses what Flux applies ({rule})",
        "{shared} refuses what Flux applies",
        "an admission policy refuses what {root} applies",
      ],
      full: [
        "{about} ({rule}) [refuses|refused] changes of {victims}",
        "{about} [refuses|refused] changes of {victims}",
        "An admission webhook or policy [refuses|refused] changes of {victims}",
      ],
      next: "flux diff {kustomization} --path {path}",
      ended: "what {shared} refused",
      mended: ["{shared} no longer refuses what Flux applies", "{root} is no longer refused"],
    },
  ),
  nuance("no-dry-run", ["webhook-denied"], /does not support dry run/, {
    hint: "Flux makes a dry run first, so the webhook must declare sideEffects: None or NoneOnDryRun.",
    next: LIST_WEBHOOKS,
  }),
  cause("webhook-unavailable", /failed calling (admission )?webhook|conversion webhook for [^\n]{1,300} failed/, {
    read: readWebhook,
    brief: ["{Webhook} cannot be called", "the webhook behind {root} cannot be called"],
    because: ["{Webhook} [cannot|could not] be called", "the webhook behind {root} [cannot|could not] be called"],
    next: ["kubectl -n {Service.namespace} get endpointslices -l kubernetes.io/service-name={Service.name}", LIST_WEBHOOKS],
  }),
  nuance("no-service", ["webhook-unavailable"], /\bservice \\?"[^"]{1,63}" not found/, {
    because: "a webhook [calls|called] {root}, which [does|did] not exist",
    hint: "Its operator is not installed yet, or was removed and has left the webhook behind.",
    next: LIST_WEBHOOKS,
  }),
  nuance("certificate", ["webhook-unavailable"], /x509: /, {
    brief: "{callee} has a certificate that does not verify",
    because: "{callee} [has|had] a TLS certificate that [does|did] not verify",
    hint: "The webhook's caBundle must sign it, and it must be in date.",
    next: LIST_WEBHOOKS,
  }),
  cause(
    "api-unavailable",
    /\b(Get|Post|Put|Patch|Delete) \\?"?https?:\/\/[^\s/]{1,260}(\/k8s\/clusters\/[\w-]{1,63})?\/(apis?|version|openapi)\b/,
    {
      unless: /accumulating|rate limiter/,
      read: readApiRequest,
      brief: "{callee} fails Flux's requests",
      full: [
        "{APIService} [is|was] down, which [breaks|broke] API discovery",
        "Requests to {callee} [fail|failed] for {victims}",
      ],
      // The reader's kubectl talks to this cluster, and not to a remote one.
      next: [
        "kubectl describe {APIService}",
        "kubectl get {remote} -o jsonpath={.spec.kubeConfig}",
        "kubectl get --raw /readyz?verbose",
      ],
      ended: "{callee}",
    },
  ),
  nuance("rate-limited", CALLS, /too ?many ?requests|rate limit\b|reduce your request rate|(?:status|code|:) ?:? 429\b/i, {
    brief: "{callee} is rate-limiting Flux",
    because: "{callee} [answers|answered] that it [gets|got] too many requests",
  }),
  nuance("certificate", CALLS, /x509: /, {
    brief: "{callee} has a certificate that does not verify",
    because: "{callee} [has|had] a TLS certificate that [does|did] not verify",
  }),
];

/** An API server's own words. A refusal can quote them too, so they are tried after the refusals. */
export const API_ERRORS: FaultKind = cause(
  "api-unavailable",
  /etcdserver: (?!request is too large)|apiserver (is )?(not ready|shutting down)|server is currently unable|server was unable to return a response|cluster unreachable|client connection lost|too many requests|\((ServiceUnavailable|Timeout|TooManyRequests)\)|stale GroupVersion discovery|an error on the server|dial tcp \S{1,60}:6?443: |(dry-run|apply) failed(?![^\n]{0,100}rate limiter)[^\n]{0,100}(deadline exceeded|Timeout: )/,
  { read: readApi },
);
