// A Kubernetes API on loopback, over a list of whole objects and their pods' logs. It gives two items a page.
import { listen, sendJson, serverOf } from "./http.ts";

const BUILT_IN = ["pods", "events", "persistentvolumeclaims", "deployments", "statefulsets", "daemonsets", "jobs"];
const PATH = /^\/(?:api\/(v1)|apis\/([^/]+)(?:\/([^/]+))?)(?:\/namespaces\/([^/]+))?(?:\/([^/]+))?(?:\/([^/]+))?(\/log)?$/;

const resourceOf = ({ kind }) => `${kind.toLowerCase().replace(/y$/, "ie")}s`;

function logOf(logs, namespace, pod, query) {
  const wanted = { namespace, pod, container: query.get("container"), previous: query.get("previous") === "true" };
  const log = logs.find((each) => Object.entries(wanted).every(([key, value]) => each[key] === value));
  if (!log || (log.status ?? 200) !== 200) return undefined;
  const lines = log.text.replace(/^\d{4}-\S+Z /gm, "").split(/(?<=\n)/);
  return lines.slice(-query.get("tailLines")).join("").slice(0, query.get("limitBytes"));
}

/** `cluster` can be changed while it serves. `forbidden` and `hanging` are patterns for paths. */
export async function startApi(cluster, { forbidden, hanging, pageSize = 2 } = {}) {
  const requests = [];
  const url = await listen(
    serverOf((request, response) => {
      const { pathname, searchParams: query } = new URL(request.url, "http://api");
      const [, core, group, version, namespace, resource, name, log] = PATH.exec(pathname) ?? [];
      const answer = (body) => sendJson(response, body ?? { message: "not found" }, body ? 200 : 404);
      requests.push(request.url);
      if (hanging?.test(pathname)) return;
      if (forbidden?.test(pathname)) return sendJson(response, { message: "it is not allowed" }, 403);
      if (log) {
        const text = logOf(cluster.logs ?? [], namespace, name, query);
        return text === undefined ? sendJson(response, { message: "there is no such log" }, 400) : response.end(text);
      }
      if (group && !version) {
        const versions = new Set(
          cluster.items.map(({ apiVersion }) => apiVersion).filter((each) => each.startsWith(`${group}/`)),
        );
        return answer(versions.size > 0 ? { versions: [...versions].map((groupVersion) => ({ groupVersion })) } : undefined);
      }
      const served = cluster.items.filter(({ apiVersion }) => apiVersion === (core ?? `${group}/${version}`));
      if (!resource)
        return answer({
          resources: served.map((item) => ({
            name: resourceOf(item),
            kind: item.kind,
            namespaced: Boolean(item.metadata.namespace),
          })),
        });
      const all = served.filter((item) => resourceOf(item) === resource && (!namespace || item.metadata.namespace === namespace));
      if (name) return answer(all.find(({ metadata }) => metadata.name === name));
      if (all.length === 0 && !BUILT_IN.includes(resource)) return answer();
      const to = Number(query.get("continue")) + pageSize;
      return answer({ items: all.slice(to - pageSize, to), metadata: { continue: to < all.length ? String(to) : "" } });
    }),
  );
  return { url, requests };
}
