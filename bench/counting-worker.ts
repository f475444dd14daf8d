// The driven Worker, counting what Cloudflare charges for. Rows are those that workerd's own SQLite cursors report.
import worker, { ClusterObject as DrivenCluster, HubObject as DrivenHub } from "../src/driven-worker.ts";

const counts = { workerRequests: 0, objectRequests: 0, rowsWritten: 0, rowsRead: 0 };
const cursors = [];

function countCursors() {
  for (const { rowsWritten, rowsRead } of cursors.splice(0)) {
    counts.rowsWritten += rowsWritten;
    counts.rowsRead += rowsRead;
  }
}

const counting = (Driven) =>
  class extends Driven {
    constructor(state, env) {
      super(state, env);
      const { sql } = state.storage;
      const exec = sql.exec.bind(sql);
      sql.exec = (...args) => cursors[cursors.push(exec(...args)) - 1];
    }

    schedule(at) {
      counts.rowsWritten++;
      super.schedule(at);
    }

    call(...args) {
      counts.objectRequests++;
      return super.call(...args).finally(countCursors);
    }

    alarm() {
      counts.objectRequests++;
      return super.alarm().finally(countCursors);
    }
  };

export const ClusterObject = counting(DrivenCluster);
export const HubObject = counting(DrivenHub);

export default {
  fetch(request, env, context) {
    const { pathname } = new URL(request.url);
    if (pathname === "/counts") return Response.json(counts);
    if (pathname !== "/clock") counts.workerRequests++;
    return worker.fetch(request, env, context);
  },
};
