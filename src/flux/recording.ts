import { checked, parseJson } from "../incident/problem.ts";
import { eventSchema, type FluxEvent, plainMetadata } from "./event.ts";
import { redact } from "./redact.ts";
import { projectSnapshot, type Snapshot, snapshotBody } from "./snapshot.ts";

/** What a cluster sends, and what a line of a recording holds. */
export type Input = { type: "event"; event: FluxEvent } | { type: "snapshot"; snapshot: Snapshot };

const NOT_AN_EVENT = "Not a Flux event";

export function parseEvent(text: string): FluxEvent {
  return checked(eventSchema, parseJson(text, NOT_AN_EVENT), NOT_AN_EVENT);
}

export function parseSnapshot(text: string): Snapshot {
  return projectSnapshot(parseJson(text, "Not a snapshot"));
}

/** A line of a recording. One that `serve --record` wrote also names its cluster. */
export function parseInput(text: string): Input & { cluster?: string } {
  const value = parseJson(text, "Not a Flux event or a snapshot");
  const { cluster, observedAt, items } = Object(value);
  const input: Input =
    observedAt || items
      ? { type: "snapshot", snapshot: projectSnapshot(value) }
      : { type: "event", event: checked(eventSchema, value, NOT_AN_EVENT) };
  return typeof cluster === "string" ? { ...input, cluster } : input;
}

/** An input as it is recorded: projected, and free of credentials. */
export function recordedLine(input: Input, cluster: string): string {
  if (input.type === "snapshot") return JSON.stringify({ cluster, ...snapshotBody(input.snapshot) });
  const { event } = input;
  return JSON.stringify({
    cluster,
    ...event,
    message: redact(event.message),
    metadata: event.metadata && plainMetadata(event.metadata),
  });
}

export function inputTime(input: Input): number {
  return Date.parse(input.type === "event" ? input.event.timestamp : input.snapshot.observedAt);
}
