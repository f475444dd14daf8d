// A real Kubernetes API server on loopback, with RBAC and Pod Security. No controller and no kubelet runs.
import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { run } from "./support.ts";

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export async function startApiServer() {
  const cwd = mkdtempSync(join(tmpdir(), "holdup-kubernetes-"));
  const [client, peer, port] = await freePorts(3);
  const [etcd, server, token] = [`http://127.0.0.1:${client}`, `https://127.0.0.1:${port}`, randomUUID()];
  const [KUBECONFIG, certificate] = [join(cwd, "kubeconfig"), join(cwd, "certs/apiserver.crt")];
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(join(cwd, "sa.key"), privateKey.export({ type: "pkcs1", format: "pem" }));
  writeFileSync(join(cwd, "tokens.csv"), `${token},admin,admin,system:masters\n`);
  const kubeconfig = {
    clusters: [{ name: "test", cluster: { server, "certificate-authority": certificate } }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  writeFileSync(KUBECONFIG, JSON.stringify(kubeconfig), { mode: 0o600 });
  const children = [
    `etcd --data-dir=etcd --listen-client-urls=${etcd} --advertise-client-urls=${etcd} --listen-peer-urls=http://127.0.0.1:${peer}
      --unsafe-no-fsync`,
    `kube-apiserver --etcd-servers=${etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=${port}
      --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --authorization-mode=RBAC
      --service-account-issuer=${server} --service-account-key-file=sa.key --service-account-signing-key-file=sa.key
      --service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=ServiceAccount`,
  ].map((line) => {
    const [program, ...args] = line.split(/\s+/);
    const child = spawn(program, args, { cwd, stdio: "ignore" });
    return { child, closed: once(child, "close") };
  });
  const stop = async () => {
    for (const { child } of children) child.kill("SIGKILL");
    await Promise.all(children.map(({ closed }) => closed));
    rmSync(cwd, { recursive: true });
  };
  const kubectl = (args, input?) => run("kubectl", [`--cache-dir=${cwd}/cache`, ...args.split(" ")], { input, KUBECONFIG });
  await vi
    .waitFor(() => kubectl("get --raw /readyz"), { timeout: 90_000, interval: 1000 })
    .catch(async (error) => {
      await stop();
      throw error;
    });
  return {
    server,
    port,
    stop,
    kubectl,
    helm: (args) => run("helm", args.split(" "), { KUBECONFIG }),
    apply: (items, flags = "--server-side") =>
      kubectl(`apply ${flags} -f -`, JSON.stringify({ apiVersion: "v1", kind: "List", items })),
    get: async (what) => JSON.parse(await kubectl(`get ${what} -o json`)),
    /** The folder that a pod of this service account has. */
    serviceAccount: async (namespace, name) => {
      const folder = mkdtempSync(join(cwd, "account-"));
      copyFileSync(certificate, join(folder, "ca.crt"));
      writeFileSync(join(folder, "token"), await kubectl(`-n ${namespace} create token ${name}`));
      return folder;
    },
  };
}
