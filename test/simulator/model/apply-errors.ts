/** The reason and the message of each fault that stops a Kustomization before its health check, in the order that a run meets them. */
export const APPLY_ERRORS = {
  artifacts({ source }) {
    const url = `http://source-controller.flux-system.svc.cluster.local./${source.kind.toLowerCase()}/${source.path}/${source.revision.slice(-40)}.tar.gz`;
    const error = `Get "${url}": dial tcp 192.0.2.30:80: connect: connection refused`;
    return ["ArtifactFailed", `failed to download archive: GET ${url} giving up after 10 attempt(s): ${error}`];
  },
  build: ({ cluster, path }) => [
    "BuildFailed",
    `kustomize build failed: accumulating resources: open /tmp/kustomization-${cluster.random.between(1e8, 1e9)}/${path}/extra.yaml: no such file or directory`,
  ],
  webhook: ({ content }) => [
    "ReconciliationFailed",
    `${content.key} dry-run failed (InternalError): Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post "https://policy-webhook.policy.svc:443/validate?timeout=10s": context deadline exceeded\n`,
  ],
  policy: ({ content }, { rule }) => [
    "ReconciliationFailed",
    `${content.key} dry-run failed: admission webhook "validate.kyverno.svc-fail" denied the request: \n\nresource ${content.key} was blocked due to the following policies \n\n${rule}:\n  ${rule}: 'validation error: ${rule} is not met'\n\n`,
  ],
  invalid: ({ service, name }) => [
    "ReconciliationFailed",
    `${service.key} dry-run failed (Invalid): Service "${name}" is invalid: spec.ports[0].port: Invalid value: 80800: must be between 1 and 65535, inclusive\n`,
  ],
};
