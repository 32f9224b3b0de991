// What a comparison shows of the samples that got worse.

import type { MetricComparison, RegressedTrial, Regressions } from "../../runlog/comparison.ts";
import { type MovedSample, type MovedSamples, movedSamples } from "../compare/moved-samples.ts";
import { excerpt, fromWhereTheyPart, MAX_EXCERPT_LENGTH, shorten } from "../excerpt.ts";
import { type MeasuredRun, metricNamed } from "../measured-run.ts";
import { describeTrial, errorReason, scoreText } from "./describe-trial.ts";
import { Failures } from "./failures.ts";
import { groupFailures } from "./group-failures.ts";

const MAX_EXAMPLES = 5;
const MAX_SAMPLES_READ = 2000;
/** Two outputs are searched this far for where they part. */
const MAX_COMPARED_LENGTH = 100_000;

type Pair = readonly [before: MeasuredRun, after: MeasuredRun];
type Figures = Readonly<Record<string, MetricComparison>>;

/**
 * The samples that got worse on a metric with a direction. Timings differ in any two runs, so usage counts only where
 * it is significantly worse.
 */
export function regressedSamples(runs: Pair, metrics: Figures): MovedSamples {
  const counted = Object.entries(metrics).filter(
    ([name, { better, regressed, verdict }]) =>
      better && regressed > 0 && (!runs[1].usage.has(name) || verdict === "worse"),
  );
  return movedSamples(runs, Object.fromEntries(counted), "regressed");
}

/** Undefined when no sample regressed. Where some metric is significantly worse, its samples come first. */
export function describeRegressions(runs: Pair, metrics: Figures): Regressions | undefined {
  if (!Object.values(metrics).some(({ regressed }) => regressed > 0)) return undefined;
  const { total, heldOut, page } = regressedSamples(runs, metrics);
  if (total + heldOut === 0) return undefined;
  const samples = page(0, MAX_SAMPLES_READ);
  const gated = new Set(runs[1].table.header.gates.map(({ metric }) => metric));
  const weightOf = (name: string): number => 2 * Number(metrics[name]?.verdict === "worse") + Number(gated.has(name));
  const weight = (sample: MovedSample): number => Math.max(...sample.metrics.map(weightOf));
  const chosen = oneOfEachKindFirst(runs[1], samples).sort((a, b) => weight(b) - weight(a));
  const commonOutput = commonOutputOf(runs[1], samples);
  return {
    count: total + heldOut,
    heldOut,
    examples: chosen.slice(0, MAX_EXAMPLES).map((sample) => describeRegression(runs, sample)),
    ...(commonOutput && { commonOutput }),
  };
}

function oneOfEachKindFirst(run: MeasuredRun, samples: readonly MovedSample[]): MovedSample[] {
  const failures = new Failures(run);
  const byRow = new Map(samples.map((sample) => [sample.after.row, sample]));
  const failed = Uint32Array.from(byRow.keys()).filter((row) => failures.has(row));
  const firsts = groupFailures(run, failures, failed).flatMap(({ rows }) => byRow.get(rows[0] as number) ?? []);
  return [...new Set([...firsts, ...samples])];
}

/** The output that at least half of them now give, if there is one. */
function commonOutputOf({ table }: MeasuredRun, samples: readonly MovedSample[]): Regressions["commonOutput"] {
  const counts = new Map<string, number>();
  for (const { output } of table.records(samples.map(({ after }) => after.row))) {
    if (output === undefined) continue;
    const json = JSON.stringify(output);
    counts.set(json, (counts.get(json) ?? 0) + 1);
  }
  const [json, count] = [...counts].reduce((most, entry) => (entry[1] > most[1] ? entry : most), ["", 0]);
  if (count < 3 || count < samples.length / 2) return undefined;
  return { text: excerpt(table.log.blobs, JSON.parse(json)), count, read: samples.length };
}

function describeRegression([before, after]: Pair, sample: MovedSample): RegressedTrial {
  const trial = describeTrial(
    after,
    sample.after.row,
    sample.metrics.flatMap((name) => metricNamed(after, name) ?? []),
  );
  const [was, is] = [outputOf(before, sample.before.row), outputOf(after, sample.after.row)];
  const [from, to] = fromWhereTheyPart(was, trial.output === undefined ? undefined : is, MAX_EXCERPT_LENGTH);
  const { value } = sample.before;
  const isScore = metricNamed(after, sample.metrics[0] ?? "")?.spec.kind === "score" && typeof value === "number";
  const reasons = trial.reasons.map((reason) =>
    isScore && !reason.errored && reason.metric === sample.metrics[0]
      ? { ...reason, text: `was ${scoreText(sample.metrics[0] as string, value)}, and now ${reason.text}` }
      : reason,
  );
  return { ...trial, ...(from !== undefined && { before: from }), ...(to !== undefined && { output: to }), reasons };
}

function outputOf({ table }: MeasuredRun, row: number): string | undefined {
  const [record] = table.records([row]);
  if (record?.error) return `errored: ${errorReason(record.error).text}`;
  return record?.output === undefined ? undefined : shorten(table.log.blobs.value(record.output), MAX_COMPARED_LENGTH);
}
