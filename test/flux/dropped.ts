import fc from "fast-check";
import { expect } from "vitest";
import { redact } from "../../src/flux/redact.ts";

/** Whatever characters the value in `error` has, redaction drops it, keeps `kept`, and changes nothing a second time. */
export function expectDropped(error, kept) {
  const noise = fc.string({ unit: fc.constantFrom(..."\"'`{}[]<>:, \\\nab1"), maxLength: 5 });
  const property = fc.property(noise, noise, noise, (before, inside, after) => {
    const clean = redact(error(`${before}opal${inside}heron${after}`));
    expect(clean).not.toMatch(/opal|heron/);
    expect(clean).toContain(kept);
    expect(redact(clean)).toBe(clean);
  });
  fc.assert(property, { seed: 13, numRuns: 300 });
}
