import { currentStep } from "../execution/context.ts";
import type { Step } from "../execution/step.ts";
import { noteCall } from "./calls/attribution.ts";
import { cachePath } from "./calls/cache.ts";
import { type CallRequest, enclosingCall } from "./calls/call.ts";
import { callModel, withinStep } from "./calls/call-model.ts";
import { scopeOfCall } from "./calls/owner.ts";
import { limiterOf } from "./calls/pace.ts";
import { billOf, type Part, type Reply, unknownBill, unlessFailed } from "./calls/reply.ts";
import type { ModelCallError } from "./calls/retry.ts";
import { assemble, Relay, type Streaming } from "./calls/stream.ts";
import { untracked } from "./calls/untracked.ts";
import { checkModel, type LanguageModel, type ModelIdentity, type ModelRequest } from "./model.ts";
import { type Trackable, WRAPPED } from "./tracking.ts";

interface Request {
  readonly prompt: readonly unknown[];
  readonly abortSignal?: AbortSignal;
  readonly includeRawChunks?: boolean;
  readonly headers?: Readonly<Record<string, string | undefined>>;
}

interface SdkModel extends LanguageModel {
  doGenerate(request: Request): PromiseLike<Reply>;
  doStream(request: Request): PromiseLike<Streaming>;
}

type TextFunction = (request: Partial<ModelRequest>, ...rest: unknown[]) => unknown;

interface TrackedCall<T> extends Omit<CallRequest<T>, "model" | "cache"> {
  /** All that the answer depends on, besides the model. */
  request: unknown;
  /** The reply without what must not be stored. */
  storable?(reply: T): T;
  /** A stream's pieces put together, since a credential may lie across several. */
  joined?(reply: T): unknown;
}

/**
 * Wraps a model whose calls can't be seen on the wire, once, at module level. Inside a trial its calls are paced,
 * retried, counted and added to the transcript; outside a run it changes nothing.
 *
 * A call that fails for good, or a stream that breaks, errors its trial even if the error is swallowed,
 * unless a tracked call that starts later in that trial succeeds. Inside a trial, a tracked function
 * always returns a promise.
 *
 * @example
 * export const model = track(bedrock("amazon.nova-lite-v1:0"));
 */
export function track<M extends Trackable>(model: M): M {
  checkModel(model, "track()");
  if (untracked(model) !== model) return model;
  const wrapped: unknown =
    typeof model === "function" ? trackFunction(model as TextFunction) : trackSdkModel(model as SdkModel);
  return wrapped as M;
}

/** False outside a run, and under middleware whose own call to this model is already being paced. */
function isTracking(model: ModelIdentity, request: unknown): boolean {
  return (currentStep() ?? scopeOfCall(request)) !== undefined && enclosingCall()?.limiter !== limiterOf(model);
}

function trackSdkModel(model: SdkModel): SdkModel {
  const overrides: Record<PropertyKey, unknown> = {
    __proto__: null,
    [WRAPPED]: model,
    doGenerate: (request: Request) =>
      isTracking(model, request) ? generate(model, request) : model.doGenerate(request),
    doStream: (request: Request) => (isTracking(model, request) ? stream(model, request) : model.doStream(request)),
  };
  return new Proxy(model, { get: (target, key) => overrides[key] ?? Reflect.get(target, key) });
}

function trackFunction(model: TextFunction & ModelIdentity): TextFunction {
  return new Proxy(model, {
    get: (target, key) => (key === WRAPPED ? model : Reflect.get(target, key)),
    apply(target, self, args: Parameters<TextFunction>) {
      if (!isTracking(model, args)) return Reflect.apply(target, self, args);
      const [given, ...rest] = args;
      const isRequest = typeof given === "object" && given !== null && "prompt" in given;
      const { signal, ...request } = isRequest ? given : { prompt: given as string, signal: undefined };
      return tracked(model, {
        request: [request, rest],
        signal,
        send: (signal) => Reflect.apply(target, self, isRequest ? [{ ...given, signal }, ...rest] : args),
        bill: unknownBill,
        messages: (reply) =>
          Object.entries({ system: request.system || undefined, user: request.prompt, assistant: reply })
            .filter(([, content]) => typeof content === "string")
            .map(([role, content]) => ({ role, content })),
      });
    },
  });
}

/** Headers can change an answer, but the SDK's own name its version, which shouldn't empty the cache. */
function cacheable(kind: string, { abortSignal: _, headers, ...request }: Request): unknown {
  return [kind, request, { ...headers, "user-agent": undefined }];
}

const exchange = ({ prompt }: Request, { content }: Reply) => [...prompt, { role: "assistant", content }];

function generate(model: SdkModel, request: Request): Promise<Reply> {
  return tracked(model, {
    request: cacheable("generate", request),
    signal: request.abortSignal,
    send: async (abortSignal) => unlessFailed(await model.doGenerate({ ...request, abortSignal })),
    bill: billOf,
    messages: (reply) => exchange(request, reply),
    storable: ({ request: _, response: { headers, body, ...response } = {}, ...reply }) => ({ ...reply, response }),
  });
}

function stream(model: SdkModel, request: Request): Promise<Streaming> {
  const relay = new Relay(request.includeRawChunks);
  // Only raw chunks say which Gemini model served them, or at which tier OpenAI's Chat Completions did.
  const includeRawChunks = request.includeRawChunks || /^(google|(openai|azure)\.chat)/.test(model.provider);
  const whole = tracked<Part[]>(model, {
    request: cacheable("stream", request),
    signal: request.abortSignal,
    send: async (abortSignal) => relay.read(await model.doStream({ ...request, includeRawChunks, abortSignal })),
    canRetry: () => !relay.begun,
    bill: (parts) => billOf(assemble(parts, relay.headers)),
    messages: (parts) => exchange(request, assemble(parts)),
    joined: (parts) => assemble(parts).content,
  });
  const ended = whole.then(
    (parts) => relay.close(parts),
    (error) => {
      if (!relay.begun) throw error;
      relay.break(error);
    },
  );
  return Promise.race([relay.opened, ended.then(() => relay.opened)]);
}

function tracked<T>(model: ModelIdentity, { request, storable, joined, ...call }: TrackedCall<T>): Promise<T> {
  const work = async (step: Step): Promise<T> => {
    try {
      return await callModel(step, {
        ...call,
        model,
        cache: { path: cachePath(step, model, request), storable, joined },
      });
    } catch (error) {
      throw forApplication(error);
    }
  };
  const noteEnd = noteCall(request);
  return withinStep(work, scopeOfCall(request)).finally(noteEnd);
}

/** The provider's own error, as outside a run, unless the SDK would take it as a reason to retry all over again. */
function forApplication(error: unknown): unknown {
  const { fault, cause } = Object(error) as Partial<ModelCallError>;
  return fault && !(cause as { isRetryable?: boolean } | undefined)?.isRetryable ? cause : error;
}
