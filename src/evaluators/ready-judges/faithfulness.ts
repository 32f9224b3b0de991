import { rules } from "../../evaluation/check-options.ts";
import { type Measurement, measure } from "../../evaluation/measurement.ts";
import type { MetricSpec } from "../../evaluation/metric.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { ask, type Parsed, type Question } from "../../models/ask.ts";
import type { Model } from "../../models/model.ts";
import { type AnswerForm, answerForm, objectSchema, SOLE, type Verdict } from "../judge/answer-form.ts";
import { declareJudge, type Judge, stampOf } from "../judge/declare-judge.ts";
import { leakCheck } from "../judge/leak-check.ts";
import { gatherMaterial, isBlank, isIgnored, type Material } from "../judge/material.ts";
import { askPanel, judgeMeasurement, middleVote, panelOf } from "../judge/panel.ts";
import { type PickedMaterial, pickedMaterial } from "../judge/picked-material.ts";
import { FENCE_RULE, promptText, questionOn } from "../judge/render-material.ts";
import { gradingOf } from "../judge/scale.ts";
import {
  COMMON_RULES,
  type ContextOption,
  contextRule,
  instructionsFor,
  type ReadyJudgeOptions,
} from "./ready-judge.ts";

interface Options<T> extends Omit<ReadyJudgeOptions<T>, "examples">, ContextOption<T> {
  /** Gives a pass only if every claim is supported, in place of the share. Kappa needs this. */
  readonly strict?: boolean | undefined;
}

type Result = Measurement<number | boolean | null>;

const LIST_CLAIMS = [
  "List the factual claims that the section tagged output makes. The input is only there to show what it refers to.",
  "Write each claim as one short sentence that states one fact and can be understood alone, with names in place of " +
    "pronouns. Include every claim, true or false, and add none. Greetings, questions, opinions and admissions of " +
    "not knowing are not claims. If there are no claims, the list is empty.",
  FENCE_RULE,
].join("\n\n");

const CLAIMS_SCHEMA = objectSchema({ claims: { type: "array", items: { type: "string" } } });

const CHECK_CLAIMS =
  "Check each claim against the reference, and against nothing else: a claim that you know to be true is still " +
  "unsupported if the reference doesn't back it. For every claim, first write a brief rationale, then give its score.";

const NO_CLAIMS = "The output makes no factual claim, so there is nothing to check.";

/**
 * The share of the output's claims that the retrieved passages support. One call lists the claims, and a second
 * gives a verdict on each. A refusal or a missing verdict is an error; an output with no claims is ignored.
 * An empty output, or no passages, scores 0 with no call.
 *
 * @example
 * faithfulness({ model, output: ({ output }) => output.answer, context: ({ output }) => output.passages });
 */
export function faithfulness<T = AnyTrial>(options: Options<T>): Judge<T, Result>;
export function faithfulness(options: Options<AnyTrial>): Judge<AnyTrial, unknown> {
  const known = { ...COMMON_RULES, output: rules.function, context: contextRule, strict: rules.flag };
  const instructions = instructionsFor("faithfulness", CHECK_CLAIMS, options, known);
  const { input, output: target, context, strict = false } = options;
  const panel = panelOf("faithfulness", options);
  const support = gradingOf("faithfulness", {
    supported: { value: 1, description: "The reference states the claim, or the claim follows directly from it." },
    unsupported: { value: 0, description: "The reference contradicts the claim, or doesn't settle it." },
  });
  const system = [instructions, support.guide, FENCE_RULE].join("\n\n");
  const stamp = stampOf(panel, [LIST_CLAIMS, system, strict], [input, target, context]);
  const spec: MetricSpec = { ...scaleOf(strict), instructions, judge: stamp };

  const listing = ({ input, target }: Material): Question =>
    questionOn({ input }, { output: target }, { system: LIST_CLAIMS, schema: CLAIMS_SCHEMA });

  function checking({ reference }: Material, claims: readonly string[]): [Question, AnswerForm<number>] {
    const byKey = Object.fromEntries(claims.map((claim, i) => [`claim${i + 1}`, claim]));
    const form = answerForm(
      "score",
      Object.keys(byKey).map((key) => [key, support.field]),
    );
    return [questionOn({ reference: { Passages: reference } }, byKey, { system, schema: form.schema }), form];
  }

  return declareJudge<Material & { picked: PickedMaterial | undefined }>({
    stamp,
    metrics: [{ key: SOLE, spec }],
    calls: 1 + panel.models.length,
    checkDataset: leakCheck({ instructions: [options.instructions], examples: [] }, { input, target }),
    async prepare(trial) {
      const material = await gatherMaterial({ input, target, reference: context }, trial);
      if (isIgnored(material)) return material;
      return {
        ...material,
        picked: pickedMaterial({ ...material, reference: { Passages: material.reference } }, trial),
      };
    },
    questions: (material) =>
      whyEmpty(material) ? [] : [listing(material), checking(material, ["(each claim from the first reply)"])[0]],
    async decide(material) {
      const empty = whyEmpty(material);
      if (empty) return [measure(strict ? false : 0, empty, undefined, spec)];
      // A panel must vote on the same claims, so its first model lists them for all.
      const first = listing(material);
      const claims = await ask(panel.models[0] as Model, { ...panel.sampling, ...first }, readClaims);
      if (claims.length === 0) return [measure(null, NO_CLAIMS, { prompt: promptText([first]) }, spec)];
      const [second, form] = checking(material, claims);
      const votes = (await askPanel(panel, second, form)).map((verdicts) => tally(claims, verdicts, strict));
      const read = { prompt: promptText([first, second]), material: material.picked };
      return [judgeMeasurement(panel, spec, { value: middleVote(votes, !strict), votes, read })];
    },
  });
}

function whyEmpty({ target, reference }: Material): string | undefined {
  if (isBlank(target)) return "The output is empty.";
  return isBlank(reference) ? "There are no passages, so nothing is supported." : undefined;
}

function scaleOf(strict: boolean): MetricSpec {
  const all = "The passages support every claim.";
  if (strict) {
    const { spec } = gradingOf("faithfulness", { pass: all, fail: "At least one claim is unsupported." });
    return { ...spec, description: "Do the retrieved passages support every claim in the output?" };
  }
  const { spec } = gradingOf("faithfulness", { 1: all, 0: "They support none." }, "continuous");
  return { ...spec, description: "What share of the output's claims do the retrieved passages support?" };
}

/** A claim that is listed twice would count twice. */
function readClaims(json: unknown): Parsed<string[]> {
  const { claims } = Object(json) as { claims?: unknown };
  if (!Array.isArray(claims) || !claims.every(rules.text[1]))
    return { problem: '"claims" must be an array of sentences' };
  return { value: [...new Set(claims.map((claim: string) => claim.trim()))] };
}

function tally(claims: readonly string[], verdicts: readonly Verdict<number>[], strict: boolean): Verdict<number> {
  const supported = verdicts.filter(({ value }) => value === 1).length;
  const lines = verdicts.map(
    ({ value, rationale }, i) => `${value ? "Supported" : "Unsupported"}: ${claims[i]} (${rationale})`,
  );
  return {
    value: strict ? Number(supported === claims.length) : supported / claims.length,
    rationale: [`Claims supported: ${supported} of ${claims.length}.`, ...lines].join("\n"),
  };
}
