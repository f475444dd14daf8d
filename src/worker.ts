import { api } from "./api/api.ts";

import { web } from "./web/web.tsx";

export { ClusterObject } from "./cluster/cluster.ts";
export { HubObject } from "./hub/hub.ts";

// The pages are an app of their own, so that their middleware costs an event nothing.
export default api.notFound((c) => web.fetch(c.req.raw, c.env, c.executionCtx));
