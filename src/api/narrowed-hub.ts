// What a limited token gets of the Hub. Only access.ts uses it.

import type { Remote } from "../durable/remote.ts";
import { type ClusterChoice, isChosen } from "../history/history.ts";
import type { Hub } from "../hub/hub.ts";
import type { Incident } from "../incident/incident.ts";
import type { Match } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import { byItself, entriesWithin, incidentWithin } from "../incident/team-view.ts";
import { checkCluster, concerns, forbidden, outOfReach, reaches } from "./reach.ts";
import type { Token } from "./tokens.ts";

/** Each of the Hub's methods, for a limited token. A new method does not compile without its row. */
export function narrowedHub(hub: Remote<Hub>, token: Token): Remote<Hub> {
  const { clusters: within, namespaces, link } = token;
  const scope: ClusterChoice = { within, namespaces };
  const sees = (cluster: string): boolean => isChosen(scope, cluster);
  const refuse = (): never => {
    throw outOfReach(token);
  };
  const checkReach = (match: Match): void => void (reaches(token, match) || refuse());
  const shown = (found: Incident): Incident => {
    const view = sees(found.cluster) && incidentWithin(namespaces, found);
    if (!view) throw new Problem(`There is no incident ${found.id}`, 404);
    return link ? byItself(view) : view;
  };
  const incident = (id: string): Promise<Incident> => hub.incident(id).then(shown);
  /** For an act, whose first argument is an incident's id. */
  const onOwnFault =
    <Rest extends unknown[]>(act: (id: string, ...rest: Rest) => Promise<Incident>) =>
    async (id: string, ...rest: Rest): Promise<Incident> => {
      if ((await incident(id)).withheld) throw forbidden(token, "cannot act on another team's fault.");
      return shown(await act(id, ...rest));
    };
  /** A series without a cluster counts them all, and is left out too. */
  const ownSeries = (metrics: string): string =>
    metrics.replace(/^\w.*\n/gm, (line) => {
      const cluster = /[{,]cluster="([^"]+)"/.exec(line)?.[1];
      return cluster && sees(cluster) ? line : "";
    });
  const silences = async () => (await hub.silences()).filter((silence) => concerns(token, silence));

  return {
    incident,
    timeline: async (id, paging) => {
      const view = await incident(id);
      const page = await hub.timeline(id, paging);
      return { ...page, items: entriesWithin(namespaces, view, page.items) };
    },
    acknowledge: onOwnFault(hub.acknowledge),
    resolve: onOwnFault(hub.resolve),
    reopen: onOwnFault(hub.reopen),
    openIncidents: () => hub.openIncidents(scope),
    list: (filter, paging) => hub.list({ ...filter, ...scope }, paging),
    digest: (week, choice) => hub.digest(week, { ...choice, ...scope }),
    commitDays: async (paging) => (namespaces ? { items: [] } : hub.commitDays(paging, scope)),
    clusters: (paging, url) => hub.clusters(paging, url, scope),
    cluster: async (name, url) => {
      checkCluster(token, name);
      return hub.cluster(name, url, scope);
    },
    clusterNames: async () => (await hub.clusterNames()).filter(sees),
    unheardClusters: (url) => hub.unheardClusters(url, scope),
    forget: async (name, by) => {
      checkCluster(token, name);
      return namespaces ? refuse() : hub.forget(name, by);
    },
    silences,
    addSilence: async (request) => {
      checkReach(request);
      return hub.addSilence(request);
    },
    silenceOnce: async (requests) => {
      requests.forEach(checkReach);
      return hub.silenceOnce(requests);
    },
    endSilence: async (id, by) => {
      const silence = (await silences()).find((each) => each.id === id);
      if (!silence) throw new Problem(`There is no silence ${id} that is still on`, 404);
      checkReach(silence);
      return hub.endSilence(id, by);
    },
    ignoreRules: async () => (await hub.ignoreRules()).filter(({ rule }) => concerns(token, rule)),
    checks: (unreported) => hub.checks(unreported, scope),
    troubles: (unreported) => hub.troubles(unreported, scope),
    tryWriting: hub.tryWriting,
    isDamaged: hub.isDamaged,
    metrics: (unreported) => hub.metrics(unreported, scope).then(ownSeries),
    // An import can replace an incident of any cluster, and a button acts on all that share its message.
    import: refuse,
    press: refuse,
    // The destinations serve every cluster.
    sendTests: refuse,
    // No route passes these on for a caller.
    work: refuse,
    idle: refuse,
    publish: refuse,
    noteRefusals: refuse,
    noteFault: refuse,
    signOut: refuse,
    isSignedOut: refuse,
  };
}
