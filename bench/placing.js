import { refKey } from "../src/incident/ref.ts";
import { LOUD } from "../test/simulator/faults/basic.ts";
import { arrivalsOf, watch } from "../test/simulator/simulate.ts";
import { World } from "../test/simulator/world.ts";
import { report } from "./rig.js";

const CLUSTERS = 60;

/** After so many ordinary commits, two apps break at once, each with dependents and neither behind the other. */
function twoFaults(seed, commits) {
  const world = new World(seed, { apps: 20 });
  world.pass(5);
  for (let count = 0; count < commits; count++) {
    world.commit();
    world.pass(4, 12);
  }
  const { kustomizations } = world.cluster;
  const isNeeded = ({ path }) => kustomizations.some(({ dependsOn }) => dependsOn.includes(path));
  const first = world.break(LOUD, isNeeded);
  world.break(LOUD, (app) => isNeeded(app) && !first.mayHold.has(app.key));
  world.pass(25);
  return watch({ world, delivery: "noisy", arrivals: arrivalsOf(world, "noisy") }, () => {});
}

/** What Holdup says of each waiter that only one of two reported faults holds: `placed`, `wrong` or `undecided`. */
function verdicts(view) {
  if (view.faults.filter(({ errors }) => errors.length > 0).length < 2) return [];
  return [...view.waitingSince.keys()].flatMap((key) => {
    const holders = view.minute.held.get(key);
    // One that fails and then waits is rightly in its own incident too.
    const counting = view.open.filter(({ affected }) => affected.some((ref) => refKey(ref) === key && ref.role === "waiting"));
    if (holders.length > 1) return [];
    if (counting.length === 0) return "undecided";
    // A dependency that has failed, and now waits for the other fault, stands in the way with both.
    return counting.every((incident) => view.faultsOf(incident).some(({ mayHold }) => mayHold.has(key))) ? "placed" : "wrong";
  });
}

export function placing() {
  for (const commits of [1, 10, 100]) {
    const all = Array.from({ length: CLUSTERS }, (_, index) => verdicts(twoFaults(index + 1, commits))).flat();
    const { placed = [], wrong = [] } = Object.groupBy(all, (verdict) => verdict);
    report(
      `Waiters placed while two faults overlap, after commit ${commits}`,
      `${placed.length} of ${all.length} (${Math.round((100 * placed.length) / all.length)}%), and ${wrong.length} wrongly`,
      wrong.length === 0,
    );
  }
}
