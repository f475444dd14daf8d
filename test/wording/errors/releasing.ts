import { error, H, RELEASE, upgrade } from "./parts.ts";

export const RELEASING = [
  [
    upgrade('execution error at (cart/templates/db.yaml:4:8): "tls" is invalid'),
    `${H} has a chart that does not render`,
    "*** is invalid",
    RELEASE,
  ],
  [
    upgrade('Apply failed with 1 conflict: conflict with "kubectl": .spec.replicas'),
    `${H} sets a field that another manager owns`,
    "kubectl",
    RELEASE,
  ],
  [
    error(
      "HelmRelease",
      "ValuesError",
    )("could not resolve ConfigMap chart values reference 'shop/vars' with key 'a': key not found"),
    `${H} cannot read its values`,
    "key not found",
    "kubectl -n shop get helmrelease.helm.toolkit.fluxcd.io cart -o 'jsonpath={.spec.valuesFrom}'",
  ],
  [
    upgrade(
      "values don't meet the specifications of the schema(s) in the following chart(s):\ncart:\n- replicas: Invalid type\n",
    ),
    `${H} has values that its chart's schema rejects`,
    "replicas: Invalid type",
    RELEASE,
  ],
  [
    upgrade('execution error at (cart/templates/db.yaml:4:8): \nCHECK FAILED: the key "pin" is missing'),
    `${H} has a chart that does not render`,
    '"pin" is missing',
    RELEASE,
  ],
  [
    upgrade(
      "error while running post render on files: accumulating resources: accumulation err='merging resources from 'out.yaml': may not add resource with an already registered id: Role.v1/cart.shop': must build at directory",
    ),
    `${H} fails in post-rendering`,
    "already registered id: Role.v1/cart.shop\n",
    RELEASE,
  ],
  [
    upgrade(
      'create: failed to create: Secret "sh.helm.release.v1.cart.v8" is invalid: data: Too long: must have at most 1048576 bytes',
    ),
    `${H} is too large for Helm to store`,
    "1048576",
    RELEASE,
  ],
  [
    upgrade('Role "cart" in namespace "shop" exists and cannot be imported into the current release: invalid ownership metadata'),
    `${H} collides with an object that it does not own`,
    'Role "cart"',
    RELEASE,
  ],
  [
    upgrade("another operation (install/upgrade/rollback) is in progress"),
    `${H} is locked by an unfinished Helm action`,
    "roll it back",
    RELEASE,
  ],
  [upgrade(`${"a clause of no interest: ".repeat(400)}pin not found`), `Helm cannot upgrade ${H}`, "pin not found", RELEASE],
  [
    upgrade("pre-upgrade hooks failed: job migrate failed: BackoffLimitExceeded"),
    "Job shop/migrate has failed",
    "BackoffLimitExceeded",
    "kubectl -n shop logs job/migrate --all-containers",
  ],
  [upgrade("context deadline exceeded"), `${H} timed out`, "does not say which object", "kubectl -n shop events --types=Warning"],
  [
    error(
      "HelmRelease",
      "ArtifactFailed",
    )('Could not load chart: decompressed chart file "a.yaml" is larger than the maximum file size 5242880'),
    `${H} is over one of Flux's size limits`,
    "a.yaml",
    RELEASE,
  ],
  [
    error(
      "HelmRelease",
      "error",
    )('Get "http://source-controller.flux-system/helmchart/shop/cart.tgz": dial tcp 10.0.0.9:80: connect: connection refused'),
    "source-controller does not serve artifacts",
    "refused",
    "kubectl -n flux-system describe pods -l app=source-controller",
  ],
  [upgrade('"cart" has no deployed releases'), `${H} has no deployed revision to upgrade`, "helm history", RELEASE],
  [
    upgrade("pre-upgrade hooks failed: timed out waiting for the condition"),
    `${H} timed out`,
    "pre-upgrade hooks failed",
    "kubectl -n shop events --types=Warning",
  ],
  [
    upgrade(
      'roles "cart" is forbidden: User "system:serviceaccount:shop:flux" cannot get resource "roles" in API group "" in the namespace "store"',
    ),
    `${H} lacks a permission`,
    "cannot get",
    "kubectl -n store auth can-i --list --as=system:serviceaccount:shop:flux",
  ],
  [
    error(
      "HelmRelease",
      "error",
    )('Operation cannot be fulfilled on helmreleases "cart": the object has been modified; please apply your changes again'),
    `${H} was interrupted`,
    "has been modified",
    RELEASE,
  ],
  [
    upgrade('pods "seed" is forbidden: violates PodSecurity "restricted:latest": privileged'),
    `${H} is refused by Pod Security`,
    "privileged",
    "kubectl get namespace shop --show-labels",
  ],
  [
    upgrade("post-upgrade hooks failed: resource Job/shop/seed not ready. status: Failed, message: Job Failed"),
    "Job shop/seed has failed",
    "failed on it.",
    "kubectl -n shop logs job/seed --all-containers",
  ],
  [
    upgrade(
      'unable to build kubernetes objects from current release manifest: no matches for kind "Cart" in version "example.com/v1beta1"\nensure CRDs are installed first',
    ),
    `the stored release of ${H} uses an API that is gone`,
    "mapkubeapis",
    "kubectl api-versions",
  ],
  [
    error(
      "HelmRelease",
      "UpgradeFailed",
    )(
      'Helm upgrade failed for release shop/cart with chart cart@2.0.0+0a1b2c3d4e5f: Service "cart" is invalid: metadata.labels: Invalid value: "cart-2.0.0+0a1b2c3d4e5f": a valid label must be short',
    ),
    `${H} puts its chart's version, with a +, into a label`,
    "build metadata",
    RELEASE,
  ],
  [
    error(
      "HelmRelease",
      "UpgradeFailed",
    )("Helm upgrade failed for release store/store-cart with chart cart@2.0.0: context deadline exceeded"),
    `${H} timed out`,
    "ran out of time",
    "kubectl -n store events --types=Warning",
  ],
  [
    error(
      "HelmRelease",
      "RollbackFailed",
    )("Helm rollback to previous release shop/cart.v1 with chart cart@1.0.0 failed: no room"),
    `${H} fails in Helm`,
    "no room",
    RELEASE,
  ],
  [
    upgrade('cannot patch "cart" with kind Job: Job.batch "cart" is invalid: spec.template: Required value'),
    `${H} has an invalid manifest`,
    "Required value",
    RELEASE,
  ],
  [
    upgrade(
      'values don\'t meet the specifications of the schema(s) in the following chart(s):\ncart:\nfailing loading "https://example.com/s.json": invalid file url',
    ),
    `Helm cannot load the schema of the chart of ${H}`,
    "s.json",
    RELEASE,
  ],
  [
    upgrade("invalid operation: cannot use force conflicts and force replace together"),
    `Helm cannot upgrade ${H}`,
    "serverSideApply",
    RELEASE,
  ],
  [
    error("HelmRelease", "ArtifactFailed")("Could not load chart: Chart.yaml file is missing"),
    `${H} cannot use the artifact of its source`,
    "Chart.yaml",
    RELEASE,
  ],
];
