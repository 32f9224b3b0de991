// Trials as evaluators would get them, without calling the subject or a judge.

import { createHash } from "node:crypto";
import { declarationOf } from "../evaluation/declaration.ts";
import type { Definition } from "../evaluation/definition.ts";
import type { AnyTrial } from "../evaluation/trial.ts";
import type { Job } from "./job.ts";
import type { RunPlan } from "./plan.ts";
import type { CheckedDataset } from "./samples/checked-dataset.ts";
import { isHeldOut } from "./samples/checked-sample.ts";
import { TrialValues } from "./trial-values.ts";

/** The first trial of a plan that may be shown. */
export function previewTrial(definition: Definition, plan: RunPlan): AnyTrial | undefined {
  for (const job of plan.jobs())
    if (!isHeldOut(job.sample, definition)) return trialOf(job, definition.variants?.[plan.header.variant]);
  return undefined;
}

/** A hash of all that the judges would read of recorded samples. Undefined if only a run can tell. */
export async function hashOfPrompts(definition: Definition, dataset: CheckedDataset): Promise<string | undefined> {
  const judges = Object.values(definition.evaluators).map((evaluator) => declarationOf(evaluator)?.prompts);
  if (definition.subject || definition.setup || !judges.every((prompts) => prompts !== undefined)) return undefined;
  const hash = createHash("sha256");
  try {
    for (const settings of Object.values(definition.variants ?? { only: undefined }))
      for (let index = 0; index < dataset.size; index++)
        for (const prompts of judges)
          hash.update(JSON.stringify(await prompts(trialOf({ sample: dataset.at(index), repeat: 0 }, settings))));
  } catch {
    // The run will report it, as that trial's error.
    return undefined;
  }
  return hash.digest("hex").slice(0, 16);
}

function trialOf(job: Job, settings: unknown): AnyTrial {
  const encoded = { output: "<the subject's output>", ...JSON.parse(job.sample.text) };
  return new TrialValues(job, encoded, { settings, fixture: undefined }).evaluatorTrial(new AbortController());
}
