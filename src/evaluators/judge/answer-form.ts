import type { Parsed } from "../../models/ask.ts";
import { isPlainObject, type JsonObject } from "../../values/json.ts";
import { preview } from "../../values/text.ts";

/** The part of a verdict that is counted: a score, or a winner. */
export interface AnswerField<Value> {
  readonly schema: JsonObject;
  /** What is allowed, in words. */
  readonly expected: string;
  /** Undefined for anything that isn't allowed. Nothing is rounded, clamped or guessed. */
  read(answer: unknown): Value | undefined;
}

export interface Verdict<Value> {
  readonly rationale: string;
  readonly value: Value;
}

/** The reply that a judge asks for. Verdicts come back in the order of the fields. */
export interface AnswerForm<Value> {
  readonly schema: JsonObject;
  read(json: unknown): Parsed<Verdict<Value>[]>;
}

/** The key of a judge's only verdict, which is the whole reply and the whole metric. */
export const SOLE = "";

/** One `{ rationale, [fieldName] }` under each key. The rationale is first, so that the model reasons before it decides. */
export function answerForm<Value>(
  fieldName: string,
  fields: readonly (readonly [key: string, field: AnswerField<Value>])[],
): AnswerForm<Value> {
  const schemas = Object.fromEntries(
    fields.map(([key, { schema }]) => [key, objectSchema({ rationale: { type: "string" }, [fieldName]: schema })]),
  );
  return {
    schema: schemas[SOLE] ?? objectSchema(schemas),
    read(json) {
      const verdicts: Verdict<Value>[] = [];
      for (const [key, field] of fields) {
        const verdict = readVerdict(key === SOLE ? json : Object(json)[key], fieldName, field);
        if (typeof verdict === "string") return { problem: `${key === SOLE ? "the reply" : `"${key}"`} ${verdict}` };
        verdicts.push(verdict);
      }
      return { value: verdicts };
    },
  };
}

/** Two answers in one reply agree if their values do, however they are explained. */
export function sameVerdicts<Value>(a: readonly Verdict<Value>[], b: readonly Verdict<Value>[]): boolean {
  return a.every(({ value }, i) => value === b[i]?.value);
}

/** The verdict, or what is wrong with it. */
function readVerdict<Value>(answer: unknown, name: string, field: AnswerField<Value>): Verdict<Value> | string {
  if (answer === undefined) return "is missing";
  if (!isPlainObject(answer)) return `must be an object with "rationale" and "${name}"`;
  if (answer[name] === undefined) return `has no "${name}"`;
  const value = field.read(answer[name]);
  if (value === undefined) return `has the ${name} ${preview(answer[name])}, which is not ${field.expected}`;
  return typeof answer.rationale === "string" ? { rationale: answer.rationale, value } : 'has no "rationale"';
}

/** Providers' strict modes want every property required, and no others allowed. */
export function objectSchema(properties: Record<string, JsonObject>): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

/** A choice between names, read without regard to case. */
export function choiceField<Value>(choices: ReadonlyMap<string, Value>): AnswerField<Value> {
  const names = [...choices.keys()];
  const fold = (name: string): string => name.trim().toLowerCase();
  const byFolded = new Map([...choices].map(([name, value]) => [fold(name), value]));
  return {
    schema: { type: "string", enum: names },
    expected: `one of ${names.map((name) => `"${name}"`).join(", ")}`,
    read: (answer) => (typeof answer === "string" ? byFolded.get(fold(answer)) : undefined),
  };
}
