import { setImmediate } from "node:timers/promises";
import { withinStep } from "../../models/calls/within-step.ts";
import { embed } from "../../models/embed.ts";
import type { Embedder } from "../../models/model.ts";
import type { RunningStep } from "../../models/step.ts";

type Vector = ArrayLike<number>;

/** What one long pair might hold, so that sharing brings no request near a time-out or a limit on tokens. */
const MOST_CHARACTERS = 16_000;

/** A request that trials can join until the next turn of the event loop. */
interface Request {
  /** The step that makes it, and has its usage. */
  readonly sender: RunningStep;
  readonly texts: string[];
  characters: number;
  readonly vectors: Promise<ReadonlyMap<string, Vector>>;
}

/** Puts the texts of trials that arrive together into one request, each text once. */
export class EmbeddingPool {
  readonly #model: Embedder;
  /** By variant, since each variant's run counts its own usage. */
  readonly #open = new Map<unknown, Request>();

  constructor(model: Embedder) {
    this.#model = model;
  }

  embed(texts: readonly string[], variant: unknown): Promise<Vector[]> {
    return withinStep(async (step) => {
      // The cache knows a request by all its texts, so it would miss whenever trials were grouped anew.
      if (step.terms.session.options.cacheDir !== undefined) return embed(this.#model, texts);
      const request = this.#join(step, texts, variant);
      try {
        const vectors = await (request.sender === step ? request.vectors : offTheClock(step, request.vectors));
        return texts.map((text) => vectors.get(text) as Vector);
      } catch (error) {
        if (request.texts.length === texts.length) throw error;
        // No trial may fail for another's text.
        return embed(this.#model, texts);
      }
    });
  }

  #join(step: RunningStep, texts: readonly string[], variant: unknown): Request {
    const characters = texts.reduce((total, text) => total + text.length, 0);
    const open = this.#open.get(variant);
    const fits = open?.sender.terms === step.terms && open.characters + characters <= MOST_CHARACTERS;
    const request = fits ? open : this.#start(step, variant);
    request.texts.push(...texts);
    request.characters += characters;
    return request;
  }

  #start(sender: RunningStep, variant: unknown): Request {
    const send = async () => {
      await setImmediate();
      if (this.#open.get(variant) === request) this.#open.delete(variant);
      const distinct = [...new Set(request.texts)];
      const vectors = await embed(this.#model, distinct);
      return new Map(distinct.map((text, at) => [text, vectors[at] as Vector]));
    };
    const request: Request = { sender, texts: [], characters: 0, vectors: send() };
    this.#open.set(variant, request);
    return request;
  }
}

/** The sender's request may wait in a queue, and has a time-out of its own. */
async function offTheClock<T>({ clock }: RunningStep, waiting: Promise<T>): Promise<T> {
  clock.pause();
  try {
    return await waiting;
  } finally {
    clock.resume();
  }
}
