import { PlumblineError } from "../evaluation/errors.ts";
import type { Prices } from "../evaluation/prices.ts";
import { addUsage, noUsage, type Usage } from "../evaluation/usage.ts";
import { mapEntries } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { costOf, type Tokens } from "./cost/prices.ts";
import type { ModelIdentity } from "./model.ts";

type Fields = Readonly<Record<string, unknown>>;

/** Where each SDK keeps a count. The first path that holds a number is used. */
const PATHS = {
  input: "inputTokens inputTokens.total input_tokens prompt_tokens promptTokens promptTokenCount prompt_eval_count",
  output:
    "outputTokens outputTokens.total output_tokens completion_tokens completionTokens candidatesTokenCount eval_count",
  cacheRead:
    "cachedInputTokens inputTokens.cacheRead inputTokenDetails.cacheReadTokens input_tokens_details.cached_tokens prompt_tokens_details.cached_tokens input_token_details.cache_read cachedContentTokenCount",
  cacheWrite:
    "cacheWriteTokens inputTokens.cacheWrite inputTokenDetails.cacheWriteTokens input_token_details.cache_creation",
  cacheWriteForAnHour: "cache_creation.ephemeral_1h_input_tokens raw.cache_creation.ephemeral_1h_input_tokens",
  total: "totalTokens total_tokens",
  // Anthropic, Bedrock and Gemini leave these out of their input and output counts.
  extraCacheRead: "cache_read_input_tokens cacheReadInputTokens",
  extraCacheWrite: "cache_creation_input_tokens cacheWriteInputTokens",
  extraInput: "toolUsePromptTokenCount",
  extraOutput: "thoughtsTokenCount",
};
type Count = keyof typeof PATHS;
const STEPS = mapEntries(PATHS, (paths) => paths.split(" ").map((path) => path.split(".")));
/** A usage object has one of these at least. */
const KNOWN_FIELDS = [
  "calls",
  "cost",
  ...Object.entries(STEPS).flatMap(([name, paths]) =>
    name === "total" || name === "cacheWriteForAnHour" ? [] : paths.map(([field]) => field as string),
  ),
];

const isAmount = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 0;

function countIn(usage: unknown, name: Count): number | undefined {
  for (const path of STEPS[name] ?? []) {
    let part = usage;
    for (const key of path) part = (part as Fields | undefined)?.[key];
    if (isAmount(part)) return part;
  }
  return undefined;
}

/** The token counts in any SDK's usage object. A count that is absent is null. */
export function readTokens(usage: unknown): Tokens {
  const read = (name: Count) => countIn(usage, name);
  const [given, written, thought] = [read("input"), read("output"), read("extraOutput")];
  const cacheRead = read("cacheRead");
  const [extraCacheRead, extraCacheWrite] = [read("extraCacheRead"), read("extraCacheWrite")];
  // A gateway may give Anthropic's fields beside OpenAI's, whose input already includes them.
  const uncounted = cacheRead === undefined ? (extraCacheRead ?? 0) + (extraCacheWrite ?? 0) : 0;
  const input = given === undefined ? null : given + uncounted + (read("extraInput") ?? 0);
  const output = (written ?? thought) === undefined ? null : (written ?? 0) + (thought ?? 0);
  // What shows only in the total is reasoning, unless it is just what was read from the cache.
  const rest = input === null || output === null ? 0 : Math.max(0, (read("total") ?? 0) - input - output);
  const [restOfInput, restOfOutput] = rest === cacheRead ? [rest, 0] : [0, rest];
  return {
    input: input === null ? null : input + restOfInput,
    output: output === null ? null : output + restOfOutput,
    cacheRead: cacheRead ?? extraCacheRead,
    cacheWrite: read("cacheWrite") ?? extraCacheWrite,
    cacheWriteForAnHour: read("cacheWriteForAnHour"),
  };
}

/**
 * Reads `record({ usage })` or a recorded sample's `usage`, in any supported SDK's form, or a list of those.
 * `cost` is taken as given; otherwise `model` ("gpt-5-mini" or "openai/gpt-5-mini") lets it be priced.
 * Throws on an unknown form.
 */
export function readUsage(usage: unknown, prices?: Prices): Usage {
  if (Array.isArray(usage)) return usage.reduce<Usage>((sum, one) => addUsage(sum, readUsage(one, prices)), noUsage());
  const fields = checkedFields(usage);
  if (Array.isArray(fields.byCall)) return readUsage(fields.byCall, prices);
  const tokens = readTokens(fields);
  const { calls, cost, model, cachedCalls } = fields;
  const named = typeof model === "string" && model !== "" ? model : undefined;
  const models = named ? [named] : fields.models;
  return {
    calls: isAmount(calls) ? calls : 1,
    inputTokens: tokens.input,
    outputTokens: tokens.output,
    cost: isAmount(cost) ? cost : named ? statedModelCost(tokens, named, fields, prices) : null,
    ...(isAmount(cachedCalls) && cachedCalls > 0 && { cachedCalls }),
    ...(Array.isArray(models) && { models: models.map(String).sort() }),
  };
}

function checkedFields(usage: unknown): Fields {
  const fields = Object(usage) as Fields;
  const present = KNOWN_FIELDS.filter((name) => name in fields);
  if (present.length === 0)
    throw new PlumblineError(
      `"usage" must be an SDK's usage object, or { inputTokens, outputTokens, cost?, model? }, and is ${preview(Object(usage) === usage ? Object.keys(fields) : usage)}.`,
    );
  const wrong = present.find((name) => !isAmount(fields[name] ?? 0) && typeof fields[name] !== "object");
  if (wrong)
    throw new PlumblineError(`"usage.${wrong}" must be a number, 0 or more, and is ${preview(fields[wrong])}.`);
  return fields;
}

/** A traced call also names its provider and the model that it asked for. */
function statedModelCost(tokens: Tokens, name: string, fields: Fields, prices: Prices | undefined): number | null {
  const { provider, requestedModel, cachedInputTokens } = fields;
  const [model, served] =
    typeof provider === "string"
      ? [{ provider, modelId: typeof requestedModel === "string" ? requestedModel : name }, name]
      : [identityOf(name)];
  const cost = costOf(tokens, model, served, prices);
  // Null says that the count wasn't recorded, so the cost is known only where cached input costs the same.
  if (cachedInputTokens !== null) return cost;
  return cost === costOf({ ...tokens, cacheRead: tokens.input ?? 0 }, model, served, prices) ? cost : null;
}

function identityOf(name: string): ModelIdentity {
  const slash = name.indexOf("/");
  return slash < 0 ? { modelId: name } : { provider: name.slice(0, slash), modelId: name.slice(slash + 1) };
}
