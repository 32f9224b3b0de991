import type { Session } from "../execution/session.ts";
import { Dispatcher } from "../runner/dispatcher.ts";
import type { Job, TrialSink } from "../runner/job.ts";
import { createStepRunners, type PaceOptions, type StepRunners } from "../runner/step-runners.ts";
import { VariantContext } from "../runner/variant-context.ts";
import { withFilesRead } from "../runner/with-files-read.ts";
import type { Outbox } from "./outbox.ts";
import { Depot } from "./parcel.ts";
import { type Assignment, type Terms, trialKey } from "./protocol.ts";
import type { Batch } from "./sitting.ts";
import type { Vetted } from "./vet.ts";

/** A batch that has taken this long to start was sized for quicker trials, and its rest goes back for others. */
const HOARDING_MS = 1000;
/** How many steps may queue here, with no fixed concurrency, before further trials are left to other workers. */
const BACKLOG = 16;

export interface BatchContext extends Vetted, PaceOptions {
  readonly headers: Terms["headers"];
  readonly session: Session;
  readonly outbox: Outbox;
  readonly signal: AbortSignal;
  /** The keys of the trials that have been taken and have not ended. */
  readonly holding: Set<string>;
  mayStart(run: number): boolean;
}

/** Runs the batches that a worker takes, on the same benches and dispatcher as a run in one process. */
export class BatchRunner {
  readonly #context: BatchContext;
  readonly #benches: readonly VariantContext[];
  readonly #dispatcher: Dispatcher;
  readonly #runners: StepRunners;
  readonly #backlog: number;
  readonly #depot = new Depot();
  #starting: Promise<void> | undefined;

  constructor(context: BatchContext) {
    const { target, headers, session } = context;
    const runners = createStepRunners(target.definition, session, context);
    this.#context = context;
    this.#benches = headers.map(
      ({ variant }, run) => new VariantContext(target.definition, variant, runners, this.#sink(run)),
    );
    this.#dispatcher = new Dispatcher(runners);
    this.#runners = runners;
    this.#backlog = runners.concurrency ?? BACKLOG;
  }

  async open(): Promise<void> {
    const { mayStart, signal } = this.#context;
    for (const [run, bench] of this.#benches.entries()) if (mayStart(run)) await bench.open(signal);
  }

  /** Resolves when the batch's trials have started, and there is room for more. */
  start(batch: Batch): Promise<void> {
    this.#starting = this.#start(batch);
    return this.#starting;
  }

  /** Waits for the trials that have started, and runs the clean-ups. */
  async close(): Promise<void> {
    await Promise.allSettled([this.#starting]);
    await this.#dispatcher.drained();
    for (const bench of this.#benches.toReversed()) await bench.close();
    this.#depot.clear();
  }

  #sink(run: number): TrialSink {
    const sink = this.#context.outbox.sink(run);
    // A setup() that this worker's Ctrl-C cut short is no fault of the run, which other workers can finish.
    const isExcused = (code: string): boolean => code === "setup-failed" && this.#context.signal.aborted;
    const withFiles = withFilesRead(this.#context.target.filesRead, this.#context.headers[run]?.files);
    return {
      ...sink,
      write: (record) => sink.write(record.type === "usage" ? record : withFiles(record)),
      halt: (problem) => (isExcused(problem.code) ? undefined : sink.halt(problem)),
    };
  }

  async #start({ id, assignments }: Batch): Promise<void> {
    const { outbox, holding, mayStart } = this.#context;
    const tookAt = performance.now();
    const fresh = new Map(assignments.map((assignment) => [trialKey(assignment.run, assignment), assignment]));
    for (const key of fresh.keys()) {
      if (holding.has(key)) fresh.delete(key);
      else holding.add(key);
    }
    outbox.news.took.push(id);
    // Sent now, since a trial may keep the event loop from turning.
    void outbox.send();
    for (const [key, assignment] of fresh) {
      if (!mayStart(assignment.run) || performance.now() - tookAt > HOARDING_MS) {
        holding.delete(key);
        continue;
      }
      const bench = this.#benches[assignment.run] as VariantContext;
      void this.#dispatcher.run(bench, this.#job(assignment)).then(() => holding.delete(key));
      if (this.#isBacklogged()) await this.#dispatcher.waitWhile(() => this.#isBacklogged());
      await this.#dispatcher.room();
    }
  }

  /** In one process a quick subject may run far ahead of a slow judge. Here it would take the others' share. */
  #isBacklogged(): boolean {
    const queued = this.#runners.evaluators.reduce((sum, { runner }) => sum + runner.waiting, 0);
    return queued + this.#context.session.steps.filter(({ isWaiting }) => isWaiting).length >= this.#backlog;
  }

  #job({ id, index, repeat, stored }: Assignment): Job {
    const { dataset, outbox } = this.#context;
    // The fingerprint ignores order, so this copy of the dataset may have another.
    const own = { ...dataset.at(dataset.indexOf(id, index) as number), index };
    const files = stored?.files.map((parcel) => this.#depot.unpack(parcel)) ?? own.live?.files ?? [];
    for (const { hash } of files) outbox.sharedFiles.add(hash);
    if (!stored) return { sample: own, repeat };
    const live = { fields: own.live?.fields ?? {}, files };
    return { sample: { ...own, text: stored.text, live }, repeat, earlier: stored.earlier };
  }
}
