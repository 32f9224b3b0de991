import { formatCost } from "../reporters/format.ts";
import { plain } from "../reporters/terminal/plain.ts";
import { RunStore } from "../runlog/store.ts";
import { dryRun } from "../runner/dry-run.ts";
import type { EvaluationPlan } from "../runner/plan.ts";
import { count } from "../values/text.ts";
import { EXIT_STATUS } from "./exit-status.ts";
import { print, printJson } from "./output.ts";
import { showPlannedPrompts } from "./show-prompts.ts";

export async function showDryRun(
  plans: readonly EvaluationPlan[],
  flags: { json?: boolean; showPrompts?: boolean },
): Promise<number> {
  const counts = await dryRun(plans, new RunStore());
  if (flags.showPrompts) await showPlannedPrompts(plans, flags);
  if (flags.json) {
    printJson({ status: "passed", runs: [], comparisons: [], dryRun: counts });
    return EXIT_STATUS.passed;
  }
  print("Dry run: every check passed, and nothing was called.");
  for (const { evaluation, variant, samples, subjectCalls, evaluatorCalls, estimate } of counts) {
    const cost = estimate ? `, about ${formatCost(estimate.dollars)} going by run ${estimate.from}` : "";
    print(
      plain(
        `  ${evaluation} (${variant}): ${count(samples, "sample")}, ${count(subjectCalls, "subject call")}, ${count(evaluatorCalls, "judge call")}${cost}`,
      ),
    );
  }
  const known = counts.flatMap(({ estimate }) => estimate?.dollars ?? []);
  const total = formatCost(known.reduce((sum, dollars) => sum + dollars, 0));
  if (known.length > 1)
    print(known.length === counts.length ? `About ${total} in all.` : `About ${total} for those with an estimate.`);
  return EXIT_STATUS.passed;
}
