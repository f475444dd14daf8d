import { startService } from "../support/service.ts";
import { startGithub } from "./servers.ts";

export const PUBLIC_URL = "https://holdup.example.com";

/** The service with one repository, in which a pull request has merged each of the commits a to d, with a's number being 1. */
export async function startWithHost({ start = startGithub, merged = ["a", "b", "c", "d"], policy = {}, variables = {} } = {}) {
  const host = await start();
  const commits = {};
  for (const name of merged) commits[name] = await host.merge(name);
  const service = await startService({
    policy: { repositories: { fleet: host.settings }, ...policy },
    variables: { HOLDUP_REPOSITORY_FLEET_TOKEN: host.token, HOLDUP_PUBLIC_URL: PUBLIC_URL, ...variables },
  });
  host.now = () => service.now;
  const said = (name, cluster?) =>
    host.statuses(commits[name].sha, cluster).map(({ state, description }) => `${state}: ${description}`);
  return { host, service, commits, said };
}
