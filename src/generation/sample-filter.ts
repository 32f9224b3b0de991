import { describeError, errorText } from "../evaluation/errors.ts";
import type { Sample } from "../evaluation/sample.ts";
import { embed } from "../models/embed.ts";
import { type Cell, cellName, GENERATED } from "./cover.ts";
import type { GeneratorOptions } from "./define-generator.ts";
import { Duplicates } from "./duplicates/duplicates.ts";
import { textOf } from "./duplicates/wording.ts";
import type { Rejection } from "./generation.ts";
import type { GenerationSteps } from "./generation-steps.ts";
import { GenerationStopped } from "./generation-stopped.ts";
import type { OutputFile } from "./output-file.ts";
import { isShort, type Quota, type Quotas } from "./quotas.ts";
import type { Candidate, Flaw, SampleForm } from "./sample-form.ts";
import { runValidator } from "./validator.ts";

/** What the parts of one generation share. */
export interface GenerationJob {
  readonly settings: GeneratorOptions;
  readonly form: SampleForm;
  readonly quotas: Quotas;
  readonly steps: GenerationSteps;
  readonly output: OutputFile | undefined;
  readonly wanted: number;
  onChange(): void;
}

/** What a batch was asked for. */
interface Order {
  readonly quota: Quota;
  onAccepted(): void;
}

type Embeddings = ReadonlyMap<Sample, ArrayLike<number>>;

/** As an embedder returns them, all the vectors of a large file would fill the heap. */
const EMBEDDED_AT_ONCE = 4800;

/** Accepts or rejects what the model wrote, one sample at a time, so that each is checked against all before it. */
export class SampleFilter {
  readonly samples: Sample[] = [];
  readonly rejected: Rejection[] = [];
  readonly #job: GenerationJob;
  readonly #duplicates: Duplicates;
  /** Seeds and earlier rows too. */
  readonly #accepted: Sample[] = [];
  #lastTurn: Promise<void> = Promise.resolve();

  constructor(job: GenerationJob) {
    this.#job = job;
    this.#duplicates = new Duplicates(job.settings);
  }

  /** Takes in the samples that there were before. */
  async know(samples: readonly Sample[]): Promise<void> {
    for (let start = 0; start < samples.length; start += EMBEDDED_AT_ONCE) {
      const some = samples.slice(start, start + EMBEDDED_AT_ONCE);
      const embeddings = await this.#embed(some);
      for (const sample of some) this.#duplicates.entry(sample.input, embeddings?.get(sample)).keep();
      this.#accepted.push(...some);
    }
  }

  /** Checks a batch that was written to `order`. Once one batch has thrown, no later one is taken. */
  async take(batch: readonly unknown[], order: Order): Promise<void> {
    const readings = await Promise.all(batch.map((written) => this.#read(written)));
    const embeddings = await this.#embed(readings.flatMap((reading) => ("sample" in reading ? [reading.sample] : [])));
    if (!embeddings) return;
    this.#lastTurn = this.#lastTurn.then(async () => {
      for (const [at, reading] of readings.entries()) {
        if (this.samples.length === this.#job.wanted || this.#job.steps.session.options.signal?.aborted) return;
        const flaw = "reason" in reading ? reading : await this.#admit(reading, order, embeddings.get(reading.sample));
        if (flaw) this.#reject({ ...flaw, sample: batch[at] });
        this.#job.onChange();
      }
    });
    return this.#lastTurn;
  }

  async #read(written: unknown): Promise<Candidate | Flaw> {
    const { form } = this.#job;
    const reading = await form.read(written);
    if ("reason" in reading || !form.tools || reading.sample.trajectory !== undefined) return reading;
    return { code: "trajectory", reason: 'It has no "trajectory".' };
  }

  /** Gives no flaw for a sample that is accepted, nor for one that is simply not needed any more. */
  async #admit(candidate: Candidate, order: Order, embedding?: ArrayLike<number>): Promise<Flaw | undefined> {
    const { quotas, settings, steps, form, output } = this.#job;
    const asked = order.quota;
    const cell = quotas.cellOf(candidate.sample, asked.cell) as Cell;
    const quota = quotas.of(cell);
    if (!quota || !isShort(quota)) {
      if (!isShort(asked)) return undefined;
      const strayed = Object.entries(cell).filter(([key, value]) => value !== asked.cell[key]);
      const why = quota ? "whose cell is full" : 'which "cover" lacks';
      return { code: "cell", reason: `It strayed to ${cellName(Object.fromEntries(strayed))}, ${why}.` };
    }
    const entry = this.#duplicates.entry(candidate.sample.input, embedding);
    const marks = { ...cell, [GENERATED]: true };
    const sample = { ...candidate.sample, metadata: { ...candidate.sample.metadata, ...marks } };
    const flaw = entry.repeat() ?? (await runValidator(settings, steps, sample, this.#accepted));
    if (flaw) return flaw === "cancelled" ? undefined : flaw;

    output?.samples.append(form.stored(candidate, marks));
    entry.keep();
    this.samples.push(sample);
    this.#accepted.push(sample);
    quota.inputs.push(sample.input);
    quota.count++;
    quota.added++;
    order.onAccepted();
    return undefined;
  }

  #reject(rejection: Rejection): void {
    this.#job.output?.rejects.append(rejection);
    this.rejected.push(rejection);
  }

  /** Undefined if the session stopped first. Providers refuse an empty text, so that gets no embedding. */
  async #embed(samples: readonly Sample[]): Promise<Embeddings | undefined> {
    const { embedder } = this.#job.settings;
    const worded = embedder ? samples.filter(({ input }) => textOf(input).trim() !== "") : [];
    if (!embedder || worded.length === 0) return new Map();
    const texts = worded.map(({ input }) => textOf(input));
    const result = await this.#job.steps.callModel(() => embed(embedder, texts));
    if (result.status === "cancelled") return undefined;
    if (result.status === "failed")
      throw new GenerationStopped(
        "embedder",
        `The embedder failed: ${errorText(describeError(result.error))}`,
        result.error,
      );
    return new Map(result.value.map((vector, at) => [worded[at] as Sample, vector]));
  }
}
