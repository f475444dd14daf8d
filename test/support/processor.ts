/** The processor time used so far. Only this thread counts: the compiler's and the collector's threads vary with the machine's load. */
export function processorMs() {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}
