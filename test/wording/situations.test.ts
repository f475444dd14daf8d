import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commandText, describe } from "../../src/wording/commands.ts";
import { lineText } from "../../src/wording/content.ts";
import { titleOf } from "../../src/wording/headline.ts";
import { linesOf } from "../../src/wording/incident.ts";
import { nextCommand } from "../../src/wording/next.ts";
import * as f from "../support/flux.ts";
import { play } from "../support/timetable.ts";
import { incidentOf, SITUATIONS } from "./situations.ts";

test.each(Object.entries(SITUATIONS))("%s", (_, [incident, ...message]) => {
  const lines = linesOf(incident, { timeZone: "UTC", withoutChain: true }).map(lineText);
  expect([titleOf(incident), ...lines.filter((line) => !line.startsWith("Since "))]).toEqual(message);
});

test.each([
  [["Deployment", "HelmRelease", "Kustomization"].map((kind) => [kind, "cart"]), "cart → db"],
  [
    [
      ["Deployment", "db"],
      ["Kustomization", "cart"],
    ],
    "Deployment db → cart → db",
  ],
])("a chain says a name once, or says its kind: %#", (links, line) => {
  const chain = links.map(([kind, name]) => ({ kind, namespace: "shop", name }));
  const affected = [chain.at(-1), { kind: "Kustomization", namespace: "shop", name: "db" }];
  const incident = incidentOf(f.buildFails("cart", "a"), {}, { chain, affected, heldCount: 2, waitingCount: 1 });
  expect(linesOf(incident, { timeZone: "UTC" }).map(lineText)).toContain(line);
});

test("an incident that a person resolved says so, and claims no recovery", () => {
  const ended = { status: "resolved", recovery: "unknown", resolvedAt: "2026-01-05T14:10:00Z" };
  const incident = incidentOf(f.buildFails("cart", "a"), { closedBy: "Ada" }, ended);
  expect(titleOf(incident)).toBe(
    "the incident about Kustomization cart was resolved by hand, with no recovery seen, after 4 min",
  );
  expect(linesOf(incident, { timeZone: "UTC" }).map(lineText)).toContain("Resolved by Ada.");
});

test("a message names the cluster's context, and links the commit and the runbook", () => {
  const clusters = { prod: { context: "eu prod", repository: "https://bot:pw@git.example.com/acme/fleet.git" } };
  const runbook = "https://wiki.example.com/cart";
  const rows = [
    ["0:00", f.heartbeat("cart", "a")],
    ["1:00", f.commit("d52f5f8", "add a file"), f.buildFails("cart", "d52f5f8", { runbook })],
  ];
  const [post] = play(rows, { clusters }).posts;
  expect(post.text).toContain("Next: flux --context 'eu prod' -n flux-system build kustomization cart");
  expect(post.blocks[0].elements[0].elements.filter(({ type }) => type === "link")).toEqual([
    {
      type: "link",
      text: '"add a file" (d52f5f8)',
      url: `https://git.example.com/acme/fleet/commit/${"d52f5f8".padEnd(40, "0")}`,
    },
    { type: "link", text: runbook, url: runbook },
  ]);
});

test("an artifact's digest is no commit to link, and a runbook that is no web address is left out", () => {
  const commit = { revision: `latest@sha256:${"a".repeat(64)}` };
  const incident = incidentOf(f.buildFails("cart", "a"), { commit }, { metadata: { runbook: "javascript:alert(1)" } });
  const lines = linesOf(incident, { timeZone: "UTC", place: { repository: "https://git.example.com/acme/fleet" } });
  expect(lines.flat().filter((part) => part.url)).toEqual([]);
});

test.each([
  ["GitRepository", "flux -n shop resume source git cart"],
  ["ImageUpdateAutomation", "flux -n shop resume image update cart"],
  ["ResourceSet", "kubectl -n shop describe resourceset.fluxcd.controlplane.io cart"],
])("a suspended %s is resumed as flux names it, if it knows the kind", (kind, command) => {
  expect(nextCommand(incidentOf(f.buildFails("cart", "a"), { suspended: { kind, namespace: "shop", name: "cart" } }))).toBe(
    command,
  );
});

test("a shell reads any name back as one word", () => {
  const names = fc.sample(fc.stringMatching(/^a[ -~]{0,12}$/), { seed: 13, numRuns: 100 });
  const script = names.map((name) => commandText(describe({ kind: "Pod", name }))).join("\n");
  const words = execFileSync("sh", ["-c", `kubectl() { printf '%s %s\\n' "$#" "$3"; }\n${script}`], { encoding: "utf8" });
  expect(words).toBe(names.map((name) => `3 ${name}\n`).join(""));
});

const gitFails = (name, error) => f.gitFails(`shop/${name}`, "git.example.com", error);

test.each([
  [f.timesOut("db", "a", f.MINUTE, "Cluster/shop/main"), "removed", "Cluster shop/main was removed after failing for 5 min"],
  [f.webhookFails("db", "a", "guard.policy"), "removed", "what needed Service policy/guard was removed after failing for 4 min"],
  [gitFails("cart", "authentication required"), "self-healed", "GitRepository shop/cart has access again, after 4 min"],
  [
    [gitFails("cart", "knownhosts: key mismatch"), gitFails("db", "knownhosts: key mismatch")],
    "self-healed",
    "the SSH key of git.example.com is accepted again, after 4 min",
  ],
  [
    f.upgradeFails("shop/cart", "etcdserver: leader changed"),
    "fixed",
    "HelmRelease shop/cart was fixed 4 min after it failed on kube-apiserver",
  ],
])("an ending says what ended: %#", (events, recovery, title) => {
  expect(titleOf(incidentOf(events, {}, { status: "resolved", recovery, resolvedAt: "2026-01-05T14:10:00Z" }))).toBe(title);
});
