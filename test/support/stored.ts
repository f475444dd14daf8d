// The story that each folder of test/stored holds. A release played it up to STORED_AT, and today's code plays the rest.
import { readdirSync } from "node:fs";
import * as f from "./flux.ts";
import { listen, sendJson, serverOf } from "./http.ts";
import { CRASH_LOOP, FIX } from "./monolith.ts";
import { KEY } from "./service.ts";
import { at, interleaved, recording } from "./timetable.ts";

export const STORED_AT = at("37:00");

/** The commits of the releases, each the name of its folder. */
export const RELEASES = readdirSync("test/stored").filter((name) => /^[0-9a-f]{7}$/.test(name));

/** Three faults in a real cluster with snapshots, moved so that they all stand at STORED_AT. */
function threeAtOnce() {
  const shift = STORED_AT - Date.parse("2026-12-25T18:04:00Z");
  const moved = (time) => new Date(Date.parse(`${time}Z`) + shift).toISOString().slice(0, 19);
  return interleaved(recording("three-at-once"), recording("three-at-once", "snapshots"))
    .map((line) => JSON.parse(JSON.stringify(line).replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g, moved)))
    .map((line) => [Date.parse(line.timestamp ?? line.observedAt), line]);
}

const timed = (rows) => rows.map(([time, ...bodies]) => [at(time), bodies]);

const CLUSTERS = {
  prod: timed([...CRASH_LOOP, ...FIX]),
  home: threeAtOnce(),
  staging: timed([
    ["0:00", f.buildFails("shop", "a")],
    ["0:40", f.heartbeat("shop", "b")],
  ]),
  dev: timed([...f.MERGING, ["30:00", f.buildFails("canary-a", "a"), f.buildFails("attic", "a")]]),
};

/** Sends what every cluster sends in a span of time, signed with the shared key, as the releases' clusters do. */
export async function playStory(service, from, to) {
  const steps = Object.entries(CLUSTERS).flatMap(([cluster, rows]) => rows.map(([time, bodies]) => ({ cluster, time, bodies })));
  for (const { cluster, time, bodies } of steps.filter(({ time }) => time >= from && time < to).sort((a, b) => a.time - b.time)) {
    if (time > service.now) await service.advance(time);
    await service.send(bodies, { cluster, key: KEY });
  }
  await service.advance(to);
}

/** A PagerDuty that takes every event, and the settings that send `prod` to it as well as to Slack. */
export async function startPager() {
  const events = [];
  const server = serverOf((_, response, body) => {
    if (body) events.push(JSON.parse(body));
    sendJson(response, { status: "success" }, 202);
  });
  return {
    events,
    policy: { destinations: { oncall: { type: "pagerduty" } }, routes: [{ cluster: "prod", to: ["slack", "oncall"] }] },
    variables: { HOLDUP_DESTINATION_ONCALL_URL: await listen(server), HOLDUP_DESTINATION_ONCALL_KEY: "k".repeat(32) },
  };
}
