import { asMeasuredBy } from "../analysis/compare/same-measure.ts";
import { keepPromptCopies } from "../analysis/failures/prompt-copies.ts";
import { type Baseline, measureBaseline } from "../analysis/gates/regression-gate.ts";
import { erroredRows, measureRun } from "../analysis/measured-run.ts";
import { errorProblems } from "../analysis/remarks/error-problems.ts";
import { RunTable } from "../analysis/run-table.ts";
import { endingOf } from "../analysis/stop-early/stopped-summary.ts";
import { summarize } from "../analysis/summarize.ts";
import { withStandings } from "../calibration/standing.ts";
import type { Definition } from "../evaluation/definition.ts";
import { describeError, errorText } from "../evaluation/errors.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import { MAX_INLINE_LENGTH } from "../runlog/blobs.ts";
import type {
  OutputRecord,
  RemeasuredEndRecord,
  RemeasuredRecord,
  TrialRecord,
  UsageRecord,
} from "../runlog/format.ts";
import { type Entry, LogReader } from "../runlog/reader.ts";
import type { Remark, RunSummary } from "../runlog/summary.ts";
import { LogWriter, writeFailure } from "../runlog/writer.ts";
import type { FileRef } from "../values/file-ref.ts";
import type { FilesRead } from "../values/files-read.ts";
import { redactMessage } from "../values/secrets/redactor.ts";
import { DrawnJobs } from "./drawn-jobs.ts";
import { EarlyStop } from "./early-stop.ts";
import { type RunEvent, type RunListeners, trialEnded } from "./events.ts";
import type { Job, TrialSink } from "./job.ts";
import { type RunPlan, withBaselineVerdicts } from "./plan.ts";
import { withFilesRead } from "./with-files-read.ts";

const MAX_PROBLEMS = 5;
/** The fields that lie beside the log when they are large. */
const LARGE_FIELDS = ["input", "expected", "trajectory", "output", "messages", "turns", "timeline"] as const;

/** A run whose log is open. It takes finished trials, from this process or from workers, and closes with a summary. */
export class OpenRun implements TrialSink {
  readonly plan: RunPlan;
  readonly table: RunTable;
  /** Present when its samples come in a drawn order, to stop early or to race. */
  readonly drawn: DrawnJobs | undefined;
  readonly #writer: LogWriter;
  readonly #problems: Remark[] = [];
  readonly #listeners: RunListeners;
  readonly #withFilesRead: ReturnType<typeof withFilesRead>;
  readonly #start = performance.now();
  #earlyStop: EarlyStop | undefined;
  /** The jobs of a later round, once the plan's own have been taken. */
  #round: readonly Job[] | undefined;
  #kept = 0;

  constructor(plan: RunPlan, path: string, listeners: RunListeners = {}, filesRead?: FilesRead) {
    this.plan = plan;
    this.#listeners = listeners;
    this.#writer = plan.resumes?.writer ?? new LogWriter(path);
    if (!plan.resumes) this.#writer.begin(plan.header);
    this.table = plan.resumes?.table ?? new RunTable(new LogReader(path));
    this.#withFilesRead = withFilesRead(filesRead, this.table.files.hashes());
    this.drawn = plan.order && new DrawnJobs(this.table, plan.order, withBaselineVerdicts(plan));
    if (this.drawn && !plan.header.search) this.#earlyStop = new EarlyStop(this.table, plan.baseline, this.drawn);
    const { id: runId, evaluation, variant } = plan.header;
    this.#emit({ type: "run-started", runId, evaluation, variant, trials: plan.jobCount });
  }

  /** The plan's jobs, for as long as they are needed, or those of a later round. */
  jobs(): Iterable<Job> {
    return this.#round ?? this.#earlyStop?.jobs() ?? withBaselineVerdicts(this.plan);
  }

  startRound(jobs: readonly Job[]): void {
    this.#round = jobs;
  }

  /** The jobs that an early stop spared, if its gates aren't settled against the baseline as measured again. */
  jobsIfUnsettled(): Job[] {
    const { drawn, table } = this;
    if (!drawn || !table.remeasured.end || !this.#earlyStop?.isSettled || !this.isSound) return [];
    if (endingOf(measureRun(table), measureBaseline(this.#baseline()), { drawn: drawn.finishedRows() })?.settled)
      return [];
    this.#earlyStop = undefined;
    const spared: Job[] = [];
    while (drawn.hasNext) spared.push(drawn.take());
    return spared;
  }

  /** Every trial that it needs has ended, and its figures are worth comparing. A shard's errors are judged later. */
  get isSound(): boolean {
    if (this.halted || !this.#hasEnoughTrials()) return false;
    const run = measureRun(this.table);
    return (
      Boolean(this.plan.header.selection.shard) || errorProblems(run, erroredRows(run, this.table.rows())).length === 0
    );
  }

  /** A run that may stop early has as many trials in flight as it can risk wasting. Wait for one to finish. */
  get isAhead(): boolean {
    return this.#earlyStop?.isAhead ?? false;
  }

  /** No more of its trials should start. */
  get halted(): boolean {
    return this.#problems.length > 0;
  }

  write(given: TrialRecord | OutputRecord | UsageRecord): void {
    if (given.type === "usage") {
      this.#writer.append(given);
      this.table.usage.addOutsideTrials(given);
      return;
    }
    const whole = this.#withFilesRead(given);
    const line = JSON.stringify(whole);
    const isLarge = line.length > MAX_INLINE_LENGTH;
    const record = isLarge ? this.#withLargeFieldsBeside(whole) : whole;
    const location = this.#writer.append(isLarge ? record : line);
    if (record.type === "output") {
      this.table.addUnfinished(record);
      return;
    }
    this.table.add(record, location);
    this.#kept++;
    this.drawn?.finish(record);
    this.#emit(trialEnded(this.plan.header.id, record, this.#writer.blobs));
  }

  writeRemeasured(record: RemeasuredRecord | RemeasuredEndRecord): void {
    this.#writer.append(record);
    this.table.addRemeasured(record);
  }

  storeFile(file: FileRef): void {
    this.#beside(() => this.#writer.blobs.storeFile(file));
  }

  declare(name: string, spec: MetricSpec): void {
    this.#writer.append({ type: "metric", name, spec });
    this.table.declare(name, spec);
  }

  /** Takes over a line of another log, with what lies beside it. */
  adopt({ record, text }: Entry, from: LogReader): void {
    this.#beside(() => this.#writer.blobs.adopt(text, from.blobs));
    if (record.type === "trial" || record.type === "output" || record.type === "usage") this.write(record);
    else if (record.type === "metric") this.declare(record.name, record.spec);
    else if (record.type === "remeasured" || record.type === "remeasured-end") this.writeRemeasured(record);
  }

  halt(problem: Remark): void {
    const isNew = !this.#problems.some(({ code }) => code === problem.code);
    if (isNew && this.#problems.length < MAX_PROBLEMS)
      this.#problems.push({ ...problem, message: redactMessage(problem.message) });
  }

  /** `stopped` is why the command stopped starting trials, which matters only if this run still needed some. */
  close(aggregates: Definition["aggregates"], stopped: Remark | undefined, isRaceSettled = false): RunSummary {
    if (stopped && !this.#hasEnoughTrials(isRaceSettled)) this.halt(stopped);
    const durationMs = Math.round(performance.now() - this.#start) + (this.plan.earlierMs ?? 0);
    keepPromptCopies(this.table);
    const baseline = this.#baseline();
    const { previous } = this.plan;
    const drawn = this.drawn?.finishedRows();
    const summary = summarize(this.table, {
      aggregates,
      problems: [...this.#problems, ...(this.plan.inherited ?? [])],
      durationMs,
      baseline,
      previous,
      drawn,
      isRaceSettled,
    });
    const finished = this.#writer.finish(withStandings(summary, this.plan.header));
    // The run is stored by now, so a listener's error can only be thrown.
    for (const listener of Object.values(this.#listeners))
      listener?.({ type: "run-ended", runId: finished.id, summary: finished });
    return finished;
  }

  /** Lets go of the log, whether or not it was closed with a summary. */
  release(): void {
    this.#writer.close();
  }

  #hasEnoughTrials(isRaceSettled = false): boolean {
    const isSettled = isRaceSettled || this.#earlyStop?.isSettled;
    return this.#kept >= this.plan.jobCount || Boolean(isSettled && this.drawn?.isComplete);
  }

  #baseline(): Baseline | undefined {
    const { baseline } = this.plan;
    return baseline instanceof RunTable ? asMeasuredBy(baseline, this.table) : baseline;
  }

  #emit(event: RunEvent): void {
    for (const [name, listener] of Object.entries(this.#listeners)) {
      try {
        listener?.(event);
      } catch (error) {
        this.halt({ code: "progress-failed", message: `${name}() failed: ${errorText(describeError(error))}` });
      }
    }
  }

  #withLargeFieldsBeside<R extends TrialRecord | OutputRecord>(record: R): R {
    const stored = { ...record };
    for (const field of LARGE_FIELDS) {
      const json = JSON.stringify(record[field]) ?? "";
      if (json.length > MAX_INLINE_LENGTH)
        stored[field] = JSON.parse(this.#beside(() => this.#writer.blobs.inline(json)));
    }
    return stored;
  }

  #beside<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      throw writeFailure(this.#writer.blobs.folder, error);
    }
  }
}
