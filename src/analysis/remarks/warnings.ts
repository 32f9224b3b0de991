import type { MetricSummary, Remark, SliceSummary } from "../../runlog/summary.ts";
import { clip, count } from "../../values/text.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { scoresOf } from "../scores.ts";
import type { WorseSlice } from "../worse-slices.ts";
import { redundantDimensions } from "./redundant-dimensions.ts";

/** Fewer different inputs than this give one value throughout too easily by chance. */
const EVIDENCE_OF_NO_SPREAD = 10;
const WORSE_SLICES_SHOWN = 3;

/** Warnings about what the metrics' own values show, and how they were measured. */
export function metricWarnings(run: MeasuredRun, summaries: Record<string, MetricSummary>): Remark[] {
  return [
    ...[...run.metrics.values()].flatMap((metric) => uniformity(run, metric, summaries[metric.name] as MetricSummary)),
    ...redundantDimensions(run, summaries),
    ...droppedSettings(run),
  ];
}

function droppedSettings({ table }: MeasuredRun): Remark[] {
  const callers = { "the subject's": table.usage.subject, "an evaluator's": table.usage.evaluators };
  return Object.entries(callers).flatMap(([whose, usage]) => {
    const names = usage.total().droppedSettings?.join(", ");
    const message = `The provider of ${whose} model didn't apply ${names}, so the calls ran without. Remove what the model doesn't support, or use another model.`;
    return names ? [{ code: "dropped-setting", message }] : [];
  });
}

function uniformity(run: MeasuredRun, metric: Metric, summary: MetricSummary): Remark[] {
  const { name, spec } = metric;
  const { scored, ignored, min, max } = summary;
  if (ignored > 0 && ignored === run.table.size) {
    const message = `${name} ignored every trial, so it measures nothing. Give it what it needs, or remove it.`;
    return [{ code: "all-ignored", message }];
  }
  if (spec.kind !== "score" || min === null || min !== max) return [];
  if (run.clusters.groups(scoresOf(metric, run.table.rows())).means.length < EVIDENCE_OF_NO_SPREAD) return [];
  const trials = count(scored, "trial");
  if (spec.judge) {
    if (spec.judge.pairwise || (spec.levels?.length === 2 && !spec.continuous)) return [];
    const message = `The judge gave ${name} ${min} in all ${trials}, so it may not tell good from bad. Read its rationales, and try it on an output that you know is poor.`;
    return [{ code: "judge-no-spread", message }];
  }
  // A score at an end of its range, or a count of faults that is always 0, is as plausible as a check that always passes.
  if (spec.range ? spec.range.includes(min) : min === 0 && spec.better === "lower") return [];
  const advice = spec.range ? "" : `; if ${min} is the best score, declare the metric's range`;
  const message = `${name} is ${min} in all ${trials}. Check that the output follows the input${advice}.`;
  return [{ code: "no-spread", message }];
}

/** Warnings about slices that are worse than the rest, and about keys that slice nothing. */
export function sliceWarnings(slices: readonly SliceSummary[], worse: readonly WorseSlice[], trials: number): Remark[] {
  const unused = slices.filter(({ slice, trials: size }) => size === trials && Object.values(slice)[0] === null);
  return [
    ...worse.slice(0, WORSE_SLICES_SHOWN).map(worseSlice),
    ...unused.map(({ slice }) => ({
      code: "unknown-slice-key",
      message: `sliceBy names "${Object.keys(slice)[0]}", which no sample has in its metadata. Check its spelling.`,
    })),
  ];
}

function worseSlice({ slice, metric, restMean }: WorseSlice): Remark {
  const [key, value] = Object.entries(slice.slice)[0] ?? [];
  const figures = [slice.metrics[metric]?.mean as number, restMean].map((figure) => Number(figure.toPrecision(3)));
  const advice =
    key === "holdout" && value === true
      ? "The feature may be tuned to the samples that you can see: add fresh ones."
      : `Read those trials, and guard them with a gate on slice(${clip(JSON.stringify(slice.slice), 100)}).`;
  return {
    code: "worse-slice",
    message: `${metric} is significantly worse where ${key} is ${clip(String(value), 60)}: ${figures[0]} over ${count(slice.samples, "sample")}, against ${figures[1]} for the rest. ${advice}`,
  };
}
