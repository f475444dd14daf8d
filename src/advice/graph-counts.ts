// Counts what is behind every node of a graph at once. A walk from each would take the square of a chain's length.

export interface GraphNode {
  waiters: this[];
  awaited: this[];
}

/** The nodes, in the order in which a depth-first walk along `awaited` leaves them. */
function finishingOrder<Node extends GraphNode>(nodes: Node[]): Node[] {
  const order: Node[] = [];
  const seen = new Set<Node>();
  const path: { node?: Node; rest: Iterator<Node> }[] = [{ rest: nodes.values() }];
  for (let last = path.at(-1); last; last = path.at(-1)) {
    const { done, value } = last.rest.next();
    if (done) {
      path.pop();
      if (last.node) order.push(last.node);
    } else if (!seen.has(value)) {
      seen.add(value);
      path.push({ node: value, rest: value.awaited.values() });
    }
  }
  return order;
}

/** Numbers the nodes, by Kosaraju's algorithm. A waiter's number is lower than that of what it awaits, or in a cycle the same. */
function ranksOf<Node extends GraphNode>(nodes: Node[]): Map<Node, number> {
  const ranks = new Map<Node, number>();
  for (const start of finishingOrder(nodes).reverse()) {
    if (ranks.has(start)) continue;
    const rank = ranks.size;
    const members = new Set([start]);
    for (const member of members) {
      ranks.set(member, rank);
      for (const waiter of member.waiters) if (!ranks.has(waiter)) members.add(waiter);
    }
  }
  return ranks;
}

function bitCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/**
 * For each node, how many others wait for it, directly or not, that are `counted` and in its own group. The counted
 * nodes are taken 32 at a time, each as a bit that is handed on to all that it awaits.
 */
export function countsBehind<Node extends GraphNode>(
  all: Node[],
  isCounted: (node: Node) => boolean,
  groupOf: (node: Node) => string,
): Map<Node, number> {
  const ranked = ranksOf(all);
  const nodes = [...ranked.keys()];
  const rankOf = (node: Node): number => ranked.get(node) ?? 0;
  const ranks = Int32Array.from(nodes, rankOf);
  const awaited = nodes.map((node) => node.awaited.map(rankOf));
  const numbers = new Map(nodes.map((node, index) => [groupOf(node), index]));
  const groups = Int32Array.from(nodes, (node) => numbers.get(groupOf(node)) ?? 0);
  const counted = nodes.flatMap((node, index) => (isCounted(node) ? [index] : []));
  // A counted node finds its own bit, which is taken off beforehand.
  const counts = Int32Array.from(nodes, (node) => (isCounted(node) ? -1 : 0));
  const [bitsOfRank, bitsOfGroup] = [new Int32Array(nodes.length), new Int32Array(nodes.length)];
  const set = (words: Int32Array, index: number, bits: number): void => {
    words[index] = (words[index] ?? 0) | bits;
  };
  for (let from = 0; from < counted.length; from += 32) {
    bitsOfRank.fill(0);
    bitsOfGroup.fill(0);
    for (const [bit, index] of counted.slice(from, from + 32).entries()) {
      set(bitsOfRank, ranks[index] ?? 0, 1 << bit);
      set(bitsOfGroup, groups[index] ?? 0, 1 << bit);
    }
    for (let index = ranks[counted[from] ?? 0] ?? 0; index < nodes.length; index++) {
      const bits = bitsOfRank[ranks[index] ?? 0] ?? 0;
      if (bits === 0) continue;
      counts[index] = (counts[index] ?? 0) + bitCount(bits & (bitsOfGroup[groups[index] ?? 0] ?? 0));
      for (const rank of awaited[index] ?? []) set(bitsOfRank, rank, bits);
    }
  }
  return new Map(nodes.map((node, index) => [node, counts[index] ?? 0]));
}
