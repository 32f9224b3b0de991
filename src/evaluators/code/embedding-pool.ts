import { setImmediate } from "node:timers/promises";
import type { RunningStep } from "../../execution/step.ts";
import { withinStep } from "../../models/calls/within-step.ts";
import { batchSizeOf, embed } from "../../models/embed.ts";
import type { Embedder } from "../../models/model.ts";

type Vector = ArrayLike<number>;

/** What one long pair might hold, so that sharing brings no request near a time-out or a limit on tokens. */
const MOST_CHARACTERS = 16_000;
/** A shared request is given up at this share of its sender's time-out, which is checked this many times. */
const PATIENCE = { share: 0.75, checks: 20 };

/** One call to the model, which trials can join until the next turn of the event loop. */
interface Request {
  /** The step that makes it, and has its usage. */
  readonly sender: RunningStep;
  readonly texts: Set<string>;
  characters: number;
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
      if (step.terms.session.options.cacheDir !== undefined) return embed(this.#model, texts);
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

  #join(step: RunningStep, texts: readonly string[], mostTexts: number): Request {
    const open = this.#open.get(step.label.run);
    const added = texts.filter((text) => !open?.texts.has(text));
    const fits =
      open?.sender.terms === step.terms &&
      open.texts.size + added.length <= mostTexts &&
      open.characters + charactersIn(added) <= MOST_CHARACTERS;
    if (!fits) return this.#start(step, texts);
    for (const text of added) open.texts.add(text);
    open.characters += charactersIn(added);
    open.shared ||= added.length > 0;
    return open;
  }

  #start(sender: RunningStep, texts: readonly string[]): Request {
    const { run } = sender.label;
    const send = async () => {
      await setImmediate();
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
      shared: false,
      vectors: send(),
    };
    this.#open.set(run, request);
    return request;
  }
}

const charactersIn = (texts: readonly string[]) => texts.reduce((total, text) => total + text.length, 0);

/** The sender's request may wait in a queue, and has a time-out of its own. */
async function offTheClock<T>({ clock }: RunningStep, waiting: Promise<T>): Promise<T> {
  clock.pause();
  try {
    return await waiting;
  } finally {
    clock.resume();
  }
}

/** Aborts `work` before it can time the step out, and then leaves its time off the step's clock. */
async function beforeTimeOut<T>({ clock, terms }: RunningStep, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const before = clock.elapsedMs;
  const check = () => clock.elapsedMs >= terms.timeoutMs * PATIENCE.share && controller.abort();
  const timer = setInterval(check, terms.timeoutMs / PATIENCE.checks).unref();
  try {
    return await work(controller.signal);
  } finally {
    clearInterval(timer);
    clock.discount(clock.elapsedMs - before);
  }
}
