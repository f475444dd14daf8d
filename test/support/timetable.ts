import { readFileSync } from "node:fs";
import { brotliDecompressSync } from "node:zlib";
import { Replayer } from "../../src/cli/diagnosing/replayer.ts";
import { readPolicy } from "../../src/config.ts";
import { readable } from "../../src/destinations/slack/message.ts";
import { parseInput } from "../../src/flux/recording.ts";
import { refKey } from "../../src/incident/ref.ts";
import { SECOND, START, stamped } from "./flux.ts";

export const policy = (settings = {}) => readPolicy(undefined, JSON.stringify(settings));

/** "12:30" is 12 minutes and 30 seconds after the start. */
export const at = (time) => START + time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) * SECOND;

export const inOrder = (...rows) => rows.sort(([a], [b]) => at(a) - at(b));

/** A row every `step` minutes. `body` can be a function of the minute. */
export const every = (step, from, to, body) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, index) => from + index * step).map((minute) => [
    `${minute}:00`,
    typeof body === "function" ? body(minute) : body,
  ]);

function summarized(replayer) {
  const result = replayer.finish();
  const texts = (method) =>
    result.slack.filter((sent) => sent.method === method).map((sent) => ({ ...sent, text: readable(sent.text) }));
  const story = (id) => [...replayer.timelines.get(id).values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  const roots = result.incidents.filter(({ status }) => status !== "merged").map(({ root }) => refKey(root));
  return { ...result, roots, story, posts: texts("post"), replies: texts("reply"), updates: texts("update") };
}

/** Plays rows of `[time, ...events]`. An event can carry `sentAt`, to arrive late. The clock runs on for ten minutes. */
export function play(rows, settings = {}) {
  const replayer = new Replayer(policy(settings));
  for (const [time, ...bodies] of rows) {
    replayer.advance(at(time));
    for (const { sentAt = time, version, ...body } of bodies.flat()) {
      const line = body.items ? { observedAt: new Date(at(sentAt)).toISOString(), ...body } : stamped(body, at(sentAt), version);
      replayer.take(parseInput(JSON.stringify(line)), at(time));
    }
  }
  return summarized(replayer);
}

export function playLines(lines, settings = {}) {
  const replayer = new Replayer(policy(settings));
  for (const line of lines) replayer.take(parseInput(typeof line === "string" ? line : JSON.stringify(line)));
  return summarized(replayer);
}

export const RECORDINGS = new URL("../recordings/", import.meta.url);

export function recording(name, part = "events") {
  const text = brotliDecompressSync(readFileSync(new URL(`${name}/${part}.jsonl.br`, RECORDINGS))).toString();
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Timestamps have whole seconds, so a snapshot goes after the events of its own second. */
export function interleaved(events, snapshots) {
  const timeOf = (line) => (line.items ? Date.parse(line.observedAt) + 500 : Date.parse(line.timestamp));
  return [...events, ...snapshots].sort((a, b) => timeOf(a) - timeOf(b));
}

export const held = (incident) =>
  incident.affected
    .filter(({ kind }) => kind === "Kustomization")
    .map(({ name }) => name)
    .sort();
