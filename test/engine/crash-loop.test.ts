import { expect, test } from "vitest";
import { APPS, CRASH_LOOP, FIX } from "../support/monolith.ts";
import { at, held, play } from "../support/timetable.ts";

test("a crash loop behind a 15 minute timeout is one post, edited into the whole message", () => {
  const { posts, replies, updates, incidents } = play([...CRASH_LOOP, ...FIX]);

  expect(posts).toHaveLength(1);
  expect(Date.parse(posts[0].at)).toBeLessThan(at("8:00"));
  expect(posts[0].text).toContain("28 Kustomizations are waiting, probably for crowdsec-agent");
  expect(updates.findLast((update) => Date.parse(update.at) < at("40:00")).text).toBe(
    [
      "🔴 prod: crowdsec-agent is holding up 29 Kustomizations",
      "DaemonSet crowdsec/crowdsec-agent is not ready, and infrastructure's health check waits for it (timed out twice, 15 min each).",
      "To undo it: git revert d52f5f8",
      "crowdsec-agent → infrastructure → authentik, bazarr and 26 more",
      'Since 14:02, after "chore(deps): update crowdsec to 1.7.0" (d52f5f8). 1 later commit has not reached them.',
      "infrastructure is blocked, not slow: it usually reconciles in 1.3 s.",
      "Next: kubectl -n crowdsec describe daemonset crowdsec-agent",
      "To prevent it: let infrastructure check only what its dependents need.",
    ].join("\n"),
  );
  expect(replies.map(({ text }) => text)).toEqual([
    "🟢 prod: crowdsec-agent was fixed after 38 min\nIt had held up 29 Kustomizations.",
  ]);
  expect(incidents).toMatchObject([
    { status: "resolved", recovery: "fixed", confidence: "certain", affectedCount: 29, startedAt: "2026-01-05T14:02:01Z" },
  ]);
  expect(held(incidents[0])).toEqual([...APPS, "infrastructure"].sort());
  expect(incidents[0].affected[0]).toEqual({
    kind: "Kustomization",
    namespace: "flux-system",
    name: "infrastructure",
    role: "failing",
    link: "stated",
  });
});

test("the two timeouts are one entry of the timeline, with a count", () => {
  const { incidents, story } = play(CRASH_LOOP);
  expect(story(incidents[0].id).filter(({ type }) => type === "failure")).toMatchObject([
    { count: 2, at: "2026-01-05T14:17:01Z", lastAt: "2026-01-05T14:35:00Z" },
  ]);
});
