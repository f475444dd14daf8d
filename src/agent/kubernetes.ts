import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { json, text } from "node:stream/consumers";
import { promisify } from "node:util";
import { Problem } from "../incident/problem.ts";

const TIMEOUT_MS = 30_000;
const MAX_PAGE_BYTES = 256 * 1024 * 1024;
const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

export interface ReadOptions {
  /** A list may hold only metadata. */
  brief?: boolean;
  /** The answer is a log, and no JSON. */
  text?: boolean;
  /** Ends the read. Without it, a read may take 30 s. */
  signal?: AbortSignal;
}

/** Reads one path of the Kubernetes API. What does not exist gives nothing. */
export type Reader = (path: string, options?: ReadOptions) => Promise<unknown>;

/** The caller's role does not allow the read. */
export class Forbidden extends Error {}

export interface Access {
  /** The API's address. Without it, that of the pod's own cluster, or else kubectl's. */
  server?: string;
  /** A folder with the files `token` and `ca.crt`. */
  serviceAccount?: string;
  context?: string;
}

function endpointOf({ server, serviceAccount }: Access): { server: string; folder?: string } {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  if (server) return { server: server.replace(/\/$/, ""), folder: serviceAccount };
  if (!host) throw new Problem("This is no pod of a cluster, so the Kubernetes API's address must be given");
  return { server: `https://${host.includes(":") ? `[${host}]` : host}:${port}`, folder: serviceAccount ?? SERVICE_ACCOUNT };
}

/** Calls the API at `server`, or that of the pod's own cluster. The token is read each time, since the kubelet renews it. */
export async function apiRequest(
  access: Access,
  method: string,
  path: string,
  options: ReadOptions & { body?: string; contentType?: string } = {},
): Promise<unknown> {
  const { server, folder } = endpointOf(access);
  const { body, contentType = "application/json", signal = AbortSignal.timeout(TIMEOUT_MS) } = options;
  const ca = folder && readFileSync(`${folder}/ca.crt`);
  const headers = {
    ...(folder && { authorization: `Bearer ${readFileSync(`${folder}/token`, "utf8").trim()}` }),
    ...(options.brief && { accept: METADATA_ONLY }),
    ...(body && { "content-type": contentType }),
  };
  const { request } = server.startsWith("https:") ? https : http;
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    request(server + path, { method, ca, headers, signal }, resolve)
      .on("error", reject)
      .end(body);
  });
  const { statusCode = 0, statusMessage } = response;
  if (statusCode >= 200 && statusCode < 300) return options.text ? text(response) : json(response);
  const status = (await json(response).catch(() => ({}))) as { message?: string };
  if (statusCode === 404) return undefined;
  throw new (statusCode === 403 ? Forbidden : Error)(`${statusCode} ${status.message ?? statusMessage}`);
}

/** kubectl knows every way in which a kubeconfig can sign in. */
function overKubectl(context: string | undefined): Reader {
  return async (path, { text, signal = AbortSignal.timeout(TIMEOUT_MS) } = {}) => {
    const args = [...(context ? [`--context=${context}`] : []), "get", "--raw", path];
    try {
      const { stdout } = await promisify(execFile)("kubectl", args, { maxBuffer: MAX_PAGE_BYTES, signal });
      return text ? stdout : JSON.parse(stdout);
    } catch (error) {
      const { stderr, message } = error as Error & { stderr?: string };
      if (stderr?.includes("(NotFound)")) return undefined;
      throw new (stderr?.includes("(Forbidden)") ? Forbidden : Error)(`kubectl: ${stderr?.trim().split("\n").at(-1) || message}`);
    }
  };
}

export function kubernetesReader(access: Access): Reader {
  const { KUBERNETES_SERVICE_HOST, KUBECONFIG } = process.env;
  if (!access.server && (!KUBERNETES_SERVICE_HOST || access.context || KUBECONFIG)) return overKubectl(access.context);
  return (path, options) => apiRequest(access, "GET", path, options);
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
    const page = (await read(`${path}?${query}`, { brief })) as
      | { items: T[] | null; metadata?: { continue?: string } }
      | undefined;
    if (!page && next) throw new Problem("it vanished between two pages");
    if (!page) return;
    yield page.items ?? [];
    next = page.metadata?.continue || undefined;
  }
}
