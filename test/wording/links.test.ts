import { expect, test } from "vitest";
import { linksSchema, policyLinks } from "../../src/wording/links.ts";
import * as f from "../support/flux.ts";
import { play } from "../support/timetable.ts";
import { incidentOf } from "./situations.ts";

const TIMES_OUT = f.timesOut("cart", "a", f.MINUTE, "Deployment/shop/cart");
const LOGS = 'https://logs.{cluster}.example.com/?q={app="{namespace}/{name}"} |= `a b`&from={fromIso}';

test("a message has the policy's links, filled from the root and the time", () => {
  const [post] = play([["6:00", TIMES_OUT]], { clusters: { prod: { links: { Logs: LOGS } } } }).posts;
  const links = post.blocks[0].elements[0].elements.filter(({ type }) => type === "link");
  expect(links.map(({ text }) => text)).toEqual(["Logs"]);
  expect(links[0].url).not.toMatch(/[\s"{}|`]/);
  const { host, searchParams } = new URL(links[0].url);
  expect([host, ...searchParams.values()]).toEqual([
    "logs.prod.example.com",
    '{app="shop/cart"} |= `a b`',
    expect.stringMatching(/T13:5[45]/),
  ]);
});

test.each([
  { kind: "Host", name: "git.example.com" },
  { kind: "Deployment", namespace: "shop", name: 'a"} or {b="c' },
  { kind: "Deployment", namespace: "shop", name: ".." },
])("a link is left out where the root has no plain value for it: %j", (root) => {
  const links = policyLinks(incidentOf(TIMES_OUT, {}, { root }), { Logs: LOGS, Home: "https://example.com/{cluster}" });
  expect(links).toEqual([{ text: "Home", url: "https://example.com/prod" }]);
});

test.each([
  ["javascript:alert(1)", "http or https"],
  ["https://{name}.example.com/", "no placeholder in its host"],
  ["https://bot:pw@example.com/", "no password"],
  ["https://example.com/{namspace}", "unknown placeholder"],
])("the template %s is refused", (Logs, reason) => {
  expect(linksSchema.safeParse({ Logs }).error.message).toContain(reason);
});
