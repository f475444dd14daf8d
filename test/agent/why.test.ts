// The reasons that Kubernetes gives, and how an incident keeps them.
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readSnapshot } from "../../src/flux/sightings.ts";
import { projectSnapshot, snapshotBody } from "../../src/flux/snapshot.ts";
import * as f from "../support/flux.ts";
import {
  CHECKING,
  CRASHING,
  deployment,
  helmRelease,
  kustomization,
  notReady,
  pod,
  READY,
  snapshot,
  warning,
} from "../support/kubernetes.ts";
import { at, play } from "../support/timetable.ts";

const NOW = "2026-01-05T09:10:00Z";
const gate = kustomization("gate", 10, CHECKING, { wait: true, path: "./apps" });
const web = deployment("web", "gate");

/** As the service reads it: projected by the agent, and again on arrival. */
const reading = (...items) =>
  readSnapshot(projectSnapshot(JSON.parse(JSON.stringify(snapshotBody(projectSnapshot({ observedAt: NOW, items }))))));
const workloadOf = (...items) => reading(gate, web, ...items).workloads.get("Deployment/apps/web");

const waiting = (reason, message, container) => pod("web", { state: { waiting: { reason, message } } }, container);
const ended = (terminated, container) => pod("web", { ...CRASHING, lastState: { terminated } }, container);
const lived = (seconds, exitCode) => ({
  exitCode,
  startedAt: "2026-01-05T09:00:00Z",
  finishedAt: new Date(Date.parse("2026-01-05T09:00:00Z") + seconds * 1000).toISOString(),
});
const running = (container, more) =>
  pod("web", { state: { running: { startedAt: "2026-01-05T09:00:00Z" } }, ...more }, container);
const withStatus = (item, status) => ({ ...item, status: { ...item.status, ...status } });
const pending = (item, status) => withStatus(item, { phase: "Pending", ...status });
const warned = (item, reason, message) => [item, warning(item, reason, message)];
const unschedulable = (message, container) =>
  pending(pod("web", {}, container), {
    containerStatuses: [],
    conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }],
  });

const image = "registry.example.com/web:2";
const httpGet = { path: "/live", port: 80 };
const creating = pending(waiting("ContainerCreating"));
const claim = {
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "data", namespace: "apps" },
  status: { phase: "Pending" },
};
const claiming = unschedulable("0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.");
claiming.spec.volumes = [{ persistentVolumeClaim: { claimName: "data" } }];

test.each([
  [
    `image ${image} cannot be pulled: failed to authorize: 401 Unauthorized`,
    warned(
      waiting("ImagePullBackOff", `Back-off pulling image "${image}"`, { image }),
      "Failed",
      `Failed to pull image "${image}": failed to pull and unpack image "${image}": failed to resolve reference "${image}": failed to authorize: 401 Unauthorized`,
    ),
  ],
  [
    "container web cannot start: couldn't find key url in Secret apps/db",
    [waiting("CreateContainerConfigError", "couldn't find key url in Secret apps/db")],
  ],
  [
    'its pod cannot mount volume "config": configmap references non-existent config key: app.yaml',
    [
      warning(
        creating,
        "FailedMount",
        "Unable to attach or mount volumes: unmounted volumes=[config]: timed out waiting for the condition",
      ),
      ...warned(
        creating,
        "FailedMount",
        'MountVolume.SetUp failed for volume "config" : configmap references non-existent config key: app.yaml',
      ),
    ],
  ],
  [
    'its pod cannot attach a volume: Multi-Attach error for volume "pvc-1" Volume is already used by another pod',
    warned(creating, "FailedAttachVolume", 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-1'),
  ],
  [
    "its pod, which requests 64Gi memory, cannot be scheduled: 0/3 nodes are available: 3 Insufficient memory",
    [
      unschedulable("0/3 nodes are available: 3 Insufficient memory. preemption: 0/3 nodes are available.", {
        resources: { requests: { cpu: "1", memory: "64Gi" } },
      }),
    ],
  ],
  [
    'claim data is Pending: storageclass.storage.k8s.io "fast" not found',
    [claiming, ...warned(claim, "ProvisioningFailed", 'storageclass.storage.k8s.io "fast" not found')],
  ],
  [
    "container web is killed at its memory limit of 64Mi (OOMKilled)",
    [ended({ reason: "OOMKilled", exitCode: 137 }, { resources: { limits: { memory: "64Mi" } } })],
  ],
  ["container web runs out of memory (OOMKilled), with no limit of its own", [ended({ reason: "OOMKilled", exitCode: 137 })]],
  ["container web crashes with exit code 139 (SIGSEGV, a segmentation fault)", [ended({ exitCode: 139 })]],
  [
    "container web exits with 0, though it should keep running",
    [pod("web", { restartCount: 3, state: { terminated: { exitCode: 0 } } })],
  ],
  [
    "container web is killed because its postStart hook fails",
    warned(ended({ exitCode: 137 }), "FailedPostStartHook", "PostStartHook failed"),
  ],
  [
    "container web is killed by its startup probe, which allows it 30 s to start (port 80: connection refused)",
    warned(
      ended(lived(31, 143), { startupProbe: { tcpSocket: { port: 80 } } }),
      "Unhealthy",
      "Startup probe failed: dial tcp 10.0.0.1:80: connect: connection refused",
    ),
  ],
  [
    "container web is killed by its liveness probe (GET /live on port 80: HTTP status 404)",
    warned(
      ended(lived(31, 143), { livenessProbe: { httpGet } }),
      "Unhealthy",
      "Liveness probe failed: HTTP probe failed with statuscode: 404",
    ),
  ],
  [
    "container web is killed by its liveness probe, which allows it 30 s to start (GET /live on port 80: connection refused)",
    warned(ended(lived(31, 2), { livenessProbe: { httpGet } }), "Unhealthy", "Liveness probe failed: connection refused"),
  ],
  [
    "container web is killed by its liveness probe (GET /live on port 80: connection refused)",
    warned(
      ended(lived(31, 143), { livenessProbe: { httpGet }, readinessProbe: { tcpSocket: { port: 8080 } } }),
      "Unhealthy",
      "Liveness probe failed: connection refused",
    ),
  ],
  [
    "container web crashes with exit code 1",
    warned(
      ended(lived(31, 1), { livenessProbe: { httpGet } }),
      "Unhealthy",
      "Liveness probe failed: HTTP probe failed with statuscode: 500",
    ),
  ],
  [
    "container web runs, but its readiness probe fails (GET /live on port 80: timed out after 1 s)",
    warned(
      running({ readinessProbe: { httpGet } }, { restartCount: 1, lastState: { terminated: lived(2, 1) } }),
      "Unhealthy",
      'Readiness probe failed: Get "http://10.0.0.1:80/live": context deadline exceeded (Client.Timeout exceeded while awaiting headers)',
    ),
  ],
  [
    'container web runs, but its readiness probe fails ("curl": executable file not found)',
    warned(
      running({ readinessProbe: {} }),
      "Unhealthy",
      'Readiness probe errored: rpc error: code = Unknown desc = failed to exec in container: OCI runtime exec failed: exec failed: unable to start container process: exec: "curl": executable file not found in $PATH: unknown',
    ),
  ],
  [
    "init container wait is still running",
    [pending(waiting("PodInitializing"), { initContainerStatuses: [{ name: "wait", state: { running: {} } }] })],
  ],
  [
    "its pod is evicted: Pod ephemeral local storage usage exceeds the total limit of containers 1Gi",
    [
      withStatus(pod("web", {}), {
        phase: "Failed",
        reason: "Evicted",
        message: "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ",
        conditions: [{ type: "Ready", status: "False", lastTransitionTime: NOW }],
      }),
    ],
  ],
  [
    "its pods cannot be created: exceeded quota: apps, requested: pods=1",
    [
      withStatus(web, {
        conditions: [
          {
            type: "ReplicaFailure",
            status: "True",
            message: 'pods "web-1" is forbidden: exceeded quota: apps, requested: pods=1',
          },
        ],
      }),
    ],
  ],
])("%s", (why, items) => {
  expect(workloadOf(...items).why).toBe(why);
});

test.each([
  ["a pod that is only starting", [pod("web", { state: { running: {} } })]],
  ["a pod that was evicted long ago", [withStatus(pod("web", {}), { phase: "Failed", reason: "Evicted" })]],
  ["a mount that failed before the container started", warned(running(), "FailedMount", "not found")],
  [
    "a warning about an earlier pod of the same name",
    [
      { ...creating, metadata: { ...creating.metadata, uid: "new" } },
      warning({ ...creating, metadata: { ...creating.metadata, uid: "old" } }, "FailedMount", "not found"),
    ],
  ],
])("%s is no reason", (_, items) => {
  const { sick, why } = workloadOf(...items);
  expect([sick, why]).toEqual([false, undefined]);
});

test.each([
  [
    [
      { type: "Ready", status: "False", reason: "Creating" },
      { type: "Synced", status: "False", reason: "ReconcileError", message: "access denied" },
    ],
    "access denied (ReconcileError)",
  ],
  [[{ type: "Ready", status: "False" }], "its condition Ready is False"],
  [
    [
      { type: "Ready", status: "True" },
      { type: "Synced", status: "False" },
    ],
    undefined,
  ],
  ["not a list", undefined],
])("another project's Bucket with the conditions %j says: %s", (conditions, why) => {
  const bucket = { apiVersion: "s3.example.com/v1", kind: "Bucket", metadata: web.metadata, status: { conditions } };
  expect(reading(gate, bucket).workloads.get("Bucket/apps/web")?.why).toBe(why);
});

test("a value of a Secret is handed on to what a Kustomization applies, and to what reads its ConfigMap", () => {
  const ready = [{ ...READY[0], observedGeneration: 1 }];
  const owned = helmRelease("owned", 1, ready);
  owned.metadata.labels = web.metadata.labels;
  const { sightings } = reading(
    kustomization(
      "gate",
      1,
      ready,
      { decryption: { provider: "sops" } },
      { inventory: { entries: [{ id: "flux-system_vars__ConfigMap", v: "v1" }] } },
    ),
    owned,
    kustomization("reader", 1, ready, { postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "vars" }] } }),
    helmRelease("valued", 1, ready, { valuesFrom: [{ kind: "Secret", name: "db" }] }),
    kustomization("not-shown", 1, READY),
    kustomization("plain", 1, ready, { postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "other" }] } }),
  );
  expect(sightings.filter(({ freeOfSecrets }) => freeOfSecrets).map(({ ref }) => ref.name)).toEqual(["plain"]);
});

describe("an incident", () => {
  const minutes = (...bodies) => bodies.map((items, index) => [`${index + 1}:00`, snapshot(gate, ...items)]);
  const crashing = [web, pod("web", CRASHING)];
  const quoting = (line) => [web, { ...crashing[1], excerpt: { container: "web", type: "error", line, around: [line] } }];
  const since = (time) =>
    pod("web", { state: { running: { startedAt: new Date(at(time)).toISOString() } } }, { readinessProbe: {} });
  const whyAfter = (...bodies) => play(minutes(quoting("no disk 1"), quoting("no disk 1"), ...bodies)).incidents[0].why;

  test.each([
    ["a minute in which the log was not read", crashing],
    ["a line that differs in a number", quoting("no disk 2")],
    ["the pod's deletion", [web]],
    ["a new pod that is starting", [web, since("2:50")]],
    [
      "a new pod that waits for a node",
      [web, { ...claiming, metadata: { ...claiming.metadata, creationTimestamp: new Date(at("2:50")).toISOString() } }],
    ],
    ["a rollback", [deployment("web", "gate", 1)]],
  ])("keeps its reason through %s", (_, items) => {
    expect(whyAfter(items)).toBe('container web crashes with exit code 1: "no disk 1"');
  });

  test.each([
    [quoting("no licence"), "no licence"],
    [[web, waiting("ErrImagePull", "not found")], "cannot be pulled"],
    [[web, since("0:00")], "has not passed its readiness probe"],
  ])("takes up a new reason (%#)", (items, why) => {
    expect(whyAfter(items)).toContain(why);
  });

  test.each([
    [{ replicas: 2, updatedReplicas: 1, readyReplicas: 1 }, 1, "(its old pod still serves)"],
    [{ replicas: 3, updatedReplicas: 1, readyReplicas: 2 }, 3, "(2 of 3 pods still serve the old version)"],
    [{ replicas: 3, updatedReplicas: 3, readyReplicas: 2 }, 3, "(2 of 3 pods still serve)"],
    [{ replicas: 2, updatedReplicas: 1, readyReplicas: 0 }, 1, "(none of its pods serves)"],
  ])("says what serves: %j", (status, replicas, words) => {
    const items = [{ ...withStatus(web, status), spec: { replicas } }, crashing[1]];
    expect(play(minutes(items, items)).posts[0].text).toContain(words);
  });

  test("names the blocker whose reason it gives, where there are several", () => {
    const items = [web, deployment("api", "gate"), crashing[1]];
    const rows = [["0:30", f.timesOut("gate", "b", 30_000, "Deployment/apps/api", "Deployment/apps/web")], ...minutes(items)];
    expect(play(rows).incidents.map(({ why }) => why)).toEqual(["web: container web crashes with exit code 1"]);
  });

  test("of a build that fails gives a command with the real path", () => {
    const failed = kustomization("gate", 10, notReady("BuildFailed", "kustomize build failed: no such file"), {
      path: "./apps/prod",
    });
    const well = kustomization("gate", 1, READY, failed.spec);
    const event = { ...f.timesOut("gate", "b", 0), reason: "BuildFailed", message: failed.status.conditions[0].message };
    for (const rows of [
      [["1:00", snapshot(failed)]],
      [
        ["1:00", snapshot(well)],
        ["1:10", event],
      ],
    ])
      expect(play(rows).posts[0].text).toContain("--path ./apps/prod");
  });

  const killed = ended({ reason: "OOMKilled", exitCode: 137 }, { resources: { limits: { memory: "1.5Gi" } } });
  const adviceFor = (...items) => play(minutes(items, items)).incidents[0].advice.find(({ id }) => id === "raise-memory-limit");

  test("of a container that is killed at its limit has a patch that doubles it", () => {
    expect(parse(adviceFor(web, killed).patch)).toEqual({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "web", namespace: "apps" },
      spec: { template: { spec: { containers: [{ name: "web", resources: { limits: { memory: "3Gi" } } }] } } },
    });
  });

  test("has no such advice for a container with no limit, or one that a webhook has injected", () => {
    expect(adviceFor(web, ended({ reason: "OOMKilled", exitCode: 137 }))).toBeUndefined();
    expect(adviceFor({ ...web, spec: { template: { spec: { containers: [{ name: "main" }] } } } }, killed)).toBeUndefined();
  });
});
