import { describeError, type ErrorRecord } from "../evaluation/errors.ts";
import type { Cleanup } from "../evaluation/trial.ts";
import { unknownUsage } from "../evaluation/usage.ts";
import type { TrialVerdicts } from "../evaluation/verdict.ts";
import { Cleanups } from "../execution/cleanups.ts";
import type { RunScope } from "../execution/run-scope.ts";
import type { StepTrial } from "../execution/step.ts";
import type { RetriedResult } from "../execution/step-runner.ts";
import type { MissedName, OutputRecord, TrialRecord } from "../runlog/format.ts";
import { encode, type Findings, UnrecordableError } from "../values/encode.ts";
import type { Job } from "./job.ts";
import { isHeldOut } from "./samples/checked-sample.ts";
import { TrialMeasurements } from "./trial-measurements.ts";
import { TrialValues } from "./trial-values.ts";
import type { VariantContext } from "./variant-context.ts";

/** The sample and what the subject gave, encoded. */
type EncodedFields = Pick<
  TrialRecord,
  "input" | "expected" | "metadata" | "trajectory" | "labels" | "drawn" | "output" | "messages" | "usage" | "durationMs"
> &
  Pick<TrialRecord, "timeline" | "turns" | "conversation" | "simulatorUsage">;

const CANCELLED: ErrorRecord = { name: "AbortError", message: "the run stopped before the subject had ended" };

/** A trial under way. It gathers what its steps give, and writes that to the run as records. */
export class OpenTrial implements StepTrial {
  readonly id: string;
  readonly repeat: number;
  readonly run: VariantContext;
  readonly values: TrialValues;
  readonly cleanups: Cleanups;
  readonly measurements: TrialMeasurements;
  readonly missedNames: MissedName[];
  /** Why the trial as a whole failed. */
  error: ErrorRecord | undefined;
  /** The session stopped before one of its steps had ended, so it is left for a resume. */
  cancelled = false;
  /** The characters that it holds in memory, roughly. */
  size: number;
  readonly #job: Job;
  readonly #fields: EncodedFields;
  #retries = 0;
  #deferred = false;
  #pendingSave: NodeJS.Immediate | undefined;
  #ended = false;

  constructor(variant: VariantContext, job: Job) {
    const { sample, earlier } = job;
    this.id = sample.id;
    this.repeat = job.repeat;
    this.run = variant;
    this.#job = job;
    this.#fields = JSON.parse(sample.text) as EncodedFields;
    this.values = new TrialValues(job, this.#fields, variant);
    this.cleanups = new Cleanups(variant.runners.timeoutMs);
    this.measurements = new TrialMeasurements(job);
    this.missedNames = [...(earlier?.missedNames ?? [])];
    this.error = earlier?.error;
    this.size = sample.text.length;
    for (const file of sample.live?.files ?? []) variant.storeFile(file);
  }

  get scope(): RunScope {
    return this.run.scope;
  }

  get encodedInput(): unknown {
    return this.#fields.input;
  }

  /** False for a recorded sample, and for an output or an error that an earlier attempt stored. */
  get needsOutput(): boolean {
    return this.run.definition.subject !== undefined && !this.error && !("output" in this.#fields);
  }

  /** Whether its evaluators may read state that the next subject call would disturb. */
  get isStateful(): boolean {
    return this.#deferred || this.run.definition.setup !== undefined;
  }

  get verdicts(): TrialVerdicts {
    return this.measurements.verdicts;
  }

  /** Whether this evaluator is wanted, and has no measurements from an earlier attempt. */
  needs(evaluator: string): boolean {
    return (this.#job.evaluators?.includes(evaluator) ?? true) && !this.measurements.has(evaluator);
  }

  defer(cleanup: Cleanup): void {
    this.cleanups.add(cleanup);
    this.#deferred = true;
    // A subject that timed out may go on to open something.
    if (this.#ended) void this.cleanups.run();
  }

  setOutput(output: unknown): void {
    const findings = this.#store("output", output);
    if (findings) this.values.setOutput(output, findings);
  }

  /** Takes all but the output. A traced subject's result is set again once its spans have come. */
  setSubjectResult(result: RetriedResult<unknown>): void {
    const { messages, usage, timeline, conversation, simulatorUsage } = result;
    if (result.status === "failed") this.error = describeError(result.error);
    // A cancelled subject has no output, but its calls were paid for. The error has a resume call it again.
    if (result.status === "cancelled") [this.cancelled, this.error] = [true, CANCELLED];
    else if (messages && this.#store("messages", messages)) this.values.setMessages(messages);
    if (timeline?.length) this.#store("timeline", timeline);
    if (conversation && this.#store("turns", conversation.turns))
      this.#fields.conversation = { ...conversation, turns: conversation.turns.length };
    if (simulatorUsage) this.#fields.simulatorUsage = simulatorUsage;
    // Messages came from a model, so a trial with those alone wasn't free.
    const seen = usage ?? (messages && unknownUsage(0));
    const spent = { durationMs: Math.round(result.durationMs * 1000) / 1000, usage: seen };
    Object.assign(this.#fields, spent);
    this.values.setSpending(spent);
    this.#retries = result.retries;
  }

  /** Writes what has been paid for, so that a crash can't lose it, unless the evaluators end in this turn. */
  saveSoon(): void {
    this.#pendingSave ??= setImmediate(() => this.#save());
  }

  /** The trial's own record is next, unless it was cancelled. */
  evaluatorsEnded(): void {
    if (this.#pendingSave && this.cancelled) this.#save();
    clearImmediate(this.#pendingSave);
  }

  end(): void {
    this.#ended = true;
    if (!this.cancelled) this.run.write(this.#record("trial"));
  }

  failLate(error: ErrorRecord): void {
    if (this.error) return;
    this.error = error;
    // The first record has counted what was spent.
    if (this.#ended && !this.cancelled)
      this.run.write({ ...this.#record("trial"), evaluatorUsage: undefined, retries: undefined, reused: true });
  }

  #save(): void {
    clearImmediate(this.#pendingSave);
    this.#pendingSave = undefined;
    this.run.write(this.#record("output"));
  }

  /** Keeps a copy, since the user's code may go on to change the value. Errors the trial if it can't be recorded. */
  #store(field: "output" | "messages" | "timeline" | "turns", value: unknown): Findings | undefined {
    const findings: Findings = {};
    try {
      const json = JSON.stringify(encode(value, findings));
      this.#fields[field] = JSON.parse(json);
      this.size += json.length;
    } catch (error) {
      const why =
        error instanceof UnrecordableError ? error.message : `can't be recorded: ${describeError(error).message}`;
      const message = `the subject's ${field === "output" ? field : "transcript"} ${why}`;
      this.error ??= { name: "OutputError", code: "unrecordable-output", message };
      return undefined;
    }
    for (const file of findings.files ?? []) this.run.storeFile(file);
    return findings;
  }

  #record<Type extends (TrialRecord | OutputRecord)["type"]>(type: Type): Omit<TrialRecord, "type"> & { type: Type } {
    const { sample, earlier } = this.#job;
    return {
      type,
      id: this.id,
      index: sample.index,
      repeat: this.repeat,
      inputHash: sample.inputHash === this.id ? undefined : sample.inputHash,
      expectedHash: sample.expectedHash,
      holdout: isHeldOut(sample, this.run.definition) || undefined,
      ...this.#fields,
      retries: this.#retries || undefined,
      reused: earlier?.reused,
      deferred: this.#deferred || earlier?.deferred,
      redacted: earlier?.redacted,
      missedNames: this.missedNames.length > 0 ? this.missedNames : undefined,
      error: this.error,
      ...this.measurements.fields(),
      ...(this.error && { measurements: {} }),
    };
  }
}
