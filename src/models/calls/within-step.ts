import { DEFAULT_TIMEOUT_MS } from "../../evaluation/definition.ts";
import { Session } from "../../execution/session.ts";
import { RunningStep, scopes } from "../../execution/step.ts";

/** Its session never stops: there is no run for a fault to end. */
export const OUTSIDE_A_RUN = { session: new Session(), timeoutMs: DEFAULT_TIMEOUT_MS };

/**
 * Runs `work` in the current step. A call from outside a run, or from work that outlived its step, gets a
 * step of its own: it is still paced and held to the cost cap, but belongs to no trial.
 */
export async function withinStep<T>(work: (step: RunningStep) => Promise<T>): Promise<T> {
  const current = scopes.getStore()?.step;
  if (current && current.outcome?.status !== "done") return current.holdFor(() => work(current));
  const label = current?.label ?? { sampleId: "", repeat: 0, name: "the call" };
  const step = new RunningStep(label, current?.terms ?? OUTSIDE_A_RUN, performance.now());
  step.watch(() => {});
  try {
    return await scopes.run({ step }, work, step);
  } finally {
    step.finish(undefined);
  }
}
