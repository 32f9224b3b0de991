import { declarationOf } from "../evaluation/declaration.ts";
import { plain } from "../reporters/terminal/plain.ts";
import { LogReader } from "../runlog/reader.ts";
import type { RunSummary } from "../runlog/summary.ts";
import type { EvaluationPlan } from "../runner/plan.ts";
import { previewTrial } from "../runner/preview-trial.ts";
import { Redactor } from "../values/secrets/redactor.ts";
import { print, tell } from "./output.ts";

interface Flags {
  json?: boolean;
}

function show(heading: string, prompts: readonly string[], { json }: Flags): void {
  const text = [`── ${heading}`, ...prompts.map((prompt) => `${new Redactor().text(prompt)}\n`)].join("\n");
  if (json) tell(text);
  else print(plain(text));
}

/** What each judge read in the first trial that it scored. */
export function showStoredPrompts(runs: readonly RunSummary[], flags: Flags): void {
  for (const run of runs) {
    const shown = new Set<string>();
    for (const { record } of new LogReader(run.path).entries()) {
      if (record.type !== "trial" || record.holdout) continue;
      for (const [metric, stored] of Object.entries(record.measurements)) {
        const prompt = typeof stored === "object" && !shown.has(metric) && stored.details?.prompt;
        if (!prompt) continue;
        shown.add(metric);
        show(`${run.evaluation} (${run.variant}), ${metric}, sample ${record.id}`, [prompt].flat().map(String), flags);
      }
    }
  }
}

/** What each judge would read for the first sample. No call is made, so a subject's output is a stand-in. */
export async function showPlannedPrompts(plans: readonly EvaluationPlan[], flags: Flags): Promise<void> {
  for (const { definition, runs } of plans) {
    for (const run of runs) {
      const trial = previewTrial(definition, run);
      for (const [name, evaluator] of Object.entries(definition.evaluators)) {
        const prompts = trial && declarationOf(evaluator)?.prompts?.(trial);
        const needsOutput = (error: Error): string[] => [
          `It can't be shown without a real output (${error.message}). Use --show-prompts --limit 1.`,
        ];
        if (prompts)
          show(
            `${definition.name} (${run.header.variant}), ${name}, sample ${trial.id}`,
            await prompts.catch(needsOutput),
            flags,
          );
      }
    }
  }
}
