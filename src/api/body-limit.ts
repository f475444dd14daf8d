import type { MiddlewareHandler } from "hono";
import { Problem } from "../incident/problem.ts";
import { problemResponse } from "./http.ts";

const DISCARD_MS = 500;

/** A client that is still sending when the connection closes sees a broken pipe, and never the answer that names the limit. */
async function discard(reader: ReadableStreamDefaultReader): Promise<void> {
  const timer = setTimeout(() => reader.cancel().catch(() => {}), DISCARD_MS);
  while (!(await reader.read().catch(() => ({ done: true }))).done);
  clearTimeout(timer);
}

/** Gives nothing once the body has passed the limit. */
async function readWithin(reader: ReadableStreamDefaultReader<Uint8Array>, maxBytes: number): Promise<Blob | undefined> {
  const chunks: Uint8Array[] = [];
  for (let bytes = 0; bytes <= maxBytes; ) {
    const { value } = await reader.read();
    if (!value) return new Blob(chunks);
    chunks.push(value);
    bytes += value.length;
  }
  return undefined;
}

export function limitBody(maxBytes: number, what: string): MiddlewareHandler {
  const size = maxBytes >= 2 ** 20 ? `${maxBytes / 2 ** 20} MiB` : `${maxBytes / 2 ** 10} KiB`;
  return async (c, next) => {
    const declared = c.req.header("content-length");
    const reader = Number(declared) <= maxBytes ? undefined : c.req.raw.body?.getReader();
    if (!reader) return next();
    const body = declared ? undefined : await readWithin(reader, maxBytes);
    if (body) {
      c.req.raw = new Request(c.req.raw, { body });
      return next();
    }
    await discard(reader);
    return problemResponse(new Problem(`The body is too large: ${what} can have at most ${size}`, 413));
  };
}
