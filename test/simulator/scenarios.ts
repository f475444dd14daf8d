import { MINUTE } from "../support/flux.ts";
import { BASIC_FAULTS, isLeaf, LOUD } from "./faults/basic.ts";
import { VARIED_FAULTS } from "./faults/varied.ts";

const DAY = 24 * 60;
// Holdup waits a week for a stalled release that has vanished, so only a long run can hold one.
const BRIEF = Object.keys(BASIC_FAULTS).filter((kind) => kind !== "preview");
const VARIED = Object.keys(VARIED_FAULTS);
const RELEASE_CRASHES = ["crash", "chartCrash", "valuesCrash", "failedTest"];
const BAD_COMMITS = [...RELEASE_CRASHES, "chart", "tag", "missingFile", "invalid", "databaseCrash"];

const BEFORE_THE_CHECK = ["missingFile", "webhook", "policy", "artifacts"];

/** Faults that can meet in one app without the one's commit replacing the other's. */
const MASKS = [
  { first: [...RELEASE_CRASHES, "flake", "chart", "tag", "databaseFlake"], second: [...BEFORE_THE_CHECK, "invalid", "misspelt"] },
  { first: ["databaseCrash", "databaseFlake"], second: [...RELEASE_CRASHES, "flake", "chart", "tag"] },
  { first: [...RELEASE_CRASHES, "flake"], second: ["databaseCrash", "databaseFlake"] },
  { first: ["crash", "valuesCrash", "failedTest"], second: ["tag", "values", "registry"] },
  { first: ["invalid"], second: BEFORE_THE_CHECK },
  { first: ["tag"], second: ["registry"] },
  { first: ["credential"], second: ["gitHost"] },
];

const appsOf = ({ cluster }, { roots }) => cluster.kustomizations.filter(({ source }) => roots.includes(source.key));

/** Some ordinary commits, so that Holdup has met every Kustomization. */
function warmUp(world, commits = world.random.between(1, 4)) {
  world.pass(5);
  for (let count = 0; count < commits; count++) {
    world.commit();
    world.pass(4, 12);
  }
}

/** Repairs whatever is left, and lets enough time pass for the end of each fault to be noticed. */
function calmDown(world) {
  world.repair(...world.faults.filter(({ name }) => name !== "starved"));
  world.pass(90 + Math.max(0, ...world.faults.map(({ unnoticedMs = 0 }) => unnoticedMs / MINUTE)));
}

/** Faults come and go for this many minutes. */
function live(world, minutes, troubles) {
  const stop = world.trouble(troubles);
  world.pass(minutes);
  stop();
  world.pass(20);
}

/** What happens in a cluster whose apps each apply one object, and whose controllers have workers to spare. Times are in minutes. */
const BASIC_SCENARIOS = {
  /** Nothing is wrong, and a bot commits every few minutes. */
  healthy(world) {
    warmUp(world);
    const stop = world.bot(2, 8);
    world.pass(120);
    stop();
    calmDown(world);
  },
  /** One fault of any kind, with or without commits while it lasts. */
  single(world) {
    warmUp(world);
    const stop = world.random.chance(0.5) ? world.bot(3, 12) : () => {};
    world.break(BRIEF);
    world.pass(25, 80);
    stop();
    calmDown(world);
  },
  /** One commit breaks two or three apps, which are repaired one by one. */
  together(world) {
    warmUp(world, world.random.between(1, 10));
    const faults = Array.from({ length: world.random.between(2, 3) }, () => world.break(LOUD));
    for (const fault of faults) {
      world.pass(20, 30);
      world.repair(fault);
    }
    calmDown(world);
  },
  /** An app that nothing needs has long been broken, and a bot commits, when another fault comes and goes. */
  chronic(world) {
    warmUp(world);
    world.break(LOUD, isLeaf);
    const stop = world.bot(3, 15);
    world.pass(60, 120);
    const fault = world.break(BRIEF);
    world.pass(25, 60);
    world.repair(fault);
    world.pass(30);
    stop();
    calmDown(world);
  },
  /** For some hours, faults of all kinds begin before earlier ones have ended. */
  overlapping(world) {
    warmUp(world);
    const stop = world.bot(3, 15);
    live(world, 240, { gap: [15, 60], length: [20, 90], kinds: BRIEF });
    stop();
    calmDown(world);
  },
  /** Two weeks with a chronic fault, a few others each day, and previews that fail and vanish. */
  weeks(world) {
    warmUp(world);
    world.break(LOUD, isLeaf);
    const stop = world.bot(30, 240);
    live(world, 14 * DAY, { gap: [120, 720], length: [20, 300], kinds: [...BRIEF, "preview", "preview", "preview"] });
    stop();
    calmDown(world);
  },
};

/** What happens in a varied cluster, with Flux's default of four workers. */
const VARIED_SCENARIOS = {
  /** Nothing is wrong, and the commits change charts, values and databases too. */
  routine: BASIC_SCENARIOS.healthy,
  /** One bad commit of any kind, which a later commit or a reset of the branch takes back. */
  badCommit(world) {
    warmUp(world);
    const stop = world.random.chance(0.5) ? world.bot(3, 12) : () => {};
    const fault = world.break(BAD_COMMITS);
    world.pass(15, 60);
    if (world.random.chance(0.5)) world.reset(fault);
    else world.repair(fault);
    world.pass(15);
    stop();
    calmDown(world);
  },
  /** A second fault meets the same app, so that Flux tells of only one of them. Either may be repaired first. */
  masked(world) {
    const { random } = world;
    warmUp(world);
    const { first, second } = random.pick(MASKS);
    const fault = world.break(first);
    world.pass(10, 40);
    const mask = fault && world.breakAmong(fault.victims.length > 0 ? fault.victims : appsOf(world, fault), second);
    world.pass(15, 40);
    world.repair(random.chance(0.7) ? mask : fault);
    world.pass(20, 40);
    calmDown(world);
  },
  /** Somebody takes the health check away from an app that fails it, and mends it only later. */
  unchecked(world) {
    warmUp(world);
    const fault = world.break(["crash", "flake", "databaseCrash", "databaseFlake"], ({ checked }) => checked.length > 0);
    world.pass(20, 40);
    if (fault?.errors[0]?.at < world.cluster.now - 5 * MINUTE) world.dropChecks(fault);
    world.pass(40);
    calmDown(world);
  },
  /** One commit breaks as many databases as there are workers, or a few more or less, and a bot goes on committing. */
  starved(world) {
    warmUp(world);
    const isFree = ({ dependsOn, source }) => dependsOn.length === 0 && source.name === "flux-system";
    for (let count = world.random.between(3, 5); count > 0; count--) world.break(["databaseCrash"], isFree);
    const stop = world.bot(3, 10);
    world.pass(20, 50);
    stop();
    calmDown(world);
  },
  /** For some hours, faults of all kinds begin before earlier ones have ended. */
  livedIn(world) {
    warmUp(world);
    const stop = world.bot(3, 15);
    live(world, 180, { gap: [15, 60], length: [20, 90], kinds: [...BRIEF, ...VARIED] });
    stop();
    calmDown(world);
  },
};

const VARIED_SHAPE = { varied: true, workers: 4 };
const SHAPES = {
  masked: { each: ({ depth }) => ({ database: true, ...(depth % 2 === 0 && { wait: true }) }) },
  starved: {
    apps: 12,
    each: ({ depth }) => ({ database: true, wait: true, timeoutMs: 30 * MINUTE, ...(depth < 3 && { dependsOn: [] }) }),
  },
};

/** Each has the `shape` of its cluster, and a function to `play` it. */
export const SCENARIOS = Object.fromEntries([
  ...Object.entries(BASIC_SCENARIOS).map(([name, play]) => [name, { play }]),
  ...Object.entries(VARIED_SCENARIOS).map(([name, play]) => [name, { play, shape: { ...VARIED_SHAPE, ...SHAPES[name] } }]),
]);
