import { expect, test } from "vitest";
import { serving } from "../support/command.ts";
import * as f from "../support/flux.ts";
import { scratch } from "../support/service.ts";
import { recording } from "../support/timetable.ts";
import { hasGitea, startGitea } from "./gitea.ts";
import { startGithub, startGitlab } from "./servers.ts";

const PATIENT = { timeout: 3 * f.MINUTE, interval: 500 };
const HOSTS = [["GitHub", startGithub], ["GitLab", startGitlab], ...(hasGitea ? [["Gitea", startGitea]] : [])];

/** The recording with the host's hashes, moved to end just now, and cut where the repair begins. */
function crashLoop(shas) {
  const events = recording("helm-crashloop");
  const commits = events.filter(
    ({ reason, involvedObject }) => reason === "NewArtifact" && involvedObject.kind === "GitRepository",
  );
  const hashes = commits.map(({ metadata }) => metadata.revision.slice(-40));
  const shift = Date.now() - Date.parse(events.at(-1).timestamp);
  const moved = events
    .map((event) => JSON.parse(JSON.stringify(event).replace(/[0-9a-f]{40}/g, (hash) => shas[hashes.indexOf(hash)] ?? hash)))
    .map((event) => f.stamped(event, Date.parse(event.timestamp) + shift));
  const repair = events.indexOf(commits[2]);
  return [moved.slice(0, repair), moved.slice(repair)];
}

test.each(HOSTS)(
  "a recorded incident leaves one comment and the right statuses on %s, across a kill -9 and an outage",
  async (_, start) => {
    const host = await start();
    const [good, bad, fix] = [await host.merge("docs"), await host.merge("update longhorn"), await host.merge("pin it")];
    const [fault, repair] = crashLoop([good.sha, bad.sha, fix.sha]);
    const data = scratch();
    const variables = {
      HOLDUP_CONFIG: JSON.stringify({ settle: "2s", repositories: { fleet: host.settings } }),
      HOLDUP_REPOSITORY_FLEET_TOKEN: host.token,
      HOLDUP_PUBLIC_URL: "https://holdup.example.com",
    };
    let service = await serving(data, variables);
    const send = async (events) => {
      for (const event of events) expect((await service.caller.deliver(event)).status).toBe(202);
    };
    const last = async ({ sha }) => (await host.statuses(sha)).at(-1);

    // Holdup dies when the host has made the comment, and has not yet said so.
    const killed = Promise.withResolvers();
    host.gate.swallows = (call) => /^POST .*(comments|notes)$/.test(call) && service.kill("SIGKILL").then(killed.resolve);
    await send(fault);
    await killed.promise;
    host.gate.swallows = () => false;
    service = await serving(data, variables);
    await expect
      .poll(() => last(bad), PATIENT)
      .toMatchObject({ state: "failure", description: expect.stringContaining("longhorn") });
    expect(await host.comments(bad.pull)).toEqual([expect.stringMatching(/🔴 prod: .*longhorn[\s\S]*git revert/)]);

    host.gate.outage = 502;
    const callsBefore = host.gate.calls.length;
    await send(repair);
    await expect.poll(() => host.gate.calls.length, PATIENT).toBeGreaterThan(callsBefore + 3);
    host.gate.outage = undefined;

    await expect
      .poll(() => host.comments(bad.pull), PATIENT)
      .toEqual([expect.stringMatching(/🟢 prod: .*was fixed after \d+ min/)]);
    await expect
      .poll(() => last(fix), PATIENT)
      .toMatchObject({
        state: "success",
        url: `https://holdup.example.com/commits?cluster=prod&sha=${fix.sha}`,
      });
    await expect.poll(async () => (await last(good)).state, PATIENT).toBe("success");
    await expect.poll(async () => (await last(bad)).description, PATIENT).toMatch(/was fixed after/);
    expect((await host.statuses(bad.sha)).map(({ state }) => state)).not.toContain("success");
    for (const { sha } of [good, bad, fix]) {
      const said = (await host.statuses(sha)).map(({ description }) => description);
      expect(said.filter((text, index) => text === said[index - 1])).toEqual([]);
    }
    expect([await host.comments(good.pull), await host.comments(fix.pull), host.violations]).toEqual([[], [], []]);
    expect(service.stdout + service.stderr).not.toContain(host.token);
  },
  10 * f.MINUTE,
);
