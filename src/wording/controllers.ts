import { counted, listed } from "../incident/words.ts";
import type { Case, Words } from "./case.ts";
import { kubectl } from "./commands.ts";

// The words for a Flux controller that runs nothing.

const LOST: Record<string, string> = {
  "kustomize-controller": "no Kustomization can be applied",
  "helm-controller": "no HelmRelease can be installed or upgraded",
  "source-controller": "no commit or chart can be fetched",
  "notification-controller": "Flux can send no events",
};

export const CONTROLLER_DOWN: Partial<Words> = {
  brief: ({ root }) => `${root.name} is down`,
  full: ({ label, evidence: { controller = "" }, say }) =>
    say`${label} [has|had] no ready pod. While it is down, ${LOST[controller] ?? "no image can be updated"}`,
  mended: ({ root }) => `${root.name} is up again`,
};

function kindOf({ evidence }: Case): string {
  return evidence.controller === "helm-controller" ? "HelmRelease" : "Kustomization";
}

function holdersOf(it: Case): string {
  const { holders = [], holderCount } = it.evidence.standstill ?? {};
  const names = holders.map(({ name }) => name);
  return `The ${kindOf(it) === "HelmRelease" ? "Helm actions" : "health checks"} of ${listed(names, 5, holderCount)}`;
}

function stoodStill(it: Case): string {
  const { affected, say } = it;
  const count = affected.filter(({ earlier }) => !earlier).length;
  return `${counted(count, kindOf(it))} ${count === 1 ? say`[is|was]` : say`[are|were]`} due and ${count === 1 ? say`[has|had]` : say`[have|had]`} not run`;
}

const RUNS_AGAIN: Partial<Words> = {
  ended: ({ root }) => `the standstill of ${root.name}`,
  mended: (it) => `${it.root.name} runs ${kindOf(it)}s again`,
};

export const WORKERS_TAKEN: Partial<Words> = {
  ...RUNS_AGAIN,
  brief: ({ root, confidence }) => `all workers of ${root.name} are ${confidence === "certain" ? "" : "probably "}taken`,
  full: (it) => {
    const { workers } = it.evidence.standstill ?? {};
    const all = workers ? `all ${workers} workers` : "the workers";
    return it.say`${holdersOf(it)} [have|had] not finished, and ${workers ? "" : "probably "}[hold|held] ${all} of ${it.root.name}. ${stoodStill(it)}`;
  },
  hint: ({ root }) =>
    `Nothing else runs until one of them ends. Give them shorter timeouts, or ${root.name} a higher --concurrent.`,
  next: (it) => ["flux", "get", `${kindOf(it).toLowerCase()}s`, "-A", "--status-selector", "ready=unknown"],
};

export const NOTHING_RUNS: Partial<Words> = {
  ...RUNS_AGAIN,
  brief: ({ root }) => `${root.name} has not taken up a new commit`,
  full: (it) => it.say`${stoodStill(it)}, and no other [has|had] reported since`,
  hint: ({ root }) => `${root.name} may be down, or its workers may all be taken by health checks.`,
  next: ({ root }) => kubectl(root, "get", "pods", "-l", `app=${root.name}`),
};
