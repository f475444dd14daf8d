import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { against, jsonLines } from "../support/command.ts";
import { startDynamo } from "../support/dynamo.ts";
import { copyOf, exportOf, timelineOf } from "../support/exports.ts";
import * as f from "../support/flux.ts";
import { startService } from "../support/service.ts";
import { RELEASES } from "../support/stored.ts";

const DAY = 24 * f.HOUR;
const byId = (lines) => lines.toSorted((a, b) => a.incident.id.localeCompare(b.incident.id));
const parsed = (text) => text.match(/.+/g).map((line) => JSON.parse(line));

describe.each(["embedded", "DynamoDB"])("%s", (store) => {
  const start = async (options) =>
    startService({ ...options, variables: store === "DynamoDB" ? (await startDynamo()).variables : {} });

  test.each(RELEASES)("the export of %s imports whole", async (name) => {
    const run = against(await start());
    const file = `test/stored/${name}/export.jsonl`;
    const lines = parsed(readFileSync(file, "utf8"));
    expect(await run(["import", file])).toMatchObject({ code: 0, stderr: `Imported ${lines.length} incidents.\n` });
    expect(byId(parsed((await run("export")).stdout))).toMatchObject(byId(lines));
  });

  test("an export holds silences, commits and the digest's figures, and what is open is in /metrics after its import", async () => {
    const service = await start();
    await service.play([
      ["0:00", f.heartbeat("web", "a")],
      ["1:00", f.commit("b", "Good"), f.heartbeat("web", "b")],
      ["3:00", f.commit("c", "Bad"), f.buildFails("web", "c")],
      ["5:00"],
    ]);
    const silence = await (
      await service.call("POST", "/v1/silences", { name: "web", duration: "1h", author: "ada", reason: "work" })
    ).json();
    const viewOf = async (each) => ({
      silences: await each.get("/v1/silences"),
      incidents: (await each.incidents()).map(({ id, status, silenced }) => ({ id, status, silenced })),
      commits: (await each.get("/v1/clusters/prod/commits")).commits.map(({ subject, status, liveAt }) => [
        subject,
        status,
        liveAt,
      ]),
      delivery: (await each.get("/v1/digest?week=2026-W02")).delivery,
      open: (await (await each.call("GET", "/metrics")).text()).match(/^holdup_(open|silenced)_incidents.*/gm),
    });
    const [before, { stdout: input, stderr }] = [await viewOf(service), await against(service)("export")];
    expect(stderr).toBe("Exported 1 incident, 1 silence, 2 commits and 1 daily figure.\n");
    expect(before).toMatchObject({ delivery: { current: { commits: 2 } }, open: { length: 2 } });

    const restored = await start({ start: service.now });
    for (const _ of ["once", "again"])
      expect((await against(restored)("import -", { input })).stderr).toBe(stderr.replace("Ex", "Im"));
    await restored.advance("0:10");
    expect(await viewOf(restored)).toEqual(before);
    await restored.play([["1:00", f.commit("d", "Later"), f.heartbeat("shop", "d")], ["4:00"]]);
    expect((await viewOf(restored)).delivery.current.commits).toBe(3);

    await service.call("DELETE", `/v1/silences/${silence.id}`);
    await service.play([["6:00", f.heartbeat("web", "d")], ["7:00"]]);
    await against(service)("import -", { input });
    expect(await viewOf(service)).toMatchObject({ silences: { silences: [] }, incidents: [{ status: "resolved" }], open: null });
  });

  test("import says what is past its retention, which a longer one brings back", async () => {
    const service = await start({ policy: { retention: "3d" }, start: f.START + 5 * DAY });
    const input = jsonLines(exportOf());
    const stillOpen = exportOf().filter(({ incident }) => incident.status === "open");
    expect(await against(service)("import -", { input })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(`${exportOf().length - stillOpen.length} incidents were past their retention`),
    });
    expect(await service.incidents()).toHaveLength(stillOpen.length);
    await service.restart({ policy: { retention: "30d" } });
    expect((await against(service)("import -", { input })).stderr).not.toContain("retention");
    expect(byId(parsed((await against(service)("export")).stdout))).toMatchObject(byId(exportOf()));
  });
});

test("a timeline of any length imports, and is exported in lines of a bounded length", async () => {
  const run = against(await startService());
  const long = { ...copyOf(1), entries: timelineOf(20_500) };
  expect((await run("import -", { input: jsonLines([long]) })).stderr).toBe("Imported 1 incident.\n");
  const { stdout, stderr } = await run("export");
  expect([parsed(stdout).map(({ entries }) => entries.length), stderr]).toEqual([[20_000, 500], "Exported 1 incident.\n"]);
  expect(parsed(stdout).flatMap(({ entries }) => entries)).toEqual(long.entries);
});

test.runIf(process.platform === "linux")("an export to a full disk fails", async () => {
  const run = against(await startService());
  await run("import -", { input: jsonLines(exportOf()) });
  await using full = await open("/dev/full", "w");
  for (const command of ["export", "incidents --json"])
    expect(await run(command, { stdout: full.fd })).toMatchObject({ code: 1, stderr: expect.stringContaining("no space left") });
});

test("controls from a cluster reach no terminal, and JSON keeps them escaped", async () => {
  const service = await startService();
  const name = "web\u202e\u2066\u200f\u009b31m\u001b\u007f\u2028";
  await service.play([["0:00", f.fails(name, "a", "BuildFailed", `bad ${name}`)], ["1:00"]]);
  const [{ id }] = await service.incidents();
  for (const command of ["incidents", "incidents --json", `show ${id}`, `show ${id} --json`, "export"]) {
    const { stdout } = await against(service)(command);
    expect(stdout, command).toContain("web");
    expect(stdout, command).not.toMatch(/[^\P{Cc}\n]|[\u202e\u2066\u200f\u2028]/u);
    if (command === "export") expect(JSON.parse(stdout).incident.root.name).toBe(name);
  }
});
