// Finds what a provider said about a failure, in a raw response or in the error that an SDK made of one.
import { tryParseJson } from "../../values/try-parse-json.ts";
import { at, headerOf, type ProviderResponse, textAt } from "../provider-response.ts";

/** The fields that a provider fills in itself. The rest of a body may echo the prompt or the reply, so it is left out. */
export interface ProviderError {
  /** 400 or more. A gateway that has already sent its 200 gives the real status in the body. */
  readonly status: number | undefined;
  /** Every code, type and reason. */
  readonly codes: readonly string[];
  readonly message: string;
  readonly retryAfterMs: number | undefined;
  /** The reply, when the provider rejected it for not following the schema. */
  readonly rejectedReply: string | undefined;
}

// biome-ignore lint/suspicious/noExplicitAny: every SDK has its own error shape
type Thrown = Record<string, any>;

const MAX_CAUSES = 5;
const CODE_PATHS = [
  "code",
  "type",
  "status",
  "details.error_code", // Anthropic
  "metadata.reason", // OpenRouter
  "metadata.limit_source",
  "metadata.error_type",
];

/** The error, and then what caused it. */
export function causesOf(error: unknown): Thrown[] {
  const chain: Thrown[] = [];
  for (let link = error; typeof link === "object" && link !== null && chain.length < MAX_CAUSES; ) {
    chain.push(link);
    link = at(link, "lastError") ?? at(link, "cause");
  }
  return chain;
}

/** The error object in a body or stream event that reports a failure. */
export function errorObjectIn(body: unknown): unknown {
  // Gemini streams a list, and a Responses stream wraps the response in an event.
  return ["error", "0.error", "response.error", "choices.0.error"].map((path) => at(body, path)).find(Boolean);
}

export function errorOfResponse({ status, headers, body }: ProviderResponse): ProviderError {
  const json = typeof body === "string" ? tryParseJson(body) : body;
  // Bedrock, Mistral and vLLM don't wrap their errors.
  const error = errorObjectIn(json) ?? json;
  // Google's are a list of typed entries.
  const details = [at(error, "details")].flat();
  const quotas = details.flatMap((detail) => at(detail, "violations") ?? []);
  const codes = [
    ...CODE_PATHS.map((path) => textAt(error, path)),
    ...details.map((detail) => textAt(detail, "reason")),
    ...quotas.map((quota) => textAt(quota, "quotaId")),
    headerOf(headers, "x-amzn-errortype")?.split(":")[0],
  ];
  const retryDelay = details.map((detail) => textAt(detail, "retryDelay")).find(Boolean);
  return {
    status: [status, Number(at(error, "code"))].find(isErrorStatus),
    codes: codes.filter((code) => code !== undefined),
    message: typeof error === "string" ? error : (textAt(error, "message") ?? ""),
    retryAfterMs: retryAfterMs(headers, retryDelay),
    rejectedReply: codes.includes("json_validate_failed") ? (textAt(error, "failed_generation") ?? "") : undefined,
  };
}

/** Reads an error from the AI SDK, a provider's own SDK or an HTTP client, through whatever wraps it. */
export function errorOfThrown(thrown: unknown): ProviderError {
  const chain = causesOf(thrown);
  const responses = chain.map((link) => errorOfResponse(responseIn(link)));
  const first = <Key extends keyof ProviderError>(key: Key) =>
    responses.map((response) => response[key]).find((value) => value !== undefined && value !== "");
  const ownCodes = chain.flatMap((link) => [link.name, link.code, link.type]);
  return {
    status: first("status"),
    codes: [...responses.flatMap(({ codes }) => codes), ...ownCodes.filter((code) => typeof code === "string")],
    message: first("message") ?? textAt(chain.findLast(statusIn) ?? chain[0], "message") ?? "",
    retryAfterMs: first("retryAfterMs"),
    rejectedReply: first("rejectedReply"),
  };
}

/** Each SDK keeps the parts of a response under names of its own. */
function responseIn(error: Thrown): ProviderResponse {
  const bodies = [
    error.responseBody, // The AI SDK
    error.error, // OpenAI and Anthropic
    at(error, "response.data"), // axios
    error.data,
    error.body,
    // Google's SDK has the body as its message, or at the end of it.
    statusIn(error) && /^(?:got status: [^{]*)?([[{].*)/s.exec(textAt(error, "message") ?? "")?.[1],
    // A stream's error part is the provider's error object itself.
    !(error instanceof Error) && error,
  ];
  return {
    status: statusIn(error),
    headers: error.responseHeaders ?? error.headers ?? at(error, "response.headers"),
    body: bodies.find(Boolean),
  };
}

function statusIn(error: unknown): number | undefined {
  return ["statusCode", "status", "status_code", "response.status", "$metadata.httpStatusCode", "code"]
    .map((path) => at(error, path))
    .find(isErrorStatus);
}

function isErrorStatus(status: unknown): status is number {
  return typeof status === "number" && Number.isInteger(status) && status >= 400 && status < 600;
}

/** `retryDelay` is Gemini's, such as "1.5s". */
function retryAfterMs(headers: unknown, retryDelay = ""): number | undefined {
  const retryAfter = headerOf(headers, "retry-after");
  const wait = [
    Number(headerOf(headers, "retry-after-ms")),
    Number(retryAfter) * 1000,
    Date.parse(retryAfter ?? "") - Date.now(),
    Number.parseFloat(retryDelay) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
