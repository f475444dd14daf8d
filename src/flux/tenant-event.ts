import type { FluxEvent } from "./event.ts";

const DELETION = /^(\S+) (?:deleted|marked for deletion)\r?$/gm;

/** A tenant's event, less what it says was deleted outside its namespace: that could end another team's incident. */
export function tenantEvent(event: FluxEvent): FluxEvent {
  const isOwn = (object: string): boolean => {
    const [, namespace, name] = object.split("/");
    return name !== undefined && namespace === event.involvedObject.namespace;
  };
  return { ...event, message: event.message.replace(DELETION, (line, object) => (isOwn(object) ? line : "")) };
}
