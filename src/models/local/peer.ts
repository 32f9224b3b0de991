// The part of node-llama-cpp that is used. It is an optional peer, so its own types may be absent.
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { PlumblineError } from "../../evaluation/errors.ts";
import type { JsonObject } from "../../values/json.ts";

export interface Peer {
  getLlama(options: object): Promise<Llama>;
  resolveModelFile(uri: string, options: object): Promise<string>;
  LlamaChat: new (options: { contextSequence: unknown }) => Chat;
}

export interface Llama {
  readonly cpuMathCores: number;
  maxThreads: number;
  loadModel(options: { modelPath: string }): Promise<Weights>;
  createGrammarForJsonSchema(schema: JsonObject): Promise<unknown>;
}

export interface Weights {
  readonly llama: Llama;
  readonly trainContextSize: number;
  readonly tokenizer: unknown;
  createContext(options: object): Promise<{ getSequence(): unknown }>;
  createEmbeddingContext(options: object): Promise<EmbeddingContext>;
}

export interface EmbeddingContext {
  calculateInputLength(text: string): number;
  getEmbeddingFor(text: string): Promise<{ vector: readonly number[] }>;
}

export interface FunctionCall {
  readonly type: "functionCall";
  readonly name: string;
  readonly params: unknown;
  result: unknown;
}

export type HistoryItem =
  | { readonly type: "system" | "user"; readonly text: string }
  | { readonly type: "model"; readonly response: (string | FunctionCall)[] };

export interface Chat {
  readonly model: Weights;
  readonly context: { readonly contextSize: number };
  readonly sequence: { readonly tokenMeter: { readonly usedOutputTokens: number } };
  readonly chatWrapper: {
    generateContextState(options: object): { contextText: { tokenize(tokenizer: unknown): unknown[] } };
  };
  generateResponse(
    history: readonly HistoryItem[],
    options: object,
  ): Promise<{
    response: string;
    fullResponse: readonly (string | { text: string })[];
    functionCalls?: readonly { functionName: string; params: unknown }[];
    metadata: { stopReason: string };
  }>;
}

/** Looks in the working directory too, for when plumbline is linked or installed globally. */
export function peerPath(): string {
  const paths = [fileURLToPath(new URL(".", import.meta.url)), process.cwd()];
  try {
    return createRequire(import.meta.url).resolve("node-llama-cpp", { paths });
  } catch (cause) {
    throw new PlumblineError(
      'Local models need the package node-llama-cpp. Install it with "npm install --save-dev node-llama-cpp"',
      { cause, code: "missing-package", data: { name: "node-llama-cpp" } },
    );
  }
}

export async function importPeer(): Promise<Peer> {
  return import(pathToFileURL(peerPath()).href);
}
