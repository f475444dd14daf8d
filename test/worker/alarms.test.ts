import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { workerOptions } from "../../scripts/options.js";
import * as f from "../support/flux.ts";
import { scratch, startWithSlack } from "../support/service.ts";

/** The real objects, whose work throws more often than Cloudflare would retry an alarm. */
const FAULTY = `
  import worker, { ClusterObject as Cluster, HubObject as Hub } from "./src/driven-worker.ts";
  const faulty = (Real) => class extends Real {
    createService(host) {
      const service = super.createService(host);
      const work = service.work.bind(service);
      let failures = 0;
      service.work = () => { if (failures++ < 8) throw new Error("The disk is full"); return work(); };
      return service;
    }
  };
  export const ClusterObject = faulty(Cluster), HubObject = faulty(Hub);
  export default worker;
`;

test("an alarm that throws is set again, until its work is done", async () => {
  const script = join(scratch(), "faulty-driven-worker.js");
  await build({ ...workerOptions, stdin: { contents: FAULTY, resolveDir: "." }, outdir: undefined, outfile: script });
  const { service, slack } = await startWithSlack({ script });
  await service.play([["1:00", f.buildFails("web", "a")], ["20:00", f.heartbeat("web", "b")], ["25:00"]]);
  expect(slack.messages.map(({ text }) => [...text][0])).toEqual(["🟢", "🟢"]);
  await expect.poll(() => service.logs.filter((line) => line.includes("alarm-failed"))).toHaveLength(16);
});
