// `holdup agent`, bundled alone so that it fits a ConfigMap.
import { runAgent } from "./run.ts";

try {
  await runAgent(process.env);
} catch (error) {
  console.error(`holdup: ${(error as Error).message}`);
  process.exit(1);
}
