import { describe, expect, test, vi } from "vitest";
import { kubernetesReader } from "../../src/agent/kubernetes.ts";
import { readCluster } from "../../src/agent/snapshot.ts";
import { readSnapshot } from "../../src/flux/sightings.ts";
import { projectSnapshot, snapshotBody } from "../../src/flux/snapshot.ts";
import { startApi } from "../support/api-server.ts";
import { against, holdup } from "../support/command.ts";
import { CHECKING, CRASHING, deployment, helmRelease, kustomization, logOf, pod, READY, warning } from "../support/kubernetes.ts";
import { startService } from "../support/service.ts";

const SECRET = "SECRET-VALUE";

const gate = (spec = { wait: true }, status = {}) => kustomization("gate", 10, CHECKING, spec, status);
const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name, namespace: "apps" }, ...rest });

/** Objects with a secret wherever Kubernetes and Flux can hold one. */
function secretive() {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": SECRET };
  const container = {
    args: [SECRET, "--concurrent=9"],
    command: [SECRET],
    env: [{ name: "PASSWORD", value: SECRET }],
    livenessProbe: { exec: { command: [SECRET] }, periodSeconds: 7 },
    readinessProbe: { httpGet: { port: 80, path: `/ready?k=${SECRET}` } },
    startupProbe: { httpGet: { port: 80, httpHeaders: [{ name: "Authorization", value: SECRET }] } },
  };
  const workload = deployment("web", "gate");
  Object.assign(workload.metadata, { annotations, managedFields: [{ manager: SECRET }] });
  workload.spec.template = { metadata: { annotations }, spec: { containers: [{ name: "web", ...container }] } };
  const controller = deployment("kustomize-controller", "gate", 1);
  controller.spec.template = { spec: { containers: [{ name: "manager", args: [`--token=${SECRET}`, "--concurrent", "8"] }] } };
  const sick = pod("web", { ...CRASHING, lastState: { terminated: { exitCode: 1, message: SECRET } } }, container);
  const hooked = pod("hooked", { state: { waiting: { reason: "PostStartHookError", message: SECRET } } });
  const well = pod(SECRET, { ready: true });
  well.status.conditions = [{ type: "Ready", status: "True" }];
  const failed = [{ type: "Ready", status: "False", message: `unable to clone 'https://bot:${SECRET}@git.example.com/a'` }];
  const items = [
    gate(
      { wait: true, postBuild: { substitute: { a: SECRET } }, patches: [{ patch: SECRET }] },
      {
        inventory: {
          entries: [
            { id: "apps_db_example.com_Database", v: "v1" },
            { id: "apps_db__Secret", v: "v1" },
          ],
        },
      },
    ),
    ...[1, 2, 3, 4].map((index) => kustomization(`app-${index}`, 1, READY, { dependsOn: [{ name: `app-${index + 1}` }] })),
    helmRelease("db", 1, READY, {
      values: { password: SECRET },
      valuesFrom: [{ kind: "Secret", name: "db", valuesKey: SECRET }],
    }),
    object("source.toolkit.fluxcd.io/v1", "GitRepository", "fleet", { spec: { url: SECRET }, status: { conditions: failed } }),
    object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "split", { status: { inventory: [{ digest: SECRET }] } }),
    object("fluxcd.controlplane.io/v1", "ResourceSet", "previews", { spec: { inputs: [{ a: SECRET }] } }),
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "databases.example.com", { spec: { versions: [SECRET] } }),
    object("example.com/v1", "Database", "db", { spec: { a: SECRET }, status: { a: SECRET, conditions: failed } }),
    object("example.com/v1", "Database", SECRET),
    object("v1", "Secret", "db", { data: SECRET }),
    ...[workload, controller, sick, hooked, well],
    warning(sick, "Unhealthy", `Liveness probe failed: ${SECRET}: connection refused`),
    warning(
      sick,
      "Unhealthy",
      `Readiness probe failed: Get "http://10.0.0.1/ready?k=${SECRET}": malformed HTTP response "${SECRET}"`,
    ),
    warning(sick, "ProbeWarning", `Readiness probe warning: ${SECRET}`),
    warning(hooked, "FailedPostStartHook", `Exec lifecycle hook ([${SECRET}]) failed`),
    warning(well, "FailedMount", SECRET),
    { ...warning(sick, "FailedMount", SECRET), involvedObject: {} },
  ];
  return { items, logs: [logOf(sick, SECRET)] };
}

async function read(cluster, options, apiOptions) {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const { url, requests } = await startApi(cluster, { pageSize: 500, ...apiOptions });
  const taken = await readCluster(kubernetesReader({ server: url }), "nothing is sent", options);
  const snapshot = projectSnapshot(JSON.parse(JSON.stringify(snapshotBody(taken))));
  const { workloads } = readSnapshot(snapshot);
  return {
    snapshot,
    requests,
    logReads: requests.filter((path) => path.includes("/log?")),
    why: (key = "Deployment/apps/web") => workloads.get(key)?.why,
  };
}

describe("the command", () => {
  test("no Secret, Helm value, argument, variable or application's text leaves", async () => {
    const { url, requests } = await startApi(secretive());
    const { stdout } = await holdup(`snapshot --print --server ${url}`);
    const snapshot = projectSnapshot(JSON.parse(stdout));
    expect(["flux", "workloads", "pods", "warnings", "crds", "custom"].map((part) => snapshot[part].length)).toEqual([
      9, 2, 2, 3, 1, 1,
    ]);
    expect(readSnapshot(snapshot).controllers).toMatchObject([{ name: "kustomize-controller", up: true, workers: 8 }]);
    expect(stdout).not.toMatch(new RegExp(`${SECRET}|concurrent=9`));
    expect(requests.join()).not.toMatch(/secrets|\/log/);
  });

  test.each([
    ["--logs", true],
    ["--logs shop,apps", true],
    ["--logs shop web", false],
  ])("%s reads the logs of those namespaces alone", async (flag, leaves) => {
    const { stdout } = await holdup(`snapshot --print --server ${(await startApi(secretive())).url} ${flag}`);
    expect([JSON.parse(stdout).items.length, stdout.includes(SECRET)]).toEqual([18, leaves]);
  });

  test("a snapshot is signed and sent, unless a list that it needs fails", async () => {
    const service = await startService({ start: Date.now() });
    const run = against(service);
    expect(await run(`snapshot prod --server ${(await startApi(secretive(), { forbidden: /pods$/ })).url}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Cannot list pods, so nothing is sent: 403"),
    });
    await service.advance("0:05");
    expect((await service.get("/v1/clusters")).clusters).toEqual([]);
    const { url } = await startApi(secretive());
    for (const time of ["1:00", "2:00"]) {
      expect((await run(`snapshot prod --server ${url}`)).stdout).toContain("Sent a snapshot of prod");
      await service.advance(time);
    }
    expect(await service.incidents("root=web")).toMatchObject([{ why: "container web crashes with exit code 1" }]);
  });

  test("holdup check reads the cluster in the same way", async () => {
    const { code, stdout } = await holdup(`check --json --server ${(await startApi(secretive())).url}`);
    expect([code, JSON.parse(stdout).hazards[0]]).toMatchObject([
      2,
      { id: "missing-dependency", object: { name: "app-4" }, dependents: 3 },
    ]);
  });
});

test.each([
  [/customresourcedefinitions/, { verb: "list", group: "apiextensions.k8s.io", resource: "customresourcedefinitions" }],
  [/resourcesets/, { verb: "list", kind: "ResourceSet" }],
  [/events/, { verb: "list", group: "", resource: "events" }],
  [/databases\/db/, { verb: "get", group: "example.com", resource: "databases" }],
  [/log$/, { verb: "get", group: "", resource: "pods/log", namespace: "apps" }],
])("a role that forbids %s costs only that, and the snapshot names the permission", async (forbidden, unread) => {
  const { snapshot, why } = await read(secretive(), { logs: true }, { forbidden });
  expect(snapshot.unread).toMatchObject([unread]);
  expect(why()).toContain("crashes with exit code 1");
});

test("a health check cannot lead the agent to another path", async () => {
  const healthChecks = [
    { apiVersion: "example.com/v1", kind: "Database", name: "../../../../../../api/v1/secrets" },
    { apiVersion: "example.com/v1", kind: "Database", namespace: "..", name: "db" },
    { apiVersion: "../api/v1", kind: "Secret", namespace: "apps", name: "db" },
    { apiVersion: "v1", kind: "Secret", namespace: "apps", name: "db" },
  ];
  const { requests } = await read({ items: [gate({ healthChecks }), object("example.com/v1", "Database", "db")] });
  expect(requests.join()).not.toMatch(/secrets|example\.com|api\/v1(,|$)/);
});

describe("with logs", () => {
  const crashing = pod("web", CRASHING);
  const whyOf = async (sick, logs, ...more) =>
    (await read({ items: [gate(), deployment("web", "gate"), sick, ...more], logs }, { logs: true })).why();

  test("a container that runs again is judged by the run that ended", async () => {
    const again = pod("web", { ...CRASHING, state: { running: {} } });
    expect(await whyOf(again, [logOf(again, "Error: no disk"), logOf(again, "starting", false)])).toMatch(/1: "Error: no disk"$/);
  });

  test("the kubelet's word that a log is gone is not taken for the log", async () => {
    const logs = [
      logOf(crashing, "unable to retrieve container logs for containerd://1"),
      logOf(crashing, "Error: no disk", false),
    ];
    expect(await whyOf(crashing, logs)).toMatch(/1: "Error: no disk"$/);
  });

  test("the end of a log with very long lines is read", async () => {
    expect(await whyOf(crashing, [logOf(crashing, `${`${"word ".repeat(1000)}\n`.repeat(400)}Error: no disk`)])).toMatch(
      /"Error: no disk"$/,
    );
  });

  test("a termination message is quoted", async () => {
    const sick = pod("web", {
      ...CRASHING,
      lastState: { terminated: { exitCode: 3, message: "the licence of a@example.com has expired" } },
    });
    expect(await whyOf(sick, [logOf(sick, "starting")])).toMatch(/3: "the licence of \*\*\* has expired"$/);
  });

  test("what a probe's command prints is quoted", async () => {
    const unready = pod("web", { state: { running: { startedAt: "2020-01-01T00:00:00Z" } } });
    const event = warning(unready, "Unhealthy", "Readiness probe failed: NOAUTH Authentication required.");
    event.involvedObject.fieldPath = "spec.containers{web}";
    expect(await whyOf(unready, [], event)).toMatch(/probe fails, and the probe prints "NOAUTH Authentication required."$/);
  });

  test("a pod that is only starting is not read", async () => {
    const starting = pod("web", { state: { running: { startedAt: new Date().toISOString() } } }, { readinessProbe: {} });
    expect((await read({ items: [gate(), deployment("web", "gate"), starting] }, { logs: true })).logReads).toEqual([]);
  });

  const crowd = () => {
    const pods = Array.from({ length: 500 }, (_, index) => pod(`app-${index}`, CRASHING));
    return {
      items: [gate(), ...pods, deployment("web", "gate"), crashing],
      logs: [...pods, crashing].map((each) => logOf(each, "Error: no disk")),
    };
  };

  test("of 500 sick pods 30 are read: what Flux waits for each minute, and the others in turn", async () => {
    const minutes = [];
    for (const time of ["2026-01-05T09:00:00Z", "2026-01-05T09:01:00Z"]) {
      vi.setSystemTime(time);
      minutes.push((await read(crowd(), { logs: true })).logReads);
    }
    vi.useRealTimers();
    expect(minutes.map((reads) => reads.length)).toEqual([30, 30]);
    expect(minutes[0].filter((path) => minutes[1].includes(path))).toEqual([expect.stringContaining("/web-")]);
  });

  test("a log that never comes costs only its lines", async () => {
    const { why } = await read(secretive(), { logs: true }, { hanging: /log$/ });
    expect(why()).toContain("crashes with exit code 1");
  });
});
