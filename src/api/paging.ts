import { z } from "@hono/zod-openapi";
import type { Page, Paging } from "../history/history.ts";

const PREFIX = "after:";

export const cursorSchema = z
  .string()
  .max(300)
  .transform((cursor) => Buffer.from(cursor, "base64url").toString())
  .refine((text) => /^after:[\w.:-]+$/.test(text), "must be the nextCursor of an earlier page")
  .transform((text) => text.slice(PREFIX.length));

export const nextCursorSchema = z.string().nullable().describe("Null on the last page");

/** A client may ask for up to 1,000, and gets a shorter page where `most` is lower. */
export function pagingFields(
  usual: number,
  most: number,
): { limit: z.ZodType<number, unknown>; cursor: z.ZodOptional<typeof cursorSchema> } {
  const limit = z.coerce.number({ error: "must be a whole number from 1 to 1000" }).int().min(1).max(1000).default(usual);
  return {
    limit: limit.transform((asked) => Math.min(asked, most)).describe(`A page holds at most ${most}`),
    cursor: cursorSchema.optional(),
  };
}

export function pagingOf({ limit, cursor }: { limit: number; cursor?: string }): Paging {
  return { limit, after: cursor };
}

export function nextCursorOf({ after }: Page<unknown>): string | null {
  return after === undefined ? null : Buffer.from(PREFIX + after).toString("base64url");
}
