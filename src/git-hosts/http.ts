import type * as z from "zod";
import { refusalOf, request } from "../destinations/http.ts";
import { Refusal } from "../notify/destination.ts";

/** A host answers 404 for a commit or a comment that it lacks, which says nothing of the next call. */
export function hostRefusalOf(response: Response): Refusal {
  return response.status === 404 ? new Refusal("http_404", "message") : refusalOf(response);
}

/** A proxy's page in place of the host's answer leaves it open whether the call arrived. */
export function answerAs<T extends z.ZodType>(schema: T, body: unknown): z.output<T> {
  const { success, data } = schema.safeParse(body);
  if (!success) throw new Refusal("unexpected_answer", "unsure");
  return data;
}

export type JsonApi = <T extends z.ZodType>(schema: T, method: string, path: string, body?: object) => Promise<z.output<T>>;

export function jsonApi(base: string, headers: Record<string, string>): JsonApi {
  return async (schema, method, path, body) => {
    const response = await request(base + path, { method, headers, body: body && JSON.stringify(body) });
    if (response.ok) return answerAs(schema, await response.json().catch(() => undefined));
    await response.body?.cancel();
    throw hostRefusalOf(response);
  };
}

export function isRefusal(thrown: unknown, status: number): boolean {
  return thrown instanceof Refusal && thrown.message === `http_${status}`;
}

/** For `catch`, where a 404 only means that there is none. */
export function noneIfMissing(thrown: unknown): undefined {
  if (!isRefusal(thrown, 404)) throw thrown;
}
