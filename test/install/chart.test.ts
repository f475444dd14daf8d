import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readConfig } from "../../src/config.ts";
import { connect, documents, ofKind, onPath, run } from "./support.ts";

const IMAGE = "registry.example.com/holdup";

async function render(values, ...flags) {
  const input = JSON.stringify({ image: { repository: IMAGE }, ...values });
  return documents(await run("helm", ["template", "holdup", "infra/chart", "-n", "flux-system", "-f", "-", ...flags], { input }));
}

const remote = (agent) => ({
  service: { enabled: false },
  agent: { cluster: "prod", url: "https://holdup.example.com/", ...agent },
});

describe.runIf(onPath("helm"))("the chart", () => {
  test.each([
    ["", {}],
    ["--logs", { logs: true }],
    ["--logs apps no --read-groups example.com", { logs: ["apps", "no"], readGroups: ["example.com"] }],
  ])("gives the agent the roles, the Provider and the settings that `connect --snapshots %s` does", async (flags, agent) => {
    const essentials = (objects) =>
      Object.fromEntries(
        objects.map(({ kind, metadata: { namespace, name }, spec, ...rest }) => {
          const { env, args, image, livenessProbe, resources } = spec?.template?.spec.containers[0] ?? {};
          return [`${kind} ${namespace} ${name}`, { ...rest, spec: env ? { env, args, image, livenessProbe, resources } : spec }];
        }),
      );
    const chart = await render({ ...remote(agent), image: { repository: IMAGE, tag: "v1" } });
    const plain = await connect(`--no-secret --image ${IMAGE}:v1 ${flags}`.trim());
    expect(essentials(chart)).toEqual(essentials(plain.objects));
  });

  test("beside the service, the cluster's key signs for no other cluster, and the agent gets nothing else of the Secret", async () => {
    const objects = await render({ agent: { cluster: "prod-eu" } });
    const [agent, service] = ofKind(objects, "Deployment").map(({ spec }) => spec.template.spec.containers[0]);
    const variables = Object.fromEntries(
      service.env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom.secretKeyRef.key]),
    );
    expect(["prod-eu", "dev"].map(readConfig(variables).ingestKeys)).toEqual([["token"], []]);
    expect([agent.envFrom, agent.env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef.key ?? [])]).toEqual([
      undefined,
      ["token"],
    ]);
    expect(ofKind(objects, "Provider")[0].spec.address).toBe("http://holdup.flux-system.svc:8787/v1/clusters/prod-eu/events");
    expect(ofKind(objects, "Secret")).toEqual([]);
  });

  test("the policy arrives as it was written, with a token for Prometheus, and a change of it makes a new pod", async () => {
    const rendered = (policy) => render({ agent: { enabled: false }, serviceMonitor: { enabled: true }, policy });
    const [one, other] = await Promise.all([{ settle: "45s", routes: [{ cluster: "no", to: [] }] }, {}].map(rendered));
    const file = { name: "holdup.yaml", text: ofKind(one, "ConfigMap")[0].data["holdup.yaml"] };
    const { policy } = readConfig({ HOLDUP_TOKEN_PROMETHEUS: "p".repeat(48) }, file);
    expect(policy).toMatchObject({ routes: [{ to: [] }], tokens: { prometheus: { access: "read" } } });
    const annotationsOf = (objects) => ofKind(objects, "Deployment")[0].spec.template.metadata.annotations;
    expect(annotationsOf(one)).not.toEqual(annotationsOf(other));
  });

  test("it fixes no user, and on OpenShift no group", async () => {
    const values = { agent: { cluster: "prod" } };
    expect(JSON.stringify(await render(values))).not.toContain("runAsUser");
    expect(JSON.stringify(await render(values, "--api-versions", "security.openshift.io/v1"))).not.toContain('"fsGroup"');
  });

  test("the dashboard arrives whole", async () => {
    const objects = await render({ agent: { enabled: false }, grafanaDashboard: { enabled: true } });
    const { data } = objects.find(({ metadata }) => metadata.labels.grafana_dashboard);
    expect(JSON.parse(data["holdup.json"])).toEqual(JSON.parse(readFileSync("infra/chart/files/dashboard.json", "utf8")));
  });

  test.each([
    [{ agent: { cluster: "prod" }, image: { repository: "" } }, /image.repository is not set/],
    [{ agent: { cluster: "prod" }, image: { repository: "acme/holdup" } }, /image.repository/],
    [{}, /agent.cluster is not set/],
    [{ agent: { cluster: "Prod" } }, /agent.cluster/],
    [{ agent: { clutser: "prod" } }, /clutser/],
    [remote({ url: "" }), /agent.url is not set/],
    [{ agent: remote().agent }, /set service.enabled to false/],
    [remote({ readGroups: ["*"] }), /readGroups/],
    [remote({ readGroups: [""] }), /readGroups/],
    [remote({ logs: "false" }), /logs/],
    [{ agent: { enabled: false }, policy: { setle: "30s" } }, /setle/],
    [{ agent: { enabled: false }, prometheusRule: { enabled: true } }, /needs serviceMonitor/],
  ])("refuses %j", async (values, error) => {
    await expect(render(values)).rejects.toThrow(error);
  });
});
