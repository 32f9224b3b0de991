import { at, type ProviderResponse, textAt } from "../provider-response.ts";
import { errorObjectIn, errorOfResponse } from "./provider-error.ts";

/** Where Chat Completions, Gemini, Responses (whole or streamed) and Interactions say how a reply ended. */
const ENDING_PATHS = ["choices.0.finish_reason", "candidates.0.finishReason", "status", "response.status", "type"];
/** The server broke off, so another try may succeed. */
const SERVER_FAILED = /^(error|failed|cancelled|abort|network_error|insufficient_system_resource)$/;
/** The model wrote something that the provider couldn't pass on. Trying again would hide how often it does so. */
const MODEL_FAILED = /^(MALFORMED_FUNCTION_CALL|MALFORMED_RESPONSE|UNEXPECTED_TOOL_CALL|TOO_MANY_TOOL_CALLS)$/;

/** A failure inside a 200. It has the fields of the AI SDK's errors, so `readFault` reads it like one. */
class FailedReply extends Error {
  override readonly name = "FailedReply";
  readonly statusCode = 200;
  readonly isRetryable: boolean;
  declare readonly responseBody: unknown;
  declare readonly responseHeaders: unknown;

  constructor({ headers, body }: ProviderResponse, ending = "error") {
    super(`the reply ended in an error: ${errorOfResponse({ body }).message || ending}`);
    this.isRetryable = !MODEL_FAILED.test(ending);
    // Not enumerable, so that printing the error shows no header.
    Object.defineProperties(this, { responseBody: { value: body }, responseHeaders: { value: headers } });
  }
}

/**
 * The error to throw for a 200, or one event of its stream, that reports a failure. Such a reply is no answer,
 * whatever text it holds. `finishReasons` are an SDK's, for when the body isn't at hand.
 */
export function failureIn(response: ProviderResponse, finishReasons: readonly unknown[] = []): Error | undefined {
  const { body } = response;
  const endings = [...ENDING_PATHS.map((path) => textAt(body, path)), ...finishReasons].map(String);
  const ending = endings.find((one) => MODEL_FAILED.test(one)) ?? endings.find((one) => SERVER_FAILED.test(one));
  const error = errorObjectIn(body);
  // Some servers send an empty error object with every reply.
  const reported = typeof error === "string" || Boolean(at(error, "message") || at(error, "code"));
  return ending || reported ? new FailedReply(response, ending) : undefined;
}
