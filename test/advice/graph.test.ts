import fc from "fast-check";
import { expect, test } from "vitest";
import { WaitGraph } from "../../src/advice/graph.ts";
import { inCluster, ks, needs } from "./specs.ts";

test("the counts agree with a walk from each object, in any graph", () => {
  const refOf = (node) => ({ kind: node % 5 === 0 ? "HelmRelease" : "Kustomization", name: String(node) });
  const links = fc.array(fc.tuple(fc.nat(99), fc.nat(99)), { maxLength: 200, size: "max" });
  const holds = (links, groups) => {
    const graph = new WaitGraph();
    for (const [waiter, awaited] of links) graph.add(refOf(waiter), refOf(awaited));
    const groupOf = ({ name }) => String(name % groups);
    const refs = Array.from({ length: 100 }, (_, node) => refOf(node));
    const walked = (ref) =>
      [...graph.behind(ref)].filter((other) => other.kind === "Kustomization" && groupOf(other) === groupOf(ref));
    expect(refs.map(graph.counter(groupOf))).toEqual(refs.map((ref) => walked(ref).length));
  };
  fc.assert(fc.property(links, fc.integer({ min: 1, max: 3 }), holds), { seed: 1, numRuns: 100 });
});

test("every link of a long chain can have a hazard, and is counted exactly", () => {
  const size = 20_000;
  const chain = Array.from({ length: size }, (_, index) =>
    ks(`k${index}`, needs("vanished", ...(index > 0 ? [`k${index - 1}`] : []))),
  );
  const { hazards, hazardCount } = inCluster(chain);
  expect([hazardCount, hazards[0].dependents, hazards[500].dependents]).toEqual([size, size - 1, size - 501]);
});
