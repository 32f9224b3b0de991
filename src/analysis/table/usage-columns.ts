import { addUsage, atOriginalCost, noUsage, type Usage } from "../../evaluation/usage.ts";
import type { TrialRecord, UsageRecord } from "../../runlog/format.ts";
import type { RunSummary } from "../../runlog/summary.ts";
import { sum } from "../../stats/sum.ts";
import { MeasurementColumn } from "./measurement-column.ts";

type Spending = Pick<
  TrialRecord,
  "id" | "repeat" | "durationMs" | "usage" | "evaluatorUsage" | "simulatorUsage" | "reused" | "retries" | "reads"
>;

/** Adds up usage. Costs are summed at the end, exactly, so that the order of arrival can't show. */
class UsageTotal {
  /** What attempts that have no trial's line had spent when last heard of. */
  readonly unfinished = new Map<string, Usage | undefined>();
  #usage = noUsage();
  readonly #costs: number[] = [];

  add(usage: Usage | undefined): void {
    if (!usage) return;
    this.#usage = addUsage(this.#usage, usage);
    if (usage.cost) this.#costs.push(usage.cost);
  }

  total(): Usage {
    const unfinished = [...this.unfinished.values()].filter((usage) => usage !== undefined);
    const all = unfinished.reduce(addUsage, this.#usage);
    const costs = this.#costs.concat(unfinished.map(({ cost }) => cost ?? 0));
    return { ...all, cost: all.cost === null ? null : sum(costs) };
  }
}

/** A line that goes on from a stored output repeats its duration, and a second call of the subject has its own. */
const attemptOf = ({ id, repeat, durationMs }: Spending): string => `${durationMs} ${repeat} ${id}`;

/** What the subject used in each row, and what every attempt used in all. An unknown figure is ignored. */
export class UsageColumns {
  readonly durationMs: MeasurementColumn;
  readonly tokens: MeasurementColumn;
  readonly cost: MeasurementColumn;
  readonly subject = new UsageTotal();
  readonly evaluators = new UsageTotal();
  readonly simulator = new UsageTotal();
  /** False until a trial reports a model call, or states that it made none. An untracked model isn't a free one. */
  tracked = false;
  /** Some trial showed no model call, and isn't known to have made none. */
  hasUnseenTrial = false;
  /** How often the subject was called again after a network error or a 5xx. */
  retries = 0;
  /** The rows whose subject's calls may have been counted for another trial, or for none. */
  readonly unattributed = new Set<number>();
  /** The evaluators that have read a transcript or usage. */
  readonly readers = new Set<string>();
  readonly #unreported: Usage | undefined;

  /** A live subject with no usage neither made a call nor reached another process, but a recorded sample may just not say. */
  constructor(recorded: boolean, expectedRows: number) {
    this.durationMs = new MeasurementColumn(expectedRows);
    this.tokens = new MeasurementColumn(expectedRows);
    this.cost = new MeasurementColumn(expectedRows);
    this.#unreported = recorded ? undefined : noUsage();
  }

  add(row: number, trial: Spending): void {
    const usage = trial.usage ? atOriginalCost(trial.usage) : this.#unreported;
    const { inputTokens = null, outputTokens = null, cost = null } = usage ?? {};
    this.durationMs.setValue(row, trial.durationMs ?? null);
    this.tokens.setValue(row, inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens);
    this.cost.setValue(row, cost);
    if (!trial.reused) this.subject.add(trial.usage);
    if (!trial.reused) this.simulator.add(trial.simulatorUsage);
    this.evaluators.add(trial.evaluatorUsage);
    this.retries += trial.retries ?? 0;
    if (trial.usage) this.#noteWhatWasSeen(row, trial.usage);
    for (const [evaluator, fields] of Object.entries(trial.reads ?? {}))
      if (fields.includes("transcript") || fields.includes("usage")) this.readers.add(evaluator);
    if (this.subject.unfinished.size > 0)
      for (const { unfinished } of [this.subject, this.evaluators, this.simulator]) unfinished.delete(attemptOf(trial));
  }

  #noteWhatWasSeen(row: number, { calls, cost, unattributed }: Usage): void {
    if (calls > 0 || (cost === 0 && !unattributed)) this.tracked = true;
    if (calls === 0 && cost === null) this.hasUnseenTrial = true;
    if (unattributed) this.unattributed.add(row);
  }

  addOutsideTrials({ usage, evaluatorUsage, simulatorUsage }: UsageRecord): void {
    this.simulator.add(simulatorUsage);
    this.subject.add(usage);
    this.evaluators.add(evaluatorUsage);
  }

  /** Counts an output's line, until a later line of its attempt takes its place. */
  addUnfinished(output: Spending): void {
    this.subject.unfinished.set(attemptOf(output), output.reused ? undefined : output.usage);
    this.evaluators.unfinished.set(attemptOf(output), output.evaluatorUsage);
    this.simulator.unfinished.set(attemptOf(output), output.reused ? undefined : output.simulatorUsage);
  }

  totals(): RunSummary["usage"] {
    const [subject, evaluators, simulator] = [this.subject.total(), this.evaluators.total(), this.simulator.total()];
    return { subject, evaluators, ...((simulator.calls > 0 || simulator.cost === null) && { simulator }) };
  }
}
