import { setImmediate } from "node:timers/promises";
import { untilAborted } from "../../execution/abort.ts";
import type { Step } from "../../execution/step.ts";
import { withinStep } from "../../models/calls/call-model.ts";
import { batchSizeOf, embed } from "../../models/embed.ts";
import type { Embedder } from "../../models/model.ts";

type Vector = ArrayLike<number>;

/** What one long pair might hold, so that sharing brings no request near a time-out or a limit on tokens. */
const MAX_CHARACTERS = 16_000;
/** A shared request is given up at this share of its sender's time-out, which is checked this many times. */
const PATIENCE = { share: 0.75, checks: 20 };

/** A run starts one trial in each turn of the event loop, so after this many with none, no more are at hand. */
const QUIET_TURNS = 2;

/** One call to the model, which trials can join for as long as they keep arriving. */
interface Request {
  /** The step that makes it, and has its usage. */
  readonly sender: Step;
  readonly texts: Set<string>;
  characters: number;
  /** Turns of the event loop since a trial last joined. */
  quietTurns: number;
  /** Whether it holds a text that isn't the sender's. */
  shared: boolean;
  readonly vectors: Promise<ReadonlyMap<string, Vector>>;
}

/** Puts the texts of trials that arrive together into one request, each text once. */
export class EmbeddingPool {
  readonly #model: Embedder;
  /** By run, since each counts its own usage. */
  readonly #open = new Map<unknown, Request>();

  constructor(model: Embedder) {
    this.#model = model;
  }

  embed(texts: readonly string[]): Promise<Vector[]> {
    return withinStep(async (step) => {
      // The cache knows a request by all its texts, so it would miss whenever trials were grouped anew.
      if (step.options.session.options.cacheDir !== undefined) return embed(this.#model, texts);
      const request = this.#join(step, texts, await batchSizeOf(this.#model));
      try {
        const vectors = await (request.sender === step ? request.vectors : offTheClock(step, request.vectors));
        return texts.map((text) => vectors.get(text) as Vector);
      } catch (error) {
        if (request.sender === step && !request.shared) throw error;
        // No trial may fail for another's text.
        return embed(this.#model, texts);
      }
    });
  }

  #join(step: Step, texts: readonly string[], mostTexts: number): Request {
    const open = this.#open.get(step.options.trial?.run);
    const added = texts.filter((text) => !open?.texts.has(text));
    const fits =
      open?.sender.options.session === step.options.session &&
      open.sender.options.name === step.options.name &&
      open.texts.size + added.length <= mostTexts &&
      open.characters + charactersIn(added) <= MAX_CHARACTERS;
    if (!fits) return this.#start(step, texts);
    for (const text of added) open.texts.add(text);
    open.characters += charactersIn(added);
    open.quietTurns = 0;
    open.shared ||= added.length > 0;
    return open;
  }

  #start(sender: Step, texts: readonly string[]): Request {
    const run = sender.options.trial?.run;
    const send = async () => {
      do await setImmediate();
      while (++request.quietTurns < QUIET_TURNS);
      if (this.#open.get(run) === request) this.#open.delete(run);
      const all = [...request.texts];
      const call = (signal?: AbortSignal) => embed(this.#model, all, signal);
      const vectors = await (request.shared ? beforeTimeOut(sender, call) : call());
      return new Map(all.map((text, at) => [text, vectors[at] as Vector]));
    };
    const request: Request = {
      sender,
      texts: new Set(texts),
      characters: charactersIn(texts),
      quietTurns: 0,
      shared: false,
      vectors: send(),
    };
    this.#open.set(run, request);
    return request;
  }
}

const charactersIn = (texts: readonly string[]) => texts.reduce((total, text) => total + text.length, 0);

/** The sender's request may wait in a queue, and has a time-out of its own. */
function offTheClock<T>({ clock, signal }: Step, waiting: Promise<T>): Promise<T> {
  return clock.pauseFor(untilAborted(signal, waiting));
}

/** Aborts `work` before it can time the step out, and then leaves its time off the step's clock. */
async function beforeTimeOut<T>({ clock, options }: Step, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const before = clock.elapsedMs;
  const check = () => clock.elapsedMs >= options.timeoutMs * PATIENCE.share && controller.abort();
  const timer = setInterval(check, options.timeoutMs / PATIENCE.checks).unref();
  try {
    return await work(controller.signal);
  } finally {
    clearInterval(timer);
    clock.discount(clock.elapsedMs - before);
  }
}
