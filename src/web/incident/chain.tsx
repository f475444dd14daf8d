import type { JSX } from "hono/jsx/jsx-runtime";
import type { Affected, Incident } from "../../incident/incident.ts";
import { isKustomization, type Ref, refKey, sameRef } from "../../incident/ref.ts";
import { counted } from "../../incident/words.ts";
import { heldLabel } from "../../wording/headline.ts";
import { undecidedLabel } from "./card.tsx";
import { ChipGroup } from "./chips.tsx";

const MAX_IN_NARROW_BOX = 10;

function Node({ object, root }: { object: Ref; root: boolean }): JSX.Element {
  return (
    <li class={root ? "node root" : "node"}>
      <span class="soft">{object.kind}</span>
      <strong>{object.name}</strong>
      {object.namespace && <span class="soft">{object.namespace}</span>}
    </li>
  );
}

function Blockers({ incident: { blockers, evidence } }: { incident: Incident }): JSX.Element | null {
  if (blockers.length < 2) return null;
  const count = evidence.blockerCount ?? blockers.length;
  return (
    <div class="card blockers">
      <ChipGroup
        title={counted(count, "blocker")}
        note={count > blockers.length ? `these are the first ${blockers.length}` : undefined}
        members={blockers.map((blocker) => ({ ...blocker, role: "failing", link: "stated" }))}
      />
    </div>
  );
}

function Undecided({ incident }: { incident: Incident }): JSX.Element | null {
  const { undecided = 0, undecidedNames = [] } = incident.evidence;
  const title = undecidedLabel(incident);
  if (!title) return null;
  const members = undecidedNames.map((name): Affected => ({ kind: "Kustomization", name, role: "waiting", link: "inferred" }));
  const note = undecided > members.length ? `these are the first ${members.length}` : undefined;
  return (
    <div class="card undecided">
      {members.length > 0 ? <ChipGroup title={title} note={note} members={members} /> : <strong>{title}</strong>}
    </div>
  );
}

/** Explains only the marks that the names have. */
function legendOf({ status, evidence, affected, affectedCount }: Incident, named: Affected[]): string {
  const failed = evidence.early ? "have not finished reconciling" : "have failed";
  return [
    named.some(({ role }) => role === "failing") && `Those marked × ${status === "open" ? failed : "failed"}.`,
    named.some(({ link }) => link === "inferred") &&
      "A dashed outline means that Holdup inferred the link, and Flux did not state it.",
    affectedCount > affected.length &&
      `Of the ${counted(affectedCount, "affected object")}, an incident keeps only the first ${counted(affected.length, "name")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Workload → release → Kustomization → all that are held. The last box counts as the heading does, so the gate is in it too. */
export function Chain({ incident }: { incident: Incident }): JSX.Element | null {
  const { chain, root, blockers, affected, waitingCount, status, evidence } = incident;
  const drawn = new Set(chain.map(refKey));
  const isDrawn = (member: Ref): boolean => drawn.has(refKey(member));
  const current = affected.filter((member) => !member.earlier && !sameRef(member, root));
  const held = current.filter(isKustomization).every(isDrawn) ? [] : current.filter(isKustomization);
  const ofOtherKinds = current.filter((member) => !isKustomization(member) && !isDrawn(member));
  const earlier = affected.filter((member) => member.earlier && !isDrawn(member));
  const named = [...held, ...ofOtherKinds, ...earlier];
  if (named.length === 0 && chain.length < 2 && blockers.length < 2 && !evidence.undecided) return null;
  // The heading of a wait counts only those that wait for a dependency.
  const countsWaiters = status === "open" && evidence.early === "wait" && waitingCount > 0 && waitingCount < held.length;
  return (
    <section id="chain">
      <h2>The chain</h2>
      <Blockers incident={incident} />
      <ol class={status === "open" ? "chain" : "chain ended"}>
        {chain.map((object, index) => (
          <Node object={object} root={index === 0} />
        ))}
        {named.length > 0 && (
          <li class={named.length > MAX_IN_NARROW_BOX ? "node held many" : "node held"}>
            <ChipGroup
              title={`${heldLabel(incident)} held`}
              note={countsWaiters ? `${waitingCount} of them waiting` : undefined}
              members={held}
            />
            <ChipGroup title={`${counted(ofOtherKinds.length, "other Flux object")} affected`} members={ofOtherKinds} />
            <ChipGroup title={`${earlier.length} affected only in earlier episodes`} members={earlier} />
          </li>
        )}
      </ol>
      <Undecided incident={incident} />
      <p class="soft">{legendOf(incident, named)}</p>
    </section>
  );
}
