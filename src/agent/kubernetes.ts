import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { Problem } from "../incident/problem.ts";

const TIMEOUT_MS = 30_000;
const MAX_PAGE_BYTES = 256 * 1024 * 1024;
const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/** Reads one path of the Kubernetes API. What does not exist gives nothing. With `brief`, a list may hold only metadata. */
export type Reader = (path: string, brief?: boolean) => Promise<unknown>;

/** The caller's role does not allow the read. */
export class Forbidden extends Error {}

export interface Access {
  /** The API's address. Without it, that of the pod's own cluster, or else kubectl's. */
  server?: string;
  /** A folder with the files `token` and `ca.crt`. */
  serviceAccount?: string;
  context?: string;
}

function overHttp(server: string, folder: string | undefined): Reader {
  const options = folder
    ? {
        ca: readFileSync(`${folder}/ca.crt`),
        headers: { authorization: `Bearer ${readFileSync(`${folder}/token`, "utf8").trim()}` },
      }
    : {};
  const { get } = server.startsWith("https:") ? https : http;
  return async (path, brief) => {
    const headers = { ...options.headers, ...(brief && { accept: METADATA_ONLY }) };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      get(server.replace(/\/$/, "") + path, { ...options, headers, signal: AbortSignal.timeout(TIMEOUT_MS) }, resolve).on(
        "error",
        reject,
      );
    });
    if (response.statusCode === 200) return json(response);
    const status = (await json(response).catch(() => ({}))) as { message?: string };
    if (response.statusCode === 404) return undefined;
    throw new (response.statusCode === 403 ? Forbidden : Error)(
      `${response.statusCode} ${status.message ?? response.statusMessage}`,
    );
  };
}

/** kubectl knows every way in which a kubeconfig can sign in. */
function overKubectl(context: string | undefined): Reader {
  return async (path) => {
    const args = [...(context ? [`--context=${context}`] : []), "get", "--raw", path];
    try {
      return JSON.parse((await promisify(execFile)("kubectl", args, { maxBuffer: MAX_PAGE_BYTES, timeout: TIMEOUT_MS })).stdout);
    } catch (error) {
      const { stderr, message } = error as Error & { stderr?: string };
      if (stderr?.includes("(NotFound)")) return undefined;
      throw new (stderr?.includes("(Forbidden)") ? Forbidden : Error)(`kubectl: ${stderr?.trim().split("\n").at(-1) || message}`);
    }
  };
}

export function kubernetesReader({ server, serviceAccount, context }: Access): Reader {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443", KUBECONFIG } = process.env;
  if (server) return overHttp(server, serviceAccount);
  if (!host || context || KUBECONFIG) return overKubectl(context);
  return overHttp(`https://${host.includes(":") ? `[${host}]` : host}:${port}`, serviceAccount ?? SERVICE_ACCOUNT);
}

export interface Listing {
  fieldSelector?: string;
  /** The objects are large, and their metadata will do. kubectl cannot ask for that alone, so the pages are small too. */
  brief?: boolean;
}

/** Each page of a list. A list that does not exist has none. */
export async function* pagesOf<T>(read: Reader, path: string, { fieldSelector, brief }: Listing = {}): AsyncGenerator<T[]> {
  const limit = brief ? "100" : "500";
  for (let next: string | undefined = ""; next !== undefined; ) {
    const query = new URLSearchParams({ limit, ...(fieldSelector && { fieldSelector }), ...(next && { continue: next }) });
    const page = (await read(`${path}?${query}`, brief)) as { items: T[] | null; metadata?: { continue?: string } } | undefined;
    if (!page && next) throw new Problem("it vanished between two pages");
    if (!page) return;
    yield page.items ?? [];
    next = page.metadata?.continue || undefined;
  }
}
