// Good news needs evidence, and bad news notifies.
import { MINUTE } from "../../support/flux.ts";
import { mendedAt, nameOf } from "../faults/index.ts";
import { flowsAgain, lasts, reportedAt, rootOf, STUCK_AFTER, whole } from "./terms.ts";

const isGreen = ({ recovery, evidence }) => recovery !== "unknown" && !evidence.stillFailing;

/** When snapshots first showed a sick pod that a commit had just brought. */
const sickAt = ({ part, manifest }, { snapshots }) =>
  snapshots && part?.readyAt !== undefined && manifest?.appliedAt ? manifest.appliedAt + 3 * MINUTE : undefined;

const shownAt = (fault, delivery) =>
  Math.min(reportedAt(fault) ?? Number.POSITIVE_INFINITY, sickAt(fault, delivery) ?? Number.POSITIVE_INFINITY);

/** Its root's message was posted for an earlier fault, and either is flapping or was never told of that one's end. */
function continuesAMessage(view, fault) {
  return view.openFor(fault).some(({ id, episodeCount }) => {
    const isEarlier = (other) => view.notified.has(other) && other.roots[0] === fault.roots[0];
    return view.ever.get(id).some(isEarlier) && (episodeCount >= 3 || !view.endings.has(`${id} ${episodeCount - 1}`));
  });
}

export const NEWS_INVARIANTS = {
  "nothing broken is shown recovered": {
    *check(view) {
      for (const { incident, faults, endedAt } of view.endings.values()) {
        if (endedAt !== view.now || !(isGreen(incident) || view.greenAt.get(incident.id) === view.now)) continue;
        const resolvedAt = Date.parse(incident.resolvedAt);
        for (const fault of view.ever.get(incident.id)) {
          const isNamed = faults.includes(fault) && fault.roots.includes(rootOf(incident));
          const wasKnown = (fault.silent ? fault.startedAt + STUCK_AFTER : shownAt(fault, view.delivery)) < resolvedAt - MINUTE;
          // An incident that was only on the way to a fault may end while the fault's own stays open.
          // So may one that, by rule 4, took a wait for part of another fault that it names: its end tells of that one alone.
          const names = ({ roots, victims }) => [...roots, victims[0]?.key].includes(rootOf(incident));
          const isOfAnother =
            fault.silent && !names(fault) && incident.confidence !== "unknown" && view.ever.get(incident.id).some(names);
          const isElsewhere = !isNamed && (view.openFor(fault).length > 0 || isOfAnother || flowsAgain(view, fault));
          // Taken workers come free for a moment, when a check ends, and then the controller does run again.
          const isBroken = view.now < mendedAt(fault) && !(fault.name === "starved" && view.minute.ranAt > resolvedAt - MINUTE);
          if ((wasKnown || fault.freezes) && !isElsewhere && isBroken)
            yield `${rootOf(incident)} ended as ${incident.recovery}, while ${nameOf(fault)} lasts`;
        }
      }
    },
  },

  "every new fault notifies": {
    applies: ({ lossy }) => !lossy,
    // A fault that may be a blip must last two minutes.
    graceMinutes: 4,
    *check(view) {
      for (const fault of view.faults)
        if (lasts(fault, view.now) && shownAt(fault, view.delivery) <= view.now)
          if (!view.notified.has(fault) && !continuesAMessage(view, fault)) yield `nobody is notified of ${nameOf(fault)}`;
    },
  },

  "a controller that stands still is told": {
    applies: whole,
    graceMinutes: 2,
    *check(view) {
      const { queuedMs, shownMs } = view.minute;
      for (const fault of view.faults.filter((each) => each.freezes?.name === "kustomize-controller" && lasts(each, view.now))) {
        // Webhooks show neither a pod, nor a health check that changed nothing and has not ended.
        const knownMs = view.delivery.snapshots ? queuedMs : fault.name === "starved" ? shownMs : 0;
        const told = view.openFor(fault).filter(({ id, cause }) => view.posted.has(id) && cause !== "cluster-silent");
        if (knownMs > STUCK_AFTER && told.length === 0) yield `${nameOf(fault)} has no open, posted incident`;
      }
    },
  },
};
