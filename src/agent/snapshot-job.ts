// What the CronJob runs: `holdup snapshot`, bundled alone so that it fits a ConfigMap.
import { kubernetesReader } from "./kubernetes.ts";
import { sendSnapshot, takeSnapshot } from "./snapshot.ts";

function required(name: string): string {
  const value = process.env[name]?.trim();
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

try {
  const target = [required("HOLDUP_URL"), required("HOLDUP_CLUSTER"), required("HOLDUP_INGEST_KEY")] as const;
  const body = await takeSnapshot(kubernetesReader({ serviceAccount: process.env.HOLDUP_SERVICE_ACCOUNT }));
  console.log(await sendSnapshot(body, ...target));
} catch (error) {
  console.error(`holdup: ${(error as Error).message}`);
  process.exitCode = 1;
}
