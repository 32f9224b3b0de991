import { isPlainObject } from "../../values/json.ts";
import { isSecretKey } from "../../values/secrets/credentials.ts";
import { tryParseJson } from "../../values/try-parse-json.ts";
import { providerAt } from "../cost/prices.ts";
import type { ModelIdentity } from "../model.ts";
import { at, textAt } from "../provider-response.ts";
import type { WireRequest } from "./http.ts";

export type Api = "chat" | "responses" | "anthropic" | "gemini" | "embeddings";

export interface ModelRequest {
  readonly api: Api;
  readonly model: ModelIdentity;
  readonly body: unknown;
  readonly streams: boolean;
}

/** Each API by how its path ends, and by the fields of its body. Other services have a "/messages" too. */
const APIS: readonly (readonly [Api, path: RegExp, ...fields: string[]])[] = [
  ["chat", /\/chat\/completions\/?$/, "messages"],
  ["responses", /\/responses\/?$/, "model", "input"],
  ["responses", /\/responses\/?$/, "prompt.id"],
  ["anthropic", /\/messages\/?$/, "model", "messages"],
  ["anthropic", /:(rawPredict|streamRawPredict)$/, "anthropic_version", "messages"],
  ["gemini", /:(generateContent|streamGenerateContent)$/, "contents"],
  ["embeddings", /\/embeddings\/?$/, "input"],
  ["embeddings", /:embedContent$/, "content"],
  ["embeddings", /:batchEmbedContents$/, "requests"],
];

export const mayBeModelPath = (pathname: string): boolean => APIS.some(([, path]) => path.test(pathname));

/** The model call that a POST is, if it is one. */
export function recognise({ url, body: bytes }: WireRequest): ModelRequest | undefined {
  const { pathname, origin } = url;
  const body = tryParseJson(bytes.toString());
  if (!isPlainObject(body)) return undefined;
  const [api] =
    APIS.find(([, path, ...fields]) => path.test(pathname) && fields.every((one) => at(body, one) !== undefined)) ?? [];
  if (!api) return undefined;
  // Gemini and Azure have the model in the path.
  const modelId = /\/(?:models|deployments)\/([^/:]+)/.exec(pathname)?.[1] ?? textAt(body, "model") ?? url.host;
  // The price list can't tell an embedding model's vendor from its id.
  const likelyVendor = api === "embeddings" ? (pathname.includes(":") ? "google" : "openai") : undefined;
  const model = { provider: providerAt(url) ?? likelyVendor, modelId, config: { baseURL: origin } };
  return { api, model, body, streams: body.stream === true || pathname.endsWith(":streamGenerateContent") };
}

/** Headers and query parameters that hold a key, or differ between two sendings of one request. */
const INCIDENTAL =
  /^(key|sig|user-agent|content-length|accept-encoding|trace(parent|state)|baggage|b3|(x-stainless|x-amz|amz-sdk|x-b3|x-datadog)-.*|x-goog-api-client|ai-o11y-.*|.*(authorization|-auth|-token|-trace|trace-id|request-id|idempotency-key))$/i;

/** All of a request that its answer may depend on. Only its hash is kept. */
export function identityOf({ url, headers, body }: WireRequest): unknown {
  const matters = ([name]: [string, string]) => !INCIDENTAL.test(name) && !isSecretKey(name);
  const fields = [[...url.searchParams], Object.entries(headers)].map((all) => all.filter(matters).sort());
  return [url.origin, url.pathname, fields, body.toString("base64")];
}
