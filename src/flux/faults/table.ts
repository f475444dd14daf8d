import { CAUSES, type Cause } from "../../incident/cause.ts";
import type { Particulars } from "../../incident/evidence.ts";

/** The host answered these, so what is wrong is what the source asks for. */
const OF_THE_MANIFEST = ["no-such-revision", "no-repository", "no-index", "bad-layer", "bad-address", "signature", "no-source"];

/** What is at fault. A kind of fault can differ in this from the rest of its cause. */
export function natureOf({ cause, particulars }: { cause: Cause; particulars?: Particulars }): (typeof CAUSES)[Cause]["nature"] {
  return OF_THE_MANIFEST.includes(particulars?.nuance ?? "") ? "manifest" : CAUSES[cause].nature;
}
