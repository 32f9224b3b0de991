import { RefusalError } from "../../evaluation/errors.ts";
import { isPlainObject } from "../../values/json.ts";
import { member } from "../../values/path.ts";
import { suggest } from "../../values/text.ts";
import { needsJudge } from "./argument-judge.ts";
import type { ToolDescription } from "./describe-tools.ts";
import { type CompiledCall, type CompiledExpectation, readExpectation } from "./read-expectation.ts";

/** What an expectation may call on. */
export interface Available {
  /** Without them, any tool and argument name is accepted. */
  readonly tools?: readonly ToolDescription[] | undefined;
  /** Whether a model is at hand for `naturalLanguage`. */
  readonly hasModel: boolean;
}

/** What is wrong with an expectation, as a sentence that names the place. Undefined when it is sound. */
export function expectationProblem(expectation: unknown, available: Available): string | undefined {
  try {
    checkExpectation(expectation, available);
    return undefined;
  } catch (error) {
    if (error instanceof RefusalError) return error.message;
    throw error;
  }
}

/** Reads an expectation, and throws a RefusalError if it is malformed or names what doesn't exist. */
export function checkExpectation(expectation: unknown, { tools, hasModel }: Available): CompiledExpectation {
  const plan = readExpectation(expectation);
  for (const wanted of plan.required.concat(plan.banned)) {
    if (tools) checkNames(wanted, tools);
    if (!hasModel && wanted.checks.some(needsJudge))
      throw new RefusalError(
        `${wanted.place} uses "naturalLanguage", which asks a model. Name one: trajectory({ model }).`,
        { code: "bad-trajectory" },
      );
  }
  return plan;
}

function checkNames({ place, tool, checks }: CompiledCall, tools: readonly ToolDescription[]): void {
  const known = tools.find(({ name }) => name === tool);
  if (!known) {
    const names = tools.map(({ name }) => name);
    throw new RefusalError(`${place} names an unknown tool "${tool}". ${suggest(tool, names)}`, {
      code: "bad-trajectory",
    });
  }
  for (const { path } of checks) {
    const unknown = unknownField([known.schema], path, known.schema);
    if (unknown)
      throw new RefusalError(
        `${place} names an unknown argument "${path.join(".")}" of "${tool}". ${suggest(unknown.name, unknown.known)}`,
        { code: "bad-trajectory" },
      );
  }
}

/** The first name on `path` that none of `schemas` allows. */
function unknownField(
  schemas: readonly unknown[],
  [name, ...rest]: readonly string[],
  root: unknown,
): { name: string; known: string[] } | undefined {
  if (name === undefined) return undefined;
  const shapes = schemas.flatMap((schema) => alternatives(schema, root, new Set()));
  const inner = shapes.flatMap(
    (shape) =>
      member(shape.properties, name) ?? (/^\d+$/.test(name) ? (shape.prefixItems ?? shape.items) : undefined) ?? [],
  );
  if (inner.length > 0) return unknownField(inner, rest, root);
  if (name.includes(".")) return unknownField(schemas, [...name.split("."), ...rest], root);
  if (shapes.some(takesAnyField)) return undefined;
  return { name, known: shapes.flatMap((shape) => Object.keys(shape.properties ?? {})) };
}

/** A schema that lists its properties is taken to list them all, unless it says otherwise. */
function takesAnyField({
  type,
  properties,
  items,
  additionalProperties,
  patternProperties,
}: Record<string, unknown>): boolean {
  if (additionalProperties || patternProperties) return true;
  return !properties && !items && additionalProperties !== false && /object|array/i.test(`${type ?? "object"}`);
}

/** The plain schemas behind unions and local references. One that can't be read allows anything. */
function alternatives(schema: unknown, root: unknown, seen: Set<unknown>): Record<string, unknown>[] {
  if (!isPlainObject(schema)) return [{}];
  if (seen.has(schema)) return [];
  seen.add(schema);
  const { $ref, anyOf = [], oneOf = [], allOf = [] } = schema;
  const referred = typeof $ref === "string" ? [$ref.split("/").slice(1).reduce(member, root)] : [];
  const branches = [referred, anyOf, oneOf, allOf].flat().flatMap((branch) => alternatives(branch, root, seen));
  return branches.length === 0 || schema.properties ? [schema, ...branches] : branches;
}
