import type { CountTable, Estimate } from "../../evaluation/aggregate.ts";
import { checkOptions } from "../../evaluation/check-options.ts";
import { mean, sum } from "../../stats/sum.ts";
import { suggest } from "../../values/text.ts";
import { WHERE_RULES, type Where } from "../code/comparison.ts";
import { expectedLike } from "../code/read-as.ts";
import { outputText, type Text, toText } from "../code/text.ts";
import { normalise } from "../normalise.ts";
import { type AnyAggregatedTrial, clustersOf, meanEstimate, NO_ESTIMATE, readPairs, transformed } from "./pairs.ts";

export interface ClassificationOptions<T, Label> extends Where<T, Text> {
  /** The classes, in the order to show them. By default, every label that is expected or predicted. */
  readonly labels?: readonly Label[];
}

type ClassFigures = Readonly<Record<"precision" | "recall" | "f1", Estimate>>;

export type Classification<Label extends string = string> = {
  readonly accuracy: Estimate;
  readonly macroF1: Estimate;
  readonly perClass: Readonly<Record<Label, ClassFigures>>;
  readonly confusion: CountTable;
};

interface Pair {
  readonly predicted: string;
  readonly actual: string;
}

const MAX_CLASSES = 1000;
const OTHER = "(other)";

/**
 * Accuracy, macro F1, each class's precision, recall and F1, and the confusion matrix, with scikit-learn's values.
 * The precision of a class that is never predicted is null, not 0. An empty prediction, or one outside `labels`,
 * is wrong and forms no class. A sample with no expected label is an error.
 *
 * @example .aggregates({ intent: classification() }).gates((m) => [m.aggregates.intent.macroF1.lower.atLeast(0.8)])
 */
export function classification<T = AnyAggregatedTrial, const Label extends Text = string>(
  options: ClassificationOptions<T, Label> = {},
): (trials: readonly T[]) => Classification<`${NoInfer<Label>}`> {
  checkOptions("classification()", options, { ...WHERE_RULES, labels: ["an array of distinct labels", areLabels] });
  const declared = options.labels && new Set(options.labels.map(labelOf));
  return (trials) => {
    const pairs = readLabels(trials, options, declared);
    const classes = declared ? [...declared] : classesIn(pairs);
    const clusters = clustersOf(trials);
    const perClass = figuresByClass(classes, pairs, clusters);
    const correct = pairs.map(({ predicted, actual }) => Number(predicted === actual));
    return {
      accuracy: meanEstimate(correct, clusters, [0, 1]),
      macroF1: macroAverage(perClass.map(([, { f1 }]) => f1)),
      perClass: Object.fromEntries(perClass) as Classification["perClass"],
      confusion: confusionOf(classes, pairs),
    };
  };
}

function areLabels(value: unknown): boolean {
  if (!Array.isArray(value) || value.some((label) => typeof label === "object" || label === undefined)) return false;
  const labels = new Set(value.map(labelOf));
  return labels.size === value.length && labels.size > 0 && !labels.has("");
}

function labelOf(value: unknown): string {
  return normalise(outputText(value).trim());
}

function readLabels<T>(trials: readonly T[], where: Where<T>, declared: ReadonlySet<string> | undefined): Pair[] {
  // One kind for the whole run, so that "TRUE" names the same class in a trial that gave no answer.
  const answers = readPairs(trials, where, (output) => output).filter((output) => output !== null && output !== "");
  const like = answers.find((output) => typeof output === "string") ?? answers[0] ?? "";
  return readPairs(trials, where, (output, expected) => {
    const predicted = labelOf(output);
    const actual = labelOf(expectedLike(like, toText(expected, "expected")));
    if (declared && !declared.has(actual))
      throw new RangeError(`It expects "${actual}", which isn't in "labels". ${suggest(actual, [...declared])}`);
    return { predicted, actual };
  });
}

function classesIn(pairs: readonly Pair[]): string[] {
  const seen = new Set<string>();
  for (const { predicted, actual } of pairs) seen.add(actual).add(predicted);
  seen.delete("");
  if (seen.size > MAX_CLASSES)
    throw new RangeError(
      `There are ${seen.size} distinct labels, and the limit is 1,000. If the outputs are free text, name the classes with "labels".`,
    );
  const { compare } = new Intl.Collator("en", { numeric: true });
  // Collating can take time in the square of the length, and a stray answer may be long.
  return [...seen].sort().sort((a, b) => compare(a.slice(0, 200), b.slice(0, 200)));
}

function figuresByClass(classes: readonly string[], pairs: readonly Pair[], clusters: readonly string[] | undefined) {
  const involving = new Map(classes.map((label) => [label, [] as number[]]));
  pairs.forEach(({ predicted, actual }, trial) => {
    involving.get(actual)?.push(trial);
    if (predicted !== actual) involving.get(predicted)?.push(trial);
  });
  const pair = (trial: number) => pairs[trial] as Pair;
  const shareCorrect = (among: readonly number[]) =>
    meanEstimate(
      among.map((trial) => Number(pair(trial).predicted === pair(trial).actual)),
      clusters && among.map((trial) => clusters[trial] as string),
      [0, 1],
    );
  return [...involving].map(([label, among]): [string, ClassFigures] => [
    label,
    {
      precision: shareCorrect(among.filter((trial) => pair(trial).predicted === label)),
      recall: shareCorrect(among.filter((trial) => pair(trial).actual === label)),
      // F1 rises with the share that is correct among the trials that involve the class, which has Wilson's interval.
      f1: transformed(shareCorrect(among), (share) => (2 * share) / (1 + share)),
    },
  ]);
}

/**
 * Joins the classes' intervals by recovering their variances (Zou and Donner 2008). A mistake touches two classes,
 * so the variance of their sum is at most twice the sum of their variances, and that bound is used.
 */
function macroAverage(estimates: readonly Estimate[]): Estimate {
  const known = estimates.flatMap(({ value, interval }) => (value === null || !interval ? [] : [{ value, interval }]));
  const value = mean(known.map((estimate) => estimate.value));
  if (value === null) return NO_ESTIMATE;
  const reach = (end: 0 | 1) => {
    const reaches = known.map((estimate) => Math.abs(estimate.interval[end] - estimate.value));
    return Math.min(sum(reaches), Math.sqrt(2 * sum(reaches.map((each) => each * each)))) / known.length;
  };
  return { value, interval: [Math.max(0, value - reach(0)), Math.min(1, value + reach(1))] };
}

function confusionOf(classes: readonly string[], pairs: readonly Pair[]): CountTable {
  const places = new Map(classes.map((label, place) => [label, place]));
  const labels = pairs.every(({ predicted }) => places.has(predicted)) ? classes : [...classes, OTHER];
  const counts = labels.map(() => new Array<number>(labels.length).fill(0));
  for (const { predicted, actual } of pairs) {
    const row = counts[places.get(actual) as number] as number[];
    (row[places.get(predicted) ?? classes.length] as number)++;
  }
  return { rowTitle: "expected", columnTitle: "predicted", labels, counts };
}
