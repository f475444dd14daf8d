import { expect } from "vitest";
import { refKey } from "../../src/incident/ref.ts";
import { held } from "../support/timetable.ts";

const pattern = (source) => new RegExp(source, "iu");

/** What each field of a probe asks of the replay. */
const DEMANDS = {
  posts: (count, { posts }) => expect(posts.map(({ text }) => text)).toHaveLength(count),
  notifications: (most, { posts, replies }) => expect(posts.length + replies.length).toBeLessThanOrEqual(most),
  open: (count, { incidents }) => expect(incidents.filter(({ status }) => status === "open").length).toBe(count),
  roots: (keys, { roots }) => expect(roots).toEqual(expect.arrayContaining(keys)),
  holds(namesByRoot, { incidents }) {
    expect(Object.fromEntries(incidents.map((incident) => [refKey(incident.root), held(incident)]))).toMatchObject(namesByRoot);
  },
  says(sources, { slack }) {
    for (const source of sources) expect(slack.map(({ text }) => text)).toContainEqual(expect.stringMatching(pattern(source)));
  },
  notifies(sources, { posts, replies }) {
    const texts = [...posts, ...replies].map(({ text }) => text);
    for (const source of sources) expect(texts).toContainEqual(expect.stringMatching(pattern(source)));
  },
  recoveries(allowedByRoot, { incidents }) {
    for (const { root, status, recovery } of incidents)
      if (status !== "merged" && allowedByRoot[refKey(root)]) expect(allowedByRoot[refKey(root)]).toContain(recovery);
  },
  commits(wantedBySha, { commits }) {
    for (const [sha, { statuses, notLiveBefore, mayBeTakenBack }] of Object.entries(wantedBySha)) {
      const { status, liveAt, firstLiveAt = liveAt } = commits.find(({ revision }) => revision.includes(`:${sha}`));
      expect(statuses).toContain(status);
      if (!statuses.includes("live") && !mayBeTakenBack) expect(firstLiveAt).toBeNull();
      if (notLiveBefore) expect(Date.parse(firstLiveAt)).toBeGreaterThanOrEqual(Date.parse(notLiveBefore));
    }
  },
  endsSaying(sources, { slack }) {
    for (const source of sources) expect(slack.findLast(({ method }) => method !== "reply")?.text).toMatch(pattern(source));
  },
  neverSays(sources, { slack }) {
    for (const source of sources) for (const { text } of slack) expect(text).not.toMatch(pattern(source));
  },
  neverKeeps(secrets, replayed) {
    const timelines = replayed.incidents.map(({ id }) => replayed.story(id));
    for (const secret of secrets) expect(JSON.stringify([replayed, timelines])).not.toContain(secret);
  },
};

export function expectMet(demands, replayed) {
  expect.hasAssertions();
  for (const [field, value] of Object.entries(demands)) DEMANDS[field](value, replayed);
}
