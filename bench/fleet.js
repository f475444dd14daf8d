import * as f from "../test/support/flux.ts";
import { load, report, signed, start, until, whole } from "./rig.js";

const CLUSTERS = Array.from({ length: 200 }, (_, index) => `edge-${index}`);

/** Half the clusters share one fault, and each of the others has its own. */
export async function fleet() {
  await using holdup = await start("src/worker.ts", { settle: "10s" });
  const { slack } = holdup;
  const fromAll = (make) =>
    CLUSTERS.map((cluster, index) => signed(f.stamped(make(index % 2 ? "shared" : `own-${index}`), Date.now()), cluster));
  const count = async (status) => {
    let found = 0;
    for (let cursor = ""; cursor !== null; ) {
      const page = await holdup.call(`/v1/incidents?status=${status}&limit=100${cursor && `&cursor=${cursor}`}`);
      found += page.incidents.length;
      cursor = page.nextCursor;
    }
    return found;
  };
  const beats = Array.from({ length: 20 }, (_, app) => fromAll(() => f.heartbeat(`app-${app}`, "a"))).flat();
  const { perSecond } = await load(holdup.url, [...beats, ...fromAll((name) => f.buildFails(name, "b"))], CLUSTERS.length);
  await until(
    async () => (await count("open")) === 200 && slack.posts.some(({ text }) => text.includes("opened together")),
    "the posts",
  );
  await load(
    holdup.url,
    fromAll((name) => f.heartbeat(name, "c")),
    CLUSTERS.length,
  );
  await until(
    async () => (await count("resolved")) === 200 && slack.posts.every(({ text }) => !text.startsWith("🔴")),
    "the recoveries",
  );
  const figure = `${whole(perSecond)} events/s, 200 incidents opened and resolved, ${slack.posts.length} posts, ${slack.violations.length} calls past Slack's limits`;
  report("200 clusters at once", figure, slack.violations.length === 0);
}
