import type { Definition } from "../evaluation/definition.ts";
import type { AnyTrial } from "../evaluation/trial.ts";
import type { RunPlan } from "./plan.ts";
import { isHeldOut } from "./samples/checked-sample.ts";
import { TrialValues } from "./trial-values.ts";

/** The first trial of a plan that may be shown, as an evaluator would get it, without calling the subject. */
export function previewTrial(definition: Definition, plan: RunPlan): AnyTrial | undefined {
  for (const job of plan.jobs()) {
    if (isHeldOut(job.sample, definition)) continue;
    const encoded = { output: "<the subject's output>", ...JSON.parse(job.sample.text) };
    const values = new TrialValues(job, encoded, {
      settings: definition.variants?.[plan.header.variant],
      fixture: undefined,
    });
    return values.evaluatorTrial(new AbortController());
  }
  return undefined;
}
