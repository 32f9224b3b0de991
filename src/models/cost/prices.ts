import { createRequire } from "node:module";
import type { Price, Prices } from "../../evaluation/prices.ts";
import type { ModelIdentity } from "../model.ts";

/** Input includes what was read from or written to the prompt cache, and output includes reasoning. */
export interface Tokens {
  readonly input: number | null;
  readonly output: number | null;
  readonly cacheRead?: number | undefined;
  readonly cacheWrite?: number | undefined;
  /** The part of `cacheWrite` that is kept for an hour, which costs more. */
  readonly cacheWriteForAnHour?: number | undefined;
}

export const UNKNOWN_TOKENS: Tokens = { input: null, output: null };

/** What one call cost in US dollars, or null if that can't be known. `served` is the id in the provider's reply. */
export function costOf(tokens: Tokens, model: ModelIdentity, served?: string, prices?: Prices): number | null {
  const ids = [model.modelId, served].filter((id) => id !== undefined);
  const own = prices && ownPrice(prices, model.provider, ids);
  if (own ? own.input === 0 && own.output === 0 : model.provider === "local") return 0;
  const { input, output, cacheRead = 0 } = tokens;
  // With more cached tokens than input, the input must have left some out.
  if (input === null || output === null || cacheRead > input) return null;
  if (own)
    return ((input - cacheRead) * own.input + cacheRead * (own.cachedInput ?? own.input) + output * own.output) / 1e6;
  // An alias or a deployment's name says less about the price than the id that was served.
  for (const id of ids.toReversed()) {
    const cost = listedCost(tokens, model.provider, id);
    if (cost !== undefined) return cost;
  }
  return null;
}

/** "openai.responses" and "openai.chat" are both sold by "openai". */
const vendorOf = (provider: string) => provider.replace(/\..*/, "");

function ownPrice(prices: Prices, provider: string | undefined, ids: readonly string[]): Price | undefined {
  const prefixes = provider === undefined ? [""] : [`${provider}/`, `${vendorOf(provider)}/`, ""];
  const key = ids.flatMap((id) => prefixes.map((prefix) => prefix + id)).find((name) => Object.hasOwn(prices, name));
  return key === undefined ? undefined : prices[key];
}

let priceList: typeof import("@pydantic/genai-prices") | undefined;

function listedCost(tokens: Tokens, provider: string | undefined, id: string): number | undefined {
  // Required on first use rather than imported, since `record` is synchronous.
  priceList ??= createRequire(import.meta.url)("@pydantic/genai-prices") as NonNullable<typeof priceList>;
  const usage = {
    input_tokens: tokens.input ?? 0,
    output_tokens: tokens.output ?? 0,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    cache_write_1h_tokens: tokens.cacheWriteForAnHour,
  };
  // The AI Gateway names a model "vendor/id", and charges the vendor's price.
  const [providerId, modelId = id] = provider === "gateway" ? id.split("/") : [provider && vendorOf(provider)];
  try {
    return priceList.calcPrice(usage, modelId, { providerId })?.total_price;
  } catch {
    // Counts that contradict each other have no price.
    return undefined;
  }
}
