import type * as z from "zod";

/** A fault whose message names its cause and is safe to show, with the HTTP status that it deserves. */
export class Problem extends Error {
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }
}

/** A variable that the settings call for is not set. `config check` only warns of it, since it often runs without the secrets. */
export class UnsetVariable extends Problem {}

/** The first faults that zod found, each with the field's name. */
export function explainIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message).slice(0, 400))
    .join("; ");
}

/** Checks a value, and throws a Problem that starts with `what`. */
export function checked<T extends z.ZodType>(schema: T, value: unknown, what: string): z.output<T> {
  const result = schema.safeParse(value);
  if (!result.success) throw new Problem(`${what}: ${explainIssues(result.error)}`);
  return result.data;
}

/** The parser's own message is left out, because it quotes the text, which can hold a secret. */
export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Problem(`${what}: it is not valid JSON`);
  }
}
