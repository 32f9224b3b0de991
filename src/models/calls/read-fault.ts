import type { Fault, FaultKind } from "../../execution/fault.ts";
import { at, type ProviderResponse } from "../provider-response.ts";
import { causesOf, errorOfResponse, errorOfThrown, type ProviderError } from "./provider-error.ts";

/** A longer wait than this is a quota that has run out, whatever the provider calls it. */
const MAX_RETRY_AFTER_MS = 5 * 60_000;

const oneOf = (codes: string) => new RegExp(`^(${codes.trim().split(/\s+/).join("|")})$`);

/** Codes that say more than the status does. The first kind that matches holds. */
const SPECIFIC_CODES: readonly (readonly [FaultKind, RegExp])[] = [
  // OpenRouter's 402s that aren't about spent credit: too much in flight, and one request that is too dear.
  ["rate-limit", oneOf("in_flight_budget_exhausted openrouter_in_flight_budget")],
  ["other", oneOf("weight_exceeds_budget")],
  [
    "quota",
    oneOf(`insufficient_quota billing_hard_limit_reached billing_not_active billing_error blocked_api_access
      enforced_spend_limit_reached openrouter_(guardrail_budget|workspace_budget|key_limit) \\w+PerDay[\\w-]*`),
  ],
  [
    "bad-key",
    oneOf(`invalid_api_key authentication_error permission_error API_KEY_INVALID PERMISSION_DENIED AI_LoadAPIKeyError
      (AccessDenied|ExpiredToken|UnrecognizedClient|InvalidSignature)Exception InvalidClientTokenId
      GatewayAuthenticationError`),
  ],
  ["unknown-model", oneOf("model_not_found model_decommissioned invalid_model unknown_model DeploymentNotFound")],
  ["context-overflow", oneOf("context_length_exceeded exceed_context_size_error request_too_large")],
];

/**
 * Faults for which a provider has no code. Each is known by its status and by how the provider's own message opens,
 * where no echo of a prompt can stand.
 */
const UNCODED: readonly (readonly [FaultKind, status: number, opening: RegExp])[] = [
  ["quota", 400, /^(Your credit balance is too low|You have reached your specified [\w ]*usage limits)/], // Anthropic
  ["bad-key", 400, /^(API key (not valid|expired)|Incorrect API key)/], // Gemini, xAI
  ["unknown-model", 404, /^((The |Publisher )?models?\b|No endpoints found for )/i], // Anthropic, Gemini, Ollama, vLLM, OpenRouter
  ["unknown-model", 400, /^(The provided model identifier is invalid|Invocation of model ID )/], // Bedrock
  ["unknown-model", 400, /^(\S+ is not a valid model ID|(Invalid|Unknown) model\b|Model Not Exist)/i], // OpenRouter, Mistral, DeepSeek
  // OpenAI's answer to a request that is larger than a whole minute's tokens, which no wait cures.
  ["context-overflow", 429, /^Request too large/],
];

/** Codes that stand in for a status where there is none, as in the middle of a stream. */
const CODES_FOR_STATUS: readonly (readonly [FaultKind, RegExp])[] = [
  [
    "rate-limit",
    oneOf(`rate_limit_(error|exceeded) overloaded_error server_is_overloaded slow_down RESOURCE_EXHAUSTED
      \\w*(RateLimit|Throttling)\\w*`),
  ],
  ["unreachable", oneOf("ECONNREFUSED ENOTFOUND")],
  ["transient", oneOf("ECONNRESET EPIPE ETIMEDOUT EAI_AGAIN UND_ERR_\\w+ server_error api_error timeout_error")],
];

// These three read a message's words, and only after no code has matched. None of them leads to a kind that stops a run.
/** Anthropic, Gemini, Bedrock and vLLM give a prompt that is too long the code of any bad request. */
const OVERFLOW =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|input token count.*exceeds|request too large/i;
/** Gemini, Ollama and llama.cpp give an overload the status and code of an outage. */
const BUSY = /overloaded|high demand|busy|slow down|loading model/i;
/** For an application that throws only the status line. It is narrow, since other messages may mention rate limits. */
const RATE_LIMITED =
  /^(429\b|rate.?limit(ed| exceeded| reached))|\b(HTTP|status|code|error):? 429\b|Too Many Requests|rate_limit_(error|exceeded)|overloaded_error/i;

/** What a thrown error means: one from the AI SDK, a provider's own SDK or an HTTP client, through whatever wraps it. */
export function readFault(thrown: unknown): Fault {
  try {
    const chain = causesOf(thrown);
    // Our own error says that the call has had all its retries.
    if (chain.some((link) => at(link, "fault.kind"))) return { kind: "other" };
    const retryable = chain.some((link) => link.isRetryable === true);
    const insideReply = chain.some((link) => link.statusCode === 200);
    return { ...faultOf(errorOfThrown(thrown), retryable), ...(insideReply && { insideReply }) };
  } catch {
    // Anything can be thrown, and a getter on it can throw in turn.
    return { kind: "other" };
  }
}

/** What a raw response with an error status means. For a 200, see `failureIn`. */
export function faultOfResponse(response: ProviderResponse): Fault {
  return faultOf(errorOfResponse(response), false);
}

function faultOf(error: ProviderError, retryable: boolean): Fault {
  const { status, retryAfterMs } = error;
  const kind =
    kindByCode(SPECIFIC_CODES, error) ??
    (status === undefined ? kindWithoutStatus(error, retryable) : kindByStatus(status, error));
  const waitsTooLong = (kind === "rate-limit" || kind === "transient") && (retryAfterMs ?? 0) > MAX_RETRY_AFTER_MS;
  return { kind: waitsTooLong ? "quota" : kind, status, retryAfterMs };
}

function kindByCode(table: typeof SPECIFIC_CODES, { codes }: ProviderError): FaultKind | undefined {
  return table.find(([, pattern]) => codes.some((code) => pattern.test(code)))?.[0];
}

function kindByStatus(status: number, { message, retryAfterMs }: ProviderError): FaultKind {
  const uncoded = UNCODED.find(([, itsStatus, opening]) => itsStatus === status && opening.test(message));
  if (uncoded) return uncoded[0];
  if (status === 401) return "bad-key";
  if (status === 402) return retryAfterMs === undefined ? "quota" : "rate-limit";
  // 498 is Groq's, and 529 Anthropic's, for a lack of capacity.
  if (status === 429 || status === 498 || status === 529) return "rate-limit";
  if (status === 413 || OVERFLOW.test(message)) return "context-overflow";
  if (status === 503 && (retryAfterMs !== undefined || BUSY.test(message))) return "rate-limit";
  return status >= 500 || status === 408 || status === 409 ? "transient" : "other";
}

function kindWithoutStatus(error: ProviderError, retryable: boolean): FaultKind {
  const kind = kindByCode(CODES_FOR_STATUS, error);
  if (kind) return kind;
  if (RATE_LIMITED.test(error.message)) return "rate-limit";
  if (OVERFLOW.test(error.message)) return "context-overflow";
  return retryable ? "transient" : "other";
}
