import { declarationOf } from "../evaluation/declaration.ts";
import { addUsage, noUsage, type Usage } from "../evaluation/usage.ts";
import type { ReadableRun, RunStore } from "../runlog/store.ts";
import type { EvaluationPlan, RunPlan } from "./plan.ts";

/** What a run would do. */
export interface DryRun {
  evaluation: string;
  variant: string;
  samples: number;
  /** With `--resume`, only those still to run. */
  trials: number;
  /** Calls of the subject, each of which may make any number of model calls. */
  subjectCalls: number;
  /** Model calls that judges declare, before any retry. A judge wrapped in a function declares none. */
  evaluatorCalls: number;
  /** At the cost per trial of the run `from`, if no verdict is reused. Absent when no earlier run tells. */
  estimate?: { dollars: number; from: string };
}

/** Makes the checks that a real run leaves to its first call, and counts the calls of each run. */
export async function dryRun(plans: readonly EvaluationPlan[], store: RunStore): Promise<DryRun[]> {
  (await import("../models/local/load.ts")).checkLocalModels();
  const stored = store.readable();
  return plans.flatMap((plan) => countCalls(plan, stored));
}

function countCalls({ definition, runs }: EvaluationPlan, stored: readonly ReadableRun[]): DryRun[] {
  const callsPerTrial = Object.values(definition.evaluators).reduce(
    (sum, evaluator) => sum + (declarationOf(evaluator)?.calls ?? 0),
    0,
  );
  return runs.map((plan) => {
    const { header, jobCount, subjectCalls } = plan;
    const estimate = estimateOf(plan, stored);
    return {
      evaluation: header.evaluation,
      variant: header.variant,
      samples: header.selection.samples,
      trials: jobCount,
      subjectCalls,
      evaluatorCalls: jobCount * callsPerTrial,
      ...(estimate && { estimate }),
    };
  });
}

function estimateOf({ header, jobCount, subjectCalls }: RunPlan, stored: readonly ReadableRun[]): DryRun["estimate"] {
  for (const { id, header: earlier, summary } of stored) {
    const isAlike = earlier.evaluation === header.evaluation && earlier.variant === header.variant;
    if (!isAlike || earlier.rescoredFrom || !summary?.trials) continue;
    const { subject, simulator = noUsage(), evaluators } = summary.usage;
    const forSubject = earlier.recorded ? 0 : fullCost(addUsage(subject, simulator));
    const forEvaluators = fullCost(evaluators);
    if (forSubject === null || forEvaluators === null || subject.calls + evaluators.calls === 0) continue;
    return { dollars: (forSubject * subjectCalls + forEvaluators * jobCount) / summary.trials, from: id };
  }
  return undefined;
}

/** What it would have cost had every answer been paid for. Null when that isn't known. */
function fullCost({ cost, calls, cachedCalls = 0, reusedVerdicts = 0 }: Usage): number | null {
  const [paid, needed] = [calls - cachedCalls, calls + reusedVerdicts];
  if (cost === null || needed === 0) return cost;
  return paid === 0 ? null : (cost * needed) / paid;
}
