// Incidents with what the engine can learn beyond an error, each with its whole message less the chain and the time.
import * as f from "../support/flux.ts";
import { play } from "../support/timetable.ts";

const ref = (kind, name, namespace = "shop") => ({ kind, namespace, name });
const [RELEASE, APP, DB] = [ref("HelmRelease", "cart"), ref("Kustomization", "cart"), ref("Kustomization", "db")];

export function incidentOf(events, evidence = {}, fields = {}) {
  const [incident] = play([["6:00", events], ["6:01"]]).incidents;
  return {
    ...incident,
    advice: [],
    ...fields,
    evidence: { ...incident.evidence, timeouts: undefined, stalled: undefined, ...evidence },
  };
}

const upgrade = f.upgradeTimesOut("shop/cart", "Deployment/shop/cart");
const checks = (blocker) => f.timesOut("shop/cart", "a", f.MINUTE, blocker);
const waiting = (evidence, root = DB) =>
  incidentOf(
    checks("Deployment/shop/cart"),
    { early: "wait", reporter: undefined, gate: undefined, ...evidence },
    { cause: "dependency-not-ready", confidence: "unknown", root, blockers: [root], waitingCount: 1 },
  );
const DEPENDS_ON = (name) =>
  `Next: kubectl -n shop get kustomization.kustomize.toolkit.fluxcd.io ${name} -o 'jsonpath={.spec.dependsOn}'`;
const GIVEN_UP = "and will not retry without a change or a reset.";
const RESET = "flux -n shop reconcile helmrelease cart --reset";
const denies = (name, rule) =>
  f.fails(
    `shop/${name}`,
    "a",
    "ReconciliationFailed",
    `Deployment/shop/${name} dry-run failed: ValidatingAdmissionPolicy 'replicas' with binding 'all' denied request: ${rule}`,
  );

export const SITUATIONS = {
  "a crash loop": [
    incidentOf(checks("Deployment/shop/cart"), {
      why: "container app crashes with exit code 1",
      pod: { name: "cart-1", container: "app", crashed: true },
    }),
    "Deployment shop/cart is not ready",
    "Deployment shop/cart is not ready, and cart's health check waits for it.",
    "Why: container app crashes with exit code 1",
    "Next: kubectl -n shop logs cart-1 -c app --previous",
  ],
  "a Job whose image cannot be pulled": [
    incidentOf(checks("Job/shop/migrate"), {
      why: "image cart:2 cannot be pulled: not found",
      pod: { name: "cart-1", container: "app", crashed: false },
    }),
    "Job shop/migrate has not finished",
    "Job shop/migrate has not finished, and cart's health check waits for it.",
    "Why: image cart:2 cannot be pulled: not found",
    "Next: kubectl -n shop describe pod cart-1",
  ],
  "a custom kind of a known group": [
    incidentOf(checks("Cluster/shop/main"), { rootGroup: "db.example.com" }),
    "Cluster shop/main is not ready",
    "Cluster shop/main is not ready, and cart's health check waits for it.",
    "Next: kubectl -n shop describe cluster.db.example.com main",
  ],
  "a checked object that does not exist": [
    incidentOf(checks("Deployment/shop/crat status: 'NotFound'")),
    "a health check waits for Deployment shop/crat, which does not exist",
    "Deployment shop/crat does not exist, and cart's health check waits for it. Either the health check has the wrong kind, namespace or name, or the object was never created or has been deleted.",
    "Next: kubectl -n shop get kustomization.kustomize.toolkit.fluxcd.io cart -o 'jsonpath={.spec.healthChecks}'",
  ],
  "a rollback that Flux may follow with a retry": [
    incidentOf(upgrade, { rolledBack: "rollback", why: "container app crashes with exit code 1" }),
    "Deployment shop/cart failed and its release was rolled back",
    "Deployment shop/cart did not become ready, and HelmRelease shop/cart failed on it.",
    "Why: container app crashes with exit code 1",
    "Helm rolled HelmRelease shop/cart back. Flux may be trying again.",
    "Next: kubectl -n shop events --types=Warning",
  ],
  "a last rollback": [
    incidentOf(upgrade, { rolledBack: "rollback", stalled: [RELEASE] }),
    "Deployment shop/cart failed and its release was rolled back",
    "Deployment shop/cart did not become ready, and HelmRelease shop/cart failed on it.",
    "Helm rolled HelmRelease shop/cart back, so the previous version serves.",
    `Flux has given up on it, ${GIVEN_UP}`,
    "Next: kubectl -n shop events --types=Warning",
    `After a fix outside Git: ${RESET}`,
  ],
  "a rollback that failed": [
    incidentOf(upgrade, { failedUndo: { how: "rollback", error: "no room" } }),
    "Deployment shop/cart is not ready",
    "Deployment shop/cart is not ready, and HelmRelease shop/cart failed on it.",
    "Helm's rollback of HelmRelease shop/cart failed, so the release may be left half applied: no room",
    "Next: kubectl -n shop describe deployment cart",
  ],
  "a rollout that ended after Helm's timeout": [
    incidentOf(upgrade, { rootReady: true, stalled: [RELEASE] }),
    "HelmRelease shop/cart is still failed, though Deployment cart is ready",
    "Deployment shop/cart became ready only after Helm had given HelmRelease shop/cart up as failed.",
    `Flux has given up on HelmRelease shop/cart, ${GIVEN_UP}`,
    `Next: ${RESET}`,
  ],
  "an outage that nothing tries again": [
    incidentOf(f.upgradeFails("shop/cart", "etcdserver: leader changed"), { stalled: [RELEASE] }),
    "HelmRelease shop/cart failed on an outage of kube-apiserver",
    "Requests to the API server (kube-apiserver) failed for HelmRelease shop/cart. The outage may be over.",
    "Flux said: etcdserver: leader changed",
    `Flux has given up on HelmRelease shop/cart, ${GIVEN_UP}`,
    "Next: kubectl get --raw '/readyz?verbose'",
    `After a fix outside Git: ${RESET}`,
  ],
  "a release that no reset can help": [
    incidentOf(f.event("HelmRelease", "shop/cart", "error", "InvalidCELExpression", "no expression"), { stalled: [RELEASE] }),
    "HelmRelease shop/cart has an invalid CEL expression",
    "Flux will not retry until the expression is corrected.",
    "Flux says: no expression",
    "Next: kubectl -n shop get helmrelease.helm.toolkit.fluxcd.io cart -o yaml",
  ],
  "an outage that is over": [
    incidentOf(f.upgradeFails("shop/cart", "etcdserver: leader changed"), { outageOver: true, stalled: [RELEASE] }),
    "an outage of kube-apiserver has left HelmRelease shop/cart failed",
    "Host kube-apiserver failed during a Helm action, and serves again.",
    "Flux said: etcdserver: leader changed",
    `Flux has given up on HelmRelease shop/cart, ${GIVEN_UP}`,
    `Next: ${RESET}`,
  ],
  "one rule that refuses two objects": [
    incidentOf([denies("cart", "cart has 1 replica"), denies("db", "db has 0 replica")], { quote: undefined }),
    "ValidatingAdmissionPolicy replicas refuses what Flux applies, holding up 2 Kustomizations",
    "ValidatingAdmissionPolicy replicas refuses changes of Kustomization shop/cart and Kustomization shop/db.",
    "Next: flux -n shop diff kustomization db --path PATH_IN_REPOSITORY",
  ],
  "a cycle": [
    waiting({ cycle: [DB, APP] }),
    "Kustomizations db and cart depend on each other",
    "dependsOn forms a cycle in which nothing can become ready: db → cart → db.",
    DEPENDS_ON("db"),
  ],
  "a false readyExpr": [
    waiting({ readyExpr: APP }),
    "a readyExpr keeps Kustomization shop/cart waiting, holding up 1 Kustomization",
    "The readyExpr that Kustomization shop/cart has on Kustomization shop/db is not true.",
    DEPENDS_ON("cart"),
  ],
  "a dependency that does not exist": [
    waiting({ missing: true }, ref("HelmRelease", "postgres")),
    "the dependency postgres does not exist, holding up 1 Kustomization",
    "HelmRelease shop/postgres is named in a dependsOn, and does not exist.",
    "Next: flux get helmreleases -A --status-selector ready=false",
  ],
  "a wait that an open incident could explain": [
    waiting({ possibleHolders: [{ id: "a", root: ref("Deployment", "old-shop") }] }),
    "Kustomization shop/db is waiting, with no known cause",
    "Kustomization shop/db waits for a dependency. Flux's events do not say for what.",
    "It could be held by the incident about old-shop, but nothing shows that it is.",
    "Next: flux get kustomizations -A --status-selector ready=false",
  ],
};
