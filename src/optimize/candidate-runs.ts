// Runs candidates through the runner's own parts, a few samples at a time, each into a log of its own.

import { statSync } from "node:fs";
import { join } from "node:path";
import { type MeasuredRun, measureRun } from "../analysis/measured-run.ts";
import type { RunTable } from "../analysis/run-table.ts";
import type { Definition } from "../evaluation/definition.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import type { Session } from "../execution/session.ts";
import type { RunHeader } from "../runlog/format.ts";
import { LogReader } from "../runlog/reader.ts";
import { redactSettings } from "../runlog/stored-settings.ts";
import type { Remark, RunSummary } from "../runlog/summary.ts";
import { LogWriter } from "../runlog/writer.ts";
import { Dispatcher } from "../runner/dispatcher.ts";
import type { RunListener } from "../runner/events.ts";
import type { Job } from "../runner/job.ts";
import { OpenRun } from "../runner/open-run.ts";
import { freshPlan, type RunPlan } from "../runner/plan.ts";
import { RemainingWork } from "../runner/resume/remaining-work.ts";
import type { CheckedDataset } from "../runner/samples/checked-dataset.ts";
import type { StepRunners } from "../runner/step-runners.ts";
import { VariantContext } from "../runner/variant-context.ts";
import { groupBy } from "../values/group-by.ts";
import { encodeSettings } from "../values/settings.ts";
import type { Settings } from "./optimization.ts";
import type { Prepared } from "./prepare.ts";

/** What all the runs of one optimisation share. */
export interface Shared {
  readonly prepared: Prepared;
  readonly folder: string;
  readonly session: Session;
  readonly signal: AbortSignal;
  readonly runners: StepRunners;
  trialEnded(errored: boolean): void;
}

/** Whatever would make a run invalid as a whole stops the optimisation. */
class StoppingRun extends OpenRun {
  session: Session | undefined;

  override halt(problem: Remark): void {
    super.halt(problem);
    this.session?.stop(problem);
  }
}

/** One candidate on some of the samples. A log that is already there is gone on with. */
export class CandidateRun {
  readonly definition: Definition;
  readonly table: RunTable;
  readonly #shared: Shared;
  readonly #dataset: CheckedDataset;
  readonly #path: string;
  readonly #plan: RunPlan;
  /** By sample, what an earlier sitting left to do. Undefined for a new log. */
  readonly #remaining: Map<number, Job[]> | undefined;
  #run: OpenRun;
  #context: VariantContext | undefined;

  constructor(shared: Shared, name: string, settings: Settings, samples: readonly number[], repeats: number) {
    const { target, dataset, header: start } = shared.prepared;
    const whole = { ...Object(target.definition.variants?.[start.variant]), ...settings };
    const header: RunHeader = {
      ...start,
      id: `${start.id}-${name}`,
      variant: name,
      variants: [name],
      settings: redactSettings({ settings: encodeSettings(whole), info: {} }).settings,
      repeats,
      selection: { samples: samples.length },
      search: { kind: "optimize" },
    };
    const indexes = Uint32Array.from(samples);
    this.definition = { ...target.definition, variants: { [name]: whole } };
    this.#shared = shared;
    this.#dataset = dataset;
    this.#path = join(shared.folder, "runs", `${name}.jsonl`);
    this.#plan = freshPlan(header, dataset, indexes);
    const work =
      hasHeader(this.#path) && new RemainingWork(new LogReader(this.#path), this.definition, dataset, indexes);
    this.#remaining = work ? groupBy(work.jobs(), ({ sample }) => sample.index) : undefined;
    this.#run = this.#open(work ? work.table : undefined);
    this.table = this.#run.table;
    this.#run.release();
  }

  get measured(): MeasuredRun {
    return measureRun(this.table);
  }

  /** The row of a sample's first trial, if it has been run. */
  rowOf(sample: number): number | undefined {
    return this.table.find(this.#dataset.idAt(sample), 0);
  }

  /** What is still to be run of a sample. After a resume, that includes trials which errored. */
  jobsFor(sample: number): Job[] {
    if (this.#remaining) return this.#remaining.get(sample) ?? [];
    return Array.from({ length: this.#plan.header.repeats }, (_, repeat) => ({
      sample: this.#dataset.at(sample),
      repeat,
    }));
  }

  /** Opens the log and runs `setup`, unless that has been done. */
  async wake(): Promise<VariantContext> {
    if (this.#context) return this.#context;
    this.#run = this.#open(this.table);
    const { runners, signal } = this.#shared;
    this.#context = new VariantContext(this.definition, this.#plan.header.variant, runners, this.#run);
    await this.#context.open(signal);
    return this.#context;
  }

  /** Runs the clean-ups and lets go of the log. The table can still be read. */
  async rest(): Promise<void> {
    const context = this.#context;
    this.#context = undefined;
    await context?.close();
    this.#run.release();
  }

  /** Closes a whole run with its summary. */
  async finish(baseline: RunTable): Promise<RunSummary> {
    await this.rest();
    return this.#open(this.table, baseline).close(this.definition.aggregates, undefined);
  }

  #open(table: RunTable | undefined, baseline?: RunTable): OpenRun {
    const resumes = table && { writer: new LogWriter(this.#path), table };
    const { session, trialEnded, prepared } = this.#shared;
    const plan = { ...this.#plan, ...(resumes && { resumes }), ...(baseline && { baseline }) };
    const onProgress: RunListener = (event) => event.type === "trial-ended" && trialEnded(event.errored);
    const run = new StoppingRun(plan, this.#path, { onProgress }, prepared.target.filesRead);
    run.session = session;
    return run;
  }
}

/** A kill may leave a log that is still empty. */
function hasHeader(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 0;
}

/** Runs the jobs side by side, in the order given. Throws if the session has stopped by then. */
export async function runJobs(
  { session, runners }: Shared,
  jobs: readonly (readonly [CandidateRun, Job])[],
): Promise<void> {
  const contexts = new Map<CandidateRun, VariantContext>();
  for (const [run] of jobs) if (!session.stopped && !contexts.has(run)) contexts.set(run, await run.wake());
  const dispatcher = new Dispatcher(runners);
  for (const [run, job] of jobs) {
    const context = contexts.get(run);
    if (session.stopped || !context) break;
    void dispatcher.run(context, job);
    await dispatcher.room();
  }
  await dispatcher.drained();
  throwIfStopped(session);
}

export function throwIfStopped({ stopped }: Session): void {
  if (stopped) throw new PlumblineError(stopped.message, { code: stopped.code });
}
