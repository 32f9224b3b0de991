import type { Rows, RunTable, TrialFacts } from "../analysis/run-table.ts";
import type { Job } from "./job.ts";

/** The jobs of a run whose samples come in a drawn order. A sequential test must see them in it, however they finish. */
export class DrawnJobs {
  /** The place in the order of the next job's sample. Every sample before it has been started. */
  place = 0;
  readonly #table: RunTable;
  readonly #order: readonly string[];
  readonly #jobs: Iterator<Job>;
  #next: Job | undefined;
  /** Past the last sample that the run had before it was resumed. */
  readonly #resumedAt: number;
  /** The place of each trial in flight, earliest first. */
  readonly #inFlight = new Map<string, number>();

  /** `order` holds the ids of the samples in the order that `jobs` come in. */
  constructor(table: RunTable, order: readonly string[], jobs: Iterable<Job>) {
    this.#table = table;
    this.#order = order;
    this.#jobs = jobs[Symbol.iterator]();
    this.#resumedAt = order.findLastIndex((id) => table.firstRow(id) !== undefined) + 1;
    this.#advance();
  }

  get hasNext(): boolean {
    return this.#next !== undefined;
  }

  /** Stopping before the next job would leave a sample, or some of one's repeats, missing among those that were run. */
  get hasGap(): boolean {
    return this.#next !== undefined && (this.#next.repeat > 0 || this.place < this.#resumedAt);
  }

  /** The run can end here. */
  get isComplete(): boolean {
    return !this.hasGap && this.#inFlight.size === 0;
  }

  /** How many samples have finished, with none missing before them. */
  get finished(): number {
    return this.#inFlight.values().next().value ?? this.place;
  }

  /** Starts the next job. */
  take(): Job {
    const job = this.#next as Job;
    this.#inFlight.set(`${job.repeat} ${job.sample.id}`, this.place);
    this.#advance();
    return job;
  }

  finish({ id, repeat }: TrialFacts): void {
    this.#inFlight.delete(`${repeat} ${id}`);
  }

  /** The first rows of the finished samples, from this place on. */
  finishedRows(from = 0): Rows {
    return Uint32Array.from(this.#order.slice(from, this.finished), (id) => this.#table.firstRow(id) as number);
  }

  #advance(): void {
    const next = this.#jobs.next();
    this.#next = next.done ? undefined : next.value;
    while (this.place < this.#order.length && this.#order[this.place] !== this.#next?.sample.id) this.place++;
  }
}
