import type { Ref } from "../incident/ref.ts";
import type { Fault } from "./fault.ts";

/** The other side did not answer, or answered that it is unwell. */
export const UNREACHABLE =
  /dial (tcp|udp)|i\/o timeout|connection (refused|reset|timed out|lost)|no route to host|network is unreachable|deadline exceeded|Client\.Timeout|handshake timeout|tls: |x509: |\bEOF\b|broken pipe|[Tt]oo ?[Mm]any ?[Rr]equests|TOOMANYREQUESTS|rate limit|(status|code|:) ?:? (429|5\d\d)\b|Bad Gateway|Service Unavailable|Gateway Time-?out|Internal Server Error|failed to (connect|resolve address)|timed out|stream error|GOAWAY/;

const URL_HOST = /\b[a-z]{2,8}:\/\/(?:\*\*\*@|git@)?(\[[0-9a-f:]{2,45}\]|[\w.-]{1,253})/;

export function hostIn(text: string): string | undefined {
  const host = URL_HOST.exec(text)?.[1] ?? /\b(?:lookup|git@) ?([\w.-]{1,253})/.exec(text)?.[1];
  return host?.replace(/\.$/, "").toLowerCase();
}

/** The Service that a URL inside the cluster stands for. */
export function serviceIn(text: string): Ref | undefined {
  const [, name, namespace] = /:\/\/([a-z0-9-]{1,63})\.([a-z0-9-]{1,63})\.svc\b/.exec(text) ?? [];
  return name ? { kind: "Service", namespace, name } : undefined;
}

export function lookupIn(text: string): Fault["lookup"] {
  const host = /\b(?:lookup|resolve address for|[Cc]ould not resolve host:) ([\w.-]{1,253})[: ]/.exec(text)?.[1];
  return host ? { host: host.replace(/\.$/, "").toLowerCase(), denied: text.includes("no such host") } : undefined;
}

export function hostRef(name: string): Ref {
  return { kind: "Host", name };
}

export function webhookRef(name: string): Ref {
  return { kind: "Webhook", name };
}

export const DNS: Ref = hostRef("dns");
export const API_SERVER: Ref = hostRef("kube-apiserver");

const API_ADDRESS = /(?:https?:\/\/|dial tcp )(\[[0-9a-f:]{2,45}\]|[\w.-]{1,253})(?::(\d{1,5}))?/;
const OWN_API_HOST = /^(localhost|127\.[\d.]+|\[::1\]|kubernetes(\.default(\.svc\b.*)?)?)$/;
const PRIVATE_ADDRESS = /^(10|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])|198\.1[89])\./;

/** A pod always writes the port, 443. A range that looks public, as GKE's 34.118.224.0/20 does, is no smaller than that one. */
function startsServiceRange(host: string, port: string | undefined): boolean {
  if ((port ?? "443") !== "443") return false;
  const [, third, fourth] = /^\d+\.\d+\.(\d+)\.(\d+)$/.exec(host) ?? [];
  if (!fourth) return host.endsWith(":1]");
  return port && PRIVATE_ADDRESS.test(host) ? Number(fourth) % 16 === 1 : fourth === "1" && Number(third) % 16 === 0;
}

/**
 * The API server that an error was talking to. A pod reaches its own at the first address of the Services' range. Any
 * other address comes from a kubeconfig: a remote cluster's, which is a host of its own.
 */
export function apiServerIn(text: string): Ref {
  const [, host, port] = API_ADDRESS.exec(text) ?? [];
  if (!host || OWN_API_HOST.test(host) || startsServiceRange(host, port)) return API_SERVER;
  return hostRef(host.replace(/\.$/, "").toLowerCase());
}
