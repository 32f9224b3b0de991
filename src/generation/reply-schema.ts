import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { describeError, RefusalError } from "../evaluation/errors.ts";
import type { ToolDescription } from "../evaluators/trajectory/describe-tools.ts";
import type { JsonObject } from "../values/json.ts";
import { GENERATED } from "./cover.ts";
import { EXPECTATION_SCHEMA, expectationDefinitions } from "./trajectories.ts";

export type ObjectSchema = JsonObject & {
  readonly properties: Readonly<Record<string, JsonObject>>;
  readonly required?: readonly string[];
  readonly definitions?: JsonObject;
};

/** The JSON Schema of what a user's schema takes in. Throws a RefusalError if there is none, or it isn't a sample's. */
export function jsonSchemaOf(schema: StandardSchemaV1): ObjectSchema {
  const refusal = (problem: string, cause?: unknown) =>
    new RefusalError(`The generator's schema can't be shown to a model: ${problem}`, { code: "bad-schema", cause });
  const { jsonSchema } = schema["~standard"] as Partial<StandardJSONSchemaV1.Props>;
  if (!jsonSchema)
    throw refusal(
      "it can't write itself as JSON Schema. Use Zod 4 (not zod/mini) or ArkType, or wrap a Valibot schema in toStandardJsonSchema().",
    );
  let written: Partial<ObjectSchema>;
  try {
    written = jsonSchema.input({ target: "draft-07" }) as ObjectSchema;
  } catch (cause) {
    const said = describeError(cause).message.replace(/\.$/, "");
    throw refusal(`${said}. Use only what JSON can hold, such as z.iso.date() for a date.`, cause);
  }
  if (!written.properties?.input)
    throw refusal('it must be of one sample, an object with an "input", such as z.object({ input, expected }).');
  if (written.properties[GENERATED])
    throw refusal(`"${GENERATED}" is the mark of a generated sample. Rename the field.`);
  return written as ObjectSchema;
}

/** Gives the schema of `{ samples: [...] }` for a batch of some size. Ids are ours to give, so they are left out. */
export function replySchema(sample: ObjectSchema, tools?: readonly ToolDescription[]): (size: number) => JsonObject {
  const { $schema: _, definitions: named, $defs, ...whole } = sample;
  const { id: _id, ...properties }: Record<string, JsonObject> = sample.properties;
  const required = new Set(sample.required?.filter((name) => name !== "id"));
  if (tools) {
    properties.trajectory = EXPECTATION_SCHEMA;
    required.add("trajectory");
  }
  const definitions = {
    ...named,
    ...($defs as JsonObject),
    ...(tools && expectationDefinitions(tools)),
    ...(JSON.stringify(sample).includes('"$ref":"#"') && { wholeSample: whole }),
  };
  const { items, ...shared } = JSON.parse(
    JSON.stringify({
      items: { ...whole, properties, required: [...required] },
      ...(Object.keys(definitions).length > 0 && { $defs: definitions }),
    }),
    nested,
  );
  return (size) => ({
    type: "object",
    properties: { samples: { type: "array", items, minItems: size, maxItems: size } },
    required: ["samples"],
    additionalProperties: false,
    ...shared,
  });
}

/** Repoints references now that the sample isn't the root, and closes objects, since extra keys would be dropped. */
function nested(key: string, value: JsonObject | string | null): unknown {
  if (typeof value === "string")
    return key === "$ref" ? value.replace(/^#$/, "#/$defs/wholeSample").replace("/definitions/", "/$$defs/") : value;
  return value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value;
}
