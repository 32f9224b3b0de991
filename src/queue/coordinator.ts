import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import manifest from "../../package.json" with { type: "json" };
import { describeError } from "../evaluation/errors.ts";
import type { StopReason } from "../execution/fault.ts";
import type { Execute, Execution } from "../runner/execute.ts";
import { count } from "../values/text.ts";
import { takeIn } from "./intake.ts";
import { Ledger } from "./ledger.ts";
import { type Link, type QueueOptions, withLink } from "./link.ts";
import type { Ending, Report, Terms } from "./protocol.ts";
import { BEAT_MS } from "./pulse.ts";
import { Roster } from "./roster.ts";
import { type Batch, Sitting } from "./sitting.ts";

const READ_MS = 50;
/** A batch is about what one worker finishes in this time: one slow trial, or hundreds of quick ones. */
const BATCH_MS = 50;
const LARGEST_BATCH = 500;
const BATCHES_AHEAD = 4;
/** The time over which the rate of trials is averaged. */
const RATE_MS = 200;
/** After Ctrl-C, workers have this long to send what they have. */
const FAREWELL_MS = 5000;
const UNCOUNTED = "Any calls that it made for them aren't counted, so the run's total tokens and cost are unknown.";

/**
 * Has workers do the trials, through the Redis at `url`. This process still plans, and alone writes the logs. If
 * Redis or the workers stay away, the runs end as invalid and can be resumed.
 *
 * @example
 * await runPlans(plans, store, {}, { execute: executeOnQueue("redis://localhost", { tell: console.error }) });
 */
export function executeOnQueue(url: string, options: QueueOptions): Execute {
  return async (execution) => {
    const ledger = new Ledger(execution);
    try {
      if (ledger.settled) return;
      await withLink(url, { ...options, signal: execution.signal }, (link) =>
        new Coordinator(link, execution, ledger, options).run(),
      );
    } catch (error) {
      const message = `The queue failed. Finished trials are kept for --resume. ${describeError(error).message}`;
      execution.session.stop({ code: "queue-failed", message });
    } finally {
      ledger.close();
    }
  };
}

class Coordinator {
  readonly #execution: Execution;
  readonly #ledger: Ledger;
  readonly #sitting: Sitting;
  readonly #roster: Roster;
  readonly #terms: Terms;
  readonly #offsets: readonly number[];
  readonly #tell: QueueOptions["tell"];
  #rate = { perMs: 0, at: performance.now(), finished: 0 };

  constructor(link: Link, execution: Execution, ledger: Ledger, options: QueueOptions) {
    const { runs, session, timeoutMs, concurrency } = execution;
    const { cacheDir, prices } = session.options;
    const maxCost = session.budget?.limit;
    const headers = runs.map((run) => run.plan.header) as unknown as Terms["headers"];
    this.#execution = execution;
    this.#ledger = ledger;
    this.#sitting = new Sitting(link, randomUUID());
    this.#roster = new Roster(link.address.name, options);
    this.#terms = { version: manifest.version, headers, timeoutMs, concurrency, cache: !!cacheDir, prices, maxCost };
    this.#offsets = runs.map((run) => statSync(run.table.log.path).size);
    this.#tell = options.tell;
  }

  async run(): Promise<void> {
    for (let nextBeat = 0; !this.#execution.session.stopped && !this.#ledger.settled; ) {
      if (performance.now() >= nextBeat) {
        await this.#beat();
        nextBeat = performance.now() + BEAT_MS;
      }
      await this.#handOut();
      await this.#read(READ_MS);
    }
    await this.#dismiss();
  }

  async #beat(): Promise<void> {
    const sitting = this.#sitting;
    await Promise.all([sitting.announce(this.#terms, this.#offsets), this.#order()]);
    const [live, waiting] = await Promise.all([sitting.liveShifts(), sitting.waiting()]);
    const lost = this.#ledger.audit(new Set([...live, ...waiting]));
    if (lost > 0)
      this.#tell(`A worker has gone. Handing out its ${count(lost, "unfinished trial")} again. ${UNCOUNTED}`);
    const reason = this.#roster.checkAttendance(live);
    if (reason) this.#execution.session.stop(reason);
  }

  #order(ending?: Ending): Promise<void> {
    const halted = this.#execution.runs.flatMap((run, at) => (run.halted ? [at] : []));
    return this.#sitting.order({ halted, ending });
  }

  /** Keeps only a little ahead of the workers, so that a stop or a dead coordinator leaves little to spend. */
  async #handOut(): Promise<void> {
    const workers = this.#roster.working;
    const size = Math.min(LARGEST_BATCH, Math.ceil((this.#trialsPerMs() * BATCH_MS) / workers) || 1);
    const batches: Batch[] = [];
    while (this.#ledger.waitingBatches < workers * BATCHES_AHEAD) {
      // The room under a cost cap is for all the workers together.
      const batch = this.#ledger.batch(Math.min(size, this.#execution.session.maxCallsInFlight - this.#ledger.out));
      if (!batch) break;
      batches.push(batch);
    }
    if (batches.length > 0) await this.#sitting.add(batches);
  }

  #trialsPerMs(): number {
    const { perMs, at, finished } = this.#rate;
    const now = performance.now();
    const latest = perMs * Math.exp((at - now) / RATE_MS) + (this.#ledger.finished - finished) / RATE_MS;
    this.#rate = { perMs: latest, at: now, finished: this.#ledger.finished };
    return latest;
  }

  #read(waitMs?: number): Promise<boolean> {
    return this.#sitting.read((report) => this.#take(report), waitMs);
  }

  #take(report: Report): void {
    if (this.#roster.followsGap(report)) this.#ledger.reportsWereLost = true;
    if (!this.#roster.noteReport(report)) return;
    const { runs, session } = this.#execution;
    const located = ({ code, message }: StopReason) => ({ code, message: `On worker ${report.worker}: ${message}` });
    takeIn(report, runs, this.#ledger);
    this.#ledger.follow(report);
    for (const [cost, model] of report.spent) session.spend(cost, model);
    for (const [at, problem] of report.problems) runs[at]?.halt(located(problem));
    if (report.stopped) session.stop(located(report.stopped));
  }

  /** Waits for the workers' last trials and clean-ups, which may still make a run invalid. */
  async #dismiss(): Promise<void> {
    const { session, signal } = this.#execution;
    let deadline = Number.POSITIVE_INFINITY;
    do {
      if (signal.aborted) deadline = Math.min(deadline, performance.now() + FAREWELL_MS);
      await this.#order(signal.aborted ? "abort" : session.stopped ? "stop" : "drain");
      await this.#read(READ_MS);
    } while ((await this.#sitting.liveShifts()).size > 0 && performance.now() < deadline);
    while (await this.#read());
    await this.#sitting.remove(this.#terms.headers.map(({ id }) => id));
  }
}
