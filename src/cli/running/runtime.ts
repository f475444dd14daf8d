import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type AddressInfo, createServer, isIPv6 } from "node:net";
import { join } from "node:path";
import { isSettingName } from "../../config.ts";
import { Problem } from "../../incident/problem.ts";
import type { Variables } from "../settings.ts";
import { setStoreAside } from "./set-aside.ts";
import { followWorkerd } from "./workerd.ts";

/** As in wrangler.toml. */
const COMPATIBILITY_DATE = "2026-08-04";

export interface RuntimeOptions {
  /** The bundled Worker. */
  script: string;
  host: string;
  port: number;
  data: string;
  variables: Variables;
  policy?: string;
  onLog: (line: string) => void;
  onAccepted?: (cluster: string, body: string) => void;
}

export interface Runtime {
  url: string;
  stop: () => Promise<void>;
}

/** The hosts for which miniflare's own address is the right one. For any other it names a private port on 127.0.0.1. */
const LOCAL_HOSTS = ["127.0.0.1", "localhost", "::1", "0.0.0.0", "::", "*"];

function cannotServe(host: string, port: number, { message }: Error): Problem {
  return new Problem(
    /in use|EADDRINUSE/.test(message)
      ? `Port ${port} is in use. Choose another with --port.`
      : `Cannot serve on ${host}, port ${port}: ${message}`,
  );
}

/** The port, or a free one for 0, once it is seen that this machine has the address. */
async function portOn(host: string, port: number): Promise<number> {
  const server = createServer().listen(port, host);
  await once(server, "listening").catch((error) => {
    throw cannotServe(host, port, error);
  });
  const found = (server.address() as AddressInfo).port;
  await once(server.close(), "close");
  return found;
}

/** Runs the Worker in workerd, with its objects' storage in `data`. */
export async function startRuntime({
  script,
  host,
  port: askedPort,
  data,
  variables,
  policy = "",
  onLog,
  onAccepted,
}: RuntimeOptions): Promise<Runtime> {
  // The launcher says in NODE_PATH where miniflare is, and only `require` looks there.
  const { Miniflare, convertV4MiniflareOptions, Response }: typeof import("miniflare") = createRequire(import.meta.url)(
    "miniflare",
  );
  const isLocal = LOCAL_HOSTS.includes(host);
  const port = isLocal ? askedPort : await portOn(host, askedPort);
  const settings = Object.entries(variables).flatMap(([name, value]) => (isSettingName(name) && value ? [[name, value]] : []));
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      name: "holdup",
      modules: true,
      script: readFileSync(script, "utf8"),
      compatibilityDate: COMPATIBILITY_DATE,
      host,
      port,
      cf: false,
      resourcePersistencePath: join(data, "state"),
      durableObjects: {
        CLUSTERS: { className: "ClusterObject", useSQLite: true },
        HUB: { className: "HubObject", useSQLite: true },
      },
      bindings: { ...Object.fromEntries(settings), POLICY: policy },
      serviceBindings: {
        SET_ASIDE: (request) => {
          setStoreAside(data, new URL(request.url).pathname.slice(1));
          return new Response(null, { status: 204 });
        },
        ...(onAccepted && {
          RECORDER: async (request) => {
            onAccepted(new URL(request.url).pathname.slice(1), await request.text());
            return new Response(null, { status: 204 });
          },
        }),
      },
      handleStructuredLogs: ({ message }) => onLog(message),
    }),
  );
  try {
    const { origin } = await miniflare.ready;
    return { url: isLocal ? origin : `http://${isIPv6(host) ? `[${host}]` : host}:${port}`, stop: () => miniflare.dispose() };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw cannotServe(host, port, error as Error);
  }
}

/** Ends when the process is told to stop, or its launcher is gone. Call it before `startRuntime`. */
export function untilStopped(): Promise<void> {
  // The launcher stops workerd if this process is killed outright.
  followWorkerd((workerd) => process.connected && process.send?.({ workerd }, () => {}));
  return new Promise((resolve) => {
    for (const event of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(event, () => resolve());
  });
}
