import { likelyColumn } from "../../dataset/likely-columns.ts";
import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import { type DatasetCheck, declareEvaluator } from "../../evaluation/declaration.ts";
import { fail, ignore, type Measurement, pass } from "../../evaluation/measurement.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";

/** Where an evaluator looks, when that isn't the trial's whole `output` and `expected`. */
export interface Where<T, Output = unknown, Expected = Output> {
  /** For example `({ output }) => output.title`. */
  readonly output?: (trial: T) => Output | null;
  /** For example `({ metadata }) => metadata.title`, or `() => "a fixed value"`. */
  readonly expected?: (trial: T) => Expected | null | undefined;
}

export type Ignored = Measurement<null>;

interface Pair {
  readonly output: unknown;
  readonly expected: unknown;
}

interface Comparison<Expected, Result> {
  readonly name: string;
  readonly metrics: Readonly<Record<string, MetricSpec>>;
  /** The options that it takes besides `output` and `expected`. */
  readonly options?: Readonly<Record<string, Rule>>;
  readonly calls?: number;
  /** An expected value that an option sets for every sample. */
  readonly fixed?: Expected | undefined;
  /** Gives undefined when there is nothing to compare with, and throws when the value can't be used. */
  readonly readExpected: (value: unknown) => Expected | undefined;
  readonly compare: (output: unknown, expected: Expected) => Result;
}

export const PASS_FAIL: MetricSpec = { kind: "passFail", better: "higher", range: [0, 1] };
export const SHARE: MetricSpec = { kind: "score", better: "higher", range: [0, 1] };
export const PASSED = Object.freeze(pass());
/** Has no rationale, for when the output and the expected value, which reports show, say it all. */
export const FAILED = Object.freeze(fail());
export const WHERE_RULES = { output: rules.function, expected: rules.function };

const NOTHING_EXPECTED = Object.freeze(ignore("The sample has no expected value."));

/** An evaluator that compares an output with an expected value, under the rules that all of them share. */
export function comparison<T, Expected, Result>(
  chosen: Where<T>,
  { name, metrics, options, calls, fixed, readExpected, compare }: Comparison<Expected, Result>,
): (trial: T) => Result | Ignored {
  checkOptions(`${name}()`, chosen, { ...WHERE_RULES, ...options });
  const where = fixed === undefined ? chosen : { ...chosen, expected: () => fixed };
  const evaluate = (trial: T) => {
    const given = expectedOf(trial, where);
    const expected = given === undefined ? undefined : readExpected(given);
    return expected === undefined ? NOTHING_EXPECTED : compare(outputOf(trial, where), expected);
  };
  return declareEvaluator(evaluate, {
    metrics,
    recipe: [name, chosen],
    ...(calls && { calls }),
    ...(!where.expected && { checkDataset: () => checkExpected(name, readExpected) }),
  });
}

export function expectedOf<T>(trial: T, where: Where<T>): unknown {
  return where.expected ? where.expected(trial) : (trial as Pair).expected;
}

/** Undefined is what a misspelt field or a forgotten `return` gives, so it is never scored as an empty answer. */
export function outputOf<T>(trial: T, where: Where<T>): unknown {
  const output = where.output ? where.output(trial) : (trial as Pair).output;
  if (output !== undefined) return output;
  const source = where.output ? 'the "output" option' : "the subject";
  throw new TypeError(`The output is undefined. Check what ${source} returns; null stands for no answer.`);
}

function checkExpected(name: string, readExpected: (value: unknown) => unknown): DatasetCheck {
  let hasAny = false;
  let twin: string | undefined;
  return {
    sample({ expected, metadata }) {
      if (!hasAny) twin ??= likelyColumn("expected", Object.keys(metadata ?? {}));
      try {
        if (expected !== undefined && readExpected(expected) !== undefined) hasAny = true;
        return undefined;
      } catch (error) {
        hasAny = true;
        return (error as Error).message;
      }
    },
    end() {
      if (hasAny) return undefined;
      const place = twin ? `trial.metadata[${JSON.stringify(twin)}]` : "…";
      const fix = twin ? `The data has "${twin}". Rename it` : "Add it";
      return `${name}() compares with "expected", and no sample has one. ${fix}, or say where to look: ${name}({ expected: (trial) => ${place} }).`;
    },
  };
}
