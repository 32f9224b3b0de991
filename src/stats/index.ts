// The public `plumbline/stats`, described in docs/statistics.md. Inside the package, import each module directly,
// so that a run loads only the statistics it uses.
export { type Agreement, agreement, kappaChange } from "./agreement.ts";
export { type BootstrapOptions, bootstrap } from "./bootstrap.ts";
export { comparePaired, type PairedComparison, type PairedVerdict, verdictOf } from "./compare-paired.ts";
export { type CorrectedMean, correctedMean, type LabelledScores } from "./corrected-mean.ts";
export { type Description, describe, median, mode, percentile, stdDev, variance } from "./describe.ts";
export { holm } from "./holm.ts";
export type { Estimate, Interval, OpenInterval, Range } from "./interval.ts";
export { type MeanOptions, meanInterval } from "./mean-interval.ts";
export { passAll, passAny, type RepeatCounts } from "./pass-rates.ts";
export { percentileInterval } from "./percentile-interval.ts";
export { Race, type RaceOptions } from "./race.ts";
export { raterAgreement } from "./rater-agreement.ts";
export { detectableChange, samplesNeeded, samplesToRuleOut } from "./sample-size.ts";
export type { Level, Weighting } from "./scale.ts";
export { type Population, type SequentialOptions, SequentialTest, sequentialInterval } from "./sequential-test.ts";
export { mean, sum } from "./sum.ts";
