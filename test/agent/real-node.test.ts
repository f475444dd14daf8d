// One commit breaks 13 apps under a real kubelet. The agent reads each minute of that cluster, and the engine gets what it sends.
import { expect, test, vi } from "vitest";
import { kubernetesReader } from "../../src/agent/kubernetes.ts";
import { takeSnapshot } from "../../src/agent/snapshot.ts";
import { refKey } from "../../src/incident/ref.ts";
import { startApi } from "../support/api-server.ts";
import { readJson, readLines } from "../support/cases.ts";
import { interleaved, playLines } from "../support/timetable.ts";

const { faults, neverLeaves, onlyInLogs } = readJson("real-node/faults.json");

async function played(logs) {
  const cluster = {};
  const read = kubernetesReader({ server: (await startApi(cluster, { pageSize: 500 })).url });
  const snapshots = [];
  for (const minute of readLines("real-node/cluster")) {
    Object.assign(cluster, minute);
    vi.setSystemTime(minute.observedAt);
    snapshots.push(JSON.parse(await takeSnapshot(read, { logs })));
  }
  vi.useRealTimers();
  const result = playLines(interleaved(readLines("real-node/events"), snapshots));
  const byRoot = new Map(result.incidents.filter(({ status }) => status !== "merged").map((each) => [refKey(each.root), each]));
  return { ...result, byRoot, sent: JSON.stringify(snapshots) };
}

test.each([false, true])("each incident says why after it has ended, and no secret leaves (logs: %s)", async (logs) => {
  const { byRoot, slack, sent } = await played(logs);
  for (const [root, { why: patterns, needsLog }] of Object.entries(faults)) {
    const { id, why, status } = byRoot.get(root);
    expect([root, status, why]).toEqual([root, "resolved", expect.stringMatching(/^.{20,300}$/)]);
    for (const pattern of logs || !needsLog ? patterns : []) expect(why).toMatch(new RegExp(pattern, "i"));
    const own = slack.findLast(({ method, incidents }) => method !== "reply" && incidents.join() === id);
    if (own) expect(own.text).toContain("Why: ");
  }
  expect([...neverLeaves, ...onlyInLogs].filter((text) => sent.includes(text))).toEqual(logs ? onlyInLogs : []);
});

test("an incident names the image that changed, also after a rollback, and none where something else did", async () => {
  const { byRoot } = await played(false);
  expect(byRoot.get("Deployment/web/frontdoor").evidence.images).toEqual([{ name: "frontdoor", from: "1.0.0", to: "2.0.0" }]);
  expect(byRoot.get("Deployment/tools/cron").evidence.images).toBeUndefined();
});
