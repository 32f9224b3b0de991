import { formatNumber, formatPercent } from "../../runlog/format-figures.ts";
import type { MetricSummary, Remark, SliceSummary } from "../../runlog/summary.ts";
import { groupBy } from "../../values/group-by.ts";
import { clip, count } from "../../values/text.ts";
import type { MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { scoresOf } from "../scores.ts";
import type { WorseSlice } from "../worse-slices.ts";
import { redundantDimensions } from "./redundant-dimensions.ts";
import { listed, type MetricRemark, mergeRemarks } from "./wording.ts";

/** Fewer different inputs than this give one value throughout too easily by chance. */
const MIN_INPUTS_FOR_NO_SPREAD = 10;
const MAX_WORSE_SLICES = 3;

/** Warnings about what the metrics' own values show, and how they were measured. */
export function metricWarnings(run: MeasuredRun, summaries: Record<string, MetricSummary>): Remark[] {
  return [
    ...mergeRemarks(
      [...run.metrics.values()].flatMap(
        (metric) => uniformity(run, metric, summaries[metric.name] as MetricSummary) ?? [],
      ),
    ),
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

function uniformity(run: MeasuredRun, metric: Metric, summary: MetricSummary): MetricRemark | undefined {
  const { spec } = metric;
  const { scored, ignored, min, max } = summary;
  const remark = (code: string, say: MetricRemark["say"]): MetricRemark => ({ code, metric: metric.name, say });
  if (ignored > 0 && ignored === run.table.size) {
    return remark("all-ignored", (names, areSeveral) =>
      areSeveral
        ? `${names} ignored every trial, so they measure nothing. Give them what they need, or remove them.`
        : `${names} ignored every trial, so it measures nothing. Give it what it needs, or remove it.`,
    );
  }
  if (spec.kind !== "score" || min === null || min !== max) return undefined;
  if (run.clusters.groups(scoresOf(metric, run.table.rows())).means.length < MIN_INPUTS_FOR_NO_SPREAD) return undefined;
  const trials = count(scored, "trial");
  if (spec.judge) {
    if (spec.judge.pairwise || (spec.levels?.length === 2 && !spec.continuous)) return undefined;
    return remark(
      "judge-no-spread",
      (names) =>
        `The judge gave ${names} ${min} in all ${trials}, so it may not tell good from bad. Read its rationales, and try it on an output that you know is poor.`,
    );
  }
  // A score at an end of its range, or a count of faults that is always 0, is as plausible as a check that always passes.
  if (spec.range ? spec.range.includes(min) : min === 0 && spec.better === "lower") return undefined;
  const advice = spec.range ? "" : `; if ${min} is the best score, declare the metric's range`;
  return remark(
    "no-spread",
    (names, areSeveral) =>
      `${names} ${areSeveral ? "are" : "is"} ${min} in all ${trials}. Check that the output follows the input${advice}.`,
  );
}

/** One warning for the slices that are worse than the rest, one for the holdout if it is, and one for each key that slices nothing. */
export function sliceWarnings(
  slices: readonly SliceSummary[],
  worse: readonly WorseSlice[],
  metrics: Record<string, MetricSummary>,
  trials: number,
): Remark[] {
  const unused = slices.filter(({ slice, trials: size }) => size === trials && Object.values(slice)[0] === null);
  const bySlice = [...groupBy(worse, ({ slice }) => JSON.stringify(slice.slice)).values()];
  const isHoldout = ([{ slice }]: (typeof bySlice)[number]): boolean => slice.slice.holdout === true;
  const others = bySlice.filter((found) => !isHoldout(found)).slice(0, MAX_WORSE_SLICES);
  const filter = clip(JSON.stringify(others[0]?.[0].slice.slice ?? {}), 100);
  const sentences = others.map((found) => worseIn(found, metrics));
  const messages = [
    ...(others.length > 0
      ? [`${sentences.join(" ")} Read those trials, and guard them with a gate on slice(${filter}).`]
      : []),
    ...bySlice
      .filter(isHoldout)
      .map(
        (found) =>
          `${worseIn(found, metrics)} The feature may be tuned to the samples that you can see: add fresh ones.`,
      ),
  ];
  return [
    ...messages.map((message) => ({ code: "worse-slice", message })),
    ...unused.map(({ slice }) => ({
      code: "unknown-slice-key",
      message: `sliceBy names "${Object.keys(slice)[0]}", which no sample has in its metadata. Check its spelling.`,
    })),
  ];
}

/** The figures of the first metric on which one slice is worse, and the names of the others. */
function worseIn(
  [{ slice, metric, restMean }, ...more]: [WorseSlice, ...WorseSlice[]],
  metrics: Record<string, MetricSummary>,
): string {
  const [key, value] = Object.entries(slice.slice)[0] ?? [];
  const format = metrics[metric]?.kind === "passFail" ? formatPercent : formatNumber;
  const others =
    more.length > 0 ? ` So ${more.length > 1 ? "are" : "is"} ${listed(more.map((other) => other.metric))}.` : "";
  return `${metric} is significantly worse where ${key} is ${clip(String(value), 60)}: ${format(slice.metrics[metric]?.mean ?? null)} over ${count(slice.samples, "sample")}, against ${format(restMean)} for the rest.${others}`;
}
