import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { UnsentCommits } from "../../src/correlate/commits/news.ts";
import { Engine } from "../../src/correlate/engine.ts";
import { inputTime, parseInput } from "../../src/flux/recording.ts";
import { MapRows } from "../../src/rows/rows.ts";
import { MINUTE, SECOND } from "../support/flux.ts";
import { interleaved, RECORDINGS, recording } from "../support/timetable.ts";
import { hubOn } from "./hub.ts";
import { startGithub } from "./servers.ts";

const NAMES = readdirSync(RECORDINGS).filter((name) => !name.includes("."));
const STEP_MS = 5 * SECOND;

test.each(NAMES)("%s gives no success to what is not live, and tells strangers no error", async (name) => {
  const github = Object.assign(await startGithub(), { isPrivate: false });
  const lines = interleaved(recording(name), recording(name, "snapshots"));
  for (const sha of new Set(JSON.stringify(lines).match(/(?<=sha1:)[0-9a-f]{40}/g)))
    github.commits.push({ sha, parents: [], pull: github.commits.length + 1 });
  const inputs = lines.map((line) => parseInput(JSON.stringify(line)));
  const [hub, rows] = [hubOn(github, inputTime(inputs[0])), new MapRows()];
  const [replayer, unsent] = [new Replayer(hub.policy, { rows }), new UnsentCommits(rows)];
  const [quoted, bodies] = [new Set(), new Set()];

  for (const end = inputTime(inputs.at(-1)) + 2 * MINUTE; hub.now < end; ) {
    while (inputs.length > 0 && inputTime(inputs[0]) <= hub.now) replayer.take(inputs.shift());
    replayer.advance(hub.now);
    for (const incident of replayer.incidents.values()) {
      if (hub.records.accept({ incident, entries: [] })) hub.repositories.observe(incident);
      for (const text of [incident.why, incident.evidence.error]) if (text) quoted.add(text.slice(-30));
    }
    hub.repositories.accept("prod", unsent.some());
    unsent.markSent(unsent.some());
    const [commits, before] = [
      new Engine({ rows, cluster: "prod", settings: hub.policy }).commits(hub.now),
      github.written.length,
    ];
    await hub.advance(hub.now + STEP_MS);
    for (const { sha, state } of github.written.slice(before))
      if (state === "success") expect(commits.find(sha).status).toBe("live");
    for (const { body } of github.notes) bodies.add(body);
  }

  const blamed = github.commits.filter(({ sha }) => github.statuses(sha).some(({ description }) => /fault/.test(description)));
  expect(blamed.map(({ pull }) => pull)).toEqual(expect.arrayContaining(github.notes.map(({ pull }) => pull)));
  expect(new Set(github.notes.map(({ pull }) => pull)).size).toBe(github.notes.length);
  // A culprit never says that it waits behind its own fault.
  const stories = blamed.map(({ sha }) => github.statuses(sha).map(({ description }) => description));
  expect(stories.filter((story) => /incident about (.+)\nIt came with a fault: \1/.test(story.join("\n")))).toEqual([]);
  const said = [...bodies, ...github.written.map(({ description }) => description)].join().replaceAll("`", "");
  expect([...quoted].filter((text) => said.includes(text))).toEqual([]);
  expect([github.written.length > 0, github.violations]).toEqual([true, []]);
});
