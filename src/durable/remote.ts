import { FORMAT } from "../incident/incident.ts";
import { Problem } from "../incident/problem.ts";
import { errorText, log } from "./log.ts";

/** Each round is an invocation of its own, with subrequests of its own. */
const MAX_ROUNDS = 10;

/** An error loses its class on the way between objects, so a Problem travels as a value. */
export type Reply = { value: unknown } | { problem: { message: string; status: number }; unfinished: boolean };

/** A service as it is called from another object. */
export type Remote<T> = {
  [Name in keyof T]: T[Name] extends (...args: infer Args) => infer Result ? (...args: Args) => Promise<Awaited<Result>> : never;
};

/** One Durable Object, and what a person calls its store. */
export interface Address {
  namespace: DurableObjectNamespace;
  name: string;
  title: string;
}

interface Callable {
  call(format: number, method: string, args: unknown[]): Promise<Reply>;
  discard(): Promise<void>;
}

/** An object could not answer: its store is damaged or cannot be written, or Holdup has a fault. */
export class ObjectFailure extends Problem {}

function stubOf({ namespace, name }: Address): Callable {
  return namespace.getByName(name) as unknown as Callable;
}

async function call(address: Address, method: string, args: unknown[]): Promise<unknown> {
  for (let round = 1; ; round++) {
    const reply = await stubOf(address)
      .call(FORMAT, method, args)
      .catch((error) => {
        log("request-failed", { store: address.title, method, error: errorText(error) });
        throw new ObjectFailure(
          `Holdup could not use ${address.title}. Its log says why, and \`holdup doctor\` what to do.`,
          500,
        );
      });
    if ("value" in reply) return reply.value;
    if (!reply.unfinished || round === MAX_ROUNDS) throw new Problem(reply.problem.message, reply.problem.status);
  }
}

/** Calls the service of a Durable Object. Every call carries the format version. */
export function remote<T>(address: Address): Remote<T> {
  return new Proxy({} as Remote<T>, {
    get:
      (_, method) =>
      (...args: unknown[]) =>
        call(address, String(method), args),
  });
}

/** Leaves an object with an empty store. `setAside` keeps the old one's files, and works even where they cannot be opened. */
export async function startAfresh(address: Address, setAside: Fetcher | undefined): Promise<void> {
  await setAside?.fetch(`http://serve/${address.namespace.idFromName(address.name)}`, { method: "POST" });
  // The object ends itself, which fails the call.
  await stubOf(address)
    .discard()
    .catch(() => {});
  log("started-afresh", { store: address.title });
}
