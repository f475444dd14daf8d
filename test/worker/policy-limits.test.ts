import { expect, test } from "vitest";
import { readPolicy } from "../../src/config.ts";

const read = (text) => readPolicy({ name: "holdup.yaml", text }, undefined);

test.each([
  ["open brackets", "[".repeat(100_000)],
  ["closed brackets", `routes: ${"[".repeat(50_000)}${"]".repeat(50_000)}`],
  ["braces", "{a: ".repeat(50_000)],
  ["dashes", "- ".repeat(100_000)],
])("a policy of %s is refused for its depth", (_, text) => {
  expect(() => read(text)).toThrow("holdup.yaml: it is nested more than 100 levels deep");
});

test("so is HOLDUP_CONFIG", () => {
  expect(() => readPolicy(undefined, "[".repeat(100_000))).toThrow("HOLDUP_CONFIG: it is nested more than 100 levels deep");
});

test("aliases that multiply are refused by their limit, and plain ones work", () => {
  const levels = Array.from({ length: 9 }, (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`);
  expect(() => read(["l0: &l0 [x]", ...levels].join("\n"))).toThrow("its aliases expand to more than 1000 copies");
  const many = Array.from({ length: 1001 }, (_, index) => `- [&a${index} x, *a${index}]`);
  expect(() => read(many.join("\n"))).toThrow("its aliases expand to more than 1000 copies");
  const clusters = Array.from({ length: 500 }, (_, index) => `  c${index}: *slow`);
  expect(read(["clusters:", "  dev: &slow { stuckAfter: 15m }", ...clusters].join("\n")).clusters.c499.stuckAfter).toBe(900_000);
});
