import { type Command, Option } from "commander";
import type { QueueOptions } from "../queue/connection.ts";
import type { RunStore } from "../runlog/store.ts";
import type { Execute } from "../runner/execute.ts";
import { duration } from "./arguments.ts";
import { tell } from "./output.ts";

export interface QueueFlags {
  queue?: string;
  queueWait?: number;
}

export const queueWaitOption = (what: string): Option =>
  new Option("--queue-wait <time>", `how long to wait for ${what} (default: 10s to 1m)`).argParser(duration);

export function addQueueFlags(command: Command): Command {
  // A worker keeps the code that it loaded, so it would refuse every rerun of a watch.
  const queue = new Option("--queue <url>", "have plumbline workers run the trials, through this Redis");
  return command.addOption(queue.conflicts("watch")).addOption(queueWaitOption("Redis or a worker"));
}

export const queueOptions = ({ queueWait }: QueueFlags): QueueOptions => ({ waitMs: queueWait, tell });

/** With `--queue`, checks that Redis is there and gives `use` the way to run on it. Plan a resume inside `use`. */
export async function withQueueIfAsked<T>(
  flags: QueueFlags & { resume?: boolean; dryRun?: boolean },
  store: RunStore,
  use: (execute: Execute | undefined) => Promise<T>,
): Promise<T> {
  if (flags.queue === undefined) return use(undefined);
  const { withQueue } = await import("../queue/with-queue.ts");
  return withQueue(
    flags.queue,
    { ...queueOptions(flags), store, resumes: Boolean(flags.resume && !flags.dryRun) },
    use,
  );
}
