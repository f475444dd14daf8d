// The chart and `holdup connect` in a real API server, and the agent with nothing but its service account's token.
import { spawn } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { cover, gapsIn } from "../../src/agent/coverage.ts";
import { apiRequest, Forbidden } from "../../src/agent/kubernetes.ts";
import { FLUX_KINDS } from "../../src/flux/flux-kinds.ts";
import { clusterKey } from "../../src/flux/ingest-keys.ts";
import { KEY, scratch, startService } from "../support/service.ts";
import { startApiServer } from "./api-server.ts";
import { alertCrd, connect, crd, NOTIFICATION, ofKind, onPath } from "./support.ts";

const KINDS = ["Kustomization", "HelmRelease", "GitRepository"];
const EXAMPLES = "infra/chart/examples";

const namespace = (name) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
});
const kustomizationIn = (namespace) => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { name: "app", namespace },
  spec: { interval: "10m" },
});

function controller(...args) {
  const labels = { app: "notification-controller" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "manager", image: "example.com/manager", args }] } };
  const metadata = { name: labels.app, namespace: "flux-system" };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } };
}

describe.runIf(onPath("etcd", "kube-apiserver", "kubectl", "helm"))("in a real API server", () => {
  let api: Awaited<ReturnType<typeof startApiServer>>;

  async function installFlux(kinds, options = {}) {
    await api.apply([alertCrd(kinds, options), crd("Provider", NOTIFICATION, options.versions ?? ["v1beta3"])]);
    await api.kubectl("wait --for=condition=Established crd --all");
  }

  beforeAll(async () => {
    api = await startApiServer();
    await api.apply([
      namespace("flux-system"),
      crd("Kustomization", "kustomize.toolkit.fluxcd.io", ["v1"]),
      crd("HTTPRoute", "gateway.networking.k8s.io", ["v1"]),
      ...["ServiceMonitor", "PrometheusRule"].map((kind) => crd(kind, "monitoring.coreos.com", ["v1"])),
    ]);
    await installFlux(KINDS);
  });
  afterAll(() => api?.stop());

  async function install(name, example = "agent-only.yaml", flags = "") {
    await api.apply([namespace(name)]);
    await api.helm(
      `upgrade --install ${name} infra/chart -n ${name} -f ${EXAMPLES}/${example} --set fullnameOverride=holdup-${name}${flags}`,
    );
  }

  /** Pod Security refuses pods, and only warns of a Deployment. */
  function admit(deployments) {
    const pods = deployments.map(({ metadata: { name, namespace }, spec }) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name, namespace },
      spec: spec.template.spec,
    }));
    return api.apply(pods, "--dry-run=server");
  }

  /** Runs a container's program as the kubelet would, but for the health port, which is not on loopback. */
  async function startAgent(args, deployment, secret) {
    const { serviceAccountName, containers } = deployment.spec.template.spec;
    const { HOLDUP_HEALTH_PORT, ...env } = Object.fromEntries(
      containers[0].env.map(({ name, value }) => [name, value ?? secret]),
    );
    const HOLDUP_SERVICE_ACCOUNT = await api.serviceAccount(deployment.metadata.namespace, serviceAccountName);
    const child = spawn(process.execPath, args, {
      env: { ...env, HOLDUP_SERVICE_ACCOUNT, KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: api.port },
    });
    onTestFinished(() => child.kill());
    const agent = { child, log: "" };
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        agent.log += text;
      });
    return agent;
  }

  /** One round of the agent that the chart has installed in this namespace. */
  async function agentOf(name) {
    await install(name);
    const access = { server: api.server, serviceAccount: await api.serviceAccount(name, `holdup-${name}-agent`) };
    const settings = { cluster: "prod-eu", provider: { namespace: name, name: `holdup-${name}` } };
    const round = (...namespaces) => gapsIn(cover(access, settings), settings, namespaces.map(kustomizationIn));
    return { access, round, alerts: async () => (await api.get(`alerts.${NOTIFICATION} -n ${name}`)).items };
  }

  test.each(readdirSync(EXAMPLES))(
    "%s installs under the restricted profile, and an upgrade changes nothing",
    async (example) => {
      const name = example.replace(".yaml", "");
      await install(name, example);
      const first = await api.helm(`get manifest ${name} -n ${name}`);
      await install(name, example);
      expect(await api.helm(`get manifest ${name} -n ${name}`)).toBe(first);
      expect(await admit((await api.get(`deployments -n ${name}`)).items)).toContain("created");
    },
  );

  test("the chart's agent sends a snapshot, and covers a namespace that is made later", async () => {
    const service = await startService({ start: Date.now() });
    await install("live", "agent-only.yaml", ` --set agent.url=${service.url}`);
    const deployment = await api.get("deployment holdup-live-agent -n live");
    const { args } = deployment.spec.template.spec.containers[0];
    const agent = await startAgent(["bin/holdup.js", ...args], deployment, clusterKey(KEY, "prod-eu"));
    await expect.poll(() => agent.log).toContain("Sent a snapshot of prod-eu");
    await api.apply([namespace("tomorrow")]);
    await expect
      .poll(async () => (await api.get("alert holdup-live -n live")).spec.eventSources, { timeout: 90_000, interval: 2000 })
      .toContainEqual({ kind: "HelmRelease", name: "*", namespace: "tomorrow" });
    expect(agent.log).not.toMatch(/403|cannot/i);
  });

  test("what connect prints is admitted, and its packed program runs; with a wrong key it stops, to be given the new one", async () => {
    const service = await startService({ start: Date.now() });
    await api.apply([namespace("plain")]);
    const { stdout, objects } = await connect(`--snapshots --flux-namespace plain --url ${service.url}`);
    await api.kubectl("apply -f -", stdout);
    const [secret, deployment, { binaryData }] = ofKind(objects, "Secret", "Deployment", "ConfigMap");
    await admit([deployment]);
    const volume = scratch();
    for (const [name, content] of Object.entries(binaryData)) writeFileSync(join(volume, name), content, "base64");
    const [, ...args] = deployment.spec.template.spec.containers[0].command.map((word) => word.replace("/holdup", volume));
    const agent = await startAgent(args, deployment, secret.stringData.token);
    await expect.poll(() => agent.log).toMatch(/Wrote Alert plain\/holdup.*Sent a snapshot of prod/s);
    const refused = await startAgent(args, deployment, "an-old-key");
    await expect.poll(() => refused.child.exitCode).toBe(1);
    expect(refused.log).toContain("started again with the key");
  });

  test("the agent writes its Alert only when it differs, and may write nothing else and read no Secret, log or other Provider", async () => {
    const { access, round, alerts } = await agentOf("narrow");
    expect(await round("flux-system")).toEqual({ uncovered: [] });
    const [alert] = await alerts();
    await round();
    expect(await alerts()).toEqual([alert]);
    expect(alert.metadata.ownerReferences).toMatchObject([{ kind: "Provider", name: "holdup-narrow" }]);

    const group = `/apis/${NOTIFICATION}/v1beta3`;
    const apply = (path) => [
      "PATCH",
      `${group}/namespaces/${path}?fieldManager=test`,
      { body: "{}", contentType: "application/apply-patch+yaml" },
    ];
    for (const call of [
      apply("narrow/alerts/slack"),
      apply("flux-system/alerts/holdup-narrow"),
      apply("narrow/providers/holdup-narrow"),
      ["POST", `${group}/namespaces/narrow/alerts`, { body: JSON.stringify({ ...alert, metadata: { name: "slack" } }) }],
      ["GET", `${group}/providers`],
      ["GET", "/api/v1/namespaces/narrow/secrets"],
      ["GET", "/api/v1/namespaces/narrow/pods/web/log"],
    ])
      await expect(apiRequest(access, ...call), call[1]).rejects.toThrow(Forbidden);
  });

  test("an Alert that was changed is put right, and one that is suspended or has no Provider covers nothing", async () => {
    const { round } = await agentOf("edited");
    // The other tests' Providers send as this cluster too.
    await api.kubectl(`delete alerts -A --all`);
    await round();
    await api.kubectl('-n edited patch alert holdup-edited --type=merge -p {"spec":{"eventSeverity":"error","eventSources":[]}}');
    expect(await round("flux-system")).toEqual({ uncovered: [] });
    await api.kubectl('-n edited patch alert holdup-edited --type=merge -p {"spec":{"suspend":true}}');
    expect(await round("flux-system")).toEqual({
      uncovered: ["flux-system"],
      uncoveredBecause: expect.stringContaining("suspended"),
    });
    await api.kubectl("-n edited delete provider holdup-edited");
    expect((await round("flux-system")).uncoveredBecause).toContain("Provider edited/holdup-edited is missing");
  });

  test("under lockdown it covers its own namespace, and reports each other until connect's objects are there", async () => {
    const { round, alerts } = await agentOf("locked");
    await api.apply([namespace("team-a"), namespace("team-b"), controller("--no-cross-namespace-refs=true")]);
    onTestFinished(() => api.apply([controller("--no-cross-namespace-refs=false")]));
    expect(await round("locked", "team-a", "team-b")).toEqual({
      uncovered: ["team-a", "team-b"],
      uncoveredBecause: expect.stringContaining("holdup connect prod-eu --no-cross-namespace-refs"),
    });
    expect((await alerts())[0].spec.eventSources).toEqual(KINDS.map((kind) => ({ kind, name: "*" })));
    const { stdout } = await connect(`--no-cross-namespace-refs --namespace team-a --no-secret`);
    const known = stdout.replace(/^.*kind: (?!Kustomization).*name: "\*".*\n/gm, "");
    await api.kubectl("apply -f -", known);
    expect((await round("team-a", "team-b")).uncovered).toEqual(["team-a", "team-b"]);
    await api.kubectl("apply -f -", known.replaceAll("/prod/", "/prod-eu/"));
    expect((await round("team-a", "team-b")).uncovered).toEqual(["team-b"]);
  });

  test("it follows Flux's upgrades: a longer name, a new kind and a new version, which the chart's Provider takes too", async () => {
    const long = "n".repeat(60);
    await api.kubectl("delete alerts -A --all");
    await installFlux(KINDS, { maxLength: 53 });
    await api.apply([namespace(long)]);
    const { round, alerts } = await agentOf("upgraded");
    expect(await round(long)).toEqual({ uncovered: [long], uncoveredBecause: expect.stringContaining("at most 53 characters") });

    await installFlux([...KINDS, "ResourceSet"], { versions: ["v1", "v1beta3"] });
    await expect.poll(() => round(long), { interval: 1000 }).toEqual({ uncovered: [] });
    const [{ metadata, spec }] = await alerts();
    expect(metadata.ownerReferences).toMatchObject([{ apiVersion: `${NOTIFICATION}/v1` }]);
    expect(spec.eventSources).toContainEqual({ kind: "ResourceSet", name: "*", namespace: long });
    await install("upgraded");
    expect(await api.helm("get manifest upgraded -n upgraded")).toContain(`${NOTIFICATION}/v1\nkind: Provider`);
  });

  test("namespaces past what one Alert holds get a second, which goes when it is not needed", async () => {
    const names = Array.from({ length: 800 }, (_, index) => `team-${index}-`.padEnd(63, "x"));
    await installFlux(
      FLUX_KINDS.map(({ kind }) => kind),
      { versions: ["v1", "v1beta3"] },
    );
    await api.kubectl("delete alerts -A --all");
    await api.kubectl(
      "create --validate=false -f -",
      JSON.stringify({ apiVersion: "v1", kind: "List", items: names.map(namespace) }),
    );
    const { round, alerts } = await agentOf("large");
    expect(await round(...names)).toEqual({ uncovered: [] });
    expect((await alerts()).map(({ metadata }) => metadata.name)).toEqual(["holdup-large", "holdup-large-2"]);
    await api.apply([controller("--no-cross-namespace-refs")]);
    expect((await round(...names)).uncovered).toHaveLength(800);
    expect(await alerts()).toHaveLength(1);
  });
});
