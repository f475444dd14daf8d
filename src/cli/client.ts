import { request } from "../agent/request.ts";
import { Problem } from "../incident/problem.ts";

export const LOCAL_URL = "http://127.0.0.1:8787";

/** The API, as the command uses it. */
export class Client {
  readonly url: string;
  readonly #token: string | undefined;

  constructor(url: string, token: string | undefined) {
    this.url = url.replace(/\/+$/, "");
    this.#token = token?.trim();
  }

  async request(method: string, path: string, body?: object): Promise<Response> {
    if (!this.#token)
      throw new Problem("HOLDUP_API_TOKEN is not set. Set it, or give the folder in which `holdup serve` keeps it with --data.");
    const headers = { authorization: `Bearer ${this.#token}`, ...(body && { "content-type": "application/json" }) };
    return request(this.url + path, { method, headers, body: body && JSON.stringify(body) });
  }

  async send<T>(method: string, path: string, body?: object): Promise<T> {
    const response = await this.request(method, path, body);
    return (response.status === 204 ? undefined : await response.json()) as T;
  }

  /** Every item of a list, page after page. */
  async *all<T>(path: string, field: string, query: Record<string, string | undefined> = {}): AsyncGenerator<T> {
    for (let cursor: string | undefined | null; cursor !== null; ) {
      const page: Record<string, unknown> = await this.send("GET", path + queryString({ ...query, cursor }));
      yield* page[field] as T[];
      cursor = page.nextCursor as string | null;
    }
  }
}

export function queryString(query: Record<string, string | undefined>): string {
  return `?${new URLSearchParams(Object.entries(query).flatMap(([name, value]): [string, string][] => (value === undefined ? [] : [[name, value]])))}`;
}

export function incidentPath(id: string): string {
  return `/v1/incidents/${encodeURIComponent(id.trim())}`;
}
