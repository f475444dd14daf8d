// Lines that need more than one input.
import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { kustomization, READY, snapshot } from "../support/kubernetes.ts";
import { play } from "../support/timetable.ts";

const INVALID =
  'Ingress/shop/cart dry-run failed (Invalid): Ingress "cart" is invalid: host: Invalid value: "Opal.example.com": bad';
const CURRENT = READY.map((condition) => ({ ...condition, observedGeneration: 1 }));
const FED = { postBuild: { substituteFrom: [{ kind: "Secret", name: "vars" }] } };

test.each([
  ["no Secret feeds it", CURRENT, {}, "b", true],
  ["a Secret feeds it", CURRENT, FED, "b", false],
  ["the snapshot saw an earlier commit", CURRENT, {}, "c", false],
  ["the snapshot is of an agent that leaves Secrets' names out", READY, {}, "b", false],
])("a quoted value is kept only where it is known to be no secret: %s", (_, conditions, spec, revision, kept) => {
  const played = play([
    ["1:00", snapshot(kustomization("cart", 1, conditions, spec))],
    ["1:30", f.fails("cart", revision, "ReconciliationFailed", INVALID)],
  ]);
  expect(played.posts[0].text).toContain("host: Invalid value: ");
  expect(JSON.stringify([played.posts, played.incidents]).includes("Opal")).toBe(kept);
});

test("a failed rollback is told beside the upgrade's own fault", () => {
  const rollback = "Helm rollback to previous release shop/cart.v1 with chart cart@1.0.0 failed: context deadline exceeded";
  const { posts } = play([
    ["6:00", f.upgradeTimesOut("shop/cart", "Deployment/shop/cart")],
    ["6:05", f.event("HelmRelease", "shop/cart", "error", "RollbackFailed", rollback)],
  ]);
  expect(posts.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^.*Deployment shop\/cart is not ready\n[\s\S]*rollback of HelmRelease shop\/cart failed/),
  ]);
});
