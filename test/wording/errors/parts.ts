// The events, names and commands that the tables of errors are made of.
import * as f from "../../support/flux.ts";

export const error = (kind, reason) => (message) => f.event(kind, "shop/cart", "error", reason, message);
export const apply = error("Kustomization", "ReconciliationFailed");
export const build = error("Kustomization", "BuildFailed");
export const git = error("GitRepository", "GitOperationFailed");
export const oci = error("OCIRepository", "OCIArtifactPullFailed");
export const index = error("HelmRepository", "Failed");
export const push = error("ImageUpdateAutomation", "GitOperationFailed");
export const chart = error("HelmChart", "ChartPullError");
export const check = (list) => error("Kustomization", "HealthCheckFailed")(`health check failed after 1m0s: ${list}`);
export const upgrade = (message) => f.upgradeFails("shop/cart", message);
export const forbidden = (why) => apply(`Pod/shop/cart dry-run failed (Forbidden): pods "cart" is forbidden: ${why}\n`);
export const denied = (why) => apply(`Deployment/shop/cart dry-run failed: admission webhook "guard.example.com" ${why}`);
export const clone = (why) =>
  git(`failed to checkout and determine revision: unable to clone 'https://git.example.com/cart': ${why}`);

export const K = "Kustomization shop/cart";
export const H = "HelmRelease shop/cart";
export const describe = (kind, group) => `kubectl -n shop describe ${kind}.${group}.toolkit.fluxcd.io cart`;
export const field = (name) => `kubectl -n shop get kustomization.kustomize.toolkit.fluxcd.io cart -o 'jsonpath={.spec.${name}}'`;
export const RELEASE = describe("helmrelease", "helm");
export const GIT = describe("gitrepository", "source");
export const OCI = describe("ocirepository", "source");
export const CHART = describe("helmchart", "source");
export const INDEX = describe("helmrepository", "source");
export const PUSH = describe("imageupdateautomation", "image");
export const EVENTS = "flux -n shop events --for Kustomization/cart";
export const BUILD = "flux -n shop build kustomization cart --path PATH_IN_REPOSITORY";
export const DIFF = "flux -n shop diff kustomization cart --path PATH_IN_REPOSITORY";
export const WEBHOOKS = "kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations";
