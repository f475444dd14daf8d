import { apply, check, DIFF, denied, EVENTS, error, field, forbidden, K, WEBHOOKS } from "./parts.ts";

export const APPLYING = [
  [
    forbidden("exceeded quota: compute, requested: pods=1"),
    `${K} is refused by a quota`,
    "pods=1",
    "kubectl -n shop describe resourcequota compute",
  ],
  [
    forbidden("maximum cpu usage per Container is 1, but limit is 2"),
    `${K} is refused by a LimitRange`,
    "limit is 2",
    "kubectl -n shop describe limitranges",
  ],
  [
    forbidden('violates PodSecurity "baseline:latest": hostPath volumes'),
    `${K} is refused by Pod Security`,
    "hostPath",
    "kubectl get namespace shop --show-labels",
  ],
  [
    forbidden("unable to create new content in namespace shop because it is being terminated"),
    `${K} applies to a namespace that is terminating`,
    "terminated",
    "kubectl describe namespace shop",
  ],
  [
    forbidden('error looking up service account shop/cart: serviceaccount "cart" not found'),
    `${K} applies a Pod whose ServiceAccount does not exist`,
    "cannot arrive together",
    EVENTS,
  ],
  [
    apply(
      'delete failed, errors: Namespace/kube-public delete failed: namespaces "kube-public" is forbidden: this namespace may not be deleted;',
    ),
    `${K} cannot prune a namespace that may not be deleted`,
    "prune: disabled",
    EVENTS,
  ],
  [
    apply(
      'CustomResourceDefinition/carts.example.com dry-run failed (Invalid): CustomResourceDefinition.apiextensions.k8s.io "carts.example.com" is invalid: status.storedVersions[0]: Invalid value: "v1alpha1": must appear in spec.versions',
    ),
    `${K} drops a version of a CRD that the cluster still stores`,
    "v1alpha1",
    "kubectl describe customresourcedefinition carts.example.com",
  ],
  [
    apply(
      "Cart/shop/cart dry-run failed: failed to prune fields: failed to convert pruned object at version example.com/v2: no such version",
    ),
    `${K} meets a live object that the API server cannot convert`,
    "The manifest may be right",
    DIFF,
  ],
  [
    apply("Cart/shop/cart dry-run failed: failed to create typed patch object: .spec.colour: field not declared in schema"),
    `${K} sets a field that the cluster does not know`,
    ".spec.colour",
    DIFF,
  ],
  [
    apply(
      'RoleBinding/shop/cart dry-run failed (Invalid): RoleBinding "cart" is invalid: roleRef: Invalid value: {"Name":"view"}: cannot change roleRef',
    ),
    `${K} changes a field that is immutable`,
    "roleRef",
    DIFF,
  ],
  [forbidden("no PriorityClass with name high was found"), `${K} is refused by the API server`, "PriorityClass", EVENTS],
  [
    forbidden('User "system:serviceaccount:shop:flux" cannot patch resource "pods"'),
    `${K} lacks a permission`,
    "cannot patch",
    "kubectl -n shop auth can-i --list --as=system:serviceaccount:shop:flux",
  ],
  [
    denied(
      "denied the request: \n\nresource Deployment/shop/cart was blocked due to the following policies \n\nlabels:\n  team: 'validation error: label team\n    is required'\n",
    ),
    `an admission policy refuses what ${K} applies`,
    "was denied: labels: team: 'validation error: label team is required'",
    DIFF,
  ],
  [
    denied("denied the request: \n[limits] container <app> has no memory limit\n"),
    `an admission policy refuses what ${K} applies`,
    "has no memory limit",
    DIFF,
  ],
  [denied("does not support dry run"), `an admission policy refuses what ${K} applies`, "sideEffects", WEBHOOKS],
  [
    apply('Secret/shop/db not found: namespaces "billing" not found\nNamespace/shop created\n'),
    `${K} needs a namespace that does not exist`,
    '"billing" not found\n',
    "kubectl get namespaces",
  ],
  [
    apply("Job/shop/seed dry-run failed (Invalid): spec.template: field is immutable"),
    `${K} changes a field that is immutable`,
    "spec.template",
    DIFF,
  ],
  [
    apply("Secret/shop/db validation error: cannot convert int64 to string"),
    `${K} has a value of another type where a string belongs`,
    "int64",
    DIFF,
  ],
  [
    apply('Ingress/shop/cart dry-run failed: no matches for kind "Ingress" in version "extensions/v1beta1"'),
    `${K} uses a kind or an API version that the cluster does not serve`,
    "v1beta1",
    "kubectl api-resources",
  ],
  [
    apply('Ingress/shop/cart dry-run failed: failed calling webhook "guard.example.com": failed to call webhook: EOF'),
    "Webhook guard.example.com cannot be called",
    "EOF",
    WEBHOOKS,
  ],
  [
    apply('Namespace/shop dry-run failed: Get "https://10.96.0.1:443/api": dial tcp 10.96.0.1:443: i/o timeout'),
    "the API server (kube-apiserver) fails Flux's requests",
    "i/o timeout",
    "kubectl get --raw '/readyz?verbose'",
  ],
  [
    apply('Namespace/shop dry-run failed: Get "https://edge.example.com/api": dial tcp 192.0.2.1:443: i/o timeout'),
    "the API server at edge.example.com fails Flux's requests",
    "i/o timeout",
    field("kubeConfig"),
  ],
  [
    apply("Secret/shop/db forbidden, error: data values must be of type string"),
    `${K} cannot apply a Secret`,
    "The true reason is the word before them",
    EVENTS,
  ],
  [
    apply(
      "Job/shop/seed apply failed: Internal error occurred: rpc error: code = DeadlineExceeded desc = key service: deadline exceeded",
    ),
    "the API server (kube-apiserver) fails Flux's requests",
    "key service",
    "kubectl get --raw '/readyz?verbose'",
  ],
  [
    apply(
      'Ingress/shop/cart dry-run failed: failed calling webhook "v.example.com": Post "https://guard.policy.svc:443/v": x509: certificate has expired',
    ),
    "Service policy/guard has a certificate that does not verify",
    "caBundle",
    WEBHOOKS,
  ],
  [
    check("timeout waiting for: [PersistentVolumeClaim/shop/data status: 'Terminating']"),
    "PersistentVolumeClaim shop/data is still being deleted",
    "finalizers",
    "kubectl -n shop get persistentvolumeclaim data -o yaml",
  ],
  [
    check("failed early due to stalled resources: [Deployment/shop/cart status: 'Unknown']"),
    "Flux cannot read the status of Deployment shop/cart",
    "the status of Deployment shop/cart",
    EVENTS,
  ],
  [
    check("timeout waiting for: [Job/shop/seed status: 'InProgress', Pod/shop/old status: 'Terminating']"),
    "Job shop/seed and 1 more are not ready",
    "Pod shop/old",
    "kubectl -n shop logs job/seed --all-containers",
  ],
  [
    error(
      "ResourceSet",
      "ReconciliationFailed",
    )(
      "timeout waiting for: [Kustomization/shop/db status: 'InProgress']\nKustomization/shop/db status: kustomization path not found",
    ),
    "Kustomization shop/db is not ready",
    "path not found",
    "kubectl -n shop describe kustomization.kustomize.toolkit.fluxcd.io db",
  ],
  [
    apply("Cart/shop/cart dry-run failed: failed to create typed patch object: .sops: field not declared in schema"),
    `${K} applies an object that is still encrypted`,
    "spec.decryption",
    field("decryption"),
  ],
  [
    apply("Cart/shop/cart dry-run failed: .spec.size: field not declared in schema"),
    `${K} meets a live object that the API server cannot convert`,
    "managedFields",
    DIFF,
  ],
  [
    apply('Cart/shop/cart dry-run failed (Conflict): carts "cart": the object has been modified; please apply your changes'),
    `${K} is in conflict with a live object that has changed`,
    "resourceVersion",
    DIFF,
  ],
  [
    apply("Cart/shop/cart dry-run failed (InternalError): Internal error occurred: out of workers"),
    `${K} cannot apply Cart shop/cart`,
    "out of workers",
    DIFF,
  ],
  [
    apply("Cart/shop/cart dry-run failed: client rate limiter Wait returned an error: context deadline exceeded"),
    `${K} timed out`,
    "rate limiter",
    "kubectl -n shop events --types=Warning",
  ],
  [
    apply('Cart/shop/cart dry-run failed: no matches for kind "Cart" in version "example.com/v1beta1"'),
    "no CRD serves Cart v1beta1",
    "does not have v1beta1",
    "kubectl api-resources --api-group=example.com",
  ],
  [
    apply(
      'Cart/shop/cart dry-run failed: failed calling webhook "v.example.com": Post "https://guard.policy.svc:443/v": service "guard" not found',
    ),
    "the webhook behind Service policy/guard cannot be called",
    "left the webhook behind",
    WEBHOOKS,
  ],
  [
    error("Kustomization", "PruneFailed")("delete failed, errors: Cart/shop/old query failed: no room"),
    `${K} cannot delete what was removed from its source`,
    "no room",
    EVENTS,
  ],
  [
    check(
      `timeout waiting for: [${["ConfigMap/shop/a", "Deployment/shop/b", "Deployment/shop/c"].map((ref) => `${ref} status: 'Unknown': client rate limiter Wait returned an error`).join(", ")}]`,
    ),
    `${K} timed out`,
    "does not say which object",
    "kubectl -n shop events --types=Warning",
  ],
];
