import { Failures } from "../analysis/failures/failures.ts";
import { explainByReason } from "../analysis/failures/kinds.ts";
import { measureRun } from "../analysis/measured-run.ts";
import { toRemarks } from "../analysis/remarks/wording.ts";
import { RunTable } from "../analysis/run-table.ts";
import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import { maxCostRule } from "../execution/budget.ts";
import { checkModel, type Model } from "../models/model.ts";
import type { Explanation } from "../runlog/explanation.ts";
import { storeExplanation } from "../runlog/explanation-file.ts";
import type { LogReader } from "../runlog/reader.ts";
import { type RunName, RunStore, runNameOf } from "../runlog/store.ts";
import type { Remark } from "../runlog/summary.ts";
import type { ExecuteOptions } from "../runner/run-plans.ts";
import { classifySource } from "./classify-source.ts";

export interface ExplainOptions extends Omit<ExecuteOptions, "onEvent" | "onProgress" | "fresh"> {
  /** Reads the failures and names their kinds. Without it, they are grouped by check and reason, at no cost. */
  readonly model?: Model | undefined;
  /** How many failures the model reads at most, drawn at random. Default: 200. */
  readonly sample?: number | undefined;
  /** A labels file with raters' notes. Default: the one beside the eval file, if there is one. */
  readonly labels?: string | undefined;
  /** Where runs and the cache are kept. Default: `.plumbline` in the working folder. */
  readonly dir?: string | undefined;
  /** Called as the model assigns each failure to a kind. */
  readonly onProgress?: ((progress: { done: number; total: number; errored: number }) => void) | undefined;
}

const OPTIONS: Record<keyof ExplainOptions, Rule> = {
  model: ["a model", () => true],
  sample: rules.count,
  labels: rules.text,
  dir: rules.text,
  timeoutMs: rules.milliseconds,
  concurrency: rules.count,
  cache: rules.flag,
  prices: rules.record,
  maxCost: maxCostRule,
  signal: rules.signal,
  onProgress: rules.function,
};

/**
 * Groups a run's failures into kinds, largest first. Held-out trials are counted, and never read. What a model finds
 * is stored beside the run, for the viewer and for `plumbline show --kind`. It rejects if the model named no kinds; if
 * it sorted too few of the failures, as at a cost cap, `incomplete` says why.
 *
 * @example
 * const { kinds } = await explain(await run(evaluation), { model, maxCost: 0.5 });
 */
export async function explain(run: RunName, options: ExplainOptions = {}): Promise<Explanation> {
  checkOptions("explain()", options, OPTIONS);
  const { model } = options;
  if (model !== undefined) checkModel(model, "explain()");
  const store = new RunStore(options.dir);
  const name = runNameOf(run, "explain() takes a run, or its id or path");
  const log = model ? store.openEnded(name) : store.open(name);
  const measured = measureRun(RunTable.read(log));
  const failures = new Failures(measured);
  const cacheDir = options.cache ? store.cacheFolder : undefined;
  const found =
    model && failures.shownRows().length > 0
      ? await (await import("./explain-with-model.ts")).explainWithModel(measured, failures, {
          ...options,
          model,
          cacheDir,
        })
      : explainByReason(measured, failures);
  const classify = classifySource(found);
  const explanation = { ...found, ...(classify && { classify }), notes: [...notesOnRun(log), ...found.notes] };
  if (explanation.model) storeExplanation(log, explanation);
  return explanation;
}

function notesOnRun(log: LogReader): Remark[] {
  const summary = log.summary();
  return toRemarks({
    "invalid-run": summary?.status === "invalid" && `The run is invalid. "plumbline report ${log.header.id}" says why.`,
    "unfinished-run": !summary && "The run is unfinished, so these are only the failures so far.",
  });
}
