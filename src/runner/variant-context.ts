import { declaredMetrics } from "../evaluation/check-definition.ts";
import type { Definition } from "../evaluation/definition.ts";
import { describeError, errorText } from "../evaluation/errors.ts";
import { groupKeysOf } from "../evaluation/gate.ts";
import type { Cleanup, Trial } from "../evaluation/trial.ts";
import { Cleanups } from "../execution/cleanups.ts";
import { RunScope } from "../execution/run-scope.ts";
import type { StepRunner } from "../execution/step-runner.ts";
import { watchCalls } from "../models/capture/watch-calls.ts";
import type { OutputRecord, TrialRecord } from "../runlog/format.ts";
import { TrialRedactor } from "../runlog/redact-trial.ts";
import type { TraceCollector } from "../traces/trace-collector.ts";
import type { FileRef } from "../values/file-ref.ts";
import type { TrialSink } from "./job.ts";
import { MeasurementChecker } from "./measurement-checker.ts";
import type { StepRunners } from "./step-runners.ts";

export interface BoundEvaluator {
  readonly name: string;
  readonly measure: (trial: Trial) => unknown;
  readonly runner: StepRunner;
  readonly checker: MeasurementChecker;
  /** It clones what it reads, so its names can't be watched. */
  needsPlainData?: boolean;
}

/** All that the trials of one variant share: its settings, its fixture, and where their records go. */
export class VariantContext {
  readonly definition: Definition;
  readonly settings: unknown;
  readonly runners: StepRunners;
  readonly evaluators: readonly BoundEvaluator[];
  readonly scope: RunScope;
  fixture: unknown;
  /** Present while the evaluation receives traces. */
  traces: TraceCollector | undefined;
  readonly #sink: TrialSink;
  readonly #cleanups: Cleanups;
  #redactor: TrialRedactor | undefined;
  #stopWatching: (() => void) | undefined;

  constructor(definition: Definition, variant: string, runners: StepRunners, sink: TrialSink) {
    this.definition = definition;
    this.settings = definition.variants?.[variant];
    this.runners = runners;
    this.#sink = sink;
    this.#cleanups = new Cleanups(runners.timeoutMs);
    const { session, timeoutMs, concurrency } = runners;
    const { capture: captures = true, traces } = definition;
    this.scope = new RunScope({ session, timeoutMs, concurrency, variant, captures, isTraced: Boolean(traces) });
    const specs = new Map(Object.entries(declaredMetrics(definition)));
    this.evaluators = runners.evaluators.map((evaluator) => ({
      ...evaluator,
      checker: new MeasurementChecker(definition, evaluator.name, specs, sink),
    }));
  }

  /** Starts to see model calls and receive traces, and runs `setup`. A failure halts the run. */
  async open(signal: AbortSignal): Promise<void> {
    const { setup, traces } = this.definition;
    this.#stopWatching = watchCalls(this.scope.session, this.scope);
    if (traces) {
      const { collectTraces } = await import("../traces/trace-collector.ts");
      this.traces = await collectTraces(traces, (problem) => this.#sink.halt(problem));
      if (!this.traces) return;
      this.#cleanups.add(this.traces.close);
    }
    if (!setup) return;
    try {
      const defer = (cleanup: Cleanup) => this.#cleanups.add(cleanup);
      const traced = this.traces && { otlpEndpoint: this.traces.endpoint };
      this.fixture = await setup({ variant: this.settings, signal, defer, ...traced });
      const disposable = Object(this.fixture) as Partial<Record<symbol, Cleanup>>;
      const dispose = disposable[Symbol.asyncDispose] ?? disposable[Symbol.dispose];
      if (dispose) this.#cleanups.add(() => dispose.call(disposable));
    } catch (error) {
      this.#sink.halt({ code: "setup-failed", message: `setup() failed: ${errorText(describeError(error))}` });
    }
    this.#writeUsageOutsideTrials();
  }

  async close(): Promise<void> {
    await this.scope.openCallsEnded();
    const failure = await this.#cleanups.run();
    this.#writeUsageOutsideTrials();
    this.#stopWatching?.();
    if (failure) this.#sink.halt({ code: "cleanup-failed", message: `After the run, ${errorText(failure)}` });
  }

  /** Every trial leaves through here, to a log, a listener or a queue, so this is where it loses its credentials. */
  write(record: TrialRecord | OutputRecord): void {
    this.#orHalt(() => {
      // Made late, since `setup` or the subject's first call may load keys into the environment.
      if (!this.#redactor?.isCurrent) this.#redactor = new TrialRedactor(groupKeysOf(this.definition));
      this.#sink.write(this.#redactor.redact(record));
    });
  }

  storeFile(file: FileRef): void {
    this.#orHalt(() => this.#sink.storeFile(file));
  }

  halt(problem: { code: string; message: string }): void {
    this.#sink.halt(problem);
  }

  /** Ends the run over a trial that can't be stored or read back, as on a full disk. */
  haltOn(error: unknown): void {
    this.#sink.halt({ code: "write-failed", message: describeError(error).message });
  }

  #writeUsageOutsideTrials(): void {
    const [usage, evaluatorUsage] = [this.scope.subjectUsage.take(), this.scope.evaluatorUsage.take()];
    if (usage || evaluatorUsage) this.#orHalt(() => this.#sink.write({ type: "usage", usage, evaluatorUsage }));
  }

  #orHalt(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.haltOn(error);
    }
  }
}
