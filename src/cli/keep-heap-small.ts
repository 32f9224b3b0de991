import { collectGarbage } from "../values/collect-garbage.ts";

/**
 * For a long run. Left alone, V8 grows its young generation to 200 MB, and may take a trial's objects for long-lived
 * ones. Building a large dataset may have grown it already. A small one is quicker to collect on one thread.
 */
export function keepHeapSmall(): void {
  process
    .getBuiltinModule("node:v8")
    .setFlagsFromString("--semi-space-growth-factor=1 --no-allocation-site-pretenuring --no-parallel-scavenge");
  collectGarbage();
}
