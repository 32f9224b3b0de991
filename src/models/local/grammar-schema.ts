import { isPlainObject, type Json, type JsonObject, mapEntries } from "../../values/json.ts";

const SCALARS = ["string", "number", "boolean", "null"];
const ANYTHING: JsonObject = {
  oneOf: [{ type: SCALARS }, { type: "array" }, { type: "object", additionalProperties: true }],
};
const FORMATS: readonly unknown[] = ["date", "time", "date-time"];
/** A grammar spells out every repetition and choice, and llama.cpp refuses one with too many. */
const MAX_SPELT_OUT = 500;

/**
 * Rewrites a JSON Schema in the subset that node-llama-cpp turns into a grammar. Left as it is, a keyword that it
 * doesn't know would force the model to answer null or "".
 */
export function grammarSchema(schema: Json | undefined): JsonObject {
  if (!isPlainObject(schema)) return ANYTHING;
  const { $defs, definitions, description } = schema as JsonObject;
  const named = { ...(definitions as JsonObject), ...($defs as JsonObject) };
  return {
    ...shapeOf(schema as JsonObject),
    ...(description && { description }),
    ...(Object.keys(named).length > 0 && { $defs: mapEntries(named, grammarSchema) }),
  };
}

function shapeOf(schema: JsonObject): JsonObject {
  const { $ref, type, allOf } = schema;
  const choices = schema.anyOf ?? schema.oneOf;
  if (typeof $ref === "string") return $ref === "#" ? ANYTHING : { $ref: $ref.replace("#/definitions/", "#/$defs/") };
  if ("const" in schema) return { const: schema.const as Json };
  if (schema.enum) return { enum: schema.enum };
  if (Array.isArray(choices)) return { oneOf: choices.map(grammarSchema) };
  if (Array.isArray(allOf) && allOf.length === 1) return grammarSchema(allOf[0]);
  if (Array.isArray(type)) return { oneOf: type.map((one) => shapeOf({ ...schema, type: one })) };
  if (type === "object" || schema.properties) return objectShape(schema);
  if (type === "array") return arrayShape(schema);
  if (type === "integer") return integerShape(schema);
  if (type !== "string") return type ? { type } : ANYTHING;
  if (FORMATS.includes(schema.format)) return { type, format: schema.format as string };
  return { type, ...limits(schema, "minLength", "maxLength") };
}

function objectShape({ properties, additionalProperties }: JsonObject): JsonObject {
  if (properties) return { type: "object", properties: mapEntries(properties as JsonObject, grammarSchema) };
  return {
    type: "object",
    additionalProperties: additionalProperties !== false && grammarSchema(additionalProperties),
  };
}

function arrayShape(schema: JsonObject): JsonObject {
  const tuple = schema.prefixItems ?? schema.items;
  if (Array.isArray(tuple)) return { type: "array", prefixItems: tuple.map(grammarSchema), maxItems: tuple.length };
  return { type: "array", items: grammarSchema(schema.items), ...limits(schema, "minItems", "maxItems") };
}

function integerShape({ minimum, maximum }: JsonObject): JsonObject {
  const least = Math.ceil(minimum as number);
  const length = Math.floor(maximum as number) - least + 1;
  return length >= 1 && length <= MAX_SPELT_OUT
    ? { enum: Array.from({ length }, (_, step) => least + step) }
    : { type: "integer" };
}

function limits(schema: JsonObject, ...names: readonly string[]): JsonObject {
  const kept = names.filter((name) => (schema[name] as number) <= MAX_SPELT_OUT);
  return Object.fromEntries(kept.map((name) => [name, schema[name] as number]));
}
