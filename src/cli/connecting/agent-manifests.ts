// The manifests that run the agent.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { DEFAULT_NAME } from "../../agent/alerts.ts";
import { bundled } from "../settings.ts";
import { AGENT, agentRoles, type Grants } from "./agent-roles.ts";
import type { Target } from "./manifests.ts";

const HEALTH_PORT = 8080;
const NODE_IMAGE = "docker.io/library/node:24-alpine";
const NOBODY = 65534;
const UNPACK =
  "import('data:text/javascript;base64,' + zlib.gunzipSync(fs.readFileSync('/holdup/agent.mjs.gz')).toString('base64'))";

/** How the agent's program gets into its pod. */
interface Program {
  container: object;
  volumes?: object[];
  runAsUser?: number;
  annotations?: object;
  objects: object[];
}

/** With no image of Holdup, the program comes in a ConfigMap. Packed, it takes one line, and Flux finds no variable in it. */
function inConfigMap(namespace: string): Program {
  const script = readFileSync(bundled("agent.mjs"));
  const binaryData = { "agent.mjs.gz": gzipSync(script, { level: 9 }).toString("base64") };
  return {
    container: { image: NODE_IMAGE, command: ["node", "-e", UNPACK], volumeMounts: [{ name: "program", mountPath: "/holdup" }] },
    volumes: [{ name: "program", configMap: { name: AGENT } }],
    // The image's own user is root.
    runAsUser: NOBODY,
    annotations: { "checksum/program": createHash("sha256").update(script).digest("hex") },
    objects: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: AGENT, namespace }, binaryData }],
  };
}

export function agentManifests({ cluster, url }: Target, grants: Grants, image: string | undefined): object[] {
  const { namespace, keepsAlerts, logs } = grants;
  const program: Program = image ? { container: { image, args: ["agent"] }, objects: [] } : inConfigMap(namespace);
  const variables = {
    HOLDUP_URL: url,
    HOLDUP_CLUSTER: cluster,
    ...(keepsAlerts && { HOLDUP_PROVIDER: `${namespace}/${DEFAULT_NAME}` }),
    ...(logs && { HOLDUP_LOGS: logs === true ? "*" : logs.join(",") }),
    HOLDUP_HEALTH_PORT: String(HEALTH_PORT),
  };
  const container = {
    name: "agent",
    ...program.container,
    env: [
      ...Object.entries(variables).map(([name, value]) => ({ name, value })),
      { name: "HOLDUP_INGEST_KEY", valueFrom: { secretKeyRef: { name: DEFAULT_NAME, key: "token" } } },
    ],
    livenessProbe: { httpGet: { path: "/healthz", port: HEALTH_PORT }, periodSeconds: 30, timeoutSeconds: 10 },
    resources: { requests: { cpu: "20m", memory: "128Mi" }, limits: { memory: "512Mi" } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
  };
  const pod = {
    serviceAccountName: AGENT,
    enableServiceLinks: false,
    securityContext: { runAsNonRoot: true, runAsUser: program.runAsUser, seccompProfile: { type: "RuntimeDefault" } },
    containers: [container],
    volumes: program.volumes,
  };
  const metadata = { name: AGENT, namespace };
  const labels = { "app.kubernetes.io/name": AGENT };
  const template = { metadata: { labels, annotations: program.annotations }, spec: pod };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    ...agentRoles(grants),
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } },
    ...program.objects,
  ];
}
