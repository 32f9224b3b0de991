import { CustomAggregates } from "../analysis/aggregates.ts";
import { judgeGates } from "../analysis/gates/judge-gates.ts";
import { type Baseline, measureBaseline } from "../analysis/gates/regression-gate.ts";
import { erroredRows, type MeasuredRun, measureRun } from "../analysis/measured-run.ts";
import { errorProblems } from "../analysis/remarks/error-problems.ts";
import type { RunTable } from "../analysis/run-table.ts";
import { isSettled, settleGates } from "../analysis/stop-early/settle-gates.ts";
import type { DrawnJobs } from "./drawn-jobs.ts";
import type { Job } from "./job.ts";

/** Calls in flight at the stop are spent, so samples may start only this far past the last that the test has seen. */
const MIN_LEAD = 16;
const LEAD_SHARE = 1 / 8;
/** Each look replays every sample, so looks grow rarer to keep their total cost in proportion to the run. */
const LOOK_GROWTH = 1.04;

export function leadAfter(finished: number): number {
  return Math.max(MIN_LEAD, finished * LEAD_SHARE);
}

/** Ends a run's jobs once its gates are settled by the samples that have finished, taken in the order drawn. */
export class EarlyStop {
  readonly #table: RunTable;
  readonly #baseline: Baseline<MeasuredRun>;
  readonly #drawn: DrawnJobs;
  #nextLook = 0;
  #state: "testing" | "settled" | "running on" = "testing";

  constructor(table: RunTable, baseline: Baseline | undefined, drawn: DrawnJobs) {
    this.#table = table;
    this.#baseline = measureBaseline(baseline);
    this.#drawn = drawn;
  }

  *jobs(): Generator<Job> {
    while (this.#drawn.hasNext && (this.#drawn.hasGap || !this.#look())) yield this.#drawn.take();
  }

  /** No sample should start until an earlier one finishes. */
  get isAhead(): boolean {
    const { place, finished } = this.#drawn;
    return this.#state === "testing" && place - finished >= leadAfter(finished);
  }

  get isSettled(): boolean {
    return this.#state === "settled";
  }

  #look(): boolean {
    const { finished } = this.#drawn;
    if (this.#state !== "testing" || finished < this.#nextLook) return false;
    this.#nextLook = Math.max(finished + 1, finished * LOOK_GROWTH);
    const run = measureRun(this.#table);
    const standings = settleGates(run, this.#baseline, this.#drawn.finishedRows());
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
