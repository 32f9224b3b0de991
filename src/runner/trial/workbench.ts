import { declaredMetrics } from "../../evaluation/check-definition.ts";
import type { Definition } from "../../evaluation/definition.ts";
import { describeError, errorText } from "../../evaluation/errors.ts";
import type { Cleanup, Trial } from "../../evaluation/trial.ts";
import type { Stage } from "../../execution/step-runner.ts";
import { Cleanups } from "./cleanups.ts";
import type { TrialSink } from "./job.ts";
import { maySpread } from "./may-spread.ts";
import { ReadingChecker } from "./readings.ts";
import type { Stages } from "./stages.ts";

export interface BoundEvaluator {
  readonly name: string;
  readonly measure: (trial: Trial) => unknown;
  readonly maySpread: boolean;
  readonly stage: Stage;
  readonly checker: ReadingChecker;
}

/** All that the trials of one variant share: its settings, its fixture, and where their records go. */
export class Workbench {
  readonly definition: Definition;
  readonly variant: unknown;
  readonly stages: Stages;
  readonly sink: TrialSink;
  readonly evaluators: readonly BoundEvaluator[];
  readonly subjectMaySpread: boolean;
  fixture: unknown;
  readonly #cleanups = new Cleanups();

  constructor(definition: Definition, variant: string, stages: Stages, sink: TrialSink) {
    this.definition = definition;
    this.variant = definition.variants?.[variant];
    this.stages = stages;
    this.sink = sink;
    this.subjectMaySpread = definition.subject !== undefined && maySpread(definition.subject, 1);
    const specs = new Map(Object.entries(declaredMetrics(definition)));
    this.evaluators = Object.entries(definition.evaluators).map(([name, measure]) => ({
      name,
      measure,
      maySpread: maySpread(measure, 0),
      stage: stages.evaluators[name] as Stage,
      checker: new ReadingChecker(definition, name, specs, sink),
    }));
  }

  /** Runs `setup`. A failure halts the run. */
  async open(signal: AbortSignal): Promise<void> {
    const { setup } = this.definition;
    if (!setup) return;
    try {
      this.fixture = await setup({ variant: this.variant, signal, defer: (cleanup) => this.#cleanups.add(cleanup) });
      const disposable = Object(this.fixture) as Partial<Record<symbol, Cleanup>>;
      const dispose = disposable[Symbol.asyncDispose] ?? disposable[Symbol.dispose];
      if (dispose) this.#cleanups.add(() => dispose.call(disposable));
    } catch (error) {
      this.sink.halt({ code: "setup-failed", message: `setup() failed: ${errorText(describeError(error))}` });
    }
  }

  async close(): Promise<void> {
    const failure = await this.#cleanups.run(this.stages.timeoutMs);
    if (failure) this.sink.halt({ code: "cleanup-failed", message: `After the run, ${errorText(failure)}` });
  }

  /** Does something that writes to the sink. A failure, such as a full disk, halts the run. */
  guarded(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.sink.halt({ code: "write-failed", message: describeError(error).message });
    }
  }
}
