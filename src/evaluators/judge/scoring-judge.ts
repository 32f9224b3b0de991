import { type Measurement, measure } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import type { Question } from "../../models/ask.ts";
import type { FileRef } from "../../values/file-ref.ts";
import { answerForm, SOLE, type Verdict } from "./answer-form.ts";
import { declareJudge, type Judge, type Measurements, stampOf } from "./declare-judge.ts";
import { type AnyExample, renderExample } from "./examples.ts";
import { copyGuard, leakCheck } from "./leak-check.ts";
import { gatherMaterial, isBlank, isIgnored, type MaterialOptions, type Picker } from "./material.ts";
import { askPanel, commonestVote, judgeMeasurement, middleVote, type PanelOptions, panelOf } from "./panel.ts";
import { type PickedMaterial, pickedMaterial } from "./picked-material.ts";
import { FENCE_RULE, promptText, questionOn } from "./render-material.ts";
import { type Grading, verdictName } from "./scale.ts";

/** A judge's only scale, or one of its dimensions. */
export interface Criterion {
  readonly key: string;
  readonly description?: string | undefined;
  readonly grading: Grading;
}

export interface ScoringSettings extends PanelOptions, MaterialOptions<AnyTrial> {
  readonly instructions: string;
  readonly criteria: readonly Criterion[];
  readonly examples?: readonly AnyExample[] | undefined;
  /** Users' functions that the pickers call, and whose source they would hide from the fingerprint. */
  readonly innerPickers?: readonly (Picker<AnyTrial> | undefined)[];
  /** A blank target takes the lowest score, and no call is made. */
  readonly blankIsLowest?: boolean;
  /** Says why a trial takes the lowest score with no call, if it does. */
  readonly lowestBecause?: (trial: AnyTrial) => string | undefined;
}

/** What `judge`, `classify` and the ready-made judges are built on, once their options are checked. */
export function scoringJudge(who: string, settings: ScoringSettings): Judge<AnyTrial, Measurement | Measurements> {
  const { instructions, criteria, examples = [], innerPickers = [], input, target, reference } = settings;
  const panel = panelOf(who, settings);
  const name = verdictName((criteria[0] as Criterion).grading);
  const form = answerForm(
    name,
    criteria.map(({ key, grading }) => [key, grading.field]),
  );
  const exampleFiles: FileRef[] = [];
  const gradings = criteria.map(({ key, grading }) => [key, grading] as const);
  const shown = examples.map((example, i) =>
    renderExample(`${who}: example ${i + 1}`, example, name, gradings, exampleFiles),
  );
  const system = (name === "category" ? categoryPrompt : scorePrompt)(instructions, criteria, shown);
  const scales = criteria.map(({ grading }) => grading.spec);
  const stamp = stampOf(panel, [system, exampleFiles, scales], [input, target, reference, ...innerPickers]);
  const metrics = criteria.map(({ key, description = instructions, grading }) => ({
    key,
    spec: { ...grading.spec, description, instructions, judge: stamp },
  }));
  // Written once, since every trial's prompt is this and then its material.
  const opening = promptText([{ system, schema: form.schema, prompt: "" }]);
  const told = [instructions, ...criteria.flatMap(({ description, grading }) => [description, grading.guide])];
  const refuseCopy = copyGuard(examples);

  return declareJudge<{ question: Question; material: PickedMaterial | undefined } | string>({
    stamp,
    metrics,
    calls: panel.models.length,
    checkDataset: leakCheck({ instructions: told, examples }, settings),
    async prepare(trial) {
      const material = await gatherMaterial(settings, trial);
      if (isIgnored(material)) return material;
      const isEmpty = settings.blankIsLowest && isBlank(material.target);
      const whyLowest = isEmpty ? "There is nothing to judge: it is empty." : settings.lowestBecause?.(trial);
      if (whyLowest) return whyLowest;
      refuseCopy(trial, { input: material.input, output: material.target });
      const question = questionOn(
        material,
        { output: material.target },
        { system, schema: form.schema, files: exampleFiles },
      );
      return { question, material: pickedMaterial(material, trial) };
    },
    questions: (prepared) => (typeof prepared === "string" ? [] : [prepared.question]),
    async decide(prepared) {
      if (typeof prepared === "string") return metrics.map(({ spec }) => lowest(spec, prepared));
      const { question, material } = prepared;
      const read = { prompt: opening + question.prompt, material };
      const replies = await askPanel(panel, question, form);
      return metrics.map(({ spec }, i) => {
        const votes = replies.map((verdicts) => verdicts[i] as Verdict<number>);
        const value = spec.kind === "category" ? commonestVote(votes) : middleVote(votes, spec.continuous);
        return judgeMeasurement(panel, spec, { value, votes, read: i === 0 ? read : undefined });
      });
    },
  });
}

function lowest(spec: Grading["spec"], why: string): Measurement {
  const value = spec.kind === "passFail" ? false : (spec.range?.[0] ?? 0);
  return measure(value, why, undefined, spec);
}

function scorePrompt(instructions: string, criteria: readonly Criterion[], examples: readonly string[]): string {
  const sole = criteria[0]?.key === SOLE;
  return [
    "You judge one output of an AI feature. Score only the section tagged output; the input and any reference are context.",
    `# Instructions\n${instructions}`,
    ...criteria.map(({ key, description, grading }) =>
      [sole ? "# Scale" : `# Dimension: ${key}`, description, grading.guide].filter(Boolean).join("\n"),
    ),
    ...examples.map((example, i) => `# Scored example ${i + 1}\n${example}`),
    `# How to answer\n${FENCE_RULE}`,
    `${sole ? "First" : "Judge each dimension apart from the others. For each, first"} write a brief rationale ` +
      "that points to what you see in the output, then give the score that follows from it.",
  ].join("\n\n");
}

function categoryPrompt(instructions: string, criteria: readonly Criterion[], examples: readonly string[]): string {
  return [
    "You put one output of an AI feature in a category. Classify only the section tagged output; the input and any reference are context.",
    `# Instructions\n${instructions}`,
    ...criteria.map(({ grading }) => `# Categories\n${grading.guide}`),
    ...examples.map((example, i) => `# Example ${i + 1}\n${example}`),
    `# How to answer\n${FENCE_RULE}`,
    "First write a brief rationale that points to what you see in the output, then name the category that follows from it.",
  ].join("\n\n");
}
