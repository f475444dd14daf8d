import { expect, test } from "vitest";
import { readError } from "../../src/flux/read-error.ts";
import { redact } from "../../src/flux/redact.ts";
import { expectDropped } from "./dropped.ts";

const go = JSON.stringify;
const apply = "Secret/shop/db dry-run failed";
const upgrade = "Helm upgrade failed for release shop/cart with chart cart@2.0.0: ";
const substituting = "post build failed for 'cart': envsubst error: YAMLToJSON: yaml:";

// The error with a value in it, and the words of it that must stay.
const QUOTING_ANY_VALUE = [
  [
    (v) => `${apply}: .stringData.pin: expected string, got &value.valueUnstructured{Value:${v}}`,
    ".stringData.pin: expected string",
  ],
  [
    (v) => `${apply} (Invalid): Secret "db" is invalid: patch: Invalid value: ${go(go({ data: { pin: v } }))}: bad int64`,
    'Secret "db"',
  ],
  [
    (v) => `${apply}: Secret "db" is invalid: data[pin]: Invalid value: ${go(v)}: must be JSON`,
    "data[pin]: Invalid value: ***: must be JSON",
  ],
  [(v) => `${apply}: Secret "db" is invalid: patch: Invalid value: ${go(go({ pin: v })).slice(0, -4)}`, "patch: Invalid value"],
  [(v) => `${upgrade}cannot patch "db" with kind Secret: "" is invalid: patch: Invalid value: ${go(v)}: bad type`, 'patch "db"'],
  [
    (v) => `${upgrade}Secret in version "v1" cannot be handled as a Secret: error found in #10 byte of ...|${v}|...`,
    '"v1" cannot',
  ],
  [(v) => `apply failed: error when applying patch:\n${go({ stringData: { pin: v } })}\nto:\nResource: "/v1"`, "applying patch"],
  [
    (v) => `${substituting} unknown anchor '${v}' referenced`,
    "for 'cart': envsubst error: YAMLToJSON: yaml: unknown anchor *** referenced",
  ],
  [(v) => `${substituting} line 4: cannot unmarshal !!str \`${v}\` into map`, "line 4: cannot unmarshal !!str *** into map"],
  [(v) => `${substituting} invalid map key: map[interface {}]interface {}{${go(v)}:interface {}(nil)}`, "invalid map key"],
  [
    (v) => `could not resolve Secret chart values reference 'shop/db' with key 'pin': key ${go(v)} has no value`,
    "'shop/db' with key 'pin'",
  ],
  [
    (v) => `kustomize build failed: map[string]interface {}{"apiVersion":"v1", "data":${go(v)}}: yaml: unmarshal errors`,
    "unmarshal errors",
  ],
  [
    (v) => `ConfigMap/shop/env dry-run failed: patch: Invalid value: ${go(`map[data:map[url:${v}]]`)}: strict decoding error`,
    "strict decoding",
  ],
  [
    (v) => `decryption failed for 'db': Could not decrypt value: Input string ${v} does not match sops' data format`,
    "does not match sops",
  ],
  [
    (v) => `${upgrade}YAML parse error on cart/templates/env.yaml: yaml: unknown anchor '${v}' referenced`,
    "env.yaml: yaml: unknown anchor",
  ],
  [
    (v) => `unable to merge value from key 'pin' in Secret 'shop/db' into target path 'db.pin': key ${go(v)} has no value`,
    "'db.pin'",
  ],
  [
    (v) => `failed to import 'a.agekey' data from sops decryption Secret 'shop/age': unknown identity type: ${go(v)}`,
    "identity type",
  ],
  [(v) => `error decrypting env sources: invalid dotenv input line: ${v}`, "invalid dotenv input line"],
  [(v) => `kustomize build failed: loading KV pairs: env source files: [db.env]: ${go(v)} is not a valid key name`, "[db.env]"],
  [(v) => `kustomize build failed: unable to parse SM or JSON patch from [kind: Secret\nstringData:\n  pin: ${v}]`, "JSON patch"],
  [(v) => `Secret/shop/db immutable field detected, got ${go(v)}`, "immutable field detected"],
  [(v) => `${upgrade}cannot patch "db" with kind Secret: got ${v}\n\nLast Helm logs:\n\nwarning: ${v}`, "with kind Secret"],
];

test.each(QUOTING_ANY_VALUE)(
  "a Secret's value is dropped whatever its characters, and the error keeps its shape: %#",
  expectDropped,
);

test.each([
  `${apply}: json: cannot unmarshal number 7700123 into Go struct field`,
  `${apply}: field "x": expected string, got 7700123`,
  `parse "https://bot:7700123/x@git.example.com/a": invalid port ":7700123" after host`,
  `parse "https://bot:a 7700123#@git.example.com/a": net/url: invalid userinfo`,
  `parse "https://bot:%7700123@git.example.com/a": invalid URL escape "%7700123"`,
  `${apply}: .data accessor error: contains non-string value in the map under key "pin": 7700123 is of the type int64`,
  'Deployment/shop/cart dry-run failed: .env[name="PIN"].value: expected string, got &value.valueUnstructured{Value:7700123}',
  'Database/shop/db dry-run failed (Invalid): spec.password: Invalid value: "7700123": should be at least 12 chars long',
  `${apply}: cannot convert x7700123 to a list`,
  `${substituting} bad substitution PIN=7700123`,
  `failed to parse url 'https://bot:7700123#a@git.example.com/a': parse "https://bot:7700123": invalid port ":7700123" after host`,
  `parse "bot:7700123@git.example.com/a": first path segment in URL cannot contain colon`,
  `failed to parse proxy address 'http://bot:a 7700123@proxy.example.com'`,
  `net/http: invalid header field value "token 7700123\\n" for key Authorization`,
  `${upgrade}bad DSN postgres://app:a@b/7700123@db/shop`,
  `${upgrade}bad DSN ssh://git@7700123@git.example.com/a`,
  `${upgrade}bad DSN jdbc:oracle:thin:app/7700123@db:1521/shop`,
  `${upgrade}DB_PASS=a;7700123 is too short`,
  `${upgrade}the password "a 7700123" is too short`,
  `${upgrade}unexpected {"name":"DB_PASSWORD","value":"7700123"}`,
  `${upgrade}unexpected {"auths":{"registry.example.com":{"auth":"7700123"}}}`,
  `${upgrade}unexpected {"password":7700123}`,
  `${upgrade}hook ran login --api-token 7700123`,
  `${upgrade}rejected bearer a7700123`,
  `${upgrade}cannot post to https://discord.com/api/webhooks/1/7700123`,
  `${upgrade}execution error: cannot reach host=db user=app password=7700123 sslmode=require`,
  `${upgrade}bad DSN "Server=db;Pwd=7700123;Database=app"`,
  `${upgrade}bad DSN app:7700123@tcp(db:3306)/shop`,
  `${upgrade}bad DSN redis://:7700123@cache:6379`,
  `${upgrade}bad DSN AccountName=shop;AccountKey=7700123==`,
  `${upgrade}unexpected {"apiKey":"two words 7700123"}`,
  `${upgrade}unexpected "{\\"client_secret\\":\\"7700123\\"}"`,
  `${upgrade}wrong type: map[adminPassword:7700123 user:app]`,
  `${upgrade}line 3: password: x7700123! is too short`,
  `${upgrade}hook ran psql --password 7700123`,
  `${upgrade}header Authorization: Bearer 7700123`,
  `${upgrade}rejected eyJhbGciOiJub25lIn0.7700123.x`,
  `${upgrade}bad key -----BEGIN EC PRIVATE KEY-----\nMHc7700123`,
  `${upgrade}rejected npm_7700123${"a".repeat(29)}`,
  `${upgrade}secretlint-disable shpat_7700123${"a".repeat(25)}`,
  `${upgrade}cannot post to https://hooks.slack.com/services/T0/B0/7700123${"a".repeat(17)}`,
])("no field of a fault keeps the credential in %s", (message) => {
  const fault = readError({ kind: "HelmRelease", namespace: "shop", name: "cart" }, "UpgradeFailed", message);
  expect(JSON.stringify(fault)).not.toContain("7700123");
  expect(redact(redact(message))).toBe(redact(message));
});

test("every key is named where several have a value of the wrong type", () => {
  const keys = (got) =>
    `${apply}: errors:\n  .stringData.a: expected string, got ${got}\n  .stringData.b: expected string, got ${got}`;
  expect(redact(keys("&value.valueUnstructured{Value:7700123}"))).toBe(keys("***"));
});

test.each([
  `${apply} (Forbidden): secrets "db" is forbidden: User "system:serviceaccount:shop:flux" cannot patch resource "secrets" in API group "" in the namespace "shop"`,
  `${apply}: failed calling webhook "v.example.com": Post "https://guard.policy.svc:443/v?timeout=10s": EOF`,
  `post build failed for 'cart': envsubst error: variable substitution failed: variable not set (strict mode): "DB_HOST"`,
  `post build failed for 'cart': substitute from 'Secret/vars' error: secrets "vars" not found`,
  `${apply} (Forbidden): secrets "db" is forbidden: exceeded quota: team-01, requested: secrets=1, limited: secrets=20`,
  `${apply}: Secret in version "v1" cannot be handled as a Secret: illegal base64 data at input byte 4`,
  `${upgrade}cannot patch "db" with kind Secret:  "" is invalid: cannot unmarshal array into Secret.data of type map[string][]uint8`,
  `${substituting} line 12: did not find expected ',' or ']'`,
  "unable to clone 'ssh://git@git.example.com:22/shop': reference main@sha1:1234 not found",
  "failed to pull registry.example.com:5000/cart:1.0@sha256:1234: unexpected token ')'",
  "timeout waiting for: [can't determine status for Secret/shop/db, Deployment/shop/cart status: 'InProgress']",
  "Secret/shop/db configured\nDeployment/shop/cart configured",
  "timeout waiting for: [Secret/shop/db status: 'NotFound', Deployment/shop/token status: 'InProgress']",
  "failed to fetch anonymous token: unexpected status: 403; failed to get secret: not found",
  "- auth.password: Invalid type. Expected: string, given: integer",
  'failed\n\nLast Helm logs:\n\nPatched resource: {"gvk":"/v1, Kind=Secret","name":"db","namespace":"shop"}',
])("names and reasons stay: %s", (message) => {
  expect(redact(message)).toBe(message);
});
