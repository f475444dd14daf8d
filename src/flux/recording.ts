import { checked, parseJson } from "../incident/input.ts";
import { eventSchema, type FluxEvent } from "./event.ts";
import { projectSnapshot, type Snapshot } from "./snapshot.ts";

/** What a cluster sends, and what a line of a recording holds. */
export type Input = { type: "event"; event: FluxEvent } | { type: "snapshot"; snapshot: Snapshot };

const NOT_AN_EVENT = "Not a Flux event";

export function parseEvent(text: string): FluxEvent {
  return checked(eventSchema, parseJson(text, NOT_AN_EVENT), NOT_AN_EVENT);
}

export function parseSnapshot(text: string): Snapshot {
  return projectSnapshot(parseJson(text, "Not a snapshot"));
}

export function parseInput(text: string): Input {
  const value = parseJson(text, "Not a Flux event or a snapshot");
  return value instanceof Object && ("observedAt" in value || "items" in value)
    ? { type: "snapshot", snapshot: projectSnapshot(value) }
    : { type: "event", event: checked(eventSchema, value, NOT_AN_EVENT) };
}

export function inputTime(input: Input): number {
  return Date.parse(input.type === "event" ? input.event.timestamp : input.snapshot.observedAt);
}
