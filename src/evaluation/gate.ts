export type SliceValue = string | number | boolean | null;
/** Metadata values that a trial must all have. `{ holdout: true }` picks the held-out samples. */
export type SliceFilter = Readonly<Record<string, SliceValue>>;

export const USAGE_METRICS = ["durationMs", "tokens", "cost"] as const;
export const PLAIN_STATISTICS = [
  "mean",
  "median",
  "mode",
  "min",
  "max",
  "stdDev",
  "variance",
  "sum",
  "scored",
  "kappa",
  "linearKappa",
  "quadraticKappa",
] as const;
export const CALLED_STATISTICS = ["percentile", "passAll", "passAny", "share"] as const;

/** `value` is a custom aggregate's own figure. */
export type Statistic = (typeof PLAIN_STATISTICS)[number] | (typeof CALLED_STATISTICS)[number] | "value";

interface GateTarget {
  /** `count`, `quality.relevance`, `usage.cost` or `aggregates.f1`. */
  readonly metric: string;
  readonly slice?: SliceFilter;
}

export interface ThresholdGate extends GateTarget {
  readonly kind: "atLeast" | "atMost";
  readonly statistic: Statistic;
  /** The p of `percentile(p)` (0 to 100), the k of `passAll(k)`, or the name in `share(name)`. */
  readonly argument?: number | string;
  /** Judge an end of the 95% interval, not the estimate. */
  readonly bound?: "lower" | "upper";
  readonly threshold: number;
}

export type RegressionGate = GateTarget &
  ({ readonly kind: "noSignificantRegression" } | { readonly kind: "regressionAtMost"; readonly margin: number });

/** A condition on an aggregate. Plain data: it is stored in the run log. */
export type Gate = ThresholdGate | RegressionGate;

/** The keys that a run is sliced by, for its reports or for a gate. One may come twice. */
export function sliceKeysOf(sliceBy: readonly string[] | undefined, gates: readonly Gate[]): string[] {
  return [...(sliceBy ?? []), ...gates.flatMap(({ slice = {} }) => Object.keys(slice))];
}

/** The metadata keys that make a run's slices and clusters. */
export function groupKeysOf(run: {
  readonly sliceBy?: readonly string[] | undefined;
  readonly clusterBy?: string | undefined;
  readonly gates: readonly Gate[];
}): string[] {
  return [...sliceKeysOf(run.sliceBy, run.gates), ...(run.clusterBy === undefined ? [] : [run.clusterBy])];
}

export function isThresholdGate(gate: Gate): gate is ThresholdGate {
  return gate.kind === "atLeast" || gate.kind === "atMost";
}

/** A gate on a plain figure is a claim about the dataset. One on a bound or a regression is about inputs like its own. */
export function isAboutDataset(gate: Gate): boolean {
  return isThresholdGate(gate) && !gate.bound;
}

/** "quality.relevance mean (lower bound) ≥ 3" */
export function describeGate(gate: Gate): string {
  const filters = Object.entries(gate.slice ?? {}).map(([key, value]) => `${key}=${value}`);
  const target = filters.length > 0 ? `${gate.metric} [${filters.join(", ")}]` : gate.metric;
  if (gate.kind === "noSignificantRegression") return `${target} has no significant regression`;
  if (gate.kind === "regressionAtMost") return `${target} regresses by at most ${gate.margin}`;
  const statistic =
    gate.statistic === "value" ? "" : ` ${gate.statistic}${gate.argument === undefined ? "" : `(${gate.argument})`}`;
  return `${target}${statistic}${gate.bound ? ` (${gate.bound} bound)` : ""} ${gate.kind === "atLeast" ? "≥" : "≤"} ${gate.threshold}`;
}
