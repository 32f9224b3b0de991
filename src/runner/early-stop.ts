import { CustomAggregates } from "../analysis/aggregates.ts";
import { judgeGates } from "../analysis/gates/judge-gates.ts";
import { type Baseline, measureBaseline } from "../analysis/gates/regression-gate.ts";
import { erroredRows, type MeasuredRun, measureRun } from "../analysis/measured-run.ts";
import { errorProblems } from "../analysis/remarks/error-problems.ts";
import type { Rows, RunTable, TrialFacts } from "../analysis/run-table.ts";
import { isSettled, settleGates } from "../analysis/stop-early/settle-gates.ts";
import { shuffle } from "../stats/random.ts";
import type { Job } from "./job.ts";
import type { CheckedDataset } from "./samples/checked-dataset.ts";

/** Calls in flight at the stop are spent, so samples may start only this far past the last that the test has seen. */
const LEAST_LEAD = 16;
const LEAD_SHARE = 1 / 8;
/** Each look replays every sample, so looks grow rarer to keep their total cost in proportion to the run. */
const LOOK_GROWTH = 1.04;

/** `indexes` in a random order that depends on the seed and the ids, and not on the dataset's own order. */
export function drawOrder(indexes: Uint32Array, dataset: CheckedDataset, seed: string): Uint32Array {
  const byId = Array.from(indexes, (index) => ({ index, id: dataset.idAt(index) })).sort((a, b) =>
    a.id < b.id ? -1 : 1,
  );
  return Uint32Array.from(
    shuffle(
      byId.map(({ index }) => index),
      seed,
    ),
  );
}

/** Ends a run's jobs once its gates are settled by the samples that have finished, taken in the order drawn. */
export class EarlyStop {
  readonly #table: RunTable;
  readonly #baseline: Baseline<MeasuredRun>;
  readonly #order: readonly string[];
  /** Past the last sample of an earlier sitting. Gaps before it are filled, settled or not. */
  readonly #reach: number;
  /** The place in the order of each trial in flight, earliest first. */
  readonly #inFlight = new Map<string, number>();
  /** Every sample before this place has been started. */
  #place = 0;
  #nextLook = 0;
  #state: "testing" | "settled" | "running on" = "testing";

  /** `order` holds the ids of the samples in the order that the jobs come in. */
  constructor(table: RunTable, baseline: Baseline | undefined, order: readonly string[]) {
    this.#table = table;
    this.#baseline = measureBaseline(baseline);
    this.#order = order;
    this.#reach = order.findLastIndex((id) => table.firstRow(id) !== undefined) + 1;
  }

  *take(jobs: Iterable<Job>): Generator<Job> {
    for (const job of jobs) {
      const isNewSample = job.repeat === 0;
      while (this.#order[this.#place] !== job.sample.id) this.#place++;
      if (isNewSample && this.#place >= this.#reach && this.#look()) return;
      this.#inFlight.set(`${job.repeat} ${job.sample.id}`, this.#place);
      yield job;
    }
    this.#place = this.#order.length;
  }

  finish({ id, repeat }: TrialFacts): void {
    this.#inFlight.delete(`${repeat} ${id}`);
  }

  /** No sample should start until an earlier one finishes. */
  get isAhead(): boolean {
    const finished = this.#finished();
    return this.#state === "testing" && this.#place + 1 - finished >= Math.max(LEAST_LEAD, finished * LEAD_SHARE);
  }

  /** The gates are settled, and every trial that was started has finished. */
  get isDone(): boolean {
    return this.#state === "settled" && this.#inFlight.size === 0;
  }

  /** The first rows of the samples that have finished, with none missing before them. */
  drawn(): Rows {
    return Uint32Array.from(this.#order.slice(0, this.#finished()), (id) => this.#table.firstRow(id) as number);
  }

  #finished(): number {
    return this.#inFlight.values().next().value ?? this.#place;
  }

  #look(): boolean {
    const finished = this.#finished();
    if (this.#state !== "testing" || finished < this.#nextLook) return false;
    this.#nextLook = Math.max(finished + 1, finished * LOOK_GROWTH);
    const run = measureRun(this.#table);
    const standings = settleGates(run, this.#baseline, this.drawn());
    if (standings.length === 0 || standings.some((standing) => standing && !isSettled(standing)))
      this.#state = "running on";
    else if (standings.every(isSettled) && this.#wouldBeValid(run)) this.#state = "settled";
    return this.#state === "settled";
  }

  /** More samples may bring a share of errors or ignored trials back under its limit, unless the limit is none. */
  #wouldBeValid(run: MeasuredRun): boolean {
    const mayRecover = run.table.header.maxErrorRate > 0;
    if (mayRecover && errorProblems(run, erroredRows(run, run.table.rows())).length > 0) return false;
    return judgeGates(run, new CustomAggregates(run), this.#baseline).problems.length === 0;
  }
}
