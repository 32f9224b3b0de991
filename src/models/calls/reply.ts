import { UNKNOWN_TOKENS } from "../cost/prices.ts";
import { readTokens } from "../reported-usage.ts";
import type { Bill } from "./call.ts";

/** A part of a reply or of a stream. Only the fields that provider specifications 2 to 4 share are named. */
export interface Part {
  readonly type: string;
  readonly [field: string]: unknown;
}

/** What `doGenerate` resolves to. */
export interface Reply {
  readonly content: readonly Part[];
  /** A string in specification 2. */
  readonly finishReason?: string | { readonly unified: string; readonly raw?: string };
  readonly usage?: unknown;
  readonly providerMetadata?: {
    readonly anthropic?: { readonly cacheCreationInputTokens?: number | null };
    readonly bedrock?: { readonly usage?: { readonly cacheWriteInputTokens?: number } };
  };
  readonly response?: { readonly modelId?: string; readonly headers?: unknown; readonly body?: unknown };
  readonly request?: unknown;
}

export function finishReasonOf({ finishReason }: Pick<Reply, "finishReason">): string | undefined {
  return typeof finishReason === "object" ? finishReason.unified : finishReason;
}

/** The Gemini provider passes on no model id, though the reply holds one. */
export function modelVersionIn(body: unknown): string | undefined {
  return (body as { modelVersion?: string } | undefined)?.modelVersion;
}

/** Under specification 2, Anthropic's and Bedrock's input leaves out the prompt cache, as their own SDKs' does. */
function usageIn({ usage, providerMetadata }: Reply): unknown {
  const { anthropic, bedrock } = providerMetadata ?? {};
  const { inputTokens, outputTokens, cachedInputTokens } = Object(usage);
  if (typeof inputTokens !== "number" || !(anthropic ?? bedrock)) return usage;
  const cacheWriteInputTokens = anthropic?.cacheCreationInputTokens ?? bedrock?.usage?.cacheWriteInputTokens;
  return { inputTokens, outputTokens, cacheReadInputTokens: cachedInputTokens, cacheWriteInputTokens };
}

export function billOf(reply: Reply): Bill {
  const { response } = reply;
  const tokens = readTokens(usageIn(reply));
  const served = response?.modelId ?? modelVersionIn(response?.body);
  // No prompt is 0 tokens long: that is what a server that doesn't count says.
  return { tokens: tokens.input === 0 ? UNKNOWN_TOKENS : tokens, served };
}

/** A plain function reports nothing. */
export const unknownBill = (): Bill => ({ tokens: UNKNOWN_TOKENS });

export function textOf({ content }: Reply): string {
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}
