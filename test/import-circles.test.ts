import { build } from "esbuild";
import { expect, test } from "vitest";
import { workerOptions } from "../scripts/options.js";

test("no file of the Worker imports itself by way of others", async () => {
  const { metafile } = await build({ ...workerOptions, entryPoints: ["src/worker.ts"], write: false, metafile: true });
  const left = new Map(Object.entries(metafile.inputs).filter(([path]) => path.startsWith("src/")));
  // A file that imports none of those that are left is in no circle.
  for (let before = 0; before !== left.size; ) {
    before = left.size;
    for (const [path, { imports }] of left) if (!imports.some((each) => left.has(each.path))) left.delete(path);
  }
  expect([...left.keys()]).toEqual([]);
});
