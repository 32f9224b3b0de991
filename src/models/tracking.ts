import type { LanguageModel } from "./model.ts";

export type Trackable = LanguageModel | ((request: never) => Promise<string> | string);

export interface Recording {
  /** Messages in the form of any supported SDK. History that was recorded before counts once. */
  messages?: unknown;
  /** An SDK's usage object, or `{ inputTokens, outputTokens, cost? }`. Each counts as one call. */
  usage?: unknown;
  /** The model that `usage` is for, such as "gpt-5-mini", so that it can be priced. */
  model?: string;
  /** The service tier in the reply, such as "flex", when `usage` doesn't hold it. It changes the price. */
  serviceTier?: string | null;
}

/** What a run leaves on `globalThis`, for `plumbline/track` to call. */
export interface Tracking {
  track<M extends Trackable>(model: M): M;
  record(recording: Recording): void;
}

export const TRACKING = Symbol.for("plumbline.tracking");

/** Under this key, a tracked model gives up the model that it wraps. */
export const WRAPPED = Symbol.for("plumbline.tracked");
