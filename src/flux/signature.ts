import { createHmac } from "node:crypto";

/** The X-Signature header of Flux's generic-hmac Provider. Snapshots carry it too. */
export function signatureOf(key: string, body: string | Uint8Array): string {
  return `sha256=${createHmac("sha256", key).update(body).digest("hex")}`;
}
