import type { ImageChange } from "../../flux/workloads.ts";
import { Table } from "../../rows/rows.ts";
import type { Store } from "./store.ts";

/** A workload's images by container, and their last change. */
export interface Images {
  now: Record<string, string>;
  /** The generation that brought them. */
  generation?: number;
  change?: ImageChange;
}

/** One row for each workload that Flux applies, written only when an image changes. */
export function imagesTable(store: Store): Table<Images> {
  return new Table(store.rows, "images");
}
