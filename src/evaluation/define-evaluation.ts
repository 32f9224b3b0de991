import { mapEntries } from "../values/json.ts";
import type { AggregatedTrial, AggregateResult } from "./aggregate.ts";
import { checkAdditions, checkGate, checkMetricOptions, checkSettings, checkVariants } from "./check-definition.ts";
import type { Definition, EvaluationSettings, SetupContext, TraceOptions } from "./definition.ts";
import type { Gate } from "./gate.ts";
import { buildGates } from "./gate-builder.ts";
import type { GateHandles, MetricName, MetricValues } from "./gate-handles.ts";
import type { Readings } from "./measurement.ts";
import type { MetricOptions } from "./metric.ts";
import type { Dataset, Sample, Untyped } from "./sample.ts";
import type { SubjectContext, Trial } from "./trial.ts";

/** A string key, so that an evaluation made by another copy of the package is still recognised. */
const DEFINITION = "~definition";

export type TrialParts = Readonly<Record<"input" | "output" | "expected" | "metadata", unknown>>;
type None = Record<never, never>;
type Unused<Name, Taken> = Name extends keyof Taken | "aggregates" | "usage" ? "this name is taken" : unknown;

/** An evaluation of any type. */
export interface AnyEvaluation {
  readonly name: string;
  readonly [DEFINITION]: Definition;
}

/** Each method returns a new evaluation, so a base can be shared. */
export interface Evaluation<
  T extends TrialParts = Trial,
  VariantName extends string = string,
  Results = None,
  Aggregates = None,
> extends AnyEvaluation {
  /** Replaces the variants, with settings of the same type. */
  variants<Name extends string>(
    all: Readonly<Record<Name, T extends { readonly variant: infer Settings } ? Settings : unknown>>,
  ): Evaluation<T, Name, Results, Aggregates>;

  /** Adds evaluators. Each key names a metric; an evaluator that returns a record makes `key.child` metrics. */
  evaluators<Added>(
    all: {
      [Name in keyof Added]: ((trial: T) => Added[Name] & (Readings | Promise<Readings>)) & Unused<Name, Results>;
    },
  ): Evaluation<T, VariantName, Results & Added, Aggregates>;

  /** Declares a metric's direction, range or heading. Options under an evaluator's name apply to all its metrics. */
  metrics(
    options: { readonly [Name in MetricName<Results> | keyof Results]?: MetricOptions },
  ): Evaluation<T, VariantName, Results, Aggregates>;

  /** Adds figures computed over whole trials, gated under `m.aggregates`. */
  aggregates<Added>(
    all: {
      [Name in keyof Added]: ((
        trials: readonly AggregatedTrial<
          T["input"],
          T["output"],
          T["expected"],
          T["metadata"],
          MetricValues<Results>
        >[],
      ) => Added[Name] & AggregateResult) &
        Unused<Name, Aggregates>;
    },
  ): Evaluation<T, VariantName, Results, Aggregates & Added>;

  /** Adds the conditions that decide pass or fail. */
  gates(
    describe: (m: GateHandles<Results, Aggregates>) => readonly Gate[],
  ): Evaluation<T, VariantName, Results, Aggregates>;
}

interface Options<S, Variants, Fixture, Traces> extends EvaluationSettings {
  readonly dataset: Dataset<S>;
  /** Settings to run under, by name. Each later variant is compared with the first. */
  readonly variants?: Variants;
  /** Makes the run's fixture. A fixture with `Symbol.dispose` or `Symbol.asyncDispose` is disposed of at the end. */
  readonly setup?: (context: SetupContext<Settings<Variants>> & IfTraced<Traces, TracedSetup>) => Fixture;
  /** Receives OpenTelemetry traces, so that a service in another process gets transcripts, cost and trajectories. */
  readonly traces?: Traces;
}

interface TracedSetup {
  /** Where the service must export to, as `OTEL_EXPORTER_OTLP_ENDPOINT` takes it. */
  readonly otlpEndpoint: string;
}

interface TracedAttempt {
  /** Send it to the service as the header of this name. */
  readonly traceparent: string;
}

/** While a generic subject, such as `conversation(…)`, is being typed, what the compiler hasn't yet inferred is `never`. */
type Given<Option, Otherwise = Untyped> = [Option] extends [never] ? Otherwise : Option;
type IfTraced<Traces, Added> = [Given<Traces, undefined>] extends [TraceOptions] ? Added : unknown;

type Settings<Variants> = [keyof Variants] extends [never] ? undefined : Variants[keyof Variants];
type VariantNames<Variants> = [keyof Variants] extends [never] ? "default" : `${keyof Variants & (string | number)}`;

/**
 * Starts an evaluation: a dataset, and the subject to run on it.
 *
 * @example
 * export default defineEvaluation({ name: "sums", dataset: [{ input: "1+1", expected: 2 }], subject: solve })
 *   .evaluators({ correct: ({ output, expected }) => output === expected })
 *   .gates((m) => [m.correct.mean.atLeast(0.9)]);
 */
export function defineEvaluation<
  S extends Sample,
  Output = RecordedOutput<S>,
  Variants extends object = object,
  Fixture = undefined,
  Traces extends TraceOptions | undefined = undefined,
>(
  options: Options<S, Variants, Fixture, Traces> & {
    /** The feature under test. Leave it out to evaluate recorded samples. */
    readonly subject?: (
      input: S["input"],
      context: SubjectContext<S, Given<Settings<Variants>>, Given<Awaited<Fixture>>> & IfTraced<Traces, TracedAttempt>,
    ) => Output;
  } & NoInfer<NeedsSubject<S>>,
): Evaluation<Trial<S, Awaited<Output>, Settings<Variants>, Awaited<Fixture>>, VariantNames<Variants>>;
export function defineEvaluation(options: object): AnyEvaluation {
  checkSettings(options);
  return chain({
    ...(options as Definition),
    evaluators: {},
    metrics: {},
    aggregates: {},
    gates: [],
    callSites: [],
  });
}

type RecordedOutput<S> = "output" extends keyof S ? S["output" & keyof S] : never;
type NeedsSubject<S> = "output" extends keyof S ? unknown : { readonly subject: unknown };

export function chain(soFar: Definition): AnyEvaluation {
  const definition = { ...soFar, callSites: [...soFar.callSites, new Error()] };
  const methods = {
    variants(variants: NonNullable<Definition["variants"]>): AnyEvaluation {
      checkVariants(variants);
      return chain({ ...definition, variants });
    },
    evaluators(added: Definition["evaluators"]): AnyEvaluation {
      checkAdditions("evaluator", added, definition.evaluators);
      return chain({ ...definition, evaluators: { ...definition.evaluators, ...added } });
    },
    metrics(added: Definition["metrics"]): AnyEvaluation {
      checkMetricOptions(definition, added);
      const merged = mapEntries(added, (options, name) => ({ ...definition.metrics[name], ...options }));
      return chain({ ...definition, metrics: { ...definition.metrics, ...merged } });
    },
    aggregates(added: Definition["aggregates"]): AnyEvaluation {
      checkAdditions("aggregate", added, definition.aggregates);
      return chain({ ...definition, aggregates: { ...definition.aggregates, ...added } });
    },
    gates(describe: (m: never) => unknown): AnyEvaluation {
      const added = buildGates(describe);
      for (const gate of added) checkGate(definition, gate);
      return chain({ ...definition, gates: [...definition.gates, ...added] });
    },
  };
  return { name: definition.name, [DEFINITION]: definition, ...methods };
}

export function isEvaluation(value: unknown): value is AnyEvaluation {
  return typeof value === "object" && value !== null && DEFINITION in value;
}

export function definitionOf(evaluation: AnyEvaluation): Definition {
  return evaluation[DEFINITION];
}
