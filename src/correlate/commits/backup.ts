import * as z from "zod";
import { commitSchema } from "../../incident/commit.ts";
import { checked } from "../../incident/problem.ts";
import type { Store } from "../store/store.ts";
import { importKey } from "./reader.ts";
import { importedOf } from "./tables.ts";

/** Keeps exported commits as they stood. What they still owed is not in an export, so none of them can go live. */
export function importCommits(store: Store, items: unknown[]): void {
  for (const commit of checked(z.array(commitSchema), items, "commits")) {
    const status = commit.status === "rolling" ? "unverified" : commit.status;
    importedOf(store).put(importKey(commit), {
      ...commit,
      status,
      mayMend: undefined,
      doubt: status === "live" ? undefined : "imported",
    });
  }
}
