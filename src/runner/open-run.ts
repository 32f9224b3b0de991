import { RunTable, type TrialFacts } from "../analysis/run-table.ts";
import { summarize } from "../analysis/summarize.ts";
import { withStandings } from "../calibration/standing.ts";
import type { Definition } from "../evaluation/definition.ts";
import { describeError, errorText } from "../evaluation/errors.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import { LONGEST_INLINE } from "../runlog/blobs.ts";
import { type Entry, LogReader } from "../runlog/reader.ts";
import type { Remark, RunSummary } from "../runlog/summary.ts";
import { LogWriter, writeFailure } from "../runlog/writer.ts";
import type { FileRef } from "../values/file-ref.ts";
import { EarlyStop } from "./early-stop.ts";
import type { RunPlan } from "./plan.ts";
import type { Job, TrialSink } from "./trial/job.ts";

const MOST_PROBLEMS = 5;

/** A run whose log is open. It takes finished trials, from this process or from workers, and closes with a summary. */
export class OpenRun implements TrialSink {
  readonly plan: RunPlan;
  readonly table: RunTable;
  readonly #writer: LogWriter;
  readonly #problems: Remark[] = [];
  readonly #onTrial: (facts: TrialFacts) => void;
  readonly #start = performance.now();
  readonly #earlyStop: EarlyStop | undefined;
  #kept = 0;

  constructor(plan: RunPlan, path: string, onTrial: (facts: TrialFacts) => void) {
    this.plan = plan;
    this.#onTrial = onTrial;
    this.#writer = plan.resumes?.writer ?? new LogWriter(path);
    if (!plan.resumes) this.#writer.begin(plan.header);
    this.table = plan.resumes?.table ?? new RunTable(new LogReader(path));
    this.#earlyStop = plan.order && new EarlyStop(this.table, plan.baseline, plan.order);
  }

  /** The plan's jobs, for as long as they are needed. */
  jobs(): Iterable<Job> {
    return this.#earlyStop?.take(this.plan.jobs()) ?? this.plan.jobs();
  }

  /** A run that may stop early has as many trials in flight as it can risk wasting. Wait for one to finish. */
  get isAhead(): boolean {
    return this.#earlyStop?.isAhead ?? false;
  }

  /** No more of its trials should start. */
  get halted(): boolean {
    return this.#problems.length > 0;
  }

  inline(json: string): string {
    return json.length <= LONGEST_INLINE
      ? json
      : this.#beside(() => this.#writer.blobs.inline(this.#writer.redact(json)));
  }

  storeFile(file: FileRef): void {
    this.#beside(() => this.#writer.blobs.storeFile(file));
  }

  declare(name: string, spec: MetricSpec): void {
    this.#writer.append({ type: "metric", name, spec });
    this.table.declare(name, spec);
  }

  keepOutput(line: string, facts: TrialFacts): void {
    this.#writer.append(line);
    this.table.usage.addUnfinished(facts);
  }

  keepTrial(line: string, facts: TrialFacts): void {
    this.table.add(facts, this.#writer.append(line));
    this.#kept++;
    this.#earlyStop?.finish(facts);
    try {
      this.#onTrial(facts);
    } catch (error) {
      this.halt({ code: "progress-failed", message: `onProgress() failed: ${errorText(describeError(error))}` });
    }
  }

  /** Takes over a line of another log, with what lies beside it. */
  adopt({ record, text }: Entry, from: LogReader): void {
    this.#beside(() => this.#writer.blobs.adopt(text, from.blobs));
    if (record.type === "trial") this.keepTrial(text, record);
    else if (record.type === "output") this.keepOutput(text, record);
    else if (record.type === "metric") this.declare(record.name, record.spec);
  }

  halt(problem: Remark): void {
    const isNew = !this.#problems.some(({ code }) => code === problem.code);
    if (isNew && this.#problems.length < MOST_PROBLEMS) this.#problems.push(problem);
  }

  /** `stopped` is why the command stopped starting trials, which matters only if this run still needed some. */
  close(aggregates: Definition["aggregates"], stopped: Remark | undefined): RunSummary {
    if (stopped && this.#kept < this.plan.jobCount && !this.#earlyStop?.isDone) this.halt(stopped);
    const durationMs = Math.round(performance.now() - this.#start) + (this.plan.earlierMs ?? 0);
    const { baseline, previous } = this.plan;
    const drawn = this.#earlyStop?.drawn();
    const summary = summarize(this.table, {
      aggregates,
      problems: [...this.#problems, ...(this.plan.inherited ?? [])],
      durationMs,
      baseline,
      previous,
      drawn,
    });
    return this.#writer.finish(withStandings(summary, this.plan.header));
  }

  /** Lets go of the log, whether or not it was closed with a summary. */
  release(): void {
    this.#writer.close();
  }

  #beside<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      throw writeFailure(this.#writer.blobs.folder, error);
    }
  }
}
