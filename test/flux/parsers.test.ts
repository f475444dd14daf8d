// Seeded property tests of every parser that the project wrote.
import fc from "fast-check";
import { expect, test } from "vitest";
import { nextCursorOf, pagingFields } from "../../src/api/paging.ts";
import { readPolicy } from "../../src/config.ts";
import { readError } from "../../src/flux/read-error.ts";
import { readEvent } from "../../src/flux/read-event.ts";
import { parseInput, recordedLine } from "../../src/flux/recording.ts";
import { redact } from "../../src/flux/redact.ts";
import { readSnapshot } from "../../src/flux/sightings.ts";
import { projectSnapshot, snapshotBody } from "../../src/flux/snapshot.ts";
import { fits } from "../../src/incident/match.ts";
import { Problem } from "../../src/incident/problem.ts";
import { refKey, refSchema } from "../../src/incident/ref.ts";
import { durationSchema } from "../../src/incident/time.ts";
import { event, goDuration } from "../support/flux.ts";
import { CHECKING, kustomization } from "../support/kubernetes.ts";
import { recording } from "../support/timetable.ts";

fc.configureGlobal({ seed: 20260105, numRuns: 300 });

const holds = (...args) => fc.assert(fc.property(...args));
const name = fc.stringMatching(/^[a-z][a-z0-9.-]{0,20}[a-z0-9]$/);
const ref = fc.record({
  kind: fc.constantFrom("Deployment", "HelmRelease", "ClusterIssuer"),
  namespace: fc.option(name, { nil: undefined }),
  name,
});
const refs = fc.uniqueArray(ref, { minLength: 1, selector: refKey });
const OBJECT = { kind: "Kustomization", namespace: "flux-system", name: "apps" };

/** Either it gives a result, or it refuses with a message for the user. */
function refusesPolitely(parse) {
  try {
    parse();
  } catch (error) {
    expect(error).toBeInstanceOf(Problem);
  }
}

test("a list of blockers is read back whole, whatever errors its entries carry", () => {
  const error = fc.option(fc.stringMatching(/^[a-z ,'"[\]:]{1,40}$/), { nil: undefined });
  holds(refs, fc.infiniteStream(error), fc.integer({ min: 1, max: 7_200_000 }), (blockers, errors, ms) => {
    const entries = blockers.map((blocker) =>
      [`${refKey(blocker)} status: 'InProgress'`, errors.next().value].filter(Boolean).join(": "),
    );
    const fault = readError(
      OBJECT,
      "HealthCheckFailed",
      `health check failed after ${goDuration(ms)}: timeout waiting for: [${entries.join(", ")}]`,
    );
    expect(fault.blockers.map(refKey)).toEqual(blockers.map(refKey));
    expect(fault.durationMs).toBeCloseTo(ms);
  });
});

test("a list of changes is read back whole", () => {
  holds(refs, fc.constantFrom("created", "configured"), fc.constantFrom("\n", "\r\n"), (changed, action, newline) => {
    const { changes } = readEvent(
      event("Kustomization", "apps", "info", "Progressing", changed.map((each) => `${refKey(each)} ${action}`).join(newline)),
    );
    expect(changes.map((change) => [refKey(change.ref), change.action])).toEqual(changed.map((each) => [refKey(each), action]));
  });
});

test("Helm's log gives the last workload that it names", () => {
  holds(fc.array(name, { minLength: 1 }), (names) => {
    const log = names.map((each) => `DaemonSet is not ready: shop/${each}. 0 out of 3 expected pods are ready`).join("\n");
    expect(
      readError({ ...OBJECT, kind: "HelmRelease" }, "error", `context deadline exceeded\n\nLast Helm logs:\n\n${log}`).blockers,
    ).toMatchObject([{ name: names.at(-1) }]);
  });
});

test("any mixture of Flux's words gives a short line and valid refs", () => {
  const words = [
    "timeout waiting for: [",
    " status: '",
    "Failed'",
    ", ",
    "A/b/c",
    "]",
    "\n\nLast Helm logs:\n",
    "failed calling webhook",
    "https://",
    ".svc",
    'no matches for kind "K" in version "',
    "lookup ",
    "CEL expression '",
    "job x failed: ",
    "context deadline exceeded",
    "x".repeat(300),
  ];
  const message = fc.array(fc.oneof(fc.constantFrom(...words), fc.string({ unit: "binary" }))).map((parts) => parts.join(""));
  holds(fc.constantFrom("Kustomization", "HelmRelease", "GitRepository", "HelmChart"), message, (kind, text) => {
    const { line, blockers, suspects = [] } = readError({ ...OBJECT, kind }, "Failed", text);
    expect(line).toMatch(/^.{1,402}$/s);
    for (const found of [...blockers, ...suspects]) refSchema.parse(found);
  });
});

test("a credential in a URL or a header is removed, wherever it stands", () => {
  const secret = fc.stringMatching(/^S3[A-Za-z0-9_-]{12,30}$/);
  const forms = [
    (s) => `https://bot:${s}@git.example.com/a`,
    (s) => `https://${s}@git.example.com`,
    (s) => `https://bot:a/${s}@git.example.com`,
    (s) => `https://h.example.com/a?x=1&access_token=${s}&y=2`,
    (s) => `https://h.example.com/a?X-Amz-Signature=${s}`,
    (s) => `Authorization: Bearer ${s}`,
  ];
  holds(secret, fc.constantFrom(...forms), fc.string(), (value, form, around) => {
    expect(redact(`${around} "${form(value)}" ${around}`)).not.toContain(value);
  });
});

test("redacting leaves alone what is no credential", () => {
  const text =
    "GET https://oci.example.com:5000/v2/app@sha256:abc?service=git-upload-pack: Basic authentication failed for main@sha1:abc";
  expect(redact(text)).toBe(text);
});

test("a pattern matches as its regular expression would", () => {
  holds(fc.stringMatching(/^[ab*]{1,6}$/), fc.stringMatching(/^[ab]{0,8}$/), (pattern, text) => {
    expect(fits(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
  });
});

test("a duration is the sum of its parts", () => {
  holds(fc.nat(99), fc.nat(99), fc.nat(99), (h, m, s) => {
    expect(durationSchema.parse(`${h}h${m}m${s}s`)).toBe(((h * 60 + m) * 60 + s) * 1000);
  });
});

test("a cursor is read back, and no other text is taken for one", () => {
  const { cursor } = pagingFields(1, 1);
  holds(fc.stringMatching(/^[\w.:-]{1,60}$/), fc.string(), (after, other) => {
    expect(cursor.parse(nextCursorOf({ items: [], after }))).toBe(after);
    expect(cursor.safeParse(other).success).toBe(false);
  });
});

test("an inventory's ids are read back", () => {
  holds(refs, (checked) => {
    const entries = checked.map(({ kind, namespace = "", name }) => ({
      id: `${namespace}_${name}_example.com_${kind}`,
      v: "v1",
    }));
    const items = [kustomization("gate", 1, CHECKING, { wait: true }, { inventory: { entries } })];
    const [{ gate }] = readSnapshot(projectSnapshot({ observedAt: "2026-01-05T09:00:00Z", items })).sightings;
    expect(gate.checks.map(refKey)).toEqual(checked.map(refKey));
  });
});

test("any JSON is an input or a polite refusal, and any text a policy or one", () => {
  holds(
    fc.json(),
    fc.string({ unit: fc.constantFrom("settle", ": ", "\n", "  ", "- ", "ignore", "{", "[", "*a", "&a", "1s", '"') }),
    (json, text) => {
      refusesPolitely(() => parseInput(json));
      refusesPolitely(() => readPolicy({ name: "policy.yaml", text }, json));
    },
  );
});

test("a real snapshot with any one field replaced is read, or politely refused", () => {
  const { observedAt, items } = recording("killed-while-starting", "snapshots")[8];
  const paths = (value, path = []) =>
    value instanceof Object ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])]) : [];
  const related = items.filter(({ metadata }) => metadata.name.includes("reloader"));
  holds(fc.constantFrom(...paths(related)), fc.jsonValue({ maxDepth: 1 }), (path, value) => {
    const copy = structuredClone(related);
    path.slice(0, -1).reduce((parent, key) => parent[key], copy)[path.at(-1)] = value;
    refusesPolitely(() => readSnapshot(projectSnapshot({ observedAt, items: copy })));
  });
});

test("projecting a projected snapshot, or recording a recorded line, changes nothing", () => {
  for (const whole of recording("killed-while-starting", "snapshots")) {
    const once = JSON.stringify(snapshotBody(projectSnapshot(whole)));
    expect(JSON.stringify(snapshotBody(projectSnapshot(JSON.parse(once))))).toBe(once);
    expect(parseInput(recordedLine(parseInput(once), "prod"))).toEqual({ ...parseInput(once), cluster: "prod" });
  }
});
