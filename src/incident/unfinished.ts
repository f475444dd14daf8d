import { Problem } from "./problem.ts";

/** The work has used up one invocation's subrequests, and goes on from there when it is asked for again. */
export class Unfinished extends Problem {}
