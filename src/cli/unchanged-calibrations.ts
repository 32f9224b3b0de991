import { resolve } from "node:path";
import { isCalibration, recordedVerdict } from "../calibration/unchanged.ts";
import type { UnchangedCalibration } from "../reporters/report.ts";
import type { EvaluationPlan } from "../runner/plan.ts";
import { tell } from "./output.ts";

interface Flags {
  fresh?: boolean;
  name?: string[];
  variant?: string[];
  id?: string[];
  failed?: string | true;
  where?: string[];
}

/**
 * Leaves out the calibrations whose recorded verdict still holds, and says so. One that the command names, by its
 * file or by a flag, is run.
 */
export function withoutUnchangedCalibrations(
  plans: readonly EvaluationPlan[],
  files: readonly string[],
  { fresh, name, variant, id, failed, where }: Flags,
): { plans: EvaluationPlan[]; unchanged: UnchangedCalibration[] } {
  const toRun: EvaluationPlan[] = [];
  const unchanged: UnchangedCalibration[] = [];
  for (const plan of plans) {
    const isNamed = name || variant || id || failed || where || files.some((file) => resolve(file) === plan.file);
    const mayBeLeftOut = !fresh && !isNamed && isCalibration(plan.definition);
    const verdicts = plan.runs.map(({ header, resumes }) => mayBeLeftOut && !resumes && recordedVerdict(header));
    if (!verdicts.every(Boolean)) {
      toRun.push(plan);
      continue;
    }
    const evaluation = plan.definition.name;
    const status = verdicts.includes("failed") ? "failed" : "passed";
    unchanged.push({ evaluation, status });
    tell(
      `"${evaluation}" made no calls: its judges, labels and gates are unchanged since it ${status}. Name it, or add --fresh, to run it.`,
    );
  }
  return { plans: toRun, unchanged };
}

/** No run in a report shows these failures, so it must name them. */
export function describeFailed(unchanged: readonly UnchangedCalibration[]): string | undefined {
  const failed = unchanged.filter(({ status }) => status === "failed").map(({ evaluation }) => `"${evaluation}"`);
  if (failed.length === 0) return undefined;
  return `Failed when last run, and unchanged since: ${failed.join(", ")}. To see why, run it with --name.`;
}
