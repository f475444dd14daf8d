// What a token that sees only some clusters gets of the Hub. Only access.ts uses it.

import type { Remote } from "../durable/remote.ts";
import { isChosen } from "../history/history.ts";
import type { Hub } from "../hub/hub.ts";
import type { Incident } from "../incident/incident.ts";
import { clusterPatterns, fits, type Match } from "../incident/match.ts";
import { Problem } from "../incident/problem.ts";
import type { Token } from "./tokens.ts";

export function forbidden({ name }: Token, reason: string): Problem {
  return new Problem(`${name ? `The token ${name}` : "This link"} ${reason}`, 403);
}

/** What is hidden gets the same answer as what does not exist. */
export function checkCluster({ clusters }: Token, name: string): void {
  if (!isChosen({ within: clusters }, name)) throw new Problem(`There is no cluster ${name.slice(0, 63)}`, 404);
}

/** Whether some name fits both patterns. */
function overlap(a: string, b: string): boolean {
  if (!a.includes("*") || !b.includes("*")) return fits(a, b) || fits(b, a);
  const [[startA, endA], [startB, endB]] = [endsOf(a), endsOf(b)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

function endsOf(pattern: string): [start: string, end: string] {
  return [pattern.slice(0, pattern.indexOf("*")), pattern.slice(pattern.lastIndexOf("*") + 1)];
}

/** Each of the Hub's methods, for a token that sees only some clusters. A new method does not compile without its row. */
export function narrowedHub(hub: Remote<Hub>, token: Token, within: string[]): Remote<Hub> {
  const sees = (cluster: string): boolean => isChosen({ within }, cluster);
  const concerns = ({ cluster }: Match): boolean =>
    clusterPatterns(cluster).some((each) => within.some((pattern) => overlap(pattern, each)));
  const refuse = (): never => {
    throw forbidden(token, `sees only ${within.join(", ")}, and this would reach further.`);
  };
  /** A pattern that fits one of the token's, with its own * read as text, covers no cluster that the token's does not. */
  const checkReach = ({ cluster }: Match): void => void (clusterPatterns(cluster).every(sees) || refuse());
  const incident = async (id: string): Promise<Incident> => {
    const found = await hub.incident(id);
    if (!sees(found.cluster)) throw new Problem(`There is no incident ${id}`, 404);
    return found;
  };
  /** For a method whose first argument is an incident's id. */
  const onIncident =
    <Rest extends unknown[], Result>(method: (id: string, ...rest: Rest) => Promise<Result>) =>
    (id: string, ...rest: Rest): Promise<Result> =>
      incident(id).then(() => method(id, ...rest));
  /** For a method whose first argument is a cluster's name. */
  const onCluster =
    <Rest extends unknown[], Result>(method: (name: string, ...rest: Rest) => Promise<Result>) =>
    async (name: string, ...rest: Rest): Promise<Result> => {
      checkCluster(token, name);
      return method(name, ...rest);
    };
  /** A series without a cluster counts them all, and is left out too. */
  const ownSeries = (metrics: string): string =>
    metrics.replace(/^\w.*\n/gm, (line) => {
      const cluster = /[{,]cluster="([^"]+)"/.exec(line)?.[1];
      return cluster && sees(cluster) ? line : "";
    });
  const silences = async () => (await hub.silences()).filter(concerns);

  return {
    incident,
    timeline: onIncident(hub.timeline),
    acknowledge: onIncident(hub.acknowledge),
    resolve: onIncident(hub.resolve),
    reopen: onIncident(hub.reopen),
    openIncidents: async () => (await hub.openIncidents()).filter(({ cluster }) => sees(cluster)),
    list: (filter, paging) => hub.list({ ...filter, within }, paging),
    digest: (week, choice) => hub.digest(week, { ...choice, within }),
    clusters: (paging, url) => hub.clusters(paging, url, { within }),
    cluster: onCluster(hub.cluster),
    clusterNames: async () => (await hub.clusterNames()).filter(sees),
    unheardClusters: (url) => hub.unheardClusters(url, { within }),
    forget: onCluster(hub.forget),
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
    ignoreRules: async () => (await hub.ignoreRules()).filter(({ rule }) => concerns(rule)),
    checks: (unreported) => hub.checks(unreported, { within }),
    troubles: (unreported) => hub.troubles(unreported, { within }),
    tryWriting: hub.tryWriting,
    isDamaged: hub.isDamaged,
    metrics: (unreported) => hub.metrics(unreported).then(ownSeries),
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
