import { PlumblineError } from "../evaluation/errors.ts";
import type { Prices } from "../evaluation/prices.ts";
import { addUsage, noUsage, type Usage } from "../evaluation/usage.ts";
import { mapEntries } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { costOf, ownPrice, type Tokens } from "./cost/prices.ts";
import type { ModelIdentity } from "./model.ts";
import { at, textAt } from "./provider-response.ts";

type Fields = Readonly<Record<string, unknown>>;

/** Where each SDK keeps a count. The first path that holds a number is used. */
const PATHS = {
  input: `inputTokens inputTokens.total input_tokens prompt_tokens promptTokens promptTokenCount prompt_eval_count
    total_input_tokens`,
  output: `outputTokens outputTokens.total output_tokens completion_tokens completionTokens candidatesTokenCount
    eval_count total_output_tokens`,
  cacheRead: `cachedInputTokens inputTokens.cacheRead inputTokenDetails.cacheReadTokens inputTokensDetails.cached_tokens
    input_tokens_details.cached_tokens prompt_tokens_details.cached_tokens input_token_details.cache_read
    cachedContentTokenCount total_cached_tokens prompt_cache_hit_tokens`,
  cacheWrite: `cacheWriteTokens inputTokens.cacheWrite inputTokenDetails.cacheWriteTokens inputTokensDetails.cache_write_tokens
    input_tokens_details.cache_write_tokens prompt_tokens_details.cache_write_tokens input_token_details.cache_creation`,
  cacheWriteForAnHour: "cache_creation.ephemeral_1h_input_tokens input_token_details.ephemeral_1h_input_tokens",
  total: "totalTokens total_tokens totalTokenCount",
  // Anthropic, Bedrock and Gemini leave these out of their input and output counts.
  extraCacheRead: "cache_read_input_tokens cacheReadInputTokens",
  extraCacheWrite: "cache_creation_input_tokens cacheWriteInputTokens",
  extraInput: "toolUsePromptTokenCount total_tool_use_tokens",
  extraOutput: "thoughtsTokenCount total_thought_tokens",
};
type Count = keyof typeof PATHS;
const STEPS = mapEntries(PATHS, (paths) => paths.split(/\s+/).map((path) => path.split(".")));
/** A usage object has one of these at least. */
const KNOWN_FIELDS = [
  "calls",
  "cost",
  ...Object.entries(STEPS).flatMap(([name, paths]) =>
    name === "total" || name === "cacheWriteForAnHour" ? [] : paths.map(([field = ""]) => field),
  ),
];

const isAmount = (value: unknown): value is number => typeof value === "number" && Number.isFinite(value) && value >= 0;

/** Undefined when no count is known. */
function sumOf(counts: readonly unknown[]): number | undefined {
  const known = counts.filter(isAmount);
  return known.length > 0 ? known.reduce((sum, count) => sum + count) : undefined;
}

function countIn(usage: unknown, name: Count): number | undefined {
  for (const [field = "", detail] of STEPS[name] ?? []) {
    const value = at(usage, field);
    if (value === undefined) continue;
    // The Agents SDK keeps a list of details, one for each request.
    const count = sumOf(detail ? [value].flat().map((details) => at(details, detail)) : [value]);
    if (count !== undefined) return count;
  }
  return undefined;
}

/** The token counts in any SDK's or provider's usage object. A count that is absent is null. */
export function readTokens(usage: unknown): Tokens {
  // The AI SDK passes on the provider's own usage as `raw`.
  const raw = at(usage, "raw") ?? usage;
  const tier = tierIn(usage) ?? tierIn(raw);
  const extras = separateIterations(at(raw, "iterations"));
  if (extras.length === 0) return { ...readCounts(usage), tier, maybeSummed: maybeSummed(usage) };
  const parts = [readCounts(raw), ...extras.map((extra) => ({ ...readCounts(extra), model: textAt(extra, "model") }))];
  const total = (name: "input" | "output") =>
    parts.some((part) => part[name] === null) ? null : (sumOf(parts.map((part) => part[name])) ?? null);
  return { input: total("input"), output: total("output"), tier, parts };
}

function readCounts(usage: unknown): Tokens {
  const read = (name: Count) => countIn(usage, name);
  const [given, total] = [read("input"), read("total")];
  const cacheRead = read("cacheRead");
  const [extraCacheRead, extraCacheWrite] = [read("extraCacheRead"), read("extraCacheWrite")];
  // A gateway may give Anthropic's fields beside OpenAI's, whose input already includes them.
  const uncounted = cacheRead === undefined ? (extraCacheRead ?? 0) + (extraCacheWrite ?? 0) : 0;
  const input = given === undefined ? null : given + uncounted + (read("extraInput") ?? 0);
  // An embedding has no output count, and Gemini leaves out a count of 0.
  const output = sumOf([read("output"), read("extraOutput")]) ?? (total === input ? 0 : null);
  // What shows only in the total is reasoning, unless it is just what was read from the cache.
  const rest = input === null || output === null ? 0 : Math.max(0, (total ?? 0) - input - output);
  const [restOfInput, restOfOutput] = rest === cacheRead ? [rest, 0] : [0, rest];
  const raw = at(usage, "raw");
  // LangChain, and the AI SDK's total over steps, drop the count that Anthropic gives.
  const dropsHourCount = !raw && Boolean(at(usage, "input_token_details") ?? at(usage, "inputTokenDetails"));
  return {
    input: input === null ? null : input + restOfInput,
    output: output === null ? null : output + restOfOutput,
    cacheRead: cacheRead ?? extraCacheRead,
    cacheWrite: read("cacheWrite") ?? extraCacheWrite ?? countIn(raw, "cacheWrite"),
    cacheWriteForAnHour:
      read("cacheWriteForAnHour") ?? countIn(raw, "cacheWriteForAnHour") ?? (dropsHourCount ? null : undefined),
  };
}

/**
 * The work that Anthropic charges for and leaves out of its counts: compaction, an advisor, and what a model wrote
 * before a fallback took over.
 */
function separateIterations(iterations: unknown): unknown[] {
  if (!Array.isArray(iterations)) return [];
  const fellBack = iterations.some((one) => at(one, "type") === "fallback_message");
  return iterations.filter((one) =>
    at(one, "type") === "message" ? fellBack && at(one, "output_tokens") : at(one, "type") !== "fallback_message",
  );
}

/** The AI SDK's total over several steps looks like one step's usage without its `raw`. */
function maybeSummed(usage: unknown): boolean {
  const calls = at(usage, "calls") ?? at(usage, "requests");
  if (isAmount(calls)) return calls > 1;
  return isAmount(at(usage, "totalTokens")) && !at(usage, "raw") && !at(usage, "inputTokensDetails");
}

/** The service tier that a reply, or its usage, names. Vertex AI writes "ON_DEMAND_FLEX" for "flex". */
export function tierIn(source: unknown): string | undefined {
  // Anthropic's fast mode has its own rates, whatever the tier.
  if (at(source, "speed") === "fast") return "fast";
  const tier = textAt(source, "service_tier") ?? textAt(source, "serviceTier") ?? textAt(source, "trafficType");
  return tier?.toLowerCase().replace(/^(on_demand|service_tier)_/, "");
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
  const { requests, calls = requests, cost, model, cachedCalls, serviceTier, requestUsageEntries: entries } = fields;
  // The Agents SDK lists each request beside the total.
  if (Array.isArray(entries) && entries.length === requests && cost === undefined)
    return readUsage(
      entries.map((entry) => ({ model, serviceTier, ...entry })),
      prices,
    );
  const tokens = readTokens(fields);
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

/** Whether `readUsage` takes this usage's cost from the user, and not from the price list. */
export function hasOwnCost(usage: unknown, prices: Prices | undefined): boolean {
  if (isAmount(at(usage, "cost"))) return true;
  const { provider, modelId } = identityOf(textAt(usage, "model") ?? "");
  return Boolean(prices && modelId && ownPrice(prices, provider, [modelId]));
}

function checkedFields(usage: unknown): Fields {
  const fields = Object(usage) as Fields;
  const present = KNOWN_FIELDS.filter((name) => name in fields);
  if (present.length === 0)
    throw new PlumblineError(
      `"usage" must be an SDK's usage object, or { inputTokens, outputTokens, cost?, model? }, and is ${preview(Object(usage) === usage ? Object.keys(fields) : usage)}.`,
      { code: "unreadable-usage" },
    );
  const wrong = present.find((name) => !isAmount(fields[name] ?? 0) && typeof fields[name] !== "object");
  if (wrong)
    throw new PlumblineError(`"usage.${wrong}" must be a number, 0 or more, and is ${preview(fields[wrong])}.`, {
      code: "unreadable-usage",
      data: { field: wrong },
    });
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
