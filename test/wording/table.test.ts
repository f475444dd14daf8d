import { expect, test } from "vitest";
import { FAULT_KINDS, faultKindOf, natureOf } from "../../src/flux/faults/table.ts";
import { titleOf } from "../../src/wording/headline.ts";
import { sentenceOf } from "../../src/wording/incident.ts";
import { nextCommand } from "../../src/wording/next.ts";
import { OBJECTS, TEXTS } from "../../src/wording/placeholders.ts";
import * as f from "../support/flux.ts";
import { incidentOf } from "./situations.ts";

// Incidents that a release has stored name these.
const RELEASED = `terminating status-unknown secret-error-hidden quota limit-range pod-security namespace-terminating cross-namespace
  unauthenticated no-service-account not-deletable not-allowed no-dry-run no-namespace namespace-unset removed-api stored-version
  conversion unknown-field immutable release-too-large values-schema owned-elsewhere release-locked never-deployed render
  values-unreadable field-conflict test-failed no-path duplicate substitution not-decrypting disk-full too-large no-source
  missing-content push-race rate-limited signature certificate push-refused server-error no-such-host no-matching-tag
  no-such-revision no-repository no-index bad-index bad-layer bad-address no-credential cancelled host-key missing-reference`;

const BUILT = incidentOf(f.buildFails("shop/cart", "a"));
const withEvidence = (evidence, cause = BUILT.cause) => ({ ...BUILT, cause, evidence: { ...BUILT.evidence, ...evidence } });

test("every nuance that has been released still has its row", () => {
  expect(RELEASED.split(/\s+/).filter((nuance) => !faultKindOf("other", nuance))).toEqual([]);
});

test("every placeholder in the table stands for something", () => {
  const templates = FAULT_KINDS.flatMap((kind) => Object.values(kind).flat()).filter((value) => typeof value === "string");
  const names = new Set(templates.flatMap((template) => template.match(/(?<=\{)\w+/g) ?? []));
  expect([...names].sort()).toEqual([...Object.keys(OBJECTS), ...Object.keys(TEXTS)].sort());
});

const WORDED = FAULT_KINDS.filter(({ nuance }) => nuance).map((kind) => [kind.nuance, kind.causes[0] ?? "other"]);

test.each(WORDED)("%s has whole words, also where the error gave no particulars", (nuance, cause) => {
  const open = withEvidence({ particulars: { nuance } }, cause);
  const ended = { ...open, status: "resolved", recovery: "self-healed" };
  expect(titleOf(open)).toContain("cart");
  expect([open, ended].flatMap((it) => [titleOf(it), sentenceOf(it)]).join()).not.toMatch(/[{[|]|undefined/);
  expect(sentenceOf(ended)).not.toMatch(/\b(is|are|has|does|cannot|fails)\b/);
});

test("a nuance of a later release leaves the words of the cause", () => {
  expect(titleOf(withEvidence({ particulars: { nuance: "unheard-of" } }))).toBe("Kustomization shop/cart cannot be built");
});

test("a branch that does not exist is a fault of the manifest, and a host that is down is not", () => {
  const natureWith = (nuance) => natureOf({ cause: "source-unavailable", particulars: { nuance } });
  expect(["no-such-revision", "server-error", undefined].map(natureWith)).toEqual(["manifest", "outage", "outage"]);
});

test.each([
  ["./apps/cart", "./apps/cart"],
  ["/apps/cart", "./apps/cart"],
  ["", "./"],
  ["--help", "./--help"],
  ["my apps/$(id)", "'./my apps/$(id)'"],
])("the path %j is %s in a command", (path, word) => {
  expect(nextCommand(withEvidence({ path }))).toBe(`flux -n shop build kustomization cart --path ${word}`);
});
