import { clippedInside } from "../incident/words.ts";

const MAX_LINE_LENGTH = 400;
const MAX_WHOLE_LENGTH = 4000;

/** What an error holds besides its reason, in the order in which it is taken out. */
const NOISE: [pattern: RegExp, replacement: string][] = [
  [/^[Rr]econciliation failed(?: terminally due to configuration error)?: /, ""],
  [/^Helm \w+ failed for release \S+ with chart \S+ |^failed to checkout and determine revision: /, ""],
  [/^Helm (?:rollback to previous|uninstall remediation for) release \S+ with chart \S+ failed: /, ""],
  [/^(?:chart pull error: ){1,2}failed to (?:download chart|get chart version) for remote reference: /, ""],
  // Kubernetes follows the rule for a name with examples, and with the same rule as a pattern.
  [/ \(e\.g\. '[^\n]{1,200}?regex used for validation is '[^']{1,300}'\)/g, ""],
  [/^failed to fetch Helm repository index: (?:failed to cache index to temporary file: )?/, ""],
  [/^Helm (?:install|upgrade) failed: |rendered manifests contain a resource that already exists\. /g, ""],
  [/: \S{1,300} "[^"]{1,253}" is forbidden(?=: ValidatingAdmissionPolicy)/, ""],
  // A failed apply lists the objects that did apply.
  [/\n[A-Za-z][\w.-]{0,253}\/\S{1,507} (?:created|configured|deleted|unchanged|skipped)$/gm, ""],
  [/\d{1,5} errors? occurred:\s+\* /g, ""],
  // The message's sentence names the webhook.
  [
    / dry-run failed(?: \(\w{1,30}\)|, reason: \w{1,30}, error)?: admission webhook "[^"]{1,253}" denied the request/,
    " was denied",
  ],
  // Kyverno
  [/\n(?:resource|policy) \S{1,600} (?:was blocked due to the following policies|for resource violations?:)/, ""],
  // Terraform and OpenTofu
  [/rpc error: code = \w{1,30} desc = (?:exit status \d{1,3})?/, ""],
  // SOPS says why for each key, wrapped behind a bar, between two paragraphs that never change.
  [/failed to decrypt and format [^\n]{1,600}\n\nGroup \d+: FAILED|Recovery failed because no master key[\s\S]*/g, ""],
  [/(?:DataWithFormat: )?GetDataKey: Failed to get the data key [^\n]{1,100}\s{1,4}Group \d+: FAILED/, ""],
  [/^ {1,8}(?:\S{1,300}: FAILED$|(?:- )?\| )/gm, ""],
];

/** Kustomize names a temporary folder that differs on every retry, and Terraform colours its output. */
function steady(text: string): string {
  return text
    .replace(/\/tmp\/[\w-]{1,60}\//g, "")
    .replace(/\p{Cc}\[[\d;]{1,20}m|\r/gu, "")
    .replace(/[^\P{Cc}\n]/gu, " ");
}

/** The reason that an error gives, on one line. Many tools give it after a first line that is only a preamble. */
export function reasonLine(text: string): string {
  const plain = steady(clippedInside(text, 2 * MAX_WHOLE_LENGTH));
  const reason = NOISE.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), plain);
  // A long error ends in its deepest cause.
  return clippedInside(reason.replace(/[\s│╷╵]+/g, " ").trim(), MAX_LINE_LENGTH);
}

/** The whole error, with its lines and Helm's log. */
export function wholeError(message: string): string {
  return steady(clippedInside(message.trim(), MAX_WHOLE_LENGTH));
}
