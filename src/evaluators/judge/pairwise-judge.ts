import { checkOptions, type Rule, rules } from "../../evaluation/check-options.ts";
import type { DatasetCheck } from "../../evaluation/declaration.ts";
import type { Measurement } from "../../evaluation/measurement.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import type { Question } from "../../models/ask.ts";
import { answerForm, choiceField, SOLE, type Verdict } from "./answer-form.ts";
import { checkDimension, checkWording, dimensionsRule } from "./check-wording.ts";
import { declareJudge, type Judge, stampOf } from "./declare-judge.ts";
import { leakCheck } from "./leak-check.ts";
import { gatherMaterial, isIgnored, MATERIAL_RULES, type MaterialOptions, type Picker, readable } from "./material.ts";
import {
  allFinished,
  askPanel,
  judgeMeasurement,
  middleVote,
  PANEL_RULES,
  type PanelOptions,
  panelOf,
} from "./panel.ts";
import { type PickedMaterial, pickedMaterial } from "./picked-material.ts";
import { FENCE_RULE, promptText, questionOn } from "./render-material.ts";

export interface PairwiseJudgeOptions<T = AnyTrial> extends PanelOptions, MaterialOptions<T> {
  /** What the feature is for, and what makes one output better than another. */
  readonly instructions: string;
  /** The rival, as the judge should read it. Default: `expected`, through `target` if it has the output's type. */
  readonly against?: Picker<T> | undefined;
}

type Dimensions<D extends string> = Readonly<Record<D, { readonly description?: string }>>;
type Comparison<Prefix extends string> = Record<`${Prefix}winRate`, Measurement<number | null>> &
  Record<`${Prefix}consistent`, Measurement<boolean | null>>;

const RULES: Record<string, Rule> = {
  ...PANEL_RULES,
  ...MATERIAL_RULES,
  instructions: ["text that says what makes one output better than another", rules.text[1]],
  against: rules.function,
  dimensions: dimensionsRule,
};

const [LOSS, TIE, WIN] = [0, 0.5, 1];

/** The result for the output that is shown first. */
const WINNER = choiceField(
  new Map([
    ["A", WIN],
    ["B", LOSS],
    ["tie", TIE],
  ]),
);

const WIN_RATE: MetricSpec = {
  kind: "score",
  better: "higher",
  range: [LOSS, WIN],
  levels: [
    { value: LOSS, name: "loss", description: "The output is worse than its rival." },
    { value: TIE, name: "tie", description: "Neither is better." },
    { value: WIN, name: "win", description: "The output is better than its rival." },
  ],
};

const CONSISTENT: MetricSpec = {
  kind: "passFail",
  better: "higher",
  range: [0, 1],
  description: "Did the judge give the same verdict in both orders?",
};

/**
 * An evaluator that has a model choose between the output and a rival, once in each order. `winRate` is 1 for a
 * win, 0 for a loss, and 0.5 for a tie or a verdict that changed with the order; `consistent` says whether it held.
 * With `dimensions`, each has both metrics: `clarity.winRate`. A panel needs a majority for a win or a loss.
 *
 * @example
 * pairwiseJudge({ model, instructions: "Prefer the summary that a busy reader would.", against: (t) => t.metadata.old });
 */
export function pairwiseJudge<T = AnyTrial>(
  options: PairwiseJudgeOptions<T> & { readonly dimensions?: never },
): Judge<T, Comparison<"">>;
export function pairwiseJudge<T = AnyTrial, D extends string = string>(
  options: PairwiseJudgeOptions<T> & { readonly dimensions: Dimensions<D> },
): Judge<T, Comparison<`${NoInfer<D>}.`>>;
export function pairwiseJudge(
  options: PairwiseJudgeOptions & { readonly dimensions?: Dimensions<string> | undefined },
): Judge<AnyTrial, unknown> {
  checkOptions("pairwiseJudge", options, RULES, ["model", "instructions"]);
  const { instructions, dimensions, input, target, reference, against } = options;
  checkWording('pairwiseJudge: "instructions"', instructions);
  for (const [name, dimension] of Object.entries(dimensions ?? {})) checkDimension("pairwiseJudge", name, dimension);

  const panel = panelOf("pairwiseJudge", options);
  const keys = dimensions ? Object.keys(dimensions) : [SOLE];
  const form = answerForm(
    "winner",
    keys.map((key) => [key, WINNER]),
  );
  const system = systemPrompt(instructions, dimensions);
  const stamp = { ...stampOf(panel, system, [input, target, reference, against]), pairwise: true };
  const criteria = keys.map((key) => ({
    prefix: key === SOLE ? "" : `${key}.`,
    spec: { ...WIN_RATE, description: dimensions?.[key]?.description ?? instructions, instructions, judge: stamp },
  }));
  const leaks = leakCheck(
    { instructions: [instructions, ...criteria.map(({ spec }) => spec.description)], examples: [] },
    options,
  );

  return declareJudge<{ questions: readonly Question[]; material: PickedMaterial | undefined }>({
    stamp,
    metrics: criteria.flatMap(({ prefix, spec }) => [
      { key: `${prefix}winRate`, spec },
      { key: `${prefix}consistent`, spec: CONSISTENT },
    ]),
    calls: 2 * panel.models.length,
    checkDataset: against ? leaks : () => needingExpected(leaks()),
    async prepare(trial) {
      const material = await gatherMaterial(options, trial);
      if (isIgnored(material)) return material;
      const rival = against ? readable('"against"', await against(trial), trial) : await expectedRival(trial, target);
      if (isIgnored(rival)) return rival;
      if (rival === null) throw new TypeError("There is nothing to compare the output with: its rival is null.");
      const questions = [
        [material.target, rival],
        [rival, material.target],
      ].map(([first, second]) =>
        questionOn(material, { "output A": first, "output B": second }, { system, schema: form.schema }),
      );
      return { questions, material: pickedMaterial({ ...material, rival }, trial) };
    },
    questions: ({ questions }) => questions,
    async decide({ questions, material }) {
      const orders = await allFinished(questions.map((question) => askPanel(panel, question, form)));
      return criteria.flatMap(({ spec }, i) => {
        const results = panel.models.map((_, m) =>
          bothOrders(orders.map((replies) => replies[m]?.[i] as Verdict<number>)),
        );
        const wins = results.map(({ win }) => win);
        const held = results.map(({ consistent }) => consistent);
        const read = i === 0 ? { prompt: promptText(questions), material } : undefined;
        return [
          judgeMeasurement(panel, spec, { value: majority(wins), votes: wins, read }),
          judgeMeasurement(panel, CONSISTENT, { value: middleVote(held), votes: held }),
        ];
      });
    },
  });
}

function needingExpected(check: DatasetCheck): DatasetCheck {
  return {
    ...check,
    sample: (row) =>
      row.expected == null
        ? 'pairwiseJudge compares each output with "expected", and this sample has none. Add it, or pass "against".'
        : check.sample?.(row),
  };
}

/** Both sides are written alike, so that their format doesn't tell the judge which is which. */
async function expectedRival(trial: AnyTrial, target: Picker<AnyTrial> | undefined): Promise<unknown> {
  const expected = readable('rival, "expected",', trial.expected, trial);
  if (!target || expected === null || typeof expected !== typeof trial.output) return expected;
  let readsOutput = false;
  const inPlaceOfOutput = new Proxy({} as AnyTrial, {
    get(_, key: keyof AnyTrial) {
      readsOutput ||= key === "output";
      return key === "output" ? expected : trial[key];
    },
  });
  const rival = readable('target, applied to "expected",', await target(inPlaceOfOutput), trial);
  // A target that reads something else, such as the transcript, would compare the trial with itself.
  return readsOutput ? rival : expected;
}

/** One model's two verdicts, the first with the output as A and the second with it as B. */
function bothOrders(verdicts: readonly Verdict<number>[]): Record<"win" | "consistent", Verdict<number>> {
  const [asA, asB] = verdicts as [Verdict<number>, Verdict<number>];
  const consistent = asA.value === WIN - asB.value;
  const result = (value: number): string => WIN_RATE.levels?.find((level) => level.value === value)?.name ?? "";
  return {
    win: {
      value: consistent ? asA.value : TIE,
      rationale: `With the output as A: ${asA.rationale}\nWith the output as B: ${asB.rationale}`,
    },
    consistent: {
      value: Number(consistent),
      rationale: `A ${result(asA.value)} when shown first, and a ${result(WIN - asB.value)} when shown second.`,
    },
  };
}

function majority(votes: readonly Verdict<number>[]): number {
  return [WIN, LOSS].find((side) => votes.filter(({ value }) => value === side).length > votes.length / 2) ?? TIE;
}

function systemPrompt(instructions: string, dimensions: Dimensions<string> | undefined): string {
  return [
    "You compare two outputs for the same input, tagged output A and output B. The input and any reference are context.",
    `# Instructions\n${instructions}`,
    ...Object.entries(dimensions ?? {}).map(([name, { description = "" }]) =>
      `# Dimension: ${name}\n${description}`.trim(),
    ),
    `# How to answer\n${FENCE_RULE}`,
    "The order of the outputs means nothing, and neither is better just for being longer. " +
      `${dimensions ? "Judge each dimension apart from the others. For each, first" : "First"} write a brief rationale ` +
      'that points to how they differ, then name the winner: "A", "B", or "tie" if neither is better.',
  ].join("\n\n");
}
