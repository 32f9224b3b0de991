// The verdict: the start against the winner, on samples that took no part in choosing it.

import { compareJudges } from "../analysis/compare/compare-kappa.ts";
import { conclude, testMetric, verdictFor } from "../analysis/compare/compare-metric.ts";
import { pairSamples } from "../analysis/compare/pairing.ts";
import { type MeasuredRun, metricNamed } from "../analysis/measured-run.ts";
import { listed, toRemarks } from "../analysis/remarks/wording.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import type { MetricComparison } from "../runlog/comparison.ts";
import type { Remark, RunSummary } from "../runlog/summary.ts";
import { ALPHA } from "../stats/interval.ts";
import { count } from "../values/text.ts";
import { CandidateRun, runJobs, type Shared, throwIfStopped } from "./candidate-runs.ts";
import { checkConstraints } from "./constraints.ts";
import type { Optimization, OptimizationPlan, Settings } from "./optimization.ts";

export interface Judged
  extends Pick<Optimization, "verdict" | "holdout" | "kind" | "brokenGates" | "runs" | "warnings"> {
  readonly summaries: readonly RunSummary[];
}

/** The start is the winner, so there is nothing to compare and the held-out samples stay unused. */
export const UNCHANGED: Judged = {
  verdict: "unchanged",
  holdout: { samples: 0, before: null, after: null, difference: 0, interval: null, pValue: null },
  brokenGates: [],
  warnings: [],
  summaries: [],
};

/** Throws if either run is invalid. A resume then runs only the trials that errored. */
export async function judgeOnHoldout(shared: Shared, settings: Settings): Promise<Judged> {
  const { start, split, header, plan, target } = shared.prepared;
  const runs = [
    new CandidateRun(shared, "start", start, split.heldOut, header.repeats),
    new CandidateRun(shared, "winner", settings, split.heldOut, header.repeats),
  ] as const;
  try {
    // In turns, so that a drift in the provider touches both alike.
    const jobs = split.heldOut.flatMap((sample) =>
      runs.flatMap((run) => run.jobsFor(sample).map((job) => [run, job] as const)),
    );
    await runJobs(shared, jobs);
  } finally {
    for (const run of runs) await run.rest();
  }
  throwIfStopped(shared.session);
  const summaries = [await runs[0].finish(runs[0].table), await runs[1].finish(runs[0].table)] as const;
  const [before, after] = [runs[0].measured, runs[1].measured];
  const gates = checkConstraints(target.definition, before, after);
  // A gate may have nothing to judge in a part of the dataset, which takes nothing from the comparison.
  const unjudged = [...gates.problems, ...checkConstraints(target.definition, before, before).problems];
  for (const summary of summaries) refuseInvalid(summary, unjudged);

  const { figures, verdict } = compareOn(plan, before, after);
  const { paired, pValue, difference, interval } = figures;
  return {
    verdict: verdict === "better" && gates.broken.length > 0 ? "breaks-gate" : verdict,
    holdout: { samples: paired, before: figures.before, after: figures.after, difference, interval, pValue },
    kind: plan.statistic === "mean" ? figures.kind : undefined,
    brokenGates: gates.broken,
    runs: { start: summaries[0].path, winner: summaries[1].path },
    warnings: toRemarks({
      "gates-still-fail":
        gates.stillFailing.length > 0 &&
        `On the held-out samples the winner fails ${listed(gates.stillFailing.map(({ description }) => `"${description}"`))}, as the start does.`,
      "gates-not-judged": gates.problems[0] && `On the held-out samples: ${gates.problems[0].message}`,
      "unpaired-samples":
        paired < split.heldOut.length &&
        `${count(split.heldOut.length - paired, "held-out sample")} had no score under the start or the winner, so the comparison leaves them out.`,
    }),
    summaries,
  };
}

function refuseInvalid({ variant, problems, path }: RunSummary, excused: readonly Remark[]): void {
  const problem = problems.find(({ code }) => !excused.some((other) => other.code === code));
  if (!problem) return;
  throw new PlumblineError(
    `The ${variant}'s run on the held-out samples is invalid, so there is no verdict. ${problem.message}`,
    {
      code: problem.code,
      data: { path },
    },
  );
}

function compareOn(
  { metric, statistic }: OptimizationPlan,
  before: MeasuredRun,
  after: MeasuredRun,
): { figures: MetricComparison; verdict: "better" | "worse" | "inconclusive" } {
  const pairing = pairSamples([before.table, after.table]);
  const [from, to] = [metricNamed(before, metric), metricNamed(after, metric)];
  let figures: MetricComparison | undefined;
  if (from && to && statistic === "kappa") {
    const judges = compareJudges(pairing, [from, to]);
    const isSignificant = (judges?.pValue ?? 1) < ALPHA;
    const verdict = isSignificant ? verdictFor(judges?.kappa?.difference ?? 0, "higher") : "inconclusive";
    figures = judges && { ...judges, ...judges.kappa, verdict };
  } else if (from && to) {
    const { figures: found, test } = testMetric(after, pairing, [from, to], "tested") ?? {};
    figures = found && test && { ...found, ...conclude(test, found.better, test.pValue, 1) };
  }
  if (!figures)
    throw new PlumblineError(
      `The held-out samples give no ${statistic} of ${metric} in both runs, so there is no verdict.`,
      {
        code: "no-figure",
      },
    );
  return { figures, verdict: figures.verdict === "changed" ? "inconclusive" : figures.verdict };
}
