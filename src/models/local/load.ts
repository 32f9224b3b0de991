import { availableParallelism } from "node:os";
import { describeError, PlumblineError } from "../../evaluation/errors.ts";
import type { Fault, StopReason } from "../../execution/fault.ts";
import { processWide } from "../../values/process-wide.ts";
import { locate, modelFile } from "./model-file.ts";
import { importPeer, type Llama, type Peer, peerPath, type Weights } from "./peer.ts";

/** No call to this model can succeed, so like a failed call's error it carries the reason to stop the run. */
class ModelLoadError extends PlumblineError {
  override readonly name = "ModelLoadError";
  readonly fault: Fault = { kind: "unknown-model" };

  constructor(modelId: string, cause: unknown) {
    const message = `The local model "${modelId}" can't be loaded. ${describeError(cause).message.replace(/\.?$/, ".")}`;
    const stop: StopReason = { code: "model-unavailable", message };
    super(message, { cause, code: stop.code, data: { stop } });
  }
}

const loaded = processWide("local.loaded", () => new Map<string, Promise<unknown>>());

/** The ids of the local models that this process has made, used or not. */
export const declared = processWide("local.declared", () => new Set<string>());

/** Throws if a local model lacks its package or its file. Nothing is loaded or downloaded. */
export function checkLocalModels(): void {
  for (const modelId of declared) {
    try {
      peerPath();
      locate(modelId);
    } catch (error) {
      throw new ModelLoadError(modelId, error);
    }
  }
}

/** A failure is forgotten, so that a later run in this process can try again. */
function once<T>(key: string, load: () => Promise<T>): Promise<T> {
  const forget = (error: unknown) => {
    loaded.delete(key);
    throw error;
  };
  if (!loaded.has(key)) loaded.set(key, load().catch(forget));
  return loaded.get(key) as Promise<T>;
}

/** Opens a model for one `use`, once in the process. All uses of a model share its weights. */
export function load<T>(modelId: string, use: string, open: (weights: Weights, peer: Peer) => Promise<T>): Promise<T> {
  return once(`${use} ${modelId}`, async () => {
    try {
      const peer = await importPeer();
      const modelPath = await modelFile(peer, modelId);
      const llama = await once("engine", () => startEngine(peer));
      return await open(await once(`weights ${modelPath}`, () => llama.loadModel({ modelPath })), peer);
    } catch (error) {
      throw new ModelLoadError(modelId, error);
    }
  });
}

async function startEngine(peer: Peer): Promise<Llama> {
  const llama = await peer.getLlama({
    logLevel: "error",
    logger: (_level: string, message: string) => process.stderr.write(`${message.trimEnd()}\n`),
    progressLogs: "stderr",
  });
  // Its threads spin while they wait for each other, so one more than there are cores is many times slower.
  llama.maxThreads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  return llama;
}
