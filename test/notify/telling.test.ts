import { describe, expect, test } from "vitest";
import { toMessage } from "../../src/destinations/slack/message.ts";
import * as f from "../support/flux.ts";
import { Told } from "./told.ts";

const DAY = 24 * f.HOUR;

describe("reminders", () => {
  test("each takes twice as long as the last, and a new episode starts them over", () => {
    const told = new Told();
    const incident = told.open("a");
    told.wait(7 * DAY);
    expect(told.for("reminder").map(({ hours }) => hours)).toEqual([4, 12, 28, 60, 124]);
    told.end(incident);
    told.wait(f.HOUR);
    told.open("a");
    told.wait(5 * f.HOUR);
    expect(told.for("reminder").at(-1).hours).toBe(7 * 24 + 1 + 4);
  });

  test("a channel gets one for all that are due, at most once in remindEvery, with each of their mentions", () => {
    const routes = [{ cluster: "far", channel: "C0FAR" }, { cluster: "edge", mention: "U0EDGE" }, { mention: "here" }];
    const told = new Told({ routes });
    for (const [id, cluster] of [
      ["a", "prod"],
      ["b", "prod"],
      ["c", "edge"],
      ["d", "far"],
    ]) {
      told.open(id, { cluster, name: id });
      told.wait(f.HOUR);
    }
    told.wait(9 * f.HOUR);
    expect(told.for("reminder").map(({ hours, ids }) => [hours, ids.join()])).toEqual([
      [4, "a"],
      [7, "d"],
      [8, "b,c"],
      [12, "a"],
    ]);
    expect(told.for("reminder")[2]).toMatchObject({
      broadcast: true,
      mentions: ["here", "U0EDGE"],
      content: { headline: "🔴 2 incidents are still open, and not acknowledged" },
    });
  });
});

describe("sharing", () => {
  const postsFor = (...errors) => {
    const told = new Told();
    for (const [index, error] of errors.entries()) told.open(`i${index}`, { cluster: `edge-${index}`, error });
    told.wait(f.HOUR);
    return told.for("new-incident").map(({ ids }) => ids.join());
  };

  test("clusters whose Flux object fails share a message only for the same error", () => {
    expect(postsFor("line 4: bad key", "line 9: bad key", "line 9: bad key", "line 4: bad key")).toEqual(["i0,i3", "i1,i2"]);
  });

  test("what differs between two clusters that meet one fault does not part them", () => {
    const error = (n) => `open /tmp/kustomization-${n}1234/clusters/edge-${n}/apps: dial 10.0.${n}.1:443 failed after 1m${n}.2s`;
    expect(postsFor(error(0), error(1))).toEqual(["i0,i1"]);
  });

  test("a cluster whose error changes leaves the shared message, and one that is alone keeps its own", () => {
    const told = new Told();
    const [first, second] = ["a", "b"].map((id) => told.open(id, { cluster: id, error: "one" }));
    told.wait(f.HOUR);
    for (const [incident, error] of [
      [second, "two"],
      [first, "three"],
    ])
      told.observe({ ...incident, version: 9, evidence: { ...incident.evidence, error } });
    told.wait(f.HOUR);
    expect(told.for("new-incident").map(({ ids }) => ids.join())).toEqual(["a,b", "b"]);
  });
});

test("an incident that may be a blip must last `blip`, whatever its cause", () => {
  const told = new Told();
  const passing = told.open("passing", { name: "one", blip: true });
  told.open("lasting", { name: "two", blip: true });
  told.wait(119 * f.SECOND);
  expect(told.sent).toEqual([]);
  told.end(passing);
  told.wait(2 * f.SECOND);
  expect(told.sent.map(({ ids }) => ids)).toEqual([["lasting"]]);
});

test("the last week of a year takes as many rows and reads as its fourth", () => {
  const destinations = { oncall: { type: "pagerduty" } };
  const told = new Told({ destinations, routes: [{ to: ["oncall", "slack"], channel: "C0ALL", continue: true }] });
  told.open("chronic", { cluster: "dev" });
  const weeks = Array.from({ length: 52 }, (_, week) => {
    const before = told.rows.reads;
    for (let day = 0; day < 7; day++) {
      const incidents = [told.open(`s${week}x${day}`), told.open(`p${week}x${day}`, { name: `preview-${week}-${day}` })];
      told.wait(f.HOUR);
      for (const incident of incidents) told.end(incident);
      told.wait(23 * f.HOUR);
    }
    return { rows: told.rows.size, reads: told.rows.reads - before };
  });
  expect(told.for("recovered")).toHaveLength(3 * 364);
  expect(weeks[51].rows).toBe(weeks[3].rows);
  expect(weeks[51].reads).toBeLessThanOrEqual(weeks[3].reads);
});

test("a message's text stays within the bytes that Slack allows an edit", () => {
  const lines = Array(10).fill(["障&🔴".repeat(200)]);
  const { text } = toMessage({ headline: "🔴 prod", lines }, ["S0PLATFORM"]);
  expect(Buffer.byteLength(text)).toBeGreaterThan(3980);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000);
  expect([text.isWellFormed(), /&\w*…/.test(text), text.endsWith("…\n<!subteam^S0PLATFORM>")]).toEqual([true, false, true]);
});
