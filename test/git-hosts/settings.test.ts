import { expect, test } from "vitest";
import { policyFor, readConfig } from "../../src/config.ts";
import { commitUrl } from "../../src/wording/since.ts";
import { hex } from "../commits/support.ts";
import { sha } from "../support/flux.ts";
import { policy } from "../support/timetable.ts";

const URL = "https://git.example.com/acme/fleet";
const source = (name, kind = "GitRepository") => ({ kind, namespace: "flux-system", name });

test("a commit is linked in its source's repository, and otherwise in its cluster's", () => {
  const settings = policy({
    repositories: {
      edge: { url: "https://bot:secret@git.example.com/acme/edge.git", clusters: ["edge-*"] },
      apps: { type: "gitlab", url: "https://git.example.com/acme/team/apps/", sources: ["*/app-*", "OCIRepository/*/shop"] },
    },
    clusters: { prod: { repository: URL } },
  });
  const link = (cluster, ref, revision = sha("a")) => commitUrl(revision, cluster, ref, policyFor(settings, cluster));
  expect([
    link("edge-1", source("flux-system")),
    link("prod", source("flux-system")),
    link("prod", source("app-web")),
    link("dev", source("shop", "OCIRepository")),
    link("prod", undefined),
  ]).toEqual(
    ["edge/commit", "fleet/commit", "team/apps/-/commit", "team/apps/-/commit", "fleet/commit"].map(
      (path) => `https://git.example.com/acme/${path}/${hex("a")}`,
    ),
  );
  expect(link("dev", source("shop"))).toBeUndefined();
  expect(link("dev", source("shop", "OCIRepository"), `latest@sha256:${"1".repeat(64)}`)).toBeUndefined();
});

test.each([
  [{ type: "github", url: URL }, {}, /needs HOLDUP_REPOSITORY_MY_FLEET_TOKEN to be set, or else .*_APP_ID and .*_APP_KEY/],
  [{ type: "gitea", url: URL }, { TOKEN: "two secrets" }, /_TOKEN must be printable ASCII/],
  [{ type: "github", url: URL }, { APP_ID: "1", APP_KEY: "secrets" }, /_APP_KEY must be the content of the \.pem file/],
  [{ type: "forgejo", url: URL }, {}, /type: .*Forgejo/],
  [{ url: "git@github.com:acme/fleet.git" }, {}, /url: must be the repository's web address/],
  [{ url: "https://github.com/acme" }, {}, /url: must be the repository's web address/],
  [{ url: URL, sources: ["flux-system"] }, {}, /sources\.0: must be a source's namespace\/name/],
])("a wrong repository is named, and its secrets are not: %j", (repository, secrets, error) => {
  const variables = Object.entries(secrets).map(([name, value]) => [`HOLDUP_REPOSITORY_MY_FLEET_${name}`, value]);
  const read = () =>
    readConfig({ HOLDUP_CONFIG: JSON.stringify({ repositories: { "my-fleet": repository } }), ...Object.fromEntries(variables) });
  expect(read).toThrow(error);
  expect(read).not.toThrow(/secrets/);
});
