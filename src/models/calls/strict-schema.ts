import { isPlainObject, type Json, type JsonObject } from "../../values/json.ts";

/** The keywords and formats that OpenAI's strict mode takes. Other providers' strict modes follow it. */
const KEYWORDS = new Set(
  `$schema $ref $defs definitions title description type enum const anyOf properties required additionalProperties
   items minItems maxItems pattern format minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum
   multipleOf`.split(/\s+/),
);
const FORMAT = /^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/;
const MAX_DEPTH = 10;
const MAX_ENUM_VALUES = 1000;
/** These AI SDK providers always send a schema as strict, whatever the call's options. */
const ALWAYS_STRICT = /^(openrouter|xai)\b/;

interface Format {
  readonly responseFormat?: { readonly type: "json"; readonly schema: JsonObject };
  readonly providerOptions?: JsonObject | undefined;
}

/**
 * The options that ask an AI SDK provider for JSON. Most turn strict mode on, which refuses many schemas, such as one
 * with an optional property. For those it is turned off, unless the user has set it; where it can't be, the schema is
 * only in the prompt. The reply is validated either way.
 */
export function formatFor(provider: string, schema: JsonObject, providerOptions: JsonObject = {}): Format {
  const responseFormat = { type: "json", schema } as const;
  if (schema.type === "object" && isStrict(schema, 1)) return { responseFormat };
  if (ALWAYS_STRICT.test(provider)) return {};
  // Azure reads the options under "openai" only when there are none under its own name.
  const keys = ["openai", "openaiCompatible", "groq", ...("azure" in providerOptions ? ["azure"] : [])];
  const lenient = keys.map((key) => [key, { strictJsonSchema: false, ...Object(providerOptions[key]) }]);
  return { responseFormat, providerOptions: { ...providerOptions, ...Object.fromEntries(lenient) } };
}

function isStrict(schema: Json | undefined, depth: number): boolean {
  if (!isPlainObject(schema) || depth > MAX_DEPTH || Object.keys(schema).some((key) => !KEYWORDS.has(key)))
    return false;
  const { type, format, properties, required, additionalProperties, items, anyOf, $defs, definitions } = schema;
  if ("$ref" in schema) return Object.keys(schema).length === 1;
  if (!(type || anyOf) || (format && !FORMAT.test(`${format}`)) || [schema.enum].flat().length > MAX_ENUM_VALUES)
    return false;
  const types = [type].flat();
  const isClosed =
    additionalProperties === false && Object.keys(properties ?? {}).every((name) => [required].flat().includes(name));
  if ((types.includes("object") && !isClosed) || (types.includes("array") && !isStrict(items, depth + 1))) return false;
  return [properties, anyOf, $defs, definitions]
    .flatMap((parts) => Object.values<Json>(Object(parts)))
    .every((part) => isStrict(part, depth + 1));
}
