import { declarationOf, evaluatorOf, metricName } from "../evaluation/declaration.ts";
import type { Definition } from "../evaluation/definition.ts";
import { describeError } from "../evaluation/errors.ts";
import { isMeasurement, type Measurement } from "../evaluation/measurement.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { StoredMeasurement } from "../runlog/format.ts";
import { isPlainObject } from "../values/json.ts";
import { holdsSecret } from "../values/secrets/redactor.ts";
import { preview, suggest } from "../values/text.ts";
import type { TrialSink } from "./job.ts";

type Measurements = Record<string, StoredMeasurement>;

const ALLOWED = "a boolean, a finite number, pass(), fail(), score(n, why), category(name) or ignore(why)";

/** The one place where what an evaluator returned is checked, and turned into what the log stores. */
export class MeasurementChecker {
  readonly #evaluator: string;
  readonly #specs: ReadonlyMap<string, MetricSpec>;
  /** The metrics that the evaluator promised, all of which it must give. */
  readonly #promised: readonly string[];
  /** Metrics that gates or `.metrics()` name, until a result shows whether they exist. */
  #unconfirmed: readonly string[];
  readonly #declared: Set<string>;
  /** The keys of its records that have been found free of credentials. */
  readonly #safeKeys = new Set<string>();
  readonly #sink: TrialSink;

  constructor(definition: Definition, evaluator: string, specs: ReadonlyMap<string, MetricSpec>, sink: TrialSink) {
    this.#evaluator = evaluator;
    this.#specs = specs;
    this.#promised = Object.keys(declarationOf(definition.evaluators[evaluator] as object)?.metrics ?? {}).map((key) =>
      metricName(evaluator, key),
    );
    this.#declared = new Set(this.#promised);
    const named = [
      ...definition.gates.map((gate) => gate.metric),
      ...Object.keys(definition.metrics).filter((name) => name !== evaluator),
    ];
    this.#unconfirmed = named.filter((name) => evaluatorOf(name) === evaluator);
    this.#sink = sink;
  }

  /** The result's measurements, by metric name. One that is unfit is stored as an error. */
  check(result: unknown): Measurements {
    try {
      const isRecord = !isMeasurement(result) && isPlainObject(result) && Object.keys(result).length > 0;
      return isRecord ? this.#checkRecord(result) : this.#checkOne(result);
    } catch (error) {
      return { [this.#evaluator]: { value: null, error: describeError(error) } };
    }
  }

  #checkOne(result: unknown): Measurements {
    const stored = this.#stored(this.#evaluator, result);
    if (hasValue(stored)) this.#confirm([this.#evaluator]);
    return { [this.#evaluator]: stored };
  }

  #checkRecord(result: object): Measurements {
    const measurements: Measurements = {};
    for (const [key, reading] of Object.entries(result)) {
      if (!this.#safeKeys.has(key) && holdsSecret(key))
        return {
          [this.#evaluator]: invalid("returned a record with a credential as a key, which can't name a metric"),
        };
      this.#safeKeys.add(key);
      const name = metricName(this.#evaluator, key);
      measurements[name] = this.#stored(name, reading);
    }
    this.#confirm(Object.keys(measurements));
    for (const name of this.#promised) measurements[name] ??= invalid("left this key out of its record");
    return measurements;
  }

  /** Stops at the first result that shows a name to be wrong, before more is spent. */
  #confirm(given: readonly string[]): void {
    const unknown = this.#unconfirmed.find((name) => !given.includes(name));
    this.#unconfirmed = [];
    if (unknown)
      this.#sink.halt({
        code: "unknown-metric",
        message: `A gate or .metrics() names "${unknown}", which the evaluator "${this.#evaluator}" didn't return. ${suggest(unknown, given)}`,
      });
  }

  #stored(name: string, reading: unknown): StoredMeasurement {
    if (typeof reading === "boolean" || typeof reading === "number") return this.#problem(name, reading) ?? reading;
    if (!isMeasurement(reading))
      return invalid(
        `returned ${preview(reading)}, which is not a measurement. Return ${ALLOWED}${name === this.#evaluator ? ", or a record of those" : ""}`,
      );
    const { value, rationale, details, spec } = reading;
    if (spec && !this.#declared.has(name)) this.#declare(name, spec);
    const problem = typeof value === "number" ? this.#problem(name, value, spec) : undefined;
    if (problem) return problem;
    if (rationale === undefined && !details && (typeof value === "boolean" || typeof value === "number")) return value;
    return { value, ...(rationale !== undefined && { rationale: asText(rationale) }), ...(details && { details }) };
  }

  #problem(name: string, value: number | boolean, spec?: Measurement["spec"]): StoredMeasurement | undefined {
    const number = Number(value);
    if (!Number.isFinite(number))
      return invalid(
        `returned ${value}, which is not a finite number. Return ignore(why) where there is nothing to measure`,
      );
    const range = this.#specs.get(name)?.range ?? this.#specs.get(this.#evaluator)?.range ?? spec?.range;
    return range && (number < range[0] || number > range[1])
      ? invalid(`returned ${value}, outside its range [${range.join(", ")}]`)
      : undefined;
  }

  #declare(name: string, spec: MetricSpec): void {
    this.#declared.add(name);
    this.#sink.declare(name, { ...spec, ...this.#specs.get(this.#evaluator), ...this.#specs.get(name) });
  }
}

const invalid = (message: string): StoredMeasurement => ({ value: null, error: { name: "MeasurementError", message } });
const hasValue = (stored: StoredMeasurement): boolean => typeof stored !== "object" || stored.value !== null;
const asText = (rationale: unknown): string => (typeof rationale === "string" ? rationale : preview(rationale, 2000));
