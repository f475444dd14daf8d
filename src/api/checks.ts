import type { Context } from "hono";
import { hubAddress } from "../durable/env.ts";
import { ObjectFailure, startAfresh } from "../durable/remote.ts";
import { type Check, error } from "../incident/check.ts";
import { Problem } from "../incident/problem.ts";
import { checkUnlimited, hubFor } from "./access.ts";
import { unreportedRefusals } from "./refusals.ts";

const UNWRITABLE = error(
  "Holdup cannot write to its own storage, so it can neither keep incidents nor send messages.",
  "Give its data folder room, and check that it can be written. On Cloudflare's free plan, look at today's rows written.",
);

const DAMAGED = error(
  "The Hub's store cannot be read, so nobody is told of anything. Events are still taken, and wait in their clusters' stores.",
  "If the disk has room, the store is damaged. Run `holdup reset-hub`, and then import your latest export.",
);

/** What a call to the Hub gives, or nothing if its object fails. */
function unlessFailing<T>(answer: Promise<T>): Promise<T | undefined> {
  return answer.catch((thrown) => {
    if (thrown instanceof ObjectFailure) return undefined;
    throw thrown;
  });
}

/** The service's checks, or nothing if the Hub's store is damaged. */
async function hubChecks(c: Context): Promise<Check[] | undefined> {
  const hub = hubFor(c);
  return (await unlessFailing(hub.isDamaged())) === false ? unlessFailing(hub.checks(unreportedRefusals())) : undefined;
}

/** The service's checks. A write that fails takes the Hub's whole answer with it, so one is tried in a call of its own. */
export async function checksOf(c: Context): Promise<Check[]> {
  const isWritable = await unlessFailing(
    hubFor(c)
      .tryWriting()
      .then(() => true),
  );
  const checks = await hubChecks(c);
  if (!checks) return [DAMAGED];
  return isWritable ? checks : [UNWRITABLE, ...checks];
}

/** Starts the Hub's store afresh, but only a damaged one. */
export async function resetHub(c: Context): Promise<{ keptOld: boolean }> {
  checkUnlimited(c);
  if (await hubChecks(c)) throw new Problem("The Hub's store is not damaged, so it is left as it is.", 409);
  await startAfresh(hubAddress(c.env), c.env.SET_ASIDE);
  if (!(await hubChecks(c))) throw new Problem("The Hub still cannot use its store. Holdup's log says why.", 500);
  return { keptOld: c.env.SET_ASIDE !== undefined };
}
