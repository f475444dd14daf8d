/** A small seeded generator: the same seed gives the same run. */
export function seeded(seed) {
  let state = Math.imul(seed, 2654435761) >>> 0;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 2246822507) >>> 0) / 2 ** 32;
  };
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return { next, between, chance: (share) => next() < share, pick: (items) => items[between(0, items.length - 1)] };
}

/** Repeats and drops events, and delays each by up to 15 s, as Flux's retries do. Gives them in order of arrival. */
export function disturbed(events, random, { repeat = 0.2, drop = 0 } = {}) {
  return events
    .flatMap((event) => (random.chance(drop) ? [] : random.chance(repeat) ? [event, event] : [event]))
    .map((event) => ({ event, at: Date.parse(event.timestamp) + random.between(0, 15_000) }))
    .sort((a, b) => a.at - b.at);
}
