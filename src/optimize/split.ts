// Which samples the search may see, and which give the verdict.

import { isRated } from "../calibration/labels/ratings.ts";
import type { Definition } from "../evaluation/definition.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { Labels } from "../evaluation/sample.ts";
import type { CheckedDataset } from "../runner/samples/checked-dataset.ts";
import { isHeldOut } from "../runner/samples/checked-sample.ts";
import { clustersOf } from "../runner/samples/draw-order.ts";
import { comparePaired } from "../stats/compare-paired.ts";
import { shuffle } from "../stats/random.ts";
import { detectableChange } from "../stats/sample-size.ts";
import { formatCount } from "../values/format-count.ts";
import { count } from "../values/text.ts";
import { BATCH } from "./search.ts";

export const DEFAULT_HOLDOUT = 1 / 3;
/** Past this many held-out samples, only as many are run as `HELD_OUT_SHARE_OF_BUDGET` pays for. */
const AMPLE_HELD_OUT = 200;
const HELD_OUT_SHARE_OF_BUDGET = 0.4;
/** Enough to find failures, screen one rewrite and race it. */
const MIN_SEARCH_TRIALS = 5 * BATCH;
/** How noisy results are can't be known before any call. */
const ASSUMED_FLIP_RATE = 0.1;

/** Samples are given by their place in the dataset. */
export interface Split {
  readonly search: readonly number[];
  readonly heldOut: readonly number[];
  /** The hashes of their distinct inputs. Unlike ids, those stay the same when samples are renamed. */
  readonly heldOutInputs: readonly string[];
  readonly heldOutTrials: number;
  readonly detectable: number;
}

export function labelOf(dataset: CheckedDataset, index: number, metric: string): Labels[string] | undefined {
  const { labels = {} } = JSON.parse(dataset.at(index).text) as { labels?: Labels };
  return Object.hasOwn(labels, metric) ? labels[metric] : undefined;
}

/** Refuses a dataset or a budget that is too small to show anything. `definition` must have a `holdout`. */
export function splitDataset(
  definition: Definition,
  dataset: CheckedDataset,
  { metric, budget, seed }: { metric: string; budget: number; seed: string },
): Split {
  const { name, subject, clusterBy, repeats = 1 } = definition;
  const all = Array.from({ length: dataset.size }, (_, index) => index);
  const usable = subject ? all : all.filter((index) => isRated(labelOf(dataset, index, metric)));
  if (usable.length === 0) {
    throw new RefusalError(
      `"${name}" has no subject, so only an evaluator can be tuned, against labels. No sample has one for ${metric}. Rate some with "plumbline label".`,
      { code: "no-labels" },
    );
  }
  const reserved = new Set(usable.filter((index) => isHeldOut(dataset.at(index), definition)));
  const trialsPerSample = 2 * repeats;
  const affordable = Math.max(AMPLE_HELD_OUT, Math.floor((budget * HELD_OUT_SHARE_OF_BUDGET) / trialsPerSample));
  const heldOut = stableSubset([...reserved], affordable, dataset);
  // The search can't visit more samples than it has trials.
  const search = shuffle(
    usable.filter((index) => !reserved.has(index)),
    seed,
  ).slice(0, Math.max(budget, BATCH));

  const heldOutInputs = [...new Set(heldOut.map((index) => dataset.at(index).inputHash))];
  const inputs = heldOutInputs.length;
  const independent = Math.min(inputs, clusterBy ? clustersOf(heldOut, dataset, clusterBy).length : inputs);
  const detectable = detectableGain(independent);
  if (detectable >= 1 || search.length < BATCH) {
    const clusters = independent < heldOut.length ? ` (${formatCount(independent)} of them independent)` : "";
    throw new RefusalError(
      `"${name}" has too few ${subject ? "" : "labelled "}samples to optimise on: ${formatCount(heldOut.length)} held out${clusters}, and ${formatCount(search.length)} for the search. No gain could be shown. It takes about 30 in all, and 300 to confirm a gain of 15 points.`,
      { code: "too-few-samples", data: { heldOut: heldOut.length, search: search.length } },
    );
  }
  const heldOutTrials = heldOut.length * trialsPerSample;
  const minBudget = heldOutTrials + MIN_SEARCH_TRIALS;
  if (budget < minBudget) {
    throw new RefusalError(
      `A budget of ${count(budget, "trial")} is too small. Running the start and the winner on ${count(heldOut.length, "held-out sample")} takes ${formatCount(heldOutTrials)}, and trying one rewrite about ${MIN_SEARCH_TRIALS}. Give it at least ${formatCount(minBudget)}; ${formatCount(heldOutTrials + 500)} would try about 20.`,
      { code: "budget-too-small", data: { budget, minBudget } },
    );
  }
  return { search, heldOut, heldOutInputs, heldOutTrials, detectable };
}

/** Chosen by input, so that neither the seed nor the samples' ids and order pick them. */
function stableSubset(indexes: readonly number[], size: number, dataset: CheckedDataset): number[] {
  return indexes
    .map((index) => ({ index, hash: dataset.at(index).inputHash }))
    .sort((a, b) => Number(a.hash > b.hash) - Number(a.hash < b.hash))
    .slice(0, size)
    .map(({ index }) => index)
    .sort((a, b) => a - b);
}

/** What a comparison would report of a pass/fail metric that had only flipped by chance. 1 if nothing could be detected. */
function detectableGain(samples: number): number {
  const flips = Math.max(1, Math.round((samples * ASSUMED_FLIP_RATE) / 2));
  const passing = (from: number) => Array.from({ length: samples }, (_, at) => Number(at >= from && at < from + flips));
  const comparison = comparePaired(passing(0), passing(flips), { range: [0, 1] });
  return (comparison && detectableChange(comparison)) ?? 1;
}
