import { Hono } from "hono";
import { api } from "./api/api.ts";
import type { AppEnv } from "./api/http.ts";
import { web } from "./web/web.tsx";

export { ClusterObject } from "./cluster/cluster.ts";
export { HubObject } from "./hub/hub.ts";

export default new Hono<AppEnv>().route("/", api).route("/", web);
