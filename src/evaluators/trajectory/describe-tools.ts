import { RefusalError } from "../../evaluation/errors.ts";
import type { Untyped } from "../../evaluation/sample.ts";
import { isPlainObject, type JsonObject, mapEntries } from "../../values/json.ts";
import { preview } from "../../values/text.ts";

/** The AI SDK's tools by name, or a list of names or of tools from OpenAI, Anthropic, Gemini, LangChain or MCP. */
export type Tools = Readonly<Record<string, object>> | readonly (string | object)[];

export interface ToolDescription {
  readonly name: string;
  readonly description: string | undefined;
  /** The JSON Schema of its arguments. Undefined when the tool doesn't say. */
  readonly schema: JsonObject | undefined;
}

/** Throws a RefusalError on anything that isn't a set of tools. */
export function describeTools(tools: Tools): ToolDescription[] {
  if (!Array.isArray(tools)) return Object.entries(tools).map(([name, tool]) => describeTool(tool, name));
  return tools
    .flatMap((tool) => tool?.functionDeclarations ?? [tool])
    .map((tool) => (typeof tool === "string" ? describeTool({}, tool) : describeTool(tool, nameOf(tool))));
}

/** OpenAI's built-in tools have only a type. */
function nameOf(tool: Untyped): unknown {
  const builtIn = /^(function|custom)$/.test(tool?.type) ? undefined : tool?.type;
  return (tool?.function ?? tool?.custom ?? tool)?.name ?? builtIn?.replace(/(_use)?(_preview)?(_[\d_]+)?$/, "");
}

function describeTool(tool: Untyped, name: unknown): ToolDescription {
  if (typeof name !== "string" || Object(tool) !== tool)
    throw new RefusalError(
      `"tools" holds ${preview(tool)}, which isn't a tool with a name. Give the tools as your SDK takes them, or a list of their names.`,
      { code: "bad-option" },
    );
  const { description, inputSchema, input_schema, parametersJsonSchema, parameters, schema } =
    tool.function ?? tool.custom ?? tool;
  return {
    name,
    description: typeof description === "string" ? description : undefined,
    schema: toJsonSchema(inputSchema ?? input_schema ?? parametersJsonSchema ?? parameters ?? schema),
  };
}

function toJsonSchema(schema: Untyped): JsonObject | undefined {
  const standard = schema?.["~standard"];
  if (standard?.jsonSchema)
    return standard.jsonSchema.input({ target: "draft-07", libraryOptions: { unrepresentable: "any" } });
  if (standard) {
    // Zod 3, Zod Mini and Valibot write no JSON Schema, but they do list their fields.
    const fields = schema.shape ?? schema.entries;
    return fields && { type: "object", properties: mapEntries(fields, () => ({})) };
  }
  // The AI SDK wraps a schema in an object, and a lazy one in a function too.
  if (typeof schema === "function") return toJsonSchema(schema());
  if (schema?.jsonSchema) return toJsonSchema(schema.jsonSchema);
  return isPlainObject(schema) ? (schema as JsonObject) : undefined;
}
