import { expect, test } from "vitest";
import { incidentText } from "../../src/cli/print.ts";
import { incidentWithin } from "../../src/incident/team-view.ts";
import { interleaved, playLines, recording } from "../support/timetable.ts";

test("another team's fault is told without a guess at what its evidence would say", () => {
  const lines = interleaved(recording("image-pull-rollback"), recording("image-pull-rollback", "snapshots"));
  const [incident] = playLines(lines.slice(0, Math.floor(lines.length * 0.55))).incidents;
  expect(
    incidentText(incidentWithin(["security"], incident), [])
      .trim()
      .split("\n"),
  ).toEqual([
    "🔴 prod: cloudnative-pg is holding up 1 Kustomization",
    "Its root is Deployment database/cloudnative-pg, and the rest of the fault is not yours to see.",
    "cloudnative-pg → authelia",
    expect.stringMatching(/^Since/),
  ]);
});
