import { currentStep } from "../execution/context.ts";
import { abandon } from "./early-end.ts";
import { tell } from "./output.ts";
import { watchForStalls } from "./stall-watch.ts";

/** A terminal's Ctrl-C reaches us, and again through npm or npx, which pass it on. */
const ECHO_MS = 500;
/** Slow synchronous code under a short time-out still gets to finish. */
const MIN_STALL_MS = 3000;

const HOW_TO_RESUME = "To go on from here, run the same command with --resume.";

/** Runs `work` with a signal that Ctrl-C or SIGTERM aborts. A second one ends the process at once. */
export async function interruptible<T>(
  work: (signal: AbortSignal) => Promise<T>,
  { canResume = false } = {},
): Promise<T> {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const onSignal = (): void => {
    if (firstAt === undefined) {
      firstAt = performance.now();
      tell("\nStopping. Finished work is kept. Press Ctrl-C again to skip the clean-ups.");
      controller.abort();
    } else if (performance.now() - firstAt > ECHO_MS)
      abandon(
        `Interrupted before the clean-ups had ended. Finished trials are kept.${canResume ? ` ${HOW_TO_RESUME}` : ""}`,
      );
  };
  const listen = (): void => void process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  const stopListening = (): void => void process.off("SIGINT", onSignal).off("SIGTERM", onSignal);
  let deaf = false;
  const stopWatching = watchForStalls((stalledMs) => {
    endIfOverdue(stalledMs);
    if (deaf) return;
    // A listener can't run until the code gives way. Without one, Ctrl-C ends the process, and the log is whole.
    deaf = true;
    stopListening();
    setImmediate(() => {
      deaf = false;
      listen();
    });
  });
  listen();
  try {
    return await work(controller.signal);
  } finally {
    stopWatching();
    if (firstAt === undefined) stopListening();
  }
}

/** An endless loop can't be timed out from its own thread, or stopped alone, so it ends the command. */
function endIfOverdue(stalledMs: number): void {
  const step = currentStep();
  if (step?.status !== "running" || stalledMs < MIN_STALL_MS || step.clock.elapsedMs < step.options.timeoutMs) return;
  const { role, name, trial } = step.options;
  const who = role === "subject" ? "The subject" : `"${name}"`;
  abandon(
    `${who} timed out${trial ? ` on the sample ${trial.id}` : ""} without once giving way: is there an endless loop, or a slow regular expression? Finished trials are kept.`,
  );
}
