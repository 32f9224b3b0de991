import { type Bill, billOfResponse } from "../cost/bill.ts";
import { UNKNOWN_TOKENS } from "../cost/prices.ts";
import { tierIn } from "../reported-usage.ts";
import { failureIn } from "./failed-reply.ts";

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
  /** What the provider didn't apply is a `setting` in specification 2, and a `feature` after. */
  readonly warnings?: readonly { readonly type: string; readonly setting?: unknown; readonly feature?: string }[];
}

export function finishReasonOf({ finishReason }: Pick<Reply, "finishReason">): string | undefined {
  return typeof finishReason === "object" ? finishReason.unified : finishReason;
}

/** Throws for a reply that reports a failure, so that it is neither used nor cached. */
export function unlessFailed<T extends Pick<Reply, "finishReason" | "response">>(reply: T): T {
  const failure = failureIn(reply.response ?? {}, [finishReasonOf(reply), Object(reply.finishReason).raw]);
  if (failure) throw failure;
  return reply;
}

/** Under specification 2, Anthropic's and Bedrock's input leaves out the prompt cache, as their own SDKs' does. */
function usageIn({ usage, providerMetadata }: Reply): unknown {
  const { anthropic, bedrock } = providerMetadata ?? {};
  const { inputTokens, outputTokens, cachedInputTokens } = Object(usage);
  if (typeof inputTokens !== "number" || !(anthropic ?? bedrock)) return usage;
  const cacheWriteInputTokens = anthropic?.cacheCreationInputTokens ?? bedrock?.usage?.cacheWriteInputTokens;
  return { inputTokens, outputTokens, cacheReadInputTokens: cachedInputTokens, cacheWriteInputTokens };
}

const SAMPLING_SETTING = /^(temperature|topP|topK|seed|maxOutputTokens|(presence|frequency)Penalty|stopSequences)$/;

export function billOf(reply: Reply): Bill {
  const { response = {}, providerMetadata, warnings = [] } = reply;
  const tier = Object.values(providerMetadata ?? {})
    .map(tierIn)
    .find(Boolean);
  const droppedSettings = warnings
    .filter(({ type }) => type.startsWith("unsupported"))
    .map(({ setting, feature }) => String(feature ?? setting))
    .filter((name) => SAMPLING_SETTING.test(name));
  return { ...billOfResponse(response, { usage: usageIn(reply), modelId: response.modelId, tier }), droppedSettings };
}

/** A plain function reports nothing. */
export const unknownBill = (): Bill => ({ tokens: UNKNOWN_TOKENS });

export function textOf({ content }: Reply): string {
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}
