// Which incidents there are, and whom they count.
import { readGraph } from "../../../src/correlate/waiters/graph.ts";
import { refKey } from "../../../src/incident/ref.ts";
import { HOUR, MINUTE } from "../../support/flux.ts";
import { nameOf } from "../faults/index.ts";
import { commitsOf } from "./commits.ts";
import { flowsAgain, lasts, mayPassFor, PARENT, reportedAt, rootOf, specChangedSince, whole } from "./terms.ts";

/** Three of the longest cycles that a layout has, which is how long a lost recovery may go unnoticed. */
const THREE_CYCLES = 3 * 75 * MINUTE;

/** A parent's longest pause before a retry, and its timeout. */
const PARENT_CYCLE = 20 * MINUTE;

const keysOf = (incident) => incident.affected.map(refKey);
const hasNoCause = ({ cause, confidence }) => cause === "dependency-not-ready" && confidence === "unknown";

/** A repair does not show while another fault keeps the victim from running. */
const isHidden = ({ minute }, { victims }) =>
  victims.some(({ key, content }) => minute.held.has(key) || minute.held.has(content?.key));

/**
 * The open incidents that can be known to be about a fault. Only a snapshot says which release waits in silence for a chart's
 * source, and by rule 4 a failing source explains no wait.
 */
function linked(view, fault) {
  const open = view.openFor(fault);
  if (view.delivery.snapshots) return open;
  // Nor does any event say who applies a release that no commit has changed, until that Kustomization's own check times out.
  const isMute = (key) =>
    fault.victims.some((victim) => victim.key === key) &&
    !fault.errors.some((error) => error.key === key && error.at <= view.now);
  if (fault.kind === "values")
    return open.filter(
      (incident) => !(hasNoCause(incident) ? fault.victims.every(({ key }) => isMute(key)) : isMute(rootOf(incident))),
    );
  if (!["tag", "registry"].includes(fault.kind)) return open;
  return open.filter(
    (incident) => !hasNoCause(incident) && !fault.victims.some(({ content }) => content.key === rootOf(incident)),
  );
}

/** By rule 4, a wait is known to be for an older failure only if the waiter has neither run well nor changed since that was reported. */
function hasWaitedEverSince(view, key, fault) {
  const ranWell = view.world.cluster.objects.get(key)?.goodRuns.some((at) => reportedAt(fault) < at && at <= view.now);
  return mayPassFor(view, key, fault) || !(ranWell || specChangedSince(view, key, reportedAt(fault)));
}

/** Webhooks cannot part a wait that has no visible cause from another such wait, or from a failure that came with it. */
function waitsWithNoCause(view, incident, key) {
  const fits = hasNoCause(incident) || view.faultsOf(incident).some((fault) => mayPassFor(view, key, fault));
  return (
    fits && view.faults.some(({ silent, mayHold, feltAt }) => silent && mayHold.has(key) && feltAt >= view.waitingSince.get(key))
  );
}

/** Whether the cluster's history shows that none of a fault's victims holds this Kustomization. */
function couldBeLearned(view, key, fault) {
  const times = fault.victims.map((victim) => view.world.ranWithout.get(`${key} ${victim.key}`)?.at);
  return times.every((at) => at < view.now - MINUTE && !specChangedSince(view, key, at));
}

/** The Kustomizations that an incident counts, though nothing that it is about can hold them. */
function miscounted(view, incident) {
  const faults = view.ever.get(incident.id);
  const counted = keysOf(incident).filter((key) => key.startsWith("Kustomization/"));
  return faults.length === 0 ? [] : counted.filter((key) => !faults.some(({ mayHold }) => mayHold.has(key)));
}

export const INCIDENT_INVARIANTS = {
  // Each rule of an admission webhook is a root.
  "one incident for each root": {
    *check({ open }) {
      for (const [root, same] of Map.groupBy(open, (each) => [rootOf(each), each.evidence.particulars?.rule].join(" ").trim()))
        if (same.length > 1) yield `${same.length} open incidents have root ${root}`;
    },
  },

  "every failure is told while it lasts": {
    applies: ({ lossy }) => !lossy,
    graceMinutes: 4,
    *check(view) {
      for (const fault of view.faults.filter((each) => lasts(each, view.now) && reportedAt(each) <= view.now))
        if (!flowsAgain(view, fault) && !view.openFor(fault).some(({ id }) => view.posted.has(id)))
          yield `${nameOf(fault)} has no open, posted incident`;
    },
  },

  "every long wait is told": {
    applies: whole,
    // A snapshot that shows a rollout is given three times `stuckAfter`, and a wave may still be arriving.
    graceMinutes: 20,
    *check(view) {
      const told = view.open.filter(({ id }) => view.posted.has(id));
      for (const key of view.waitingSince.keys()) {
        const holders = view.minute.held.get(key);
        const explains = (fault) => holders.includes(fault) || (reportedAt(fault) && hasWaitedEverSince(view, key, fault));
        const tells = (incident) => {
          const faults = view.faultsOf(incident);
          if (rootOf(incident) === key) return true;
          if (!keysOf(incident).includes(key)) return incident.evidence.undecided > 0 && faults.some(explains);
          if (hasNoCause(incident)) return true;
          return faults.some(
            (fault) => explains(fault) || ((fault.feltAt >= view.now || isHidden(view, fault)) && fault.mayHold.has(key)),
          );
        };
        if (!told.some(tells)) yield `${key} waits for ${holders.map(nameOf)}, and no message tells of it`;
      }
    },
  },

  "a fault that sends no error gets a message": {
    applies: whole,
    graceMinutes: 20,
    *check(view) {
      for (const fault of view.faults.filter((each) => each.silent && lasts(each, view.now))) {
        const key = fault.victims[0]?.key;
        const others = (view.minute.held.get(key) ?? []).filter((each) => each !== fault);
        if (!view.waitingSince.has(key) || others.length > 0 || view.openFor(fault).some(({ id }) => view.posted.has(id)))
          continue;
        // Webhooks cannot part two waits that have no visible cause, where one may be behind the other.
        if (view.open.some((incident) => hasNoCause(incident) && keysOf(incident).includes(key))) continue;
        if (!view.open.some((incident) => view.faultsOf(incident).some((each) => mayPassFor(view, key, each))))
          yield `${nameOf(fault)} has no open, posted incident`;
      }
    },
  },

  "nothing is posted without a fault": {
    applies: ({ lossy }) => !lossy,
    *check(view) {
      for (const incident of view.open.filter((each) => view.posted.has(each.id) && view.faultsOf(each).length === 0)) {
        const isReported = ({ at, key }) => at >= Date.parse(incident.startedAt) && keysOf(incident).includes(key);
        // Without heartbeats, nothing shows that a child which a parent lists was only passing through a wave.
        const mayBeBystander = view.delivery.partial && view.faults.some(({ errors }) => errors.some(isReported));
        if (!mayBeBystander && !view.world.cluster.blameless.some(isReported))
          yield `${rootOf(incident)} (${incident.cause}) is posted, and no fault is there`;
      }
    },
  },

  "one fault is one message": {
    applies: whole,
    graceMinutes: 2,
    *check(view) {
      for (const fault of view.faults.filter((each) => lasts(each, view.now))) {
        const isUnlinked = (each) => hasNoCause(each) && !hasWaitedEverSince(view, rootOf(each), fault);
        const posted = linked(view, fault).filter(
          (each) => view.posted.has(each.id) && view.ever.get(each.id).length === 1 && !isUnlinked(each),
        );
        if (posted.length > 1) yield `${nameOf(fault)} has several messages: ${posted.map(rootOf).sort().join(", ")}`;
      }
    },
  },

  "the root is named": {
    applies: ({ lossy }) => !lossy,
    // Helm's own timeout may come five minutes after that of the Kustomization.
    graceMinutes: 7,
    *check(view) {
      const named = view.faults.filter((each) => !each.anyVictim && lasts(each, view.now) && reportedAt(each) <= view.now);
      for (const fault of named) {
        const roots = linked(view, fault).flatMap(({ root, blockers }) => [root, ...blockers].map(refKey));
        if (roots.length > 0 && !roots.some((root) => fault.roots.includes(root))) yield `${nameOf(fault)} has root ${roots}`;
      }
    },
  },

  "no true dependency is ruled out": {
    applies: ({ lossy }) => !lossy,
    atEnd: true,
    *check(view) {
      const store = view.storeAt(view.now);
      const mayWaitFor = readGraph(store);
      for (const { key, dependsOn } of view.world.cluster.kustomizations)
        for (const path of dependsOn) {
          const [waiter, other] = [key, `Kustomization/${path}`].map((each) => store.objects.get(each));
          if (waiter && other && !mayWaitFor(waiter, other)) yield `${key} is taken not to depend on ${path}`;
        }
    },
  },

  "no Kustomization is counted wrongly once the graph could be learned": {
    applies: whole,
    graceMinutes: 2,
    *check(view) {
      for (const incident of view.open)
        for (const key of miscounted(view, incident))
          if (
            !waitsWithNoCause(view, incident, key) &&
            view.faultsOf(incident).every((fault) => couldBeLearned(view, key, fault))
          )
            yield `${key} is counted for ${rootOf(incident)}, though it has run well while that was not ready`;
    },
  },

  "no Kustomization is counted wrongly while its own holder is known": {
    applies: whole,
    graceMinutes: 2,
    *check(view) {
      for (const incident of view.open)
        for (const key of miscounted(view, incident)) {
          const holders = view.minute.held.get(key) ?? [];
          if (waitsWithNoCause(view, incident, key)) continue;
          const known = holders.filter((fault) => reportedAt(fault) <= view.now);
          if (known.length > 0) yield `${key} is counted for ${rootOf(incident)}, and is held by ${known.map(nameOf)}`;
        }
    },
  },

  "an ended incident counts only what it could hold": {
    applies: whole,
    atEnd: true,
    *check(view) {
      for (const incident of view.incidents.filter(({ cause }) => cause !== "dependency-not-ready"))
        for (const key of miscounted(view, incident)) {
          // Where two faults end in one wave, moving on disproves neither.
          const endsWithIt = ({ feltAt }) => view.faultsOf(incident).some((own) => Math.abs(own.feltAt - feltAt) <= 3 * MINUTE);
          if (!view.faults.some((fault) => fault.mayHold.has(key) && (fault.silent || endsWithIt(fault))))
            yield `${key} stays counted for ${rootOf(incident)}`;
        }
    },
  },

  "an ended incident keeps what it held": {
    applies: whole,
    atEnd: true,
    *check(view) {
      for (const { id, root, affected } of view.incidents) {
        const stillThere = [...(view.rightlyCounted.get(id) ?? [])].filter((key) => view.world.cluster.objects.has(key));
        const lost = stillThere.filter((key) => !affected.some((ref) => refKey(ref) === key));
        if (lost.length > 0) yield `${refKey(root)} has lost ${lost.join(", ")}`;
      }
    },
  },

  "a lone failure counts all that it holds": {
    applies: whole,
    graceMinutes: 7,
    *check(view) {
      const [fault, ...others] = view.faults;
      if (!fault || others.length > 0 || !(reportedAt(fault) <= view.now)) return;
      const open = view.openFor(fault);
      // A release that cannot be linked to its failing source has an incident too, and a waiter is undecided between the two.
      if (open.length > linked(view, fault).length) return;
      const counted = open.flatMap(keysOf);
      for (const key of view.waitingSince.keys()) if (!counted.includes(key)) yield `${key} is not counted for ${nameOf(fault)}`;
    },
  },

  "an incident ends with its fault": {
    applies: ({ partial }) => !partial,
    graceMinutes: 8,
    *check(view) {
      // A silence shows nothing while the controller runs nothing.
      const resumedAt = Math.max(0, ...view.faults.flatMap(({ freezes, feltAt }) => (freezes ? feltAt : [])));
      const overAt = ({ feltAt, unnoticedMs = 0 }) => {
        const silenceMs = Math.max(unnoticedMs, view.delivery.lossy ? THREE_CYCLES : 0);
        return silenceMs > 0 ? Math.max(feltAt, resumedAt) + silenceMs : feltAt;
      };
      for (const incident of view.open) {
        const faults = view.faultsOf(incident);
        // A parent that failed on it has recovered from it only when its next check has ended.
        if (
          view.minute.held.has(PARENT) &&
          keysOf(incident).includes(PARENT) &&
          faults.some(({ feltAt, victims }) => view.now < Math.max(feltAt, view.heldAt.get(victims[0]?.key) ?? 0) + PARENT_CYCLE)
        )
          continue;
        // A wait whose end was lost has no fault, and lasts until the next run.
        if (view.delivery.lossy && faults.length === 0 && view.now < Date.parse(incident.startedAt) + THREE_CYCLES) continue;
        // A victim that was deleted by hand never says that it has recovered.
        const vanished = view.faults.filter(
          ({ name, victims }) => name === "deletedByHand" && keysOf(incident).includes(victims[0].key),
        );
        if ([...faults, ...vanished].every((fault) => overAt(fault) < view.now && !isHidden(view, fault)))
          yield `${rootOf(incident)} is still open after ${faults.map(nameOf)}`;
      }
    },
  },

  "everything resolves, and something had opened": {
    applies: whole,
    atEnd: true,
    *check({ open, posted, faults }) {
      for (const incident of open) yield `${rootOf(incident)} is open at the end`;
      const lengthy = faults.filter((fault) => fault.repairedAt - reportedAt(fault) > 5 * MINUTE);
      if (lengthy.length > 0 && posted.size === 0) yield `nothing was posted for ${lengthy.map(nameOf)}`;
    },
  },

  "the verdict on recovery is true": {
    applies: whole,
    atEnd: true,
    *check({ endings, world }) {
      for (const { incident, faults } of endings.values()) {
        const [fault] = faults;
        if (faults.length !== 1 || !fault.recoveries || !fault.roots.includes(rootOf(incident))) continue;
        // By rule 7, any change by a Kustomization that failed on the fault counts as its fix.
        const isFix = ({ kustomization, manifest }) =>
          manifest.appliedAt > fault.startedAt && fault.victims.includes(kustomization);
        const reconfigured = fault.victims[0]?.specChanges.some((at) => at >= fault.startedAt && at <= fault.feltAt);
        const changed = reconfigured || commitsOf(world).some(({ changes }) => changes.some(isFix));
        if (incident.recovery === "fixed" && (changed || keysOf(incident).includes(PARENT))) continue;
        if (incident.recovery === "unknown" && fault.victims[0]?.checksDroppedAt) continue;
        if (reportedAt(fault) < Date.parse(incident.resolvedAt) && !fault.recoveries.includes(incident.recovery))
          yield `${nameOf(fault)} ended as ${incident.recovery}, not ${fault.recoveries.join(" or ")}`;
      }
    },
  },

  "notifications are bounded": {
    applies: ({ partial, lossy }) => !partial && !lossy,
    atEnd: true,
    *check(view) {
      const notified = view.replayer.slack.filter(({ method }) => method !== "update");
      for (const incident of view.incidents) {
        const count = notified.filter(({ incidents }) => incidents.includes(incident.id)).length;
        const hours =
          (Date.parse(incident.resolvedAt ?? new Date(view.now).toISOString()) - Date.parse(incident.startedAt)) / HOUR;
        // Each episode has its start and its end, one new root and one tenfold growth. Reminders come ever more seldom.
        const most = 4 * incident.episodeCount + Math.floor(Math.log2(1 + hours));
        if (count > most) yield `${rootOf(incident)} notified ${count} times, more than ${most}`;
      }
    },
  },
};
