import type { ThresholdGate } from "../../evaluation/gate.ts";
import type { Range } from "../../evaluation/metric.ts";
import { clamp } from "../../stats/interval.ts";
import { mean, sum } from "../../stats/sum.ts";
import { count, suggest } from "../../values/text.ts";
import { effectiveSamples, estimateMean, type MeasuredRun } from "../measured-run.ts";
import type { Metric } from "../metric.ts";
import { errorsDetail } from "../remarks/wording.ts";
import { countTries } from "../repeats.ts";
import type { Rows } from "../run-table.ts";
import { type Scores, scoresOf } from "../scores.ts";
import { withinNoise } from "./doubts.ts";
import { againstThreshold, type GatedEstimate, gatedFigure, type Judgement, type Unjudged } from "./judgement.ts";
import { percentileOf, whyNeverPasses } from "./samples-to-pass.ts";
import { statisticOf } from "./statistic.ts";
import { unrangedBound } from "./unranged-bound.ts";

/** Gives the value that stands in for the nth error. */
type StandIn = (nth: number) => number;

/** The place of no category, not even of one that never occurred, whose place is -1. */
const ANOTHER_CATEGORY = -2;

/** Judges a gate on an aggregate of a metric, with each error counted against the gate where the range allows. */
export function judgeMetricGate(run: MeasuredRun, gate: ThresholdGate, metric: Metric, rows: Rows): Judgement {
  const refusal = wrongKind(gate, metric);
  if (refusal) return refusal;
  const scores = scoresOf(metric, rows);
  const standIns = scores.errored > 0 ? worstStandIns(gate, metric, scores) : [];
  const cases = standIns.length > 0 ? standIns.map((standIn) => scoresOf(metric, rows, standIn)) : [scores];
  const samples = effectiveSamples(run, cases[0] as Scores);
  const unranged = metric.spec.range ? undefined : unrangedBound(run, gate, scores, samples);
  const estimates = cases.map((some) =>
    unranged ? estimateMean(run, some, unranged.range) : statisticOf(run, metric, gate, some),
  );
  const figures = estimates.map((estimate) => gatedFigure(gate, estimate));
  const never = whyNeverPasses(gate, metric.spec, samples);
  if (!figures.every((value) => Number.isFinite(value)))
    return {
      code: "no-figure",
      reason: never && percentileOf(gate) !== undefined ? `it ${never}.` : whyNoFigure(run, gate, cases[0] as Scores),
    };
  const worst = (gate.kind === "atLeast" ? Math.min : Math.max)(...(figures as number[]));
  const { passed } = againstThreshold(gate, worst);
  const isShare = metric.spec.kind !== "score";
  const details = [
    !passed && never,
    scores.errored === 0 && withinNoise(gate, estimates[figures.indexOf(worst)] as GatedEstimate, passed, isShare),
    unranged?.detail(passed),
    gate.statistic !== "scored" && errorsDetail(scores.errored, standIns.length > 0),
    unseenCategory(gate, metric),
  ];
  return againstThreshold(gate, worst, details.filter(Boolean).join("; "));
}

function wrongKind({ statistic }: ThresholdGate, { name, spec }: Metric): Unjudged | undefined {
  const refuse = (reason: string): Unjudged => ({ code: "wrong-kind", reason: `${name} ${reason}` });
  if (statistic === "scored") return undefined;
  if (spec.kind === "category")
    return statistic === "share" ? undefined : refuse(`is a category, which has no ${statistic}. Gate on share(name).`);
  if (statistic === "share") return refuse("is a number, and share(name) is for categories. Gate on its mean.");
  if ((statistic === "passAll" || statistic === "passAny") && spec.kind !== "passFail")
    return refuse(`is a score, and ${statistic} is for pass/fail. Have its evaluator return a boolean.`);
  return undefined;
}

/** The ways of counting the errors among which the worst for the gate is found. None if they can't be bounded. */
function worstStandIns({ statistic, argument }: ThresholdGate, metric: Metric, scores: Scores): StandIn[] {
  const { range } = metric.spec;
  if (statistic === "share") return [() => metric.categories.indexOf(argument as string), () => ANOTHER_CATEGORY];
  if (statistic === "scored" || !range) return [];
  const ends = range.map((end) => () => end);
  return statistic === "stdDev" || statistic === "variance" ? [...ends, ...spreadStandIns(scores, range)] : ends;
}

/** Spread is least with the errors at the mean, and greatest with them split between the ends so as to centre it. */
function spreadStandIns({ values, errored }: Scores, [min, max]: Range): StandIn[] {
  const centre = mean(values) as number;
  const centredSum = ((values.length + errored) * (min + max)) / 2;
  const atMax = clamp(Math.round((centredSum - sum(values) - errored * min) / (max - min)), [0, errored]);
  return [() => centre, (nth) => (nth < atMax ? max : min)];
}

/** A category that never occurs may be good news, or a misspelling that passes every `atMost`. */
function unseenCategory({ statistic, argument }: ThresholdGate, { categories }: Metric): string | undefined {
  if (statistic !== "share" || categories.includes(argument as string)) return undefined;
  const hint = suggest(argument as string, [...categories].sort());
  return `no trial was "${argument}"${hint.startsWith("Did you mean") ? `. ${hint}` : ""}`;
}

function whyNoFigure(run: MeasuredRun, { statistic, argument }: ThresholdGate, scores: Scores): string {
  if (statistic === "passAll" || statistic === "passAny") {
    const short = countTries(run, scores).trials.filter((trials) => trials < (argument as number));
    const remedy = run.table.header.recorded ? "Record more rows for each input" : "Raise repeats";
    return `${count(short.length, "sample has", "samples have")} fewer than ${argument} scored repeats. ${remedy}, or lower k.`;
  }
  if (statistic === "mean")
    return "its values show no spread and it has no range, so it has no interval. Declare a range in .metrics(), or gate on the mean itself.";
  return scores.values.length < 2 ? "spread needs at least 2 scored trials." : "the figure is too large for a number.";
}
