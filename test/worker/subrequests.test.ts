// Cloudflare's free plan allows an invocation 50 subrequests. workerd sets no limit, so these tests count them.
import { expect, test } from "vitest";
import { startDynamo } from "../support/dynamo.ts";
import { copyOf, timelineOf } from "../support/exports.ts";
import * as f from "../support/flux.ts";
import { startService } from "../support/service.ts";
import { variantOfWorker } from "../support/variant.ts";

/** Only the Hub makes requests, and each call or alarm is an invocation. */
const COUNTING = `
  export { default, ClusterObject } from "./src/driven-worker.ts";
  import { HubObject as Hub } from "./src/driven-worker.ts";
  let made = 0, most = 0;
  const send = globalThis.fetch;
  globalThis.fetch = (...args) => { most = Math.max(most, ++made); return send(...args); };
  export class HubObject extends Hub {
    call(...args) { made = 0; return args[1] === "metrics" ? { value: most + "\\n" } : super.call(...args); }
    alarm() { made = 0; return super.alarm(); }
  }
`;

async function start() {
  const dynamo = await startDynamo();
  const service = await startService({ script: await variantOfWorker(COUNTING), variables: dynamo.variables });
  const expectWithinLimit = async () => {
    const most = Number.parseInt(await (await service.call("GET", "/metrics")).text(), 10);
    expect([dynamo.requests > 50, most > 0]).toEqual([true, true]);
    expect(most).toBeLessThanOrEqual(50);
  };
  return { service, dynamo, expectWithinLimit };
}

test("the largest imports are stored whole", async () => {
  const { service, expectWithinLimit } = await start();
  const long = { ...copyOf(0), entries: timelineOf(1500) };
  const changes = [long, ...Array.from({ length: 30 }, (_, index) => copyOf(index + 1))];
  expect((await service.call("POST", "/v1/import", { changes })).status).toBe(204);
  await service.restart();
  await service.advance("0:05");
  expect(await service.all("/v1/incidents", "incidents")).toHaveLength(31);
  expect(await service.all(`/v1/incidents/${long.incident.id}/timeline`, "entries")).toEqual(long.entries);
  await expectWithinLimit();
});

test("a sparse filter comes in short pages, which together miss nothing", async () => {
  const { service, dynamo, expectWithinLimit } = await start();
  const changes = Array.from({ length: 100 }, (_, index) => ({
    ...copyOf(index, { cluster: index % 49 === 0 ? "rare" : "prod" }),
    entries: [],
  }));
  await service.call("POST", "/v1/import", { changes });
  await service.advance("0:05");
  // Each read now gives two incidents, as it would if they were large.
  dynamo.mode = "grudging";
  for (const query of ["cluster=rare", "q=rare", "cluster=rare&since=7d"]) {
    const found = await service.all(`/v1/incidents?${query}`, "incidents");
    expect(found.map(({ id }) => id)).toEqual(["copy000098", "copy000049", "copy000000"]);
  }
  await expectWithinLimit();
});

test("forget closes many imported incidents", async () => {
  const { service, expectWithinLimit } = await start();
  const open = { status: "open", resolvedAt: null, recovery: null, cluster: "gone" };
  const changes = Array.from({ length: 60 }, (_, index) => ({ ...copyOf(index, open), entries: [] }));
  await service.call("POST", "/v1/import", { changes });
  await service.advance("0:05");
  expect(await (await service.call("DELETE", "/v1/clusters/gone")).json()).toEqual({ closed: 60 });
  await service.advance("0:10");
  expect(await service.incidents("status=open")).toEqual([]);
  await expectWithinLimit();
});

test("what waited while DynamoDB was away is written in steps", async () => {
  const { service, dynamo, expectWithinLimit } = await start();
  dynamo.mode = "away";
  await service.play([["0:00", Array.from({ length: 40 }, (_, index) => f.buildFails(`app-${index}`, "a"))], ["0:10"]]);
  dynamo.mode = "well";
  await service.advance("3:00");
  expect(await service.incidents()).toHaveLength(40);
  await expectWithinLimit();
});

test("what DynamoDB leaves unprocessed is written later, and the digest goes on through any number of pages", async () => {
  const { service, dynamo, expectWithinLimit } = await start();
  await service.call("POST", "/v1/import", {
    changes: Array.from({ length: 100 }, (_, index) => ({ ...copyOf(index), entries: [] })),
  });
  await service.advance("0:05");
  dynamo.mode = "grudging";
  const long = { ...copyOf(100), entries: timelineOf(30) };
  expect((await service.call("POST", "/v1/import", { changes: [long] })).status).toBe(204);
  await service.advance("0:10");
  expect(await service.all(`/v1/incidents/${long.incident.id}/timeline`, "entries")).toEqual(long.entries);
  expect((await service.get("/v1/digest?week=2026-W02")).totals.incidents).toBe(101);
  await service.advance(Date.parse("2026-01-12T09:01:00Z"));
  expect(service.logs.join()).toContain("2026-W02");
  await expectWithinLimit();
});
