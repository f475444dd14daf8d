import { isKustomization, type Ref, refKey, sameRef } from "../incident/ref.ts";
import { countsBehind } from "./graph-counts.ts";

interface Node {
  ref: Ref;
  waiters: Node[];
  awaited: Node[];
}

/** Who waits for whom. Its walks keep their own stack, since a chain can be longer than the call stack is deep. */
export class WaitGraph {
  readonly #nodes = new Map<string, Node>();

  #node(ref: Ref): Node {
    const node = this.#nodes.get(refKey(ref)) ?? { ref, waiters: [], awaited: [] };
    this.#nodes.set(refKey(ref), node);
    return node;
  }

  add(waiter: Ref, awaited: Ref): void {
    const [from, to] = [this.#node(waiter), this.#node(awaited)];
    from.awaited.push(to);
    to.waiters.push(from);
  }

  isAwaited(ref: Ref): boolean {
    return this.#node(ref).waiters.some((waiter) => !sameRef(waiter.ref, ref));
  }

  awaitsDirectly(waiter: Ref, awaited: Ref): boolean {
    return this.#node(awaited).waiters.includes(this.#node(waiter));
  }

  /** All others that wait for it, directly or not, the nearest first. */
  *behind(ref: Ref): Generator<Ref> {
    const found = new Set([this.#node(ref)]);
    for (const { waiters } of found) {
      for (const waiter of waiters) {
        if (!found.has(waiter)) yield waiter.ref;
        found.add(waiter);
      }
    }
  }

  /** Gives how many Kustomizations of its own group are behind an object. All are counted together, at the first call. */
  counter(groupOf: (ref: Ref) => string = () => ""): (ref: Ref) => number {
    let counts: Map<Node, number> | undefined;
    return (ref) => {
      counts ??= countsBehind(
        [...this.#nodes.values()],
        (node) => isKustomization(node.ref),
        (node) => groupOf(node.ref),
      );
      return counts.get(this.#node(ref)) ?? 0;
    };
  }

  /** Cycles that share no member. In each, every member waits for the next, and the last for the first. */
  cycles(): Ref[][] {
    const cycles: Ref[][] = [];
    const seen = new Set<Node>();
    const path: { node: Node; waiters: Iterator<Node> }[] = [];
    const places = new Map<Node, number>();
    const leave = (from: number): Ref[] =>
      path.splice(from).map(({ node }) => {
        places.delete(node);
        return node.ref;
      });
    const enter = (node: Node): void => {
      const place = places.get(node);
      if (place !== undefined) cycles.push(leave(place).reverse());
      if (seen.has(node)) return;
      seen.add(node);
      places.set(node, path.push({ node, waiters: node.waiters.values() }) - 1);
    };
    for (const start of this.#nodes.values()) {
      enter(start);
      for (let last = path.at(-1); last; last = path.at(-1)) {
        const { done, value } = last.waiters.next();
        if (done) leave(path.length - 1);
        else enter(value);
      }
    }
    return cycles;
  }
}
