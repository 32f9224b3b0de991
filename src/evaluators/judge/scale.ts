import { checkOptions, rules } from "../../evaluation/check-options.ts";
import { RefusalError } from "../../evaluation/errors.ts";
import type { Level, MetricSpec, Range } from "../../evaluation/metric.ts";
import { type AnswerField, choiceField } from "./answer-form.ts";
import { checkWording } from "./check-wording.ts";

type NumericScale = { readonly [score: number]: string };
type PassFailScale = { readonly pass: string; readonly fail: string };
type NamedScale = { readonly [name: string]: { readonly value: number; readonly description: string } };
/** The levels that a judge chooses from, each described by something that can be seen in the output. */
export type Scale = NumericScale | PassFailScale | NamedScale;
export type Scoring = "discrete" | "continuous";

/** A checked scale or set of categories: how it is explained to the model, read from a reply and declared as a metric. */
export interface Grading {
  readonly guide: string;
  readonly field: AnswerField<number>;
  readonly spec: MetricSpec;
  /** A value as the model writes it. */
  written(value: number): string | number;
}

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)$/;

export function gradingOf(where: string, scale: Scale, scoring: Scoring = "discrete"): Grading {
  const { style, levels } = readLevels(where, scale);
  checkLevels(where, levels);
  const continuous = scoring === "continuous";
  if (continuous && style === "passFail") {
    throw new RefusalError(
      `${where} is pass/fail, which has no scores in between. Use a scale such as { 1: "…", 0: "…" } with continuous scoring.`,
      { code: "bad-option" },
    );
  }
  const values = levels.map((level) => level.value);
  const range: Range = [Math.min(...values), Math.max(...values)];
  const byName = style !== "numeric" && !continuous;
  const label = ({ name, value }: Level): string =>
    byName ? name : style === "named" ? `${value} (${name})` : String(value);
  return {
    guide: [
      continuous
        ? `Give any number from ${range[0]} to ${range[1]}. These points anchor the scale:`
        : "Choose exactly one of these scores:",
      ...levels.toReversed().map((level) => `- ${label(level)}: ${level.description}`),
    ].join("\n"),
    field: byName ? nameField(levels, style) : continuous ? rangeField(range) : levelField(values),
    spec: {
      kind: style === "passFail" ? "passFail" : "score",
      better: "higher",
      range,
      levels,
      ...(continuous && { continuous }),
    },
    written: (value) => (byName ? (levels[values.indexOf(value)] as Level).name : value),
  };
}

/** The grading of `classify`. Its values are positions in `spec.choices`. */
export function categoryGrading(where: string, categories: Readonly<Record<string, string>>): Grading {
  const choices = Object.entries(categories).map(([name, description]) => ({ name, description }));
  const levels = choices.map((choice, value) => ({ ...choice, value }));
  checkLevels(where, levels, ["category", "categories"]);
  return {
    guide: [
      "Choose exactly one of these:",
      ...choices.map(({ name, description }) => `- ${name}: ${description}`),
    ].join("\n"),
    field: choiceField(new Map(levels.map(({ name, value }) => [name, value]))),
    spec: { kind: "category", choices },
    written: (value) => choices[value]?.name ?? value,
  };
}

/** What the model's verdict, and an example's, is called. */
export const verdictName = ({ spec }: Grading): "score" | "category" =>
  spec.kind === "category" ? "category" : "score";

type Style = "numeric" | "passFail" | "named";

function readLevels(where: string, scale: Scale): { style: Style; levels: Level[] } {
  const entries: [string, unknown][] = Object.entries(scale);
  const style = styleOf(entries);
  if (!style) {
    throw new RefusalError(
      `${where} must be numbered, { 2: "…", 1: "…" }; pass/fail, { pass: "…", fail: "…" }; ` +
        'or named, { safe: { value: 1, description: "…" }, … }.',
      { code: "bad-option" },
    );
  }
  const levels = entries.map(([name, level]): Level => {
    if (style !== "named")
      return { name, value: Number(style === "numeric" ? name : name === "pass"), description: level as string };
    const known = { value: ["a number", Number.isFinite], description: rules.text } as const;
    checkOptions(`${where}: the level "${name}"`, level, known, ["value", "description"]);
    return { name, ...(level as NamedScale[string]) };
  });
  return { style, levels: levels.sort((a, b) => a.value - b.value) };
}

function styleOf(entries: readonly [string, unknown][]): Style | undefined {
  if (entries.every(([, level]) => typeof level === "object")) return "named";
  if (entries.every(([name]) => DECIMAL.test(name))) return "numeric";
  return entries.every(([name]) => name === "pass" || name === "fail") ? "passFail" : undefined;
}

function checkLevels(where: string, levels: readonly Level[], [one, many] = ["level", "levels"]): void {
  if (levels.length < 2)
    throw new RefusalError(`${where} needs at least two ${many}, or it can give only one result.`, {
      code: "bad-option",
    });
  for (const { name, description } of levels) {
    checkWording(`${where}: the name of a ${one}`, name);
    checkWording(`${where}: the ${one} "${name}"`, description);
  }
  for (const part of ["value", "name", "description"] as const) {
    const seen = new Map<string, string>();
    for (const level of levels) {
      const key = String(level[part]).trim().toLowerCase();
      if (seen.has(key)) {
        throw new RefusalError(
          `${where}: the ${many} "${seen.get(key)}" and "${level.name}" have the same ${part}, so they can't be told apart.`,
          { code: "bad-option" },
        );
      }
      seen.set(key, level.name);
    }
  }
}

function nameField(levels: readonly Level[], style: Style): AnswerField<number> {
  const field = choiceField(new Map(levels.toReversed().map(({ name, value }) => [name, value])));
  if (style !== "passFail") return field;
  return { ...field, read: (answer) => (typeof answer === "boolean" ? Number(answer) : field.read(answer)) };
}

function levelField(values: readonly number[]): AnswerField<number> {
  return {
    schema: { type: values.every(Number.isInteger) ? "integer" : "number", enum: values },
    expected: `one of ${values.join(", ")}`,
    read: (answer) => values.find((value) => value === numberIn(answer)),
  };
}

function rangeField([minimum, maximum]: Range): AnswerField<number> {
  return {
    schema: { type: "number", minimum, maximum },
    expected: `a number from ${minimum} to ${maximum}`,
    read(answer) {
      const value = numberIn(answer);
      return value >= minimum && value <= maximum ? value : undefined;
    },
  };
}

/** A number, or a quoted one. `Number()` alone would read "", null and [] as 0. */
function numberIn(answer: unknown): number {
  if (typeof answer === "number") return answer;
  return typeof answer === "string" && DECIMAL.test(answer.trim()) ? Number(answer) : Number.NaN;
}
