import { createHmac, timingSafeEqual } from "node:crypto";
import { DAY_MS } from "../incident/time.ts";

export const LINK_LASTS_MS = 7 * DAY_MS;

export function hmac(key: string, ...parts: (string | Uint8Array)[]): string {
  return parts.reduce((mac, part) => mac.update(part), createHmac("sha256", key)).digest("hex");
}

/** Compares in constant time. Only the length can leak, and that of a signature is no secret. */
export function sameSignature(given: string | undefined, expected: string): boolean {
  const [a, b] = [Buffer.from(given ?? ""), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** An address that opens one incident's page without signing in, until a time. */
export function signedPath(token: string, id: string, until: number): string {
  const expires = String(Math.floor(until / 1000));
  return `/incidents/${id}?expires=${expires}&signature=${hmac(token, `link ${id} ${expires}`)}`;
}

export function isValidLink(token: string, id: string, query: { expires?: string; signature?: string }, now: number): boolean {
  return Number(query.expires) * 1000 > now && sameSignature(query.signature, hmac(token, `link ${id} ${query.expires}`));
}
