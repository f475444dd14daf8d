import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { refKey } from "../../src/incident/ref.ts";
import { disturbed, seeded } from "../support/random.ts";
import { interleaved, playLines, RECORDINGS, recording } from "../support/timetable.ts";

const NOISY_RUNS = Number(process.env.SEEDS ?? 3);

const MODES = {
  webhooks: (events) => [events],
  snapshots: (events, name) => [interleaved(events, recording(name, "snapshots"))],
  noisy: (events) =>
    Array.from({ length: NOISY_RUNS }, (_, seed) => disturbed(events, seeded(seed + 1)).map(({ event }) => event)),
  "errors-only": (events) => [events.filter(({ severity }) => severity === "error")],
  "no-heartbeat": (events) => [events.filter(({ reason }) => reason !== "ReconciliationSucceeded")],
};

function check(wanted, incident, slack, mode) {
  const about = slack.filter(({ incidents }) => incidents.includes(incident.id));
  const named = about.find(({ text }) => text.includes(incident.root.name));
  expect(wanted.causes).toContain(incident.cause);
  expect(about.filter(({ method }) => method === "post")).toHaveLength(1);
  expect(about.filter(({ method }) => method !== "update").length).toBeLessThanOrEqual(wanted.notifications);
  expect(named).toBeDefined();
  if (mode === "errors-only" || mode === "no-heartbeat") return;

  const { namedBy, recoveries, mustHold, advice, wrongAdvice } = mode === "snapshots" ? wanted.snapshots : wanted.webhooks;
  const held = incident.affected.filter(({ kind }) => kind === "Kustomization").map(refKey);
  const given = incident.advice.map(({ id }) => id);
  expect(Date.parse(named.at)).toBeLessThanOrEqual(Date.parse(namedBy) + (mode === "noisy" ? 15_000 : 0));
  expect(recoveries).toContain(incident.recovery);
  expect(held).toEqual(expect.arrayContaining(mustHold));
  expect(wanted.mayHold).toEqual(expect.arrayContaining(held));
  expect(given).toEqual(expect.arrayContaining(advice));
  expect(given.filter((id) => wrongAdvice.includes(id))).toEqual([]);
}

describe.each(readdirSync(RECORDINGS).filter((name) => !name.includes(".")))("%s", (name) => {
  const expected = JSON.parse(readFileSync(new URL(`${name}/expected.json`, RECORDINGS), "utf8"));

  test.each(Object.keys(MODES))("%s", (mode) => {
    for (const lines of MODES[mode](recording(name), name)) {
      const { incidents, slack } = playLines(lines);
      const posted = incidents.filter((incident) => incident.posted);
      for (const wanted of expected.incidents.filter(({ absentIn }) => !absentIn.includes(mode))) {
        const { roots } = mode === "snapshots" ? wanted.snapshots : wanted.webhooks;
        const index = posted.findIndex(
          ({ root, status }) => status !== "merged" && (roots.includes(refKey(root)) || roots.includes(`${root.kind}/*`)),
        );
        if (index >= 0) check(wanted, posted.splice(index, 1)[0], slack, mode);
        else expect(wanted.optionalIn, `no message about ${roots}`).toContain(mode);
      }
      expect(posted.map(({ root }) => refKey(root))).toEqual([]);
    }
  });
});

test("long-rollout names its workload within 7 minutes of the commit, with the 28 that wait, and as a wait", () => {
  const [post, ...others] = playLines(recording("long-rollout")).posts;
  expect(others).toEqual([]);
  expect(Date.parse(post.at) - Date.parse("2026-12-25T21:20:43Z")).toBeLessThan(7 * 60_000);
  expect(post.text.split("\n")[0]).toBe("🟡 prod: 28 Kustomizations are waiting, probably for crowdsec-lapi");
});

test("the digest ranks a flapping workload with its flakes, and a fixed one with none", () => {
  expect(playLines(recording("flapping")).digest.ranking[0]).toMatchObject({
    root: { name: "mosquitto" },
    episodes: 3,
    flakes: 3,
  });
  expect(playLines(recording("waiting-parent")).digest.ranking[0]).toMatchObject({
    root: { name: "envoy-gateway" },
    episodes: 1,
    flakes: 0,
  });
});

test("a timeline reads as a story", () => {
  const { incidents, story } = playLines(recording("waiting-parent"));
  const entries = story(incidents[0].id);
  expect([...new Set(entries.map(({ type }) => type))]).toEqual([
    "commit",
    "waiting",
    "applied",
    "failure",
    "opened",
    "rollback",
    "slack",
    "recovered",
    "resolved",
  ]);
  expect(entries.filter(({ type }) => type === "commit").map(({ text }) => text)).toEqual([
    'Commit "chore(deps): update envoy-gateway" (b6bb788) arrived.',
    expect.stringContaining("fix(envoy-gateway): pin"),
  ]);
  expect(entries.find(({ type }) => type === "rollback").count).toBe(2);
});
