import type { MetricSpec } from "./metric.ts";
import type { RecordedSample, Sample } from "./sample.ts";
import type { AnyTrial } from "./trial.ts";

const DECLARATION = Symbol.for("plumbline.declaration");

/** Looks at a dataset before any call is made. Each function returns what is wrong, if anything. */
export interface DatasetCheck {
  sample?(sample: Sample & Partial<RecordedSample>): string | undefined;
  end?(): string | undefined;
}

/** What a judge or a ready-made evaluator tells the runner about itself ahead of time. */
export interface Declaration {
  /** By key in the returned record; the key is "" for an evaluator that returns one measurement. */
  readonly metrics: Readonly<Record<string, MetricSpec>>;
  /** A ready-made evaluator's name and options. Its scores under another recipe aren't compared. */
  readonly recipe?: readonly [name: string, options: object];
  /** The model calls it makes for each trial, for `--dry-run`. They are paced by model, not by evaluator. */
  readonly calls?: number;
  /** Makes a fresh check for each run. */
  readonly checkDataset?: () => DatasetCheck;
  /** Exactly what the model would read for this trial, one text for each distinct request. */
  readonly prompts?: (trial: AnyTrial) => Promise<readonly string[]>;
}

export function declareEvaluator<F extends object>(evaluator: F, declaration: Declaration): F {
  return Object.defineProperty(evaluator, DECLARATION, { value: declaration, configurable: true });
}

export function declarationOf(evaluator: object): Declaration | undefined {
  return (evaluator as { [DECLARATION]?: Declaration })[DECLARATION];
}

/** "quality" and "relevance" make "quality.relevance". */
export function metricName(evaluator: string, key: string): string {
  return key === "" ? evaluator : `${evaluator}.${key}`;
}

/** Evaluator names hold no dot, so the first one ends the name. */
export function evaluatorOf(metric: string): string {
  const dot = metric.indexOf(".");
  return dot < 0 ? metric : metric.slice(0, dot);
}
