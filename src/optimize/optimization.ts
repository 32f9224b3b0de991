// What an optimisation plans, tries and finds. Plain data: it is stored, and the viewer's page reads it.

import type { MetricKind } from "../evaluation/metric.ts";
import type { Usage } from "../evaluation/usage.ts";
import type { Shift, TextDiff } from "../runlog/comparison.ts";
import type { GateResult, Remark } from "../runlog/summary.ts";

/** The tuned texts, by name. */
export type Settings = Readonly<Record<string, string>>;

/** What is known before any call. */
export interface OptimizationPlan {
  evaluation: string;
  /** The variant that the search starts from. */
  variant: string;
  tune: string[];
  metric: string;
  /** "kappa" when the samples are labelled outputs, so that an evaluator is being tuned. */
  statistic: "mean" | "kappa";
  budget: number;
  seed: string;
  searchSamples: number;
  heldOutSamples: number;
  /** The part of the budget that is kept for the held-out samples. */
  heldOutTrials: number;
  /** About the smallest gain in a pass rate that they would confirm four times in five, if a rerun flips a tenth of results. */
  detectable: number;
  /** How many earlier optimisations, of those stored here, have run these held-out samples. */
  earlierUses: number;
  warnings: Remark[];
}

/** The start against the winner, on the held-out samples. If the start is the winner, none is run. */
export interface HoldoutResult extends Shift {
  samples: number;
  /** Two-sided. The metric was named beforehand, so no correction applies. */
  pValue: number | null;
}

/** "unchanged": no candidate beat the start. "breaks-gate": the winner is better, at the cost of a gate. */
export type OptimizationVerdict = "better" | "worse" | "inconclusive" | "unchanged" | "breaks-gate";

export interface Optimization {
  id: string;
  /** Only "better" recommends the settings. */
  verdict: OptimizationVerdict;
  /** The best candidate. */
  settings: Settings;
  /** The JSON file that holds them. */
  settingsFile: string;
  diffs: TextDiff[];
  holdout: HoldoutResult;
  /** The kind of the metric. Left out with kappa. */
  kind?: MetricKind | undefined;
  /** The gates that the winner breaks on the held-out samples. */
  brokenGates: GateResult[];
  /** The logs of the two held-out runs. */
  runs?: { start: string; winner: string };
  /** Of the search and the held-out samples together. */
  trials: number;
  rewrites: number;
  usage: OptimizationUsage;
  plan: OptimizationPlan;
  warnings: Remark[];
}

export interface OptimizationUsage {
  subject: Usage;
  evaluators: Usage;
  simulator?: Usage;
  /** The rewriting model. */
  optimizer: Usage;
}

/** One call for new settings. The start is candidate 0, and each rewrite takes the next number. */
export interface Rewrite {
  candidate: number;
  parent: number;
  /** Missing if the model gave no usable reply. */
  settings?: Settings;
  rationale?: string;
  /** Why it was never run. */
  discarded?: Remark;
  usage?: Usage | undefined;
}

/** A candidate against the leader, on samples that it wasn't written from. */
export interface RaceOutcome {
  candidate: number;
  samples: number;
  improved: number;
  regressed: number;
  /** How many trials the search had run when the race ended. */
  trials: number;
  tookLead: boolean;
  /** Why it didn't take the lead although it won. */
  overruled?: string | undefined;
}

/** Where the search stood after a round. */
export interface ClimbPoint {
  round: number;
  trials: number;
  leader: number;
  /** The mean of each search sample's latest score. With labels, the share that agree with theirs. */
  score: number | null;
  isShare: boolean;
}
