import { expect, test } from "vitest";
import * as f from "../support/flux.ts";
import { startService, startWithSlack } from "../support/service.ts";
import { variantOfWorker } from "../support/variant.ts";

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
  const { service, slack } = await startWithSlack({ script: await variantOfWorker(FAULTY) });
  await service.play([["1:00", f.buildFails("web", "a")], ["20:00", f.heartbeat("web", "b")], ["25:00"]]);
  expect(slack.messages.map(({ text }) => [...text][0])).toEqual(["🟢", "🟢"]);
  await expect.poll(() => service.logs.filter((line) => line.includes("alarm-failed"))).toHaveLength(16);
});

const DRIVEN = 'export { default, ClusterObject, HubObject } from "./src/driven-worker.ts";';

test.each(["ClusterObject", "HubObject"])("an alarm of the %s that the platform gave up is set again", async (name) => {
  const script = await variantOfWorker(`${DRIVEN}
    import { ${name} as Driven } from "./src/driven-worker.ts";
    const { schedule } = Driven.prototype;
    Driven.prototype.schedule = function (at) { if (this.now() > ${f.START + 10 * f.MINUTE}) schedule.call(this, at); };
  `);
  const { service, slack } = await startWithSlack({ script });
  await service.play([["1:00", f.buildFails("web", "a")], ["9:00"]]);
  expect(slack.posts).toEqual([]);
  await service.play([["20:00", f.buildFails("docs", "a")], ["22:00"]]);
  expect(slack.posts).toHaveLength(2);
});

test("while a tick throws, what events change is still published, the tick backs off, and doctor says so", async () => {
  const script = await variantOfWorker(`${DRIVEN}
    import { Engine } from "./src/correlate/engine.ts";
    Engine.prototype.tick = () => { throw new Error("A timer is broken"); };
  `);
  const { service, slack } = await startWithSlack({ script });
  await service.play([["1:00", f.buildFails("web", "a")], ["20:00", f.heartbeat("web", "b")], ["25:00"]]);
  expect(slack.messages.map(({ text }) => [...text][0])).toEqual(["🟢", "🟢"]);
  expect((await service.get("/v1/checks")).checks).toContainEqual(
    expect.objectContaining({ level: "error", text: expect.stringMatching(/timed work for prod.*A timer is broken/) }),
  );
  expect(service.logs.filter((line) => line.includes("tick-failed")).length).toBeLessThan(25);
});

test("a cluster whose heartbeat comes during forget is known again, and its alarm comes to rest", async () => {
  const heartbeat = f.stamped(f.heartbeat("web", "b"), f.START + 2 * f.MINUTE);
  const script = await variantOfWorker(`${DRIVEN}
    import { Cluster } from "./src/cluster/cluster.ts";
    const { forget, work } = Cluster.prototype;
    Cluster.prototype.forget = function (by) {
      const forgetting = forget.call(this, by);
      this.event("prod", ${JSON.stringify(heartbeat)}, "current");
      return forgetting;
    };
    Cluster.prototype.work = function () { console.log("rang"); return work.call(this); };
  `);
  const service = await startService({ script });
  await service.play([["1:00", f.buildFails("web", "a")], ["2:00"]]);
  expect(await (await service.call("DELETE", "/v1/clusters/prod")).json()).toEqual({ closed: 1 });
  await service.advance("45:00");
  expect(service.logs.filter((line) => line === "rang").length).toBeLessThan(20);
  expect(await service.incidents("status=open")).toMatchObject([{ cluster: "prod", cause: "cluster-silent" }]);
});
