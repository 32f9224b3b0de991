import { describeError, errorText } from "../evaluation/errors.ts";
import { ask, type Parsed } from "../models/ask.ts";
import type { Remark } from "../runlog/summary.ts";
import { member } from "../values/path.ts";
import { count } from "../values/text.ts";
import { cellName } from "./cover.ts";
import { GenerationStopped } from "./generation-stopped.ts";
import type { Batch, Prompts } from "./prompts.ts";
import { isShort, type Quota } from "./quotas.ts";
import type { GenerationJob, SampleFilter } from "./sample-filter.ts";

const DEFAULT_SIZE = 10;
const EXAMPLES = 4;
/** Few batches are under way until samples are being accepted, so that a broken generator costs little. */
const AT_ONCE = { first: 8, perAccepted: 2, most: 256 };
/** No more is asked for past this many rejects, of which a failed batch counts for a few. */
const PATIENCE = { rejects: 40, perAccepted: 10, perFailedBatch: 5 };
/** A cell is given up after this many batches in a row add nothing to it. */
const MAX_FRUITLESS_BATCHES = 8;

/** One cell's stream of batches. */
interface Lane {
  readonly quota: Quota;
  /** How many more samples the batches under way should bring. */
  awaited: number;
  /** How many batches in a row have added nothing. */
  barren: number;
}

/** Asks for batches in parallel, taking the cells that are short in turn, until all are full or asking is no use. */
export class Batches {
  readonly tally = { count: 0, failed: 0, shrunk: 0 };
  /** The error of the latest batch that failed. */
  failure: unknown;
  readonly #job: GenerationJob;
  readonly #filter: SampleFilter;
  readonly #prompts: Prompts;
  readonly #lanes: readonly Lane[];
  readonly #largest: { size: number; examples: number };
  #turn = 0;

  constructor(job: GenerationJob, filter: SampleFilter, prompts: Prompts) {
    this.#job = job;
    this.#filter = filter;
    this.#prompts = prompts;
    this.#lanes = job.quotas.all.filter(isShort).map((quota) => ({ quota, awaited: 0, barren: 0 }));
    this.#largest = { size: job.settings.batchSize ?? DEFAULT_SIZE, examples: EXAMPLES };
  }

  /** Settles when no batch is under way. The first error ends those that are, and is thrown. */
  async run(): Promise<void> {
    const errors: unknown[] = [];
    const halt = (error: unknown): void => {
      errors.push(error);
      this.#job.steps.session.stop({ code: "halted", message: describeError(error).message }, { abort: true });
    };
    await new Promise<void>((resolve) => {
      let underWay = 0;
      const launch = (): void => {
        for (let lane = this.#nextLane(underWay); lane; lane = this.#nextLane(underWay)) {
          underWay++;
          void this.#fill(lane).catch(halt).then(landed);
        }
        if (underWay === 0) resolve();
      };
      const landed = (): void => {
        underWay--;
        launch();
      };
      launch();
    });
    if (errors.length > 0) throw errors[0];
  }

  /** Why no more was asked for, where the session wasn't stopped. */
  get whyShort(): Remark {
    const { samples, rejected } = this.#filter;
    if (samples.length + rejected.length === 0) return { code: "failed", message: "No batch gave a sample." };
    if (this.#isHopeless) return { code: "rejected", message: "Nearly every attempt failed, so it stopped early." };
    const cells = this.#lanes.flatMap(({ quota }) => (isShort(quota) && cellName(quota.cell)) || []);
    const rest = cells.length > 3 ? [count(cells.length - 3, "more cell")] : [];
    const where = cells.length > 0 ? ` for ${[...cells.slice(0, 3), ...rest].join("; ")}` : "";
    return { code: "exhausted", message: `${MAX_FRUITLESS_BATCHES} batches in a row added nothing${where}.` };
  }

  get #isHopeless(): boolean {
    const { samples, rejected } = this.#filter;
    const misses = rejected.length + this.tally.failed * PATIENCE.perFailedBatch;
    return misses >= PATIENCE.rejects + samples.length * PATIENCE.perAccepted;
  }

  #nextLane(underWay: number): Lane | undefined {
    const room = Math.min(AT_ONCE.most, AT_ONCE.first + this.#filter.samples.length * AT_ONCE.perAccepted);
    if (underWay >= room || this.#job.steps.session.stopped || this.#isHopeless) return undefined;
    for (let tried = 0; tried < this.#lanes.length; tried++) {
      const lane = this.#lanes[this.#turn++ % this.#lanes.length] as Lane;
      if (lacking(lane) > 0 && lane.barren < MAX_FRUITLESS_BATCHES) return lane;
    }
    return undefined;
  }

  /** Asks for enough to make up for the share that has been rejected so far. */
  async #fill(lane: Lane): Promise<void> {
    const { samples, rejected } = this.#filter;
    const acceptance = (samples.length + 1) / (samples.length + rejected.length + 1);
    const size = Math.min(this.#largest.size, Math.ceil(lacking(lane) / acceptance));
    let awaited = Math.min(lacking(lane), Math.max(1, Math.round(size * acceptance)));
    lane.awaited += awaited;
    const release = (amount: number): void => {
      awaited -= amount;
      lane.awaited -= amount;
    };
    const before = lane.quota.count;
    const written = await this.#ask({ quota: lane.quota, size, examples: this.#largest.examples });
    if (written) {
      await this.#filter.take(written, { quota: lane.quota, onAccepted: () => release(Math.min(1, awaited)) });
      lane.barren = lane.quota.count > before ? 0 : lane.barren + 1;
    }
    release(awaited);
    if (samples.length === this.#job.wanted) this.#job.steps.session.stop({ code: "done", message: "All were made." });
  }

  /** Undefined when the batch was cancelled or too large, which is no fault of its cell. */
  async #ask(batch: Batch): Promise<readonly unknown[] | undefined> {
    const { steps, settings } = this.#job;
    const result = await steps.callModel(() => ask(settings.model, this.#prompts.next(batch), readBatch));
    if (result.status === "cancelled") return undefined;
    this.tally.count++;
    if (result.status === "done") return result.value;
    const { error } = result;
    if (this.#shrink(batch, error)) {
      this.tally.shrunk++;
      return undefined;
    }
    this.tally.failed++;
    this.failure = error;
    return [];
  }

  /** Whether the batch may have failed for its size, and later ones can be smaller. */
  #shrink({ size, examples }: Batch, error: unknown): boolean {
    const record = describeError(error);
    const overflowed = record.name === "ContextOverflowError";
    const largest = this.#largest;
    if (overflowed && size === 1 && examples === 0) {
      const advice = "Shorten the instructions, the schema or the tools, or use a model with a larger context.";
      throw new GenerationStopped(
        "context-overflow",
        `Even one sample with no examples is too much. ${advice} ${errorText(record)}`,
      );
    }
    const ranLong = record.name === "TimeoutError" || member(error, "cutOff") === true;
    if (!overflowed && !(ranLong && size > 1)) return false;
    largest.size = Math.min(largest.size, Math.ceil(size / 2));
    if (overflowed) largest.examples = Math.min(largest.examples, Math.floor(examples / 2));
    return true;
  }
}

const lacking = ({ quota, awaited }: Lane): number => quota.target - quota.count - awaited;

/** Samples are checked one by one later, so that a bad one doesn't cost the rest of its batch. */
function readBatch(json: unknown): Parsed<unknown[]> {
  const samples = member(json, "samples");
  return Array.isArray(samples) && samples.length > 0 ? { value: samples } : { problem: 'it has no list of "samples"' };
}
