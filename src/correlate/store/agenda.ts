import { refKey } from "../../incident/ref.ts";
import { Table } from "../../rows/rows.ts";
import type { FluxObject } from "./object.ts";
import type { Store } from "./store.ts";

// When each failing object is next looked at. Its keys begin with the time, so a look reads only what is due.

function agenda({ rows }: Store): Table<{ at: number; key: string }> {
  return new Table(rows, "agenda");
}

function entryKey(at: number, key: string): string {
  return `${String(Math.ceil(at)).padStart(17, "0")} ${key}`;
}

/** Has a failing object looked at by a receipt time. */
export function lookBy(store: Store, object: FluxObject, at: number): void {
  const [key, before] = [refKey(object.ref), object.lookAt];
  if (before !== undefined && before <= at) return;
  if (before !== undefined) agenda(store).delete(entryKey(before, key));
  agenda(store).put(entryKey(at, key), { at, key });
  object.lookAt = at;
  store.wake("expireAt", at);
}

export function nextLookAt(store: Store): number | undefined {
  return agenda(store).values(1)[0]?.at;
}

/** Takes the objects that are due off the agenda. */
export function takeDue(store: Store, limit = 16): FluxObject[] {
  const due = agenda(store)
    .values(limit)
    .filter(({ at }) => at <= store.now);
  if (due.length === limit) return takeDue(store, limit * 8);
  for (const { at, key } of due) agenda(store).delete(entryKey(at, key));
  const objects = store.objects.all(due.map(({ key }) => key));
  for (const object of objects) object.lookAt = undefined;
  return objects;
}
