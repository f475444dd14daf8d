import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { holdup, SECRETS } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { listen, sendJson, serverOf } from "../support/http.ts";
import { KEY, startService } from "../support/service.ts";
import { alertCrd, connect, NOTIFICATION, ofKind } from "./support.ts";

const OLD_KINDS = ["Kustomization", "HelmRelease", "HelmChart", "ImagePolicy"];

function startApi(alert?) {
  const items = ["flux-system", "apps", "no"].map((name) => ({ metadata: { name } }));
  return listen(
    serverOf(({ url }, response) => {
      if (url.startsWith("/api/v1/namespaces")) sendJson(response, { items });
      else sendJson(response, alert ?? {}, alert ? 200 : 404);
    }),
  );
}

const rulesOf = (objects) => ofKind(objects, "Role", "ClusterRole").flatMap(({ rules }) => rules);

test("it covers every namespace, and the kinds that every Flux takes, at severity info", async () => {
  const [secret, provider, alert] = (await connect(`--server ${await startApi()}`)).objects;
  expect(provider.spec).toEqual({
    type: "generic-hmac",
    address: "https://holdup.example.com/v1/clusters/prod/events",
    secretRef: { name: secret.metadata.name },
  });
  expect(alert.spec.eventSeverity).toBe("info");
  expect(alert.spec.eventSources).toHaveLength(3 * 10);
  expect(alert.spec.eventSources).toContainEqual({ kind: "HelmChart", name: "*", namespace: "no" });
});

test("a cluster's key signs for no other cluster, and a tenant's for no other namespace", async () => {
  const service = await startService();
  const { objects, stdout } = await connect("--no-cross-namespace-refs --namespace apps --snapshots");
  const [cluster, tenant] = ofKind(objects, "Secret").map(({ stringData }) => stringData.token);
  const statusOf = async (key, name, namespace) => {
    const event = f.stamped(f.buildFails("web", "a"), f.START);
    const body = { ...event, involvedObject: { ...event.involvedObject, namespace } };
    return (await service.deliver(body, { cluster: name, key })).status;
  };
  expect([await statusOf(cluster, "prod", "apps"), await statusOf(cluster, "dev", "apps")]).toEqual([202, 401]);
  expect([await statusOf(tenant, "prod", "apps"), await statusOf(tenant, "prod", "flux-system")]).toEqual([202, 401]);
  expect(stdout).not.toContain(KEY);
  const printed = await Promise.all(["key prod", "key prod -n apps"].map((args) => holdup(args, { env: SECRETS })));
  expect(printed.map((each) => each.stdout)).toEqual([`${cluster}\n`, `${tenant}\n`]);
});

test("under --no-cross-namespace-refs each namespace has its own three, and refers to no other", async () => {
  const { objects } = await connect("--no-cross-namespace-refs --namespace apps");
  expect(objects.map(({ kind, metadata }) => `${metadata.namespace} ${kind}`)).toEqual(
    ["flux-system", "apps"].flatMap((namespace) => ["Secret", "Provider", "Alert"].map((kind) => `${namespace} ${kind}`)),
  );
  expect(objects.flatMap(({ spec }) => spec?.eventSources ?? []).filter(({ namespace }) => namespace)).toEqual([]);
});

test.each([
  ["with Flux Operator", [...OLD_KINDS, "ExternalArtifact", "ResourceSet"], ["v1beta3"]],
  ["of an older Flux", OLD_KINDS, ["v1beta2", "v1beta3"]],
  ["that serves v1", OLD_KINDS, ["v1beta3", "v1"]],
])("it names only the version and the Flux kinds that the Alert takes, in a cluster %s", async (_, kinds, versions) => {
  const server = await startApi(alertCrd([...kinds, "Terraform"], { versions }));
  const { objects, stderr } = await connect(`--server ${server} --namespace flux-system --no-secret`);
  expect([objects[1].spec.eventSources.map(({ kind }) => kind).sort(), stderr]).toEqual([kinds.toSorted(), ""]);
  expect(objects.map(({ apiVersion }) => apiVersion)).toEqual(Array(2).fill(`${NOTIFICATION}/${versions.at(-1)}`));
});

test("with --namespace it asks no cluster, not even the one that it runs in", async () => {
  let connections = 0;
  const server = serverOf((_, response) => response.end()).on("connection", () => connections++);
  const { port } = new URL(await listen(server));
  const env = { ...SECRETS, KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: port };
  const { code, stderr } = await connect("--namespace apps", env);
  expect([code, connections, stderr]).toEqual([0, 0, expect.stringContaining("only if --context names it")]);
});

test("a namespace that is too long for the Alert is left out, with a warning", async () => {
  const long = "n".repeat(54);
  const server = await startApi(alertCrd(OLD_KINDS, { maxLength: 53 }));
  const { stdout, stderr } = await connect(`--server ${server} --namespace apps,${long}`);
  expect([stdout.includes("apps"), stdout.includes(long), stderr.includes(long)]).toEqual([true, false, true]);
});

test("600 namespaces are shared out among Alerts that each fit kubectl apply's annotation", async () => {
  const names = Array.from({ length: 600 }, (_, index) => `team-${index}-production`);
  const alerts = ofKind((await connect(`--namespace ${names}`)).objects, "Alert");
  expect(alerts.map(({ metadata }) => metadata.name)).toEqual(["holdup", "holdup-2"]);
  expect(alerts.flatMap(({ spec }) => spec.eventSources)).toHaveLength(601 * 10);
  expect(Math.max(...alerts.map((alert) => JSON.stringify(alert).length))).toBeLessThan(256 * 1024);
});

test("it warns where it cannot list the namespaces", async () => {
  expect((await connect("")).stderr).toContain("only flux-system is covered");
});

test("with the agent there is no Alert, and the program takes one line that fits kubectl apply's annotation", async () => {
  const { objects, stdout } = await connect("--snapshots");
  const [{ binaryData }] = ofKind(objects, "ConfigMap");
  const packed = binaryData["agent.mjs.gz"];
  expect(ofKind(objects, "Alert")).toEqual([]);
  expect(gunzipSync(Buffer.from(packed, "base64")).toString()).toBe(readFileSync("dist/agent.mjs", "utf8"));
  expect(packed.length).toBeLessThan(250 * 1024);
  expect(stdout.split("\n").length).toBeLessThan(250);
  expect(stdout.match(/image: .*/g)).toEqual(["image: docker.io/library/node:24-alpine"]);
});

test("the agent reads no Secret, writes only its own Alerts, and reads logs only where it is asked to", async () => {
  const [plain, everywhere, chosen] = await Promise.all(
    ["--snapshots", "--logs", "--logs apps,db web"].map(async (flags) => (await connect(flags)).objects),
  );
  const core = rulesOf(plain).filter(({ apiGroups }) => apiGroups.includes("") || apiGroups.includes("*"));
  expect(core.flatMap(({ resources }) => resources).filter((name) => /secrets|configmaps|\*|\//.test(name))).toEqual([]);
  expect(rulesOf(plain).filter(({ verbs }) => verbs.some((verb) => verb !== "get" && verb !== "list"))).toMatchObject([
    { resources: ["alerts"], resourceNames: ["holdup", "holdup-2", "holdup-3", "holdup-4"] },
  ]);
  const readers = (objects) =>
    objects.filter((object) => JSON.stringify(object).includes("pods/log")).map(({ metadata }) => metadata.namespace ?? "all");
  expect([plain, everywhere, chosen].map(readers)).toEqual([[], ["all"], ["apps", "db", "web"]]);
});

test("where the user names the namespaces, the agent may write nothing", async () => {
  const { objects } = await connect("--snapshots --namespace apps");
  expect(new Set(rulesOf(objects).flatMap(({ verbs }) => verbs))).toEqual(new Set(["list", "get"]));
  expect(ofKind(objects, "Alert")).toHaveLength(1);
});

test.each([
  ["--read-groups *", /--read-groups: must be a custom resource's API group/],
  ["--read-groups cert-manager.io,", /--read-groups: must be/],
  ["--logs Apps", /--logs: must be a namespace's name/],
  ["--image acme/holdup:1", /--image: must start with its registry/],
])("%s is refused", async (flags, error) => {
  expect(await connect(flags)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(error) });
});
