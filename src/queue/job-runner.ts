import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RunTable } from "../analysis/run-table.ts";
import type { Definition } from "../evaluation/definition.ts";
import type { MetricSpec } from "../evaluation/metric.ts";
import type { StopReason } from "../execution/fault.ts";
import type { Session } from "../execution/session.ts";
import type { OutputRecord, RunHeader, TrialRecord } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import { LogWriter } from "../runlog/writer.ts";
import { Dispatcher } from "../runner/dispatcher.ts";
import { definitionFor } from "../runner/execute.ts";
import type { Job, TrialSink } from "../runner/job.ts";
import { jobOnStoredOutput, outputStands } from "../runner/resume/stored-output.ts";
import type { CheckedSample } from "../runner/samples/checked-sample.ts";
import { createStepRunners, type StepRunners } from "../runner/step-runners.ts";
import { VariantContext } from "../runner/variant-context.ts";
import { withFilesRead } from "../runner/with-files-read.ts";
import { FileRef } from "../values/file-ref.ts";
import type { MatchedEvaluation } from "./check-worker-matches.ts";
import { savedOutput, savedResult } from "./job-results.ts";
import { jobIdOf, type QueueSettings, type TrialJob, type TrialJobResult, type WorkerEvent } from "./protocol.ts";
import { deserializeFile, deserializeJob, ownSample, serializeFile } from "./serialize.ts";

/** How many steps may queue here, with no fixed concurrency, before further trials are left to other workers. */
const MAX_WAITING_STEPS = 16;

interface JobRunnerOptions extends MatchedEvaluation {
  readonly settings: QueueSettings;
  readonly session: Session;
  send(event: WorkerEvent): void;
  halt(run: number, problem: StopReason): void;
}

/** Runs BullMQ jobs as trials, with the variants and the dispatcher of a run in one process. */
export class JobRunner {
  readonly #options: JobRunnerOptions;
  readonly #definition: Definition;
  readonly #runners: StepRunners;
  readonly #dispatcher: Dispatcher;
  readonly #variants: readonly VariantContext[];
  /** The trials under way, by job id. */
  readonly #results = new Map<string, Promise<TrialJobResult>>();
  readonly #recordTakers = new Map<string, (record: TrialRecord | OutputRecord) => void>();
  readonly #metrics: Record<string, MetricSpec> = {};
  readonly #folder = mkdtempSync(join(tmpdir(), "plumbline-"));
  /** A log with no trials, in the temporary folder. Outputs' files lie beside it. */
  readonly #scratch: RunTable;
  readonly #files = new Map<string, FileRef>();
  #withFilesRead: ReturnType<typeof withFilesRead>[] = [];

  constructor(options: JobRunnerOptions) {
    const { target, settings, session } = options;
    this.#options = options;
    this.#definition = definitionFor(target.definition, settings);
    this.#runners = createStepRunners(this.#definition, session, settings);
    this.#dispatcher = new Dispatcher(this.#runners);
    this.#variants = settings.headers.map(
      ({ variant }, run) => new VariantContext(this.#definition, variant, this.#runners, this.#sink(run)),
    );
    const writer = new LogWriter(join(this.#folder, "scratch.jsonl"));
    writer.begin(settings.headers[0]);
    writer.close();
    this.#scratch = new RunTable(new LogReader(writer.path));
    this.reportFilesReadAgain();
  }

  async open(signal: AbortSignal): Promise<void> {
    for (const variant of this.#variants) if (!this.#options.session.stopped) await variant.open(signal);
  }

  /** Waits for the trials that have started, and runs the clean-ups. */
  async close(): Promise<void> {
    await this.#dispatcher.drained();
    for (const variant of this.#variants.toReversed()) await variant.close();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** Each project file is named in one result, so call this when a result may have been lost. */
  reportFilesReadAgain(): void {
    const { target, settings } = this.#options;
    this.#withFilesRead = settings.headers.map(({ files }) => withFilesRead(target.filesRead, files));
  }

  /** Resolves when another job may start. A quick subject mustn't run far ahead and take other workers' share. */
  async room(): Promise<void> {
    const { evaluators, concurrency, session } = this.#runners;
    const waitingSteps = (): number =>
      evaluators.reduce(
        (sum, { runner }) => sum + runner.waiting,
        session.steps.filter((step) => step.isWaiting).length,
      );
    await this.#dispatcher.waitWhile(() => waitingSteps() >= (concurrency ?? MAX_WAITING_STEPS));
    await this.#dispatcher.room();
  }

  /**
   * Gives all that the job's attempts have done, which lacks a trial's record if this one was cancelled. `save` gets
   * the same whenever there is more that a crash mustn't lose.
   */
  async run(job: TrialJob, save: (result: TrialJobResult) => void): Promise<TrialJobResult> {
    const { dataset, settings } = this.#options;
    const [id, earlier] = [job.id as string, savedResult(job, settings.headers[job.data.run] as RunHeader)];
    // After an outage of Redis, a job may come back to the worker that is still running it.
    const underWay = this.#results.get(id);
    if (underWay) return underWay.then((own) => ({ ...own, records: [...earlier.records, ...own.records] }));

    const own = ownSample(job.data, dataset);
    const rest = this.#whatIsLeft(job, own);
    let result = earlier;
    this.#recordTakers.set(id, (record) => {
      const files = [...earlier.files, ...this.#filesOf(record, own, earlier)];
      result = { records: [...earlier.records, record], files, metrics: { ...earlier.metrics, ...this.#metrics } };
      if (record.type === "output") save(result);
      else this.#recordTakers.delete(id);
    });
    const ended = this.#dispatcher.run(this.#variants[job.data.run] as VariantContext, rest).then(() => {
      this.#recordTakers.delete(id);
      this.#results.delete(id);
      return result;
    });
    this.#results.set(id, ended);
    return ended;
  }

  /** Goes on from an output that another worker saved, as a resume would. */
  #whatIsLeft({ data }: TrialJob, own: CheckedSample): Job {
    const { log } = this.#scratch;
    const job = deserializeJob(data, own, log.blobs);
    const output = savedOutput(data);
    if (!output || !outputStands(this.#scratch, output, this.#definition, () => own)) return job;
    for (const file of data.saved?.files ?? []) deserializeFile(file, log.blobs);
    for (const file of own.live?.files ?? []) log.blobs.storeFile(file);
    return { ...job, ...jobOnStoredOutput(log, output, this.#definition, own), verdicts: job.verdicts };
  }

  /** The files of a record that the coordinator lacks. */
  #filesOf(record: TrialRecord | OutputRecord, own: CheckedSample, earlier: TrialJobResult): TrialJobResult["files"] {
    const known = new Set([...(own.live?.files ?? []), ...earlier.files].map(({ hash }) => hash));
    const hashes = new Set(this.#scratch.log.blobs.referencedBy(JSON.stringify(record)));
    return [...hashes].flatMap((hash) => {
      const file = this.#files.get(hash);
      return file && !known.has(hash) ? serializeFile(file) : [];
    });
  }

  #sink(run: number): TrialSink {
    const { send, halt } = this.#options;
    return {
      write: (given) => {
        if (given.type === "usage") return send({ type: "record", run, record: given });
        const record = this.#withFilesRead[run]?.(given) ?? given;
        const take = this.#recordTakers.get(jobIdOf(run, record));
        if (take) take(record);
        else if (record.type === "trial") send({ type: "record", run, record });
      },
      // Copied now, since a clean-up may remove it.
      storeFile: (file) => {
        const { blobs } = this.#scratch.log;
        blobs.storeFile(file);
        this.#files.set(file.hash, new FileRef(blobs.locate(file.hash), file));
      },
      declare: (name, spec) => {
        this.#metrics[name] = spec;
      },
      halt: (problem) => halt(run, problem),
    };
  }
}
