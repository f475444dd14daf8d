import { expect, test } from "vitest";
import { BROKEN, beats, hex, KNOWN, mended } from "../commits/support.ts";
import * as f from "../support/flux.ts";
import { startGithub, startGitlab } from "./servers.ts";
import { startWithHost } from "./support.ts";

const ROLLING = "pending: It is rolling out";
const LIVE = "success: It is live";

test.each([startGithub, startGitlab])(
  "the culprit fails, a bystander says behind what it waits, and the fix succeeds (%#)",
  async (start) => {
    const { host, service, said } = await startWithHost({ start });
    await service.play([...BROKEN, ["5:00", f.commit("c", "Other"), f.waits("web", "c"), beats("c", "api")], ["9:00"]]);
    expect(said("a")).toEqual([ROLLING, LIVE]);
    expect(said("b")).toEqual([ROLLING, "failure: It came with a fault: Deployment infra/dns is not ready"]);
    expect(said("c").at(-1)).toBe("pending: It waits behind the incident about Deployment infra/dns");
    await service.play([
      ["10:00", f.commit("d", "Fix"), f.applies("infra", "d", "Deployment/infra/dns configured")],
      ["10:20", mended("d")],
      ["12:00"],
    ]);
    expect(["b", "c", "d"].map((name) => said(name).at(-1))).toEqual([
      "failure: It came with a fault: Deployment infra/dns was fixed after 8 min",
      LIVE,
      LIVE,
    ]);
    expect([1, 2, 3, 4].map((pull) => host.comments(pull).length)).toEqual([0, 1, 0, 0]);
    expect(host.violations).toEqual([]);
  },
);

test("a commit whose fault heals by itself succeeds, also as a part of a later one", async () => {
  const { service, said } = await startWithHost();
  await service.play([...BROKEN, ["5:00", f.commit("c", "Other"), beats("c", "api")], ["6:00", mended("c")], ["8:00"]]);
  expect(await service.incidents()).toMatchObject([{ recovery: "self-healed" }]);
  expect(said("b").at(-1)).toBe(LIVE);
});

test("a success is corrected when a failure proves to come from the commit, and stays so when the incident is closed", async () => {
  const { service, said } = await startWithHost();
  const testFails = f.release(
    "apps/web",
    "error",
    "TestFailed",
    "Helm test failed for release apps/web.v2 with chart app@1: failed",
  );
  const changed = f.applies("web", "b", "HelmRelease/apps/web configured");
  await service.play([...KNOWN, ["2:00", f.commit("b", "Bump"), changed, beats("b", "infra", "web", "api")]]);
  await service.play([["2:30", f.upgrades("apps/web")], ["3:00"]]);
  expect(said("b").at(-1)).toBe(LIVE);
  await service.play([["4:00", testFails], ["4:10"]]);
  expect(said("b").at(-1)).toMatch(/^failure: .*web/);
  const [{ id }] = await service.incidents();
  expect((await service.call("POST", `/v1/incidents/${id}/resolve`, { by: "Sam" })).status).toBe(200);
  await service.advance("6:00");
  expect(said("b").at(-1)).toMatch(/^failure: .*resolved by hand/);
});

test("a commit that is unverified stays pending, and says what is missing", async () => {
  const { service, said } = await startWithHost();
  const changed = f.applies("web", "b", "HelmRelease/apps/web configured");
  await service.play([...KNOWN, ["2:00", f.commit("b", "Bump"), changed, beats("b", "infra", "web", "api")], ["14:00"]]);
  expect(said("b")).toEqual([ROLLING, "pending: It is unverified: no outcome is known of HelmRelease apps/web"]);
});

test("after an outage and a restart the host is told the present, once", async () => {
  const { host, service, said } = await startWithHost();
  host.gate.outage = 503;
  await service.play([...KNOWN, ["2:00", f.commit("b", "Bump"), beats("b", "infra", "web", "api")], ["30:00"]]);
  expect(host.gate.calls.length).toBeLessThan(25);
  const { checks } = await service.get("/v1/checks");
  expect(checks).toContainEqual(
    expect.objectContaining({ level: "error", text: expect.stringMatching(/GitHub \(fleet\) for statuses.*503/) }),
  );
  const metrics = await (await service.call("GET", "/metrics")).text();
  expect(metrics).toContain('holdup_repository_backlog{repository="fleet",method="statuses"} 2');
  expect(metrics).toMatch(/holdup_repository_failures\{repository="fleet",method="statuses"\} \d\d/);
  await service.restart();
  host.gate.outage = undefined;
  await service.advance("38:00");
  expect([said("a"), said("b")]).toEqual([[LIVE], [LIVE]]);
  expect(await (await service.call("GET", "/metrics")).text()).toContain('{repository="fleet",method="statuses",result="ok"} 2');
});

test.each([startGithub, startGitlab])("a status whose answer was lost is not sent twice (%#)", async (start) => {
  const { host, service, said } = await startWithHost({ start });
  host.gate.swallows = (call) => call.startsWith("POST");
  await service.play([...KNOWN, ["3:00"]]);
  expect([said("a"), host.violations]).toEqual([[ROLLING, LIVE], []]);
});

test("a commit that the host lacks holds no other up, and is given up", async () => {
  const { host, service, said } = await startWithHost({ merged: ["b"] });
  await service.play([...KNOWN, ["2:00", f.commit("b", "Bump"), beats("b", "infra", "web", "api")], ["2:10"]]);
  expect(said("b").at(-1)).toBe(LIVE);
  await service.advance("24:00:00");
  expect(host.gate.calls.filter((call) => call.includes(hex("a"))).length).toBeLessThan(12);
});

test("each source's commits go to its own repository, and those of an artifact to their origin", async () => {
  const apps = await startGitlab();
  const origin = apps.merge("origin");
  const { host, service } = await startWithHost();
  const repositories = {
    fleet: host.settings,
    apps: { ...apps.settings, sources: ["OCIRepository/*/shop"], clusters: ["prod"] },
  };
  await service.restart({ policy: { repositories }, variables: { HOLDUP_REPOSITORY_APPS_TOKEN: apps.token } });
  const artifact = (name) => ({
    revision: `latest@sha256:${name.repeat(64)}`,
    ...(name === "2" && { originRevision: f.sha("origin") }),
  });
  const stored = (name) =>
    f.event("OCIRepository", "shop", "info", "NewArtifact", "stored artifact with revision 'x'", artifact(name));
  const on = (name, event) => ({ ...event, metadata: { ...event.metadata, ...artifact(name) } });
  await service.play([
    ...KNOWN,
    ["0:10", stored("1"), on("1", f.heartbeat("shop", "a"))],
    ["2:00", stored("2"), on("2", f.buildFails("shop", "a"))],
    ["4:00"],
  ]);
  expect(apps.statuses(origin.sha).at(-1)).toMatchObject({ state: "failure" });
  expect(apps.comments(origin.pull)).toEqual([expect.stringContaining(`${apps.settings.url}/-/commit/${origin.sha}`)]);
  expect([new Set(apps.written.map(({ sha }) => sha)), new Set(host.written.map(({ sha }) => sha))]).toEqual([
    new Set([origin.sha]),
    new Set([hex("a")]),
  ]);
  expect(apps.gate.calls.join()).not.toContain("1".repeat(64));
});
