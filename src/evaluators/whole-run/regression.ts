import type { Estimate } from "../../evaluation/aggregate.ts";
import { checkOptions } from "../../evaluation/check-options.ts";
import { meanInterval } from "../../stats/mean-interval.ts";
import { mean } from "../../stats/sum.ts";
import { WHERE_RULES, type Where } from "../code/comparison.ts";
import { soleNumber } from "../code/numbers.ts";
import { wrongKind } from "../code/text.ts";
import { type AnyAggregatedTrial, clustersOf, meanEstimate, NO_ESTIMATE, readPairs, transformed } from "./pairs.ts";

export type Regression = Readonly<Record<"mae" | "rmse" | "r2", Estimate>>;

/**
 * The mean absolute error, root mean squared error and R² of numeric predictions, with scikit-learn's values. R² is
 * null when every expected value is the same. A figure has no interval when the errors don't vary. A prediction or
 * an expected value that isn't a finite number is an error.
 *
 * @example .aggregates({ price: regression() }).gates((m) => [m.aggregates.price.mae.upper.atMost(25)])
 */
export function regression<T = AnyAggregatedTrial>(
  options: Where<T, number | bigint | string> = {},
): (trials: readonly T[]) => Regression {
  checkOptions("regression()", options, WHERE_RULES);
  return (trials) => {
    const pairs = readPairs(trials, options, (output, expected) => ({
      predicted: numberOf(output, "output"),
      actual: numberOf(expected, "expected"),
    }));
    const clusters = clustersOf(trials);
    const errors = pairs.map(({ predicted, actual }) => Math.abs(predicted - actual));
    const squares = errors.map((error) => error * error);
    const actuals = pairs.map(({ actual }) => actual);
    return {
      mae: meanEstimate(errors, clusters),
      rmse: transformed(meanEstimate(squares, clusters), Math.sqrt),
      r2: explainedShare(squares, actuals, clusters),
    };
  };
}

function numberOf(value: unknown, side: "output" | "expected"): number {
  const number = typeof value === "string" ? soleNumber(value) : typeof value === "bigint" ? Number(value) : value;
  if (!Number.isFinite(number)) throw wrongKind(side, "a finite number", value);
  return number as number;
}

/** One minus a ratio of two means. Its interval is the delta method's, on the ratio's logarithm. */
function explainedShare(
  squares: readonly number[],
  actuals: readonly number[],
  clusters?: readonly string[],
): Estimate {
  const centre = mean(actuals) ?? 0;
  const spreads = actuals.map((actual) => (actual - centre) ** 2);
  const [unexplained, total] = [mean(squares), mean(spreads)];
  if (!total) return NO_ESTIMATE;
  if (!unexplained) return { value: 1, interval: null };
  const influences = squares.map((square, trial) => square / unexplained - (spreads[trial] as number) / total);
  const shifts = meanInterval(influences, { clusters });
  const shifted = (shift: number) => 1 - (unexplained / total) * Math.exp(shift);
  return { value: shifted(0), interval: shifts && [shifted(shifts[1]), shifted(shifts[0])] };
}
