import type { Server } from "../../execution/pacing/limiter.ts";
import { type ModelIdentity, modelName } from "../model.ts";

/** Vendors that refuse what they can't take. */
const VENDOR =
  /^https:\/\/([\w-]+\.)*(openai\.com|openai\.azure\.com|anthropic\.com|(generativelanguage|([\w-]+-)?aiplatform)\.googleapis\.com|bedrock-runtime\.[\w-]+\.amazonaws\.com|ai-gateway\.vercel\.sh|openrouter\.ai|mistral\.ai|groq\.com|x\.ai|cohere\.com|cerebras\.ai)(\/|$)/;

/** Names on a private network, and tunnels that lead to one machine. */
const LOCAL_NAME =
  /^[^.]*$|\.(localhost|local|localdomain|internal|intranet|lan|home|corp|test|svc|home\.arpa|ts\.net|ngrok(-free)?\.\w+|trycloudflare\.com|loca\.lt|proxy\.runpod\.net|nip\.io|sslip\.io)$/;

/** Where AI SDK providers keep their address. It is no part of the specification, so any of it may be absent. */
interface ProviderConfig {
  readonly baseURL?: string;
  baseUrl?(): string;
  url?(request: { path: string; modelId: string | undefined }): string;
}

/** Judged by the model's address, since its provider's name is "openai" for a local server too. */
export function serverOf(model: ModelIdentity & { readonly config?: ProviderConfig }): Server {
  const address = addressOf(model);
  return { kind: address ? kindAt(address) : "maybe-local", name: `${modelName(model)} ${address?.origin ?? ""}` };
}

/** A service has a public name, and HTTPS on its usual port. A bare IP address is one machine. */
function kindAt({ href, protocol, port, hostname }: URL): Server["kind"] {
  if (VENDOR.test(href)) return "vendor";
  const isIp = /^[\d.]+$|^\[/.test(hostname);
  return protocol === "https:" && port === "" && !isIp && !LOCAL_NAME.test(hostname) ? "public" : "maybe-local";
}

function addressOf({ config, modelId }: Parameters<typeof serverOf>[0]): URL | undefined {
  try {
    const address = config?.baseURL ?? config?.baseUrl?.() ?? config?.url?.({ path: "/", modelId });
    return address === undefined ? undefined : new URL(address);
  } catch {
    // A setting is missing or wrong, which the call itself will report.
    return undefined;
  }
}
