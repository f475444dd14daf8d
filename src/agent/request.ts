import { Problem } from "../incident/problem.ts";
import { MINUTE_MS } from "../incident/time.ts";

/** Sends a request to Holdup, and turns every way of failing into a Problem that names the cause. */
export async function request(url: string, init: RequestInit): Promise<Response> {
  if (!URL.canParse(url)) throw new Problem("--url, or HOLDUP_URL, must be an http or https URL");
  const { origin } = new URL(url);
  const response = await fetch(url, { ...init, redirect: "error", signal: AbortSignal.timeout(MINUTE_MS) }).catch((error) => {
    throw new Problem(
      `Cannot reach Holdup at ${origin} (${error.cause?.code ?? error.cause?.message ?? error.name}). Start it with \`holdup serve\`, or give its address with --url.`,
      503,
    );
  });
  if (response.ok) return response;
  const isProblem = response.headers.get("content-type")?.includes("problem+json");
  const detail = isProblem
    ? ((await response.json()) as { detail: string }).detail
    : `${origin} answered ${response.status}. Is that Holdup's address?`;
  throw new Problem(detail, response.status);
}
