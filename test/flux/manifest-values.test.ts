import { expect, test } from "vitest";
import { parseInput, recordedLine } from "../../src/flux/recording.ts";
import { redact } from "../../src/flux/redact.ts";
import { event } from "../support/flux.ts";
import { expectDropped } from "./dropped.ts";

const go = JSON.stringify;
const invalid = 'Ingress/shop/cart dry-run failed (Invalid): Ingress.networking.k8s.io "cart" is invalid: ';
const denied = 'Ingress/shop/cart dry-run failed: admission webhook "guard.example.com" denied the request: ';
const upgrade = "Helm upgrade failed for release shop/cart with chart cart@2.0.0+0a1b2c3d4e5f: ";

// The error with a value in it, and the field and the rule that must stay.
test.each([
  [
    (v) => `${invalid}spec.host: Invalid value: ${go(v)}: must be lower case`,
    "spec.host: Invalid value: ***: must be lower case",
  ],
  [(v) => `${invalid}spec.host: Invalid value: ${go(v).slice(0, -1)}`, "spec.host: Invalid value: ***"],
  [(v) => `${invalid}[a: Duplicate value: ${go(v)}, b: Required value]`, "[a: Duplicate value: ***, b: Required value]"],
  [
    (v) => `${invalid}type: Unsupported value: ${go(v)}: supported values: "Exact", "Prefix"`,
    '***: supported values: "Exact", "Prefix"',
  ],
  [
    (v) => `${invalid}selector: Invalid value: v1.Selector{Labels:map[string]string{"a":${go(v)}}}: field is immutable`,
    "***: field is immutable",
  ],
  [(v) => `${invalid}selector: Invalid value: ${go({ labels: { a: v } })}: field is immutable`, "***: field is immutable"],
  [(v) => `${denied}host ${go(v)} and path "/" is already defined`, 'host *** and path "/" is already defined'],
  [(v) => `${upgrade}execution error at (cart/templates/a.yaml:4:8): unknown mode ${go(v)}`, "a.yaml:4:8): unknown mode ***"],
  [
    (v) => `${upgrade}Service "cart" is invalid: a: Invalid value: ${go(v)}: too long\n\nLast Helm logs:\n\n${v}`,
    "***: too long",
  ],
])("a manifest's value is dropped whatever its characters: %#", expectDropped);

test.each([
  `${invalid}spec.pin: Invalid value: 7700123: must be even`,
  `${invalid}spec.ips: Invalid value: []string{"10.7700123"}: failed to allocate IP 10.7700123`,
  `${denied}container <app> has the image <a.example/7700123>`,
  `${denied}'7700123' is taken`,
  `${denied}the license key "a7700123" has expired`,
  `${denied}\n\nhosts:\n  own: 'validation error: the host a7700123.example.com is not ours'`,
  `${upgrade}values don't meet the specifications of the schema(s):\n- at '/pin': 'a 7700123' does not match pattern '^x$'`,
  `${upgrade}values don't meet the specifications of the schema(s):\n- at '/pin': maximum: got 7700123, want 5`,
  `${upgrade}a.yaml:1:16\n  executing "cart/templates/a.yaml" at <.Values.pin>:\n    range can't iterate over 7700123`,
  "Cart/shop/cart dry-run failed: .spec.size: expected numeric, got &value.valueUnstructured{Value:a7700123}",
  "failed to decode Kubernetes apiVersion, kind and name from: pin: 7700123\nsize: 1",
])("neither the text nor a recording keeps the value in %s", (message) => {
  expect(redact(message)).not.toContain("7700123");
  const input = parseInput(
    go({ ...event("Kustomization", "cart", "error", "Failed", message), timestamp: "2026-01-05T14:00:00Z" }),
  );
  expect(recordedLine(input, "prod")).not.toContain("7700123");
});

test.each([
  `${invalid}spec.ports[0].nodePort: Invalid value: 30080: provided port is already allocated`,
  `${invalid}status.storedVersions[0]: Invalid value: "v1beta1": must appear in spec.versions`,
  `${invalid}spec.size: Invalid value: "string": spec.size in body must be of type integer: "string"`,
  `${invalid}spec.host: Invalid value: "cart.\${DOMAIN}": must be lower case`,
  `${invalid}spec.volumeMounts[0].name: Not found: "config"`,
  `${denied}[owner] you must provide labels: {"owner", "team"}`,
  `${upgrade}Service "cart" is invalid: metadata.labels: Invalid value: "cart-2.0.0+0a1b2c3d4e5f": must be a label`,
  `${upgrade}execution error at (cart/templates/a.yaml:4:8): please set 'clusterName', since "region" is required`,
])("a name, a rule and a harmless value stay: %s", (message) => {
  expect(redact(message)).toBe(message);
});

test("an object that no Secret feeds keeps its values, and still loses a credential", () => {
  const message = `${invalid}spec.host: Invalid value: "Cart.example.com": must be lower case`;
  expect(redact(message, true)).toBe(message);
  expect(redact(`${invalid}spec.url: Invalid value: "https://bot:7700123@example.com"`, true)).not.toContain("7700123");
});
