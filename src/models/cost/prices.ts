import { createRequire } from "node:module";
import { isDeepStrictEqual } from "node:util";
import type { ModelPrice, PriceContext } from "@pydantic/genai-prices";
import type { Price, Prices } from "../../evaluation/prices.ts";
import type { ModelIdentity } from "../model.ts";

/** Input includes what was read from or written to the prompt cache, and output includes reasoning. */
export interface Tokens {
  readonly input: number | null;
  readonly output: number | null;
  readonly cacheRead?: number | undefined;
  readonly cacheWrite?: number | undefined;
  /** The part of `cacheWrite` that is kept for an hour, which costs more. Null if an SDK has dropped it. */
  readonly cacheWriteForAnHour?: number | null | undefined;
  /** The service tier that the provider reported, such as "flex". */
  readonly tier?: string | undefined;
  /** The counts may be a sum over several requests, whose own sizes are unknown. */
  readonly maybeSummed?: boolean | undefined;
  /** What the counts add up from, when the provider prices each part apart, perhaps as another `model`. */
  readonly parts?: readonly (Tokens & { readonly model?: string | undefined })[] | undefined;
}

export const UNKNOWN_TOKENS: Tokens = { input: null, output: null };

/** What one call cost in US dollars, or null if that can't be known. `served` is the id in the provider's reply. */
export function costOf(tokens: Tokens, model: ModelIdentity, served?: string, prices?: Prices): number | null {
  if (tokens.parts) {
    const costs = tokens.parts.map(({ model: modelId, ...part }) => {
      const atTier = { ...part, tier: tokens.tier };
      return modelId && modelId !== served && modelId !== model.modelId
        ? costOf(atTier, { provider: model.provider, modelId }, undefined, prices)
        : costOf(atTier, model, served, prices);
    });
    return costs.reduce((sum, cost) => (sum === null || cost === null ? null : sum + cost), 0);
  }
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

export function ownPrice(prices: Prices, provider: string | undefined, ids: readonly string[]): Price | undefined {
  const prefixes = provider === undefined ? [""] : [`${provider}/`, `${vendorOf(provider)}/`, ""];
  const key = ids.flatMap((id) => prefixes.map((prefix) => prefix + id)).find((name) => Object.hasOwn(prices, name));
  return key === undefined ? undefined : prices[key];
}

type PriceList = typeof import("@pydantic/genai-prices");

let loadedPriceList: PriceList | undefined;

/** Required on first use rather than imported, since `record` is synchronous. */
function loadPriceList(): PriceList {
  loadedPriceList ??= createRequire(import.meta.url)("@pydantic/genai-prices") as PriceList;
  return loadedPriceList;
}

/** The price list's name for the provider at this address. A model at any other is priced by its id alone. */
export function providerAt({ protocol, href }: URL): string | undefined {
  return protocol === "https:" ? loadPriceList().findProvider({ providerApiUrl: href })?.id : undefined;
}

const STANDARD_TIER = /^(default|standard|auto|on_demand|.*unspecified)$/;

/** Undefined when the list doesn't have the model, and null when it has no price for these tokens. */
function listedCost(tokens: Tokens, provider: string | undefined, id: string): number | null | undefined {
  const priceList = loadPriceList();
  const usage = {
    input_tokens: tokens.input ?? 0,
    output_tokens: tokens.output ?? 0,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    cache_write_1h_tokens: tokens.cacheWriteForAnHour ?? undefined,
  };
  // The AI Gateway names a model "vendor/id", and charges the vendor's price.
  const [providerId, modelId = id] = provider === "gateway" ? id.split("/") : [provider && vendorOf(provider)];
  try {
    const standard = priceList.calcPrice(usage, modelId, { providerId });
    if (!standard) return undefined;
    const hasHourRate = "cache_write_1h_mtok" in standard.model_price;
    if (tokens.cacheWrite && tokens.cacheWriteForAnHour === null && hasHourRate) return null;
    if (tokens.maybeSummed && reachesLongPromptRate(standard.model_price, usage.input_tokens)) return null;
    const priceContext = contextFor(tokens.tier, standard.provider.id);
    if (!priceContext) return standard.total_price;
    const atTier = priceList.calcPrice(usage, modelId, { providerId, priceContext });
    // For a tier that it doesn't know, the list gives the standard rates.
    return atTier && !isDeepStrictEqual(atTier.model_price, standard.model_price) ? atTier.total_price : null;
  } catch {
    // Counts that contradict each other have no price.
    return null;
  }
}

/** Some models charge more for a request with a long prompt. Whether a sum holds such a request can't be told. */
function reachesLongPromptRate(rates: ModelPrice, input: number): boolean {
  return Object.values(rates).some((rate) => typeof rate === "object" && rate.tiers.some(({ start }) => input > start));
}

/** How the price list names a service tier. Undefined for one that is charged at the standard rates. */
function contextFor(tier: string | undefined, vendor: string): PriceContext | undefined {
  if (tier === undefined || STANDARD_TIER.test(tier) || (vendor === "groq" && tier === "flex")) return undefined;
  // Google charges for flex what it charges for a batch.
  return tier === "batch" || (vendor === "google" && tier === "flex")
    ? { processing: "batch" }
    : { service_tier: tier };
}
