import type { Fault, FaultKind } from "../../execution/fault.ts";

// biome-ignore lint/suspicious/noExplicitAny: every SDK has its own error shape, and each is read by feel
type Thrown = Record<string, any>;

/** A longer wait than this is a quota that has run out, whatever the provider calls it. */
const LONGEST_WAIT_MS = 5 * 60_000;
const MAX_CAUSES = 5;

const QUOTA =
  /insufficient_quota|billing_hard_limit|billing_error|credit balance is too low|insufficient (balance|credits)|reached your specified .*usage limits|"quotaId":\s*"[^"]*PerDay/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired|is missing)|invalid[_ ](x-)?api[_ -]key|incorrect API key/i;
const UNKNOWN_MODEL =
  /model_not_found|DeploymentNotFound|\bmodels?\b.{0,100}(not found|does not exist)|not_found_error.*\bmodel|(invalid|unknown|not a valid) model/i;
const OVERFLOW =
  /context[_ ](length|window|size|limit)|prompt is too long|input is too long|input token count.*exceeds|request too large|request_too_large/i;
const BUSY = /overloaded|high demand|busy|slow down|loading model/i;
/** For errors that carry no status. It is narrow, since an application's own message may mention rate limits. */
const RATE_LIMIT_TEXT =
  /^(\w*(RateLimit|Throttling)\w*:|\w+: (429\b|rate.?limit(ed| exceeded| reached)))|\b(HTTP|status|code|error):? 429\b|Too Many Requests|rate_limit_(error|exceeded)|overloaded_error/i;
/** A gateway that has already sent its 200, as OpenRouter does, puts the real status in the body. */
const STATUS_IN_BODY = /^\s*\{\s*"error":.{0,2000}?"code":\s*"?([45]\d\d)\b/s;
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND)$/;
const BROKEN_CONNECTION = /^(ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_\w+|server_error|api_error)$/;

/** Reads an error from the AI SDK, a provider's own SDK or an HTTP client, through whatever wraps it. */
export function readFault(error: unknown): Fault {
  try {
    const chain = causesOf(error);
    // Our own error says that the call has had all its retries.
    if (chain.some((link) => link.fault?.kind)) return { kind: "other" };
    const source = chain.find((link) => statusOf(link) >= 400);
    const text = chain.map(textOf).join("\n");
    if (!source) return { kind: kindWithoutStatus(chain, text) };
    const status = statusOf(source);
    const retryAfterMs = retryAfterOf(source, text);
    return { kind: kindOf(status, text, retryAfterMs), status, retryAfterMs };
  } catch {
    // Anything can be thrown, and a getter on it can throw in turn.
    return { kind: "other" };
  }
}

/** The error, and then what caused it. */
export function causesOf(error: unknown): Thrown[] {
  const chain: Thrown[] = [];
  let link = error as Thrown;
  for (; typeof link === "object" && link !== null && chain.length < MAX_CAUSES; link = link.lastError ?? link.cause)
    chain.push(link);
  return chain;
}

function statusOf(error: Thrown): number {
  const candidates = [
    error.statusCode === 200 && Number(STATUS_IN_BODY.exec(error.responseBody)?.[1]),
    error.statusCode,
    error.status,
    error.response?.status,
    error.$metadata?.httpStatusCode,
    error.code,
  ];
  return candidates.find((status) => Number.isInteger(status) && status >= 100 && status < 600) ?? 0;
}

function textOf({ name = "Error", message, code, type, responseBody, error }: Thrown): string {
  const details = [message, code, type, responseBody, error?.code, error?.type, error?.message, error?.error?.message];
  return `${name}: ${details
    .filter((detail) => typeof detail === "string")
    .map((detail) => detail.slice(0, 4000))
    .join(" ")}`;
}

function kindOf(status: number, text: string, retryAfterMs: number | undefined): FaultKind {
  if (status === 402 || QUOTA.test(text) || (retryAfterMs ?? 0) > LONGEST_WAIT_MS) return "quota";
  if (status === 401 || BAD_KEY.test(text)) return "bad-key";
  // OpenAI answers 429 to a request that is larger than a whole minute's tokens, and no wait cures that.
  if (status === 413 || OVERFLOW.test(text)) return "context-overflow";
  if (status === 429 || status === 529) return "rate-limit";
  if (status === 503 && (retryAfterMs !== undefined || BUSY.test(text))) return "rate-limit";
  if (status >= 500 || status === 408 || status === 409) return "transient";
  if (status === 403 && /permission|access/i.test(text)) return "bad-key";
  return UNKNOWN_MODEL.test(text) ? "unknown-model" : "other";
}

function kindWithoutStatus(chain: readonly Thrown[], text: string): FaultKind {
  if (QUOTA.test(text)) return "quota";
  if (BAD_KEY.test(text)) return "bad-key";
  if (RATE_LIMIT_TEXT.test(text)) return "rate-limit";
  if (chain.some((link) => UNREACHABLE.test(link.code))) return "unreachable";
  if (chain.some((link) => link.isRetryable === true || BROKEN_CONNECTION.test(link.code ?? link.type)))
    return "transient";
  return OVERFLOW.test(text) ? "context-overflow" : "other";
}

function retryAfterOf(error: Thrown, text: string): number | undefined {
  const headers = error.responseHeaders ?? error.headers ?? error.response?.headers ?? {};
  const header = (name: string): string =>
    String(headers.get?.(name) ?? Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1] ?? "") ||
    "none";
  const waits = [
    Number(header("retry-after-ms")),
    Number(header("retry-after")) * 1000,
    Date.parse(header("retry-after")) - Date.now(),
    // Gemini gives the wait in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
