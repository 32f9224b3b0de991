import type { TrialFacts } from "../../analysis/run-table.ts";
import { evaluatorOf } from "../../evaluation/declaration.ts";
import { describeError, type ErrorRecord } from "../../evaluation/errors.ts";
import type { Cleanup } from "../../evaluation/trial.ts";
import { addUsage } from "../../evaluation/usage.ts";
import type { TrialLabel } from "../../execution/process-guard.ts";
import type { StepOutcome } from "../../execution/step.ts";
import { toTranscript } from "../../models/transcript/to-transcript.ts";
import { encode, type Findings, UnrecordableError } from "../../values/encode.ts";
import type { JsonObject } from "../../values/json.ts";
import { isHeldOut } from "../samples/checked-sample.ts";
import { Cleanups } from "./cleanups.ts";
import type { Job } from "./job.ts";
import { sampleMembers, trialLine } from "./trial-line.ts";
import { TrialValues } from "./trial-values.ts";
import { EvaluatorView, SubjectView } from "./views.ts";
import type { BoundEvaluator, Workbench } from "./workbench.ts";

/** Tells whoever starts trials when there may be room for another. */
export interface AttemptListener {
  subjectStarted(): void;
  subjectEnded(attempt: Attempt): void;
  ended(): void;
}

/** An output that took less is cheaper to make again than to write twice. */
const WORTH_KEEPING_MS = 5;

const CANCELLED: ErrorRecord = { name: "AbortError", message: "the run stopped before the subject had ended" };

/**
 * One attempt at a trial: subject, evaluators, clean-ups, record. It moves on by callbacks and makes no
 * promise of its own, so synchronous code runs at full speed.
 */
export class Attempt {
  readonly #bench: Workbench;
  readonly #job: Job;
  readonly #listener: AttemptListener;
  readonly #values: TrialValues;
  readonly #facts: TrialFacts;
  #members: string;
  #cleanups: Cleanups | undefined;
  #size: number;
  #unfinished = 0;
  #cancelled = false;
  #ended = false;

  constructor(bench: Workbench, job: Job, listener: AttemptListener) {
    const { id, index, inputHash, expectedHash, text, live } = job.sample;
    const encoded = JSON.parse(text) as JsonObject;
    this.#bench = bench;
    this.#job = job;
    this.#listener = listener;
    this.#size = text.length;
    this.#members = sampleMembers(text, encoded, bench.sink);
    for (const file of live?.files ?? []) bench.sink.storeFile(file);
    this.#values = new TrialValues(job, encoded, bench);
    this.#facts = {
      id,
      index,
      repeat: job.repeat,
      inputHash: inputHash === id ? undefined : inputHash,
      expectedHash,
      holdout: isHeldOut(job.sample, bench.definition) || undefined,
      metadata: encoded.metadata as JsonObject | undefined,
      labels: this.#values.fields.labels,
      durationMs: this.#values.fields.durationMs,
      usage: this.#values.fields.usage,
      evaluatorUsage: job.earlier?.evaluatorUsage,
      reused: job.earlier?.reused,
      deferred: undefined,
      error: job.earlier?.error,
      measurements: job.earlier ? { ...job.earlier.measurements } : {},
    };
  }

  /** The characters that this trial holds in memory, roughly. */
  get size(): number {
    return this.#size;
  }

  /** Whether its evaluators may read state that the next subject call would disturb. */
  get stateful(): boolean {
    return this.#cleanups !== undefined || this.#bench.definition.setup !== undefined;
  }

  start(): void {
    const { subject } = this.#bench.definition;
    if (!subject || this.#facts.error || "output" in this.#values.fields) {
      this.#listener.subjectEnded(this);
      this.#measure(false);
      return;
    }
    const outcome = this.#bench.stages.subject.run(this.#label("subject"), (step) => {
      this.#listener.subjectStarted();
      const input = this.#values.copy(this.#values.fields.input);
      const context = new SubjectView(this.#values, step, (cleanup) => this.#defer(cleanup));
      return subject(input, this.#bench.subjectMaySpread ? context.spreadable() : context);
    });
    if (outcome instanceof Promise) void outcome.then((settled) => this.#subjectEnded(settled));
    else this.#subjectEnded(outcome);
  }

  #label(name: string): TrialLabel {
    return { sampleId: this.#facts.id, repeat: this.#facts.repeat, name, run: this.#bench, attempt: this };
  }

  #defer(cleanup: Cleanup): void {
    this.#cleanups ??= new Cleanups();
    this.#cleanups.add(cleanup);
    this.#facts.deferred = true;
    // A subject that timed out may go on to open something.
    if (this.#ended) void this.#cleanups.run(this.#bench.stages.timeoutMs);
  }

  #subjectEnded(outcome: StepOutcome<unknown>): void {
    this.#cancelled = outcome.status === "cancelled";
    if (outcome.status === "failed") this.#facts.error = describeError(outcome.error);
    if (!this.#cancelled) this.#bench.guarded(() => this.#takeResult(outcome));
    else if (outcome.usage) this.#keepSpending(outcome);
    this.#listener.subjectEnded(this);
    this.#measure(outcome.usage !== undefined || outcome.durationMs >= WORTH_KEEPING_MS);
  }

  /** A cancelled subject has no output, but its calls were paid for. The error has a resume call it again. */
  #keepSpending(outcome: StepOutcome<unknown>): void {
    this.#takeResult({ ...outcome, messages: undefined });
    this.#facts.error = CANCELLED;
    this.#keepOutput();
  }

  #takeResult({ status, value, messages, usage, durationMs }: StepOutcome<unknown>): void {
    const { fields } = this.#values;
    if (status === "done") this.#take("output", value);
    if (messages) {
      this.#take("messages", messages);
      this.#values.transcript = toTranscript(messages);
    }
    fields.durationMs = this.#facts.durationMs = Math.round(durationMs * 1000) / 1000;
    this.#members += `,"durationMs":${fields.durationMs}`;
    if (!usage) return;
    fields.usage = this.#facts.usage = usage;
    this.#members += `,"usage":${JSON.stringify(usage)}`;
  }

  #take(field: "output" | "messages", value: unknown): void {
    const findings: Findings = {};
    let json: string;
    try {
      json = JSON.stringify(encode(value, findings));
    } catch (error) {
      const why =
        error instanceof UnrecordableError ? error.message : `can't be recorded: ${describeError(error).message}`;
      this.#facts.error ??= {
        name: "OutputError",
        message: `the subject's ${field === "output" ? field : "transcript"} ${why}`,
      };
      return;
    }
    if (field === "output") this.#values.setOutput(value, !findings.lossy);
    for (const file of findings.files ?? []) this.#bench.sink.storeFile(file);
    this.#size += json.length;
    this.#members += `,"${field}":${this.#bench.sink.inline(json)}`;
  }

  #measure(worthKeeping: boolean): void {
    if (this.#facts.error || this.#cancelled) {
      this.#cleanUp();
      return;
    }
    const measured = this.#job.earlier && new Set(Object.keys(this.#job.earlier.measurements).map(evaluatorOf));
    for (const evaluator of this.#bench.evaluators) if (!measured?.has(evaluator.name)) this.#startEvaluator(evaluator);
    if ((worthKeeping || this.#facts.evaluatorUsage) && this.#mayNeverFinish) this.#keepOutput();
    if (this.#unfinished === 0) this.#cleanUp();
  }

  /** The trial's own line isn't sure to follow, so what has been paid for needs an output's line. */
  get #mayNeverFinish(): boolean {
    return this.#unfinished > 0 || this.#cancelled;
  }

  #startEvaluator(evaluator: BoundEvaluator): void {
    const outcome = evaluator.stage.run(this.#label(evaluator.name), (step) => {
      const trial = new EvaluatorView(this.#values, step);
      return evaluator.measure(evaluator.maySpread ? trial.spreadable() : trial);
    });
    if (!(outcome instanceof Promise)) {
      this.#evaluatorEnded(evaluator, outcome);
      return;
    }
    this.#unfinished++;
    void outcome.then((settled) => {
      this.#evaluatorEnded(evaluator, settled);
      this.#unfinished--;
      if (settled.usage && this.#mayNeverFinish) this.#keepOutput();
      if (this.#unfinished === 0) this.#cleanUp();
    });
  }

  #evaluatorEnded({ name, checker }: BoundEvaluator, { status, value, error, usage }: StepOutcome<unknown>): void {
    const { measurements } = this.#facts;
    if (usage) this.#facts.evaluatorUsage = addUsage(this.#facts.evaluatorUsage, usage);
    if (status === "cancelled") this.#cancelled = true;
    else if (status === "failed") measurements[name] = { value: null, error: describeError(error) };
    else {
      try {
        checker.store(value, measurements);
      } catch (thrown) {
        measurements[name] = { value: null, error: describeError(thrown) };
      }
    }
  }

  #cleanUp(): void {
    if (!this.#cleanups) {
      this.#end();
      return;
    }
    void this.#cleanups.run(this.#bench.stages.timeoutMs).then((failure) => {
      this.#facts.error ??= failure;
      this.#end();
    });
  }

  #end(): void {
    this.#ended = true;
    if (!this.#cancelled) this.#keepTrial(this.#facts);
    this.#listener.ended();
  }

  /** The trial's code failed outside any step that is still open: it leaked a rejection, say. */
  failLate(error: ErrorRecord): void {
    if (this.#facts.error) return;
    this.#facts.error = error;
    if (this.#ended && !this.#cancelled) this.#keepTrial({ ...this.#facts, evaluatorUsage: undefined, reused: true });
  }

  #keepOutput(): void {
    const facts = this.#facts;
    this.#bench.guarded(() => this.#bench.sink.keepOutput(trialLine("output", facts, this.#members), facts));
  }

  #keepTrial(facts: TrialFacts): void {
    const kept = facts.error ? { ...facts, measurements: {} } : facts;
    this.#bench.guarded(() => this.#bench.sink.keepTrial(trialLine("trial", kept, this.#members), kept));
  }
}
