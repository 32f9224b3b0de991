import type { Aggregate } from "./aggregate.ts";
import type { Gate } from "./gate.ts";
import type { MetricOptions } from "./metric.ts";
import type { Dataset, Sample } from "./sample.ts";
import type { Cleanup, SubjectContext, Trial } from "./trial.ts";

export interface SetupContext<Variant = unknown> {
  readonly variant: Variant;
  readonly signal: AbortSignal;
  /** Runs `cleanup` when the run ends, even on Ctrl-C. Last in, first out. */
  readonly defer: (cleanup: Cleanup) => void;
}

export interface TraceOptions {
  /** Where OTLP is received, on 127.0.0.1. With 0 a free port is taken, and `setup` is told which. */
  readonly port: number;
  /** How long a trial waits for its spans once the subject has answered. Default 10,000. */
  readonly waitMs?: number | undefined;
}

/** The options of `defineEvaluation` that take no part in inference. */
export interface EvaluationSettings {
  readonly name: string;
  /** How many times the subject is called on each sample. Default 1. */
  readonly repeats?: number;
  /** Metadata keys to report figures by. */
  readonly sliceBy?: readonly string[];
  /** The metadata key of samples that belong together, such as a document or a customer. Intervals and tests allow for it. */
  readonly clusterBy?: string;
  /** The share of samples, stable across runs, whose rows reports hide and whose figures form a slice. */
  readonly holdout?: number;
  /** Labels stored with each run, such as a build number. */
  readonly info?: Readonly<Record<string, unknown>>;
  /** The limit for one call of the subject or of an evaluator. Default 120,000. */
  readonly timeoutMs?: number;
  /** A fixed number of subject calls at once. By default the pace is found while running. */
  readonly concurrency?: number;
  /** How often to call the subject again after it throws a network error or a 5xx. Default 0. */
  readonly retries?: number;
  /** Whether model calls are recognised on the wire. Default true. */
  readonly capture?: boolean;
  /** The share of each metric's trials that may error. Default 0. */
  readonly maxErrorRate?: number;
  /** The share of a gated metric's trials that may be ignored. Default 0.5. */
  readonly maxIgnoredRate?: number;
}

/** An evaluation with its types erased, as the runner reads it. */
export interface Definition extends EvaluationSettings {
  readonly dataset: Dataset<Sample>;
  readonly subject?: (input: unknown, context: SubjectContext) => unknown;
  readonly variants?: Readonly<Record<string, unknown>>;
  readonly setup?: (context: SetupContext & { readonly otlpEndpoint?: string | undefined }) => unknown;
  readonly traces?: TraceOptions | undefined;
  readonly evaluators: Readonly<Record<string, (trial: Trial) => unknown>>;
  readonly metrics: Readonly<Record<string, MetricOptions>>;
  readonly aggregates: Readonly<Record<string, Aggregate>>;
  readonly gates: readonly Gate[];
  /** Set by `calibrationOf`. Labels for the evaluators that it left out are passed over. */
  readonly calibrates?: { readonly otherEvaluators: readonly string[] };
  /** One for each call in the chain. Their stacks tell the eval file, where the baseline lies, when no CLI says so. */
  readonly callSites: readonly Error[];
}

export const DEFAULT_VARIANT = "default";
export const DEFAULT_TIMEOUT_MS = 120_000;

export function variantNames({ variants }: Definition): string[] {
  return variants ? Object.keys(variants) : [DEFAULT_VARIANT];
}
