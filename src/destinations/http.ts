import { type Check, error, ok } from "../incident/check.ts";
import { HOUR_MS, SECOND_MS } from "../incident/time.ts";
import { VERSION } from "../incident/version.ts";
import { Refusal, type Remedy } from "../notify/destination.ts";

export const TIMEOUT_MS = 10 * SECOND_MS;
export const MAX_RETRY_AFTER_MS = HOUR_MS;
export const MAX_REPLICAS = 5;

/** The addresses in a list with commas between them. A password can hold a comma too. */
export function replicasOf(urls: string): string[] {
  return urls.split(/\s*,\s*(?=\w+:\/\/)/);
}

/** `Retry-After` is a number of seconds, or a date. */
function retryAfterMs(text: string): number | undefined {
  const ms = Number(text) * SECOND_MS || Date.parse(text) - Date.now();
  return ms > 0 ? Math.min(Math.ceil(ms), MAX_RETRY_AFTER_MS) : undefined;
}

/** A 503 turns a request away, but after another 5xx it may have been taken. A wrong address or key stops every message alike. */
function remedyFor(status: number): Remedy {
  if ([400, 409, 413, 422].includes(status)) return "message";
  if (status === 429) return "limited";
  return status >= 500 && status !== 503 ? "unsure" : "later";
}

export function refusalOf({ status, headers }: Response, retryAfter: unknown = headers.get("retry-after")): Refusal {
  return new Refusal(`http_${status}`, remedyFor(status), retryAfterMs(String(retryAfter ?? "")));
}

export interface Call {
  method?: string;
  headers?: Record<string, string>;
  /** JSON, unless the headers say otherwise. */
  body?: string;
  timeoutMs?: number;
}

/** Gives any answer that comes. The runtime's own errors can quote the address, which is a secret, so none is passed on. */
export function request(
  address: string | URL,
  { method = "POST", headers, body, timeoutMs = TIMEOUT_MS }: Call,
): Promise<Response> {
  const url = new URL(address);
  // `unescape` gives one character for each byte, which is what `btoa` takes.
  const user = url.username || url.password ? unescape(`${url.username}:${url.password}`) : undefined;
  Object.assign(url, { username: "", password: "" });
  return fetch(url, {
    method,
    body,
    headers: {
      "user-agent": `holdup/${VERSION}`,
      ...(body && { "content-type": "application/json" }),
      ...(user && { authorization: `Basic ${btoa(user)}` }),
      ...headers,
    },
    redirect: "manual",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => {
    throw new Refusal("no_answer", "unsure");
  });
}

/** Makes a call whose answer says nothing but its status. */
export async function deliver(address: string | URL, call: Call): Promise<void> {
  const response = await request(address, call);
  await response.body?.cancel();
  if (!response.ok) throw refusalOf(response);
}

export function failedCheck(title: string, { message }: Refusal, variable: string): Check {
  const what = message === "no_answer" ? "cannot be reached" : `refuses (${message})`;
  return error(`${title} ${what}.`, `Check ${variable}.`);
}

/** For a service that has no call but sending. Any answer to OPTIONS shows that its host can be reached, and no more. */
export async function reachCheck(title: string, address: string, variable: string): Promise<Check> {
  try {
    await (await request(address, { method: "OPTIONS" })).body?.cancel();
    return ok(`${title} can be reached. Only a message shows whether it takes one: holdup doctor --send-test`);
  } catch (refusal) {
    return failedCheck(title, refusal as Refusal, variable);
  }
}
