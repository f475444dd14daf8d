import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isSettingName } from "../../config.ts";
import { Problem } from "../../incident/problem.ts";
import type { Variables } from "../settings.ts";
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

/** Runs the Worker in workerd, with its objects' storage in `data`. */
export async function startRuntime({
  script,
  host,
  port,
  data,
  variables,
  policy = "",
  onLog,
  onAccepted,
}: RuntimeOptions): Promise<Runtime> {
  const { Miniflare, convertV4MiniflareOptions, Response } = await import("miniflare");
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
      serviceBindings: onAccepted && {
        RECORDER: async (request) => {
          onAccepted(new URL(request.url).pathname.slice(1), await request.text());
          return new Response(null, { status: 204 });
        },
      },
      handleStructuredLogs: ({ message }) => onLog(message),
    }),
  );
  try {
    return { url: (await miniflare.ready).origin, stop: () => miniflare.dispose() };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    const { message } = error as Error;
    throw new Problem(
      /in use|EADDRINUSE/.test(message)
        ? `Port ${port} is in use. Choose another with --port.`
        : `Cannot serve on ${host}, port ${port}: ${message}`,
    );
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
