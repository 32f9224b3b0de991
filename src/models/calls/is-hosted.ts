import type { ModelIdentity } from "../model.ts";

/** Vendors that refuse what they can't take. Any other address may be one machine with a queue. */
const HOSTED =
  /^https:\/\/([\w-]+\.)*(openai\.com|openai\.azure\.com|anthropic\.com|(generativelanguage|([\w-]+-)?aiplatform)\.googleapis\.com|bedrock-runtime\.[\w-]+\.amazonaws\.com|ai-gateway\.vercel\.sh|openrouter\.ai|mistral\.ai|groq\.com|x\.ai|cohere\.com|cerebras\.ai)(\/|$)/;

/** Where AI SDK providers keep their address. It is no part of the specification, so any of it may be absent. */
interface ProviderConfig {
  readonly baseURL?: string;
  baseUrl?(): string;
  url?(request: { path: string; modelId: string | undefined }): string;
}

/** Judged by the model's address, since its provider's name is "openai" for a local server too. */
export function isHosted(model: ModelIdentity & { readonly config?: ProviderConfig }): boolean {
  const { config, modelId } = model;
  try {
    return HOSTED.test(config?.baseURL ?? config?.baseUrl?.() ?? config?.url?.({ path: "/", modelId }) ?? "");
  } catch {
    // A setting is missing, which the call itself will report.
    return false;
  }
}
