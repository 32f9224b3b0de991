import { at, headerOf, type ProviderResponse, textAt } from "../provider-response.ts";
import { readTokens, tierIn } from "../reported-usage.ts";
import { type Tokens, UNKNOWN_TOKENS } from "./prices.ts";

/** What a provider says that one call consumed. */
export interface Bill {
  readonly tokens: Tokens;
  /** The id of the model that answered. */
  readonly served?: string | undefined;
  /** The sampling settings that were set and not applied. */
  readonly droppedSettings?: readonly string[];
}

/** What an SDK has already read from a response. */
interface ReadBySdk {
  readonly usage?: unknown;
  readonly modelId?: string | undefined;
  readonly tier?: string | undefined;
}

/** The bill in a whole reply from OpenAI, Anthropic, Gemini or a server like them. Embeddings have one too. */
export function billOfResponse({ headers, body }: ProviderResponse, sdk: ReadBySdk = {}): Bill {
  const rawUsage = at(body, "usage") ?? at(body, "usageMetadata");
  const tokens = readTokens(sdk.usage ?? rawUsage);
  const tier =
    tokens.tier ??
    sdk.tier ??
    tierIn(rawUsage) ??
    tierIn(body) ??
    tierIn({ serviceTier: headerOf(headers, "x-gemini-service-tier") });
  // Azure's body has only the deployment's name.
  const served =
    headerOf(headers, "x-ms-served-model") ?? sdk.modelId ?? textAt(body, "model") ?? textAt(body, "modelVersion");
  // No prompt is 0 tokens long: that is what a server that doesn't count says.
  return { tokens: tokens.input === 0 ? UNKNOWN_TOKENS : { ...tokens, tier, maybeSummed: false }, served };
}
