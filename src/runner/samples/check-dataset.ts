import { labelCheck } from "../../calibration/labels/label-check.ts";
import { type DatasetCheck, declarationOf } from "../../evaluation/declaration.ts";
import type { Definition } from "../../evaluation/definition.ts";
import { PlumblineError, RefusalError } from "../../evaluation/errors.ts";
import type { Prices } from "../../evaluation/prices.ts";
import { isPlainObject } from "../../values/json.ts";
import { clip, count } from "../../values/text.ts";
import { CheckedDataset } from "./checked-dataset.ts";
import { drawnSample } from "./drawn-sample.ts";
import { openDataset } from "./read-dataset.ts";
import { type AnySample, explicitId, sampleFields } from "./sample-fields.ts";
import { sliceKeyCheck } from "./slice-key-check.ts";
import { unfilledCheck } from "./unfilled-check.ts";

const SCREENFUL = 20;

export interface DatasetContext {
  readonly evalFile?: string | undefined;
  readonly prices?: Prices | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** Reads and checks every sample before any call is made. One refusal lists all the bad rows, up to a screenful. */
export async function checkDataset(
  definition: Definition,
  { evalFile, prices, signal }: DatasetContext,
): Promise<CheckedDataset> {
  const reader = await openDataset(definition.dataset, definition.name, evalFile);
  const checks = [...evaluatorChecks(definition), unfilledCheck(definition)];
  const sliceKeys = sliceKeyCheck(definition);
  const dataset = new CheckedDataset();
  const positionOfId = new Map<string, number>();
  const problems = new RowProblems();
  const checkLabels = labelCheck(definition);

  const accept = (row: AnySample, position: number): void => {
    const sample = row?.drawn && !definition.subject ? drawnSample(row, reader.path) : row;
    const fields = sampleFields(sample, !definition.subject, prices);
    if (fields.labels) fields.labels = checkLabels(fields.labels);
    const id = explicitId(sample);
    if (id !== undefined) {
      const earlier = positionOfId.get(id);
      if (earlier !== undefined)
        throw new Error(`repeats the id "${id}" of ${reader.place(earlier)}. Give each sample its own id, or none`);
      positionOfId.set(id, position);
    }
    for (const check of checks) {
      const problem = check.sample?.(sample);
      if (problem) throw new Error(problem);
    }
    sliceKeys.sample(fields);
    dataset.add(fields, id);
  };

  try {
    await reader.read((row) => {
      if (signal?.aborted)
        throw new RefusalError("Interrupted while the dataset was being checked. Nothing was run.", {
          code: "interrupted",
        });
      try {
        if ("problem" in row) problems.add(reader.place(row.position), row.problem);
        else accept(row.sample as AnySample, row.position);
      } catch (error) {
        // A full disk is no fault of the row.
        if (PlumblineError.is(error) && error.cause) throw error;
        problems.add(reader.place(row.position), (error as Error).message);
      }
    });
    problems.refuse(definition.name);
    dataset.seal();
    const problem = wholeDatasetProblem(dataset, positionOfId.size, [...checks, sliceKeys]);
    if (problem)
      throw new RefusalError(`The dataset of "${definition.name}" can't be used: ${problem}`, { code: "bad-dataset" });
    return dataset;
  } catch (error) {
    dataset.close();
    throw error;
  }
}

/** A variant may be a judge, or hold one, which an evaluator then calls. */
function evaluatorChecks({ evaluators, variants = {} }: Definition): DatasetCheck[] {
  const settings = Object.values(variants).flatMap((variant) =>
    isPlainObject(variant) ? Object.values(variant) : [variant],
  );
  const functions = new Set([
    ...Object.values(evaluators),
    ...settings.filter((setting) => typeof setting === "function"),
  ]);
  return [...functions].flatMap((evaluator) => declarationOf(evaluator)?.checkDataset?.() ?? []);
}

function wholeDatasetProblem(
  dataset: CheckedDataset,
  explicitIds: number,
  checks: readonly DatasetCheck[],
): string | undefined {
  if (dataset.size === 0)
    return "it is empty, so there is nothing to measure. Add samples, or check the filter that made it.";
  const twice = explicitIds > 0 && explicitIds < dataset.size && repeatedId(dataset);
  if (twice)
    return `the id "${twice}" is written on one sample, and is the hash of another's input. Remove the copy, or give both ids.`;
  return checks.map((check) => check.end?.()).find(Boolean);
}

function repeatedId(dataset: CheckedDataset): string | undefined {
  const seen = new Set<string>();
  for (let index = 0; index < dataset.size; index++)
    if (seen.add(dataset.idAt(index)).size <= index) return dataset.idAt(index);
  return undefined;
}

class RowProblems {
  readonly #shown: string[] = [];
  #total = 0;
  #last = "";

  add(place: string, problem: string): void {
    if (++this.#total > SCREENFUL) return;
    this.#shown.push(`  ${place}: ${problem === this.#last && problem.length > 100 ? "the same" : clip(problem, 600)}`);
    this.#last = problem;
  }

  refuse(evaluation: string): void {
    if (this.#total === 0) return;
    const more = this.#total > SCREENFUL ? [`  … and ${count(this.#total - SCREENFUL, "more", "more")}`] : [];
    const heading = `The dataset of "${evaluation}" has ${count(this.#total, "bad row")}, so nothing was run:`;
    throw new RefusalError([heading, ...this.#shown, ...more].join("\n"), { code: "bad-dataset" });
  }
}
