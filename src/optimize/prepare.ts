// Everything that is checked and decided before any call.

import { randomBytes } from "node:crypto";
import { toRemarks } from "../analysis/remarks/wording.ts";
import { RunTable } from "../analysis/run-table.ts";
import { declaredMetrics } from "../evaluation/check-definition.ts";
import { declarationOf, evaluatorOf, metricName } from "../evaluation/declaration.ts";
import { type Definition, variantNames } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import { USAGE_METRICS } from "../evaluation/gate.ts";
import type { RunHeader } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import { RunStore } from "../runlog/store.ts";
import { checkGates } from "../runner/check-gates.ts";
import { changesSince, differences } from "../runner/differences.ts";
import { newHeader, newOccasion, type Target } from "../runner/plan.ts";
import type { ExecuteOptions } from "../runner/run-plans.ts";
import { checkDataset } from "../runner/samples/check-dataset.ts";
import type { CheckedDataset } from "../runner/samples/checked-dataset.ts";
import { isPlainObject } from "../values/json.ts";
import { holdsSecret } from "../values/secrets/redactor.ts";
import { count, preview, suggest } from "../values/text.ts";
import { type Journal, readJournals } from "./journal.ts";
import { refuseUnfitMetric } from "./objective.ts";
import type { OptimizationPlan, Settings } from "./optimization.ts";
import { DEFAULT_HOLDOUT, type Split, splitDataset } from "./split.ts";

export interface SearchOptions extends Pick<ExecuteOptions, "prices" | "signal"> {
  /** The names of the variant's text settings that may be rewritten. */
  readonly tune: readonly string[];
  /** The metric to improve. On labelled outputs, its kappa is improved. */
  readonly metric: string;
  /** The most trials to run, the held-out ones included. */
  readonly budget: number;
  /** The variant to start from. Default: the first. */
  readonly variant?: string | undefined;
  /** Fixes the order in which the search takes samples. Default: a fresh one. */
  readonly seed?: string | undefined;
  /** Go on with this evaluation's latest optimisation, if there is one. */
  readonly resume?: boolean | undefined;
}

export interface Prepared {
  readonly plan: OptimizationPlan;
  /** Its definition has a `holdout`. */
  readonly target: Target;
  readonly dataset: CheckedDataset;
  readonly split: Split;
  readonly start: Settings;
  /** The header that a run of the start would have. */
  readonly header: RunHeader;
  /** The optimisation to go on with. */
  readonly resumes: Journal | undefined;
}

/** Gains larger than this are rare. */
const MAX_USEFUL_DETECTABLE = 0.25;

/** Checks everything, and then hands over to `use`. The dataset is released when that ends. */
export async function withOptimizationPlan<T>(
  given: Target,
  store: RunStore,
  options: SearchOptions,
  use: (prepared: Prepared) => Promise<T>,
): Promise<T> {
  const definition = { ...given.definition, holdout: given.definition.holdout || DEFAULT_HOLDOUT };
  const target = { ...given, definition };
  const { metric, budget, variant = variantNames(definition)[0] as string } = options;
  const start = startingSettings(definition, variant, options.tune);
  checkMetric(definition, metric);
  checkGates(definition);
  const { journals, problems } = readJournals(store);
  const earlier = journals.filter(({ begun }) => begun.plan.evaluation === definition.name);
  const resumes = options.resume ? earlier[0] : undefined;
  if (options.resume && problems[0]) throw new RefusalError(problems[0], { code: "damaged-log" });
  const seed = options.seed ?? resumes?.begun.plan.seed ?? randomBytes(4).toString("hex");

  const dataset = await checkDataset(definition, { ...options, evalFile: target.file });
  try {
    const split = splitDataset(definition, dataset, { metric, budget, seed });
    const heldOutInputs = new Set(split.heldOutInputs);
    const earlierUses = earlier.filter((journal) => journal !== resumes && hasRun(journal, heldOutInputs)).length;
    const plan: OptimizationPlan = {
      evaluation: definition.name,
      variant,
      tune: Object.keys(start),
      metric,
      statistic: definition.subject ? "mean" : "kappa",
      budget,
      seed,
      searchSamples: split.search.length,
      heldOutSamples: split.heldOut.length,
      heldOutTrials: split.heldOutTrials,
      detectable: split.detectable,
      earlierUses,
      warnings: toRemarks({
        "small-holdout":
          split.detectable > MAX_USEFUL_DETECTABLE &&
          `${count(split.heldOut.length, "held-out sample")} can confirm only a very large gain. Add samples to confirm a smaller one.`,
        "holdout-reused":
          earlierUses > 0 &&
          `These held-out samples have judged ${count(earlierUses, "earlier optimisation")}. Each try is another chance of a false "better", so confirm a narrow win on new samples.`,
        "damaged-log": problems[0] && `The count of earlier uses may be too low: ${problems[0]}`,
      }),
    };
    const run = { id: resumes?.begun.id ?? store.newId(), variant, dataset: dataset.describe() };
    const header = newHeader(target, { ...run, selection: { samples: dataset.size } }, await newOccasion(undefined));
    // Making the header has taught the redactor the credentials among the other settings.
    refuseSecrets(start);
    if (resumes) refuseIfChanged(resumes, definition, plan, header);
    return await use({ plan, target, dataset, split, start, header, resumes });
  } finally {
    dataset.close();
  }
}

function hasRun({ begun, searched }: Journal, inputs: ReadonlySet<string>): boolean {
  return Boolean(searched?.winner) && begun.heldOutInputs.some((input) => inputs.has(input));
}

function startingSettings(definition: Definition, variant: string, tune: readonly string[]): Settings {
  const { name, variants } = definition;
  const refuse = (message: string) => new RefusalError(message, { code: "bad-option" });
  if (!variantNames(definition).includes(variant))
    throw refuse(`"${name}" has no variant "${variant}". ${suggest(variant, variantNames(definition))}`);
  if (tune.length === 0) throw refuse("Name at least one setting to tune.");
  const settings = variants?.[variant];
  if (!isPlainObject(settings)) {
    const reader = definition.subject ? "have the subject read it" : "make the judge from it in the evaluator";
    throw refuse(
      `"${name}" has no settings to tune. Put the text in a variant, as in variants: { current: { ${tune[0]}: "…" } }, and ${reader}.`,
    );
  }
  const textOf = (key: string): string => {
    const text = settings[key];
    if (!Object.hasOwn(settings, key))
      throw refuse(`The variant "${variant}" has no setting "${key}". ${suggest(key, Object.keys(settings))}`);
    if (typeof text !== "string") throw refuse(`Only text can be tuned, and the setting "${key}" is ${preview(text)}.`);
    return text;
  };
  return Object.fromEntries(tune.map((key) => [key, textOf(key)]));
}

/** The tuned texts go to the rewriting model, and are stored whole. */
function refuseSecrets(start: Settings): void {
  const name = Object.keys(start).find((key) => holdsSecret({ [key]: start[key] as string }));
  if (name !== undefined)
    throw new RefusalError(
      `The setting "${name}" holds what looks like a credential, which would be sent to the rewriting model and stored. Put a placeholder such as {key} in its place, and fill that in where the text is used.`,
      { code: "bad-option", data: { name } },
    );
}

/** A plain evaluator's keys and kind show only once it has run, so the first trials check them again. */
function checkMetric(definition: Definition, metric: string): void {
  const keysOf = (evaluator: object): string[] => Object.keys(declarationOf(evaluator)?.metrics ?? {});
  const evaluators = Object.entries(definition.evaluators);
  const known = [
    ...evaluators.flatMap(([name, one]) =>
      (keysOf(one).length > 0 ? keysOf(one) : [""]).map((key) => metricName(name, key)),
    ),
    ...(definition.subject ? USAGE_METRICS.map((figure) => `usage.${figure}`) : []),
  ];
  const mayHaveKey = evaluators.some(([name, one]) => name === evaluatorOf(metric) && keysOf(one).length === 0);
  if (!known.includes(metric) && !mayHaveKey)
    throw new RefusalError(`"${definition.name}" has no metric "${metric}". ${suggest(metric, known)}`, {
      code: "unknown-metric",
      data: { name: metric },
    });
  const spec = declaredMetrics(definition)[metric];
  if (definition.subject && spec?.kind && spec.kind !== "passFail") refuseUnfitMetric(metric, spec);
}

function refuseIfChanged(
  { begun, folder }: Journal,
  { info = {} }: Definition,
  plan: OptimizationPlan,
  header: RunHeader,
): void {
  const options = (["variant", "tune", "metric", "budget", "seed"] as const)
    .filter((name) => String(plan[name]) !== String(begun.plan[name]))
    .map((name) => `"${name}" (${begun.plan[name]}, then ${plan[name]})`);
  // Only the trials name the files that were read while they ran.
  const sinceTrials = new RunStore(folder)
    .readable()
    .flatMap((run) =>
      changesSince(RunTable.read(new LogReader(run.path)), { ...run.header, info: header.info }, Object.keys(info)),
    );
  const changed = [...new Set([...options, ...differences(begun.run, header), ...sinceTrials])];
  if (changed.length === 0) return;
  throw new RefusalError(
    `Optimisation ${begun.id} can't be resumed: since it began there has been a change in ${changed.join(", and in ")}. Undo that, or leave out --resume to start afresh.`,
    { code: "cannot-resume", data: { id: begun.id } },
  );
}
