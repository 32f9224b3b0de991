import { summaryOf } from "../analysis/summarize.ts";
import { readTrials, type TrialResult } from "../analysis/trials.ts";
import type { Evaluation } from "../evaluation/define-evaluation.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import type { MetricName, MetricValues } from "../evaluation/gate-handles.ts";
import { formatGateValue } from "../runlog/format-figures.ts";
import { LogReader } from "../runlog/reader.ts";
import { RunStore } from "../runlog/store.ts";
import type { GateResult, MetricSummary, RunSummary } from "../runlog/summary.ts";

/** A run's summary, with its rows at hand. */
export interface Run<Metric extends string = string, Row = TrialResult> extends Omit<RunSummary, "trials" | "metrics"> {
  metrics: Record<Metric, MetricSummary>;
  /** The summary's `trials`, whose name the method below has here. */
  trialCount: number;
  /** Streams the trials from the log, in dataset order. Works with `for` and with `for await`. */
  trials(): Iterable<Row>;
  /** Throws a `GateError` that names each failed gate. */
  assert(): void;
}

/** The run of an evaluation, with its metric names and values typed. */
export type RunOf<E> =
  E extends Evaluation<infer T, infer _Variant, infer Results, infer _Aggregates>
    ? Run<
        MetricName<Results>,
        Omit<TrialResult, "input" | "output" | "expected" | "values"> &
          Pick<T, "input" | "expected"> & { output: T["output"]; values: MetricValues<Results> }
      >
    : Run;

/** The run's numbers can't be trusted. The message names the causes, and `run` holds what there is. */
export class InvalidRunError extends PlumblineError {
  override readonly name = "InvalidRunError";
  declare readonly run: Run;

  constructor(run: Run) {
    super([`${title(run)} is invalid:`, ...run.problems.map(({ message }) => message)].join("\n  "), {
      code: "invalid-run",
      data: { problems: run.problems },
    });
    // Not enumerable, or an uncaught error would print the whole summary below its message.
    Object.defineProperty(this, "run", { value: run });
  }
}

/** What `assert()` throws. */
export class GateError extends PlumblineError {
  override readonly name = "GateError";
  declare readonly run: Run;

  constructor(run: Run, failed: readonly GateResult[]) {
    const lines = failed.map(
      (gate) => `${gate.description}: got ${formatGateValue(gate)}${gate.detail ? ` (${gate.detail})` : ""}`,
    );
    super([`${title(run)} failed:`, ...lines].join("\n  "), { code: "gate-failed", data: { gates: failed } });
    Object.defineProperty(this, "run", { value: run });
  }
}

function title({ id, evaluation, variant, partial }: Run): string {
  return `Run ${id} of "${evaluation}" (${variant}${partial ? `, on ${partial.samples} of ${partial.of} samples` : ""})`;
}

/** Throws an `InvalidRunError` for an invalid run, so that a broken number can't be read by accident. */
export function validRun(summary: RunSummary): Run {
  const trials = (): Iterable<TrialResult> => readTrials(new LogReader(summary.path));
  const run: Run = {
    ...summary,
    trialCount: summary.trials,
    // As JSON a run is its summary, where `trials` is the count.
    trials: Object.assign(trials, { toJSON: () => summary.trials, valueOf: () => summary.trials }),
    assert(): void {
      if (run.status === "invalid") throw new InvalidRunError(run);
      const failed = run.gates.filter((gate) => !gate.passed);
      if (failed.length > 0) throw new GateError(run, failed);
    },
  };
  if (run.status === "invalid") throw new InvalidRunError(run);
  return run;
}

/**
 * Opens a stored run by id, id prefix or path. Like `run`, it rejects on an invalid or interrupted run,
 * with the run on the error.
 *
 * @example
 * const before = await loadRun("3f9a");
 */
export async function loadRun(name: string, { dir }: { readonly dir?: string } = {}): Promise<Run> {
  return validRun(summaryOf(new RunStore(dir).open(name)));
}
