import type { OutputRecord, TrialRecord } from "../runlog/format.ts";
import { type Execution, interleave } from "../runner/execute.ts";
import type { Job } from "../runner/job.ts";
import type { OpenRun } from "../runner/open-run.ts";
import { jobOnStoredOutput, outputStands } from "../runner/resume/stored-output.ts";
import { holdsSecret } from "../values/secrets/redactor.ts";
import type { Tally } from "./intake.ts";
import { pack } from "./parcel.ts";
import { type Assignment, type Report, trialKey } from "./protocol.ts";
import type { Batch } from "./sitting.ts";
import { logUnknownSpending } from "./unknown-spending.ts";

/** A trial that is found nowhere in this many audits in a row is lost. Workers get the time to reconnect. */
const MISSES = 4;
/** A trial that is lost this often is probably what kills its workers. */
const MOST_LOSSES = 5;
const BATCH_CHARACTERS = 2 ** 20;

/** A trial that has been handed out, and has no result yet. */
interface Ticket {
  readonly key: string;
  readonly run: number;
  readonly job: Job;
  /** The subject's answer, if it has come ahead of the measurements. */
  output?: OutputRecord;
  /** The batch in which it waits, or the shift that holds it. */
  place?: string | undefined;
  sentAt: number;
  misses: number;
  losses: number;
}

/** Where every unfinished trial is. This, and not Redis, is the truth, so whatever goes missing is handed out again. */
export class Ledger implements Tally {
  /** How many trials have had their result. */
  finished = 0;
  /** Once Redis has lost a report, any trial that comes back may have been run. */
  reportsWereLost = false;
  readonly #execution: Execution;
  readonly #jobs: ReturnType<typeof interleave>;
  readonly #tickets = new Map<string, Ticket>();
  readonly #returned = new Set<Ticket>();
  readonly #waiting = new Map<string, Ticket[]>();
  #next: IteratorResult<readonly [run: number, job: Job]> | undefined;
  #batches = 0;

  constructor(execution: Execution) {
    this.#execution = execution;
    this.#jobs = interleave(execution.runs, execution.session);
  }

  /** How many trials wait in Redis or are with a worker. */
  get out(): number {
    return this.#tickets.size - this.#returned.size;
  }

  get waitingBatches(): number {
    return this.#waiting.size;
  }

  /** Whether no run that is still going lacks anything. */
  get settled(): boolean {
    for (const { run } of this.#tickets.values()) if (!this.#run(run).halted) return false;
    this.#next ??= this.#jobs.next();
    return this.#next.done === true || this.#execution.runs.every((run) => run.halted);
  }

  /** The next `size` trials at most, those that came back first. */
  batch(size: number): Batch | undefined {
    const id = `b${this.#batches++}`;
    const tickets: Ticket[] = [];
    const assignments: Assignment[] = [];
    for (let characters = 0; tickets.length < size && characters < BATCH_CHARACTERS; ) {
      const ticket = this.#nextTicket();
      if (!ticket) break;
      const assignment = this.#assignment(ticket);
      characters += assignment.stored ? JSON.stringify(assignment).length : 0;
      ticket.place = id;
      ticket.sentAt = performance.now();
      tickets.push(ticket);
      assignments.push(assignment);
    }
    if (tickets.length === 0) return undefined;
    this.#waiting.set(id, tickets);
    return { id, assignments };
  }

  wants(key: string): boolean {
    return this.#tickets.has(key);
  }

  kept(key: string, record: TrialRecord | OutputRecord): void {
    const ticket = this.#tickets.get(key);
    if (!ticket) return;
    if (record.type === "output") {
      if (!record.error) ticket.output = record;
      return;
    }
    this.#tickets.delete(key);
    this.#returned.delete(ticket);
    this.finished++;
  }

  /** Notes what a worker has taken, and takes back what it has let go. */
  follow({ shift, took, holding }: Report): void {
    for (const id of took) {
      for (const ticket of this.#waiting.get(id) ?? []) if (ticket.place === id) ticket.place = shift;
      this.#waiting.delete(id);
    }
    if (!holding) return;
    const held = new Set(holding);
    for (const ticket of this.#tickets.values()) {
      if (!held.has(ticket.key)) {
        if (ticket.place === shift) this.#takeBack(ticket, false);
      } else if (this.#returned.delete(ticket) || ticket.misses > 0) ticket.place = shift;
    }
  }

  /** Takes back the trials that are in none of these batches and shifts. Says how many a worker took with it. */
  audit(places: ReadonlySet<string>): number {
    let lost = 0;
    for (const ticket of this.#tickets.values()) {
      if (ticket.place === undefined) continue;
      ticket.misses = places.has(ticket.place) ? 0 : ticket.misses + 1;
      if (ticket.misses < MISSES) continue;
      const wasTaken = this.#isWithWorker(ticket);
      if (wasTaken) {
        lost++;
        if (++ticket.losses >= MOST_LOSSES) this.#giveUp(ticket);
      }
      this.#takeBack(ticket, wasTaken);
    }
    for (const [id, tickets] of this.#waiting)
      if (!tickets.some(({ key, place }) => place === id && this.wants(key))) this.#waiting.delete(id);
    return lost;
  }

  /** A worker that leaves in good order hands its trials back, so one that still holds any has not been heard from. */
  close(): void {
    this.#jobs.return(undefined);
    for (const ticket of this.#tickets.values()) if (this.#isWithWorker(ticket)) this.#takeBack(ticket, true);
  }

  #isWithWorker({ place }: Ticket): boolean {
    return place !== undefined && !this.#waiting.has(place);
  }

  #run(at: number): OpenRun {
    return this.#execution.runs[at] as OpenRun;
  }

  #takeBack(ticket: Ticket, workerIsGone: boolean): void {
    if (workerIsGone || this.reportsWereLost) logUnknownSpending(this.#run(ticket.run), ticket);
    ticket.place = undefined;
    ticket.misses = 0;
    this.#returned.add(ticket);
  }

  #giveUp({ run, job }: Ticket): void {
    this.#run(run).halt({
      code: "workers-died",
      message: `${MOST_LOSSES} workers in a row died while they held the sample ${job.sample.id}. Try it alone, with --id and without --queue.`,
    });
  }

  #nextTicket(): Ticket | undefined {
    for (const ticket of this.#returned) {
      if (this.#run(ticket.run).halted) continue;
      this.#returned.delete(ticket);
      return ticket;
    }
    if (!this.#next && this.#execution.runs.some((run) => run.isAhead && !run.halted)) return undefined;
    const next = this.#next ?? this.#jobs.next();
    this.#next = undefined;
    if (next.done) return undefined;
    const [run, job] = next.value;
    const key = trialKey(run, { id: job.sample.id, repeat: job.repeat });
    const ticket = { key, run, job, sentAt: 0, misses: 0, losses: 0 };
    this.#tickets.set(key, ticket);
    // Both sides have the dataset's files, so those needn't travel.
    for (const file of job.sample.live?.files ?? []) this.#run(run).storeFile(file);
    return ticket;
  }

  #assignment({ run, job, output }: Ticket): Assignment {
    const { table } = this.#run(run);
    const { definition } = this.#execution.evaluation;
    const reusable = output && outputStands(table, output, definition, () => job.sample);
    const { sample, repeat, earlier } = reusable ? jobOnStoredOutput(table.log, output, definition, job.sample) : job;
    // A sample's credentials must not reach Redis, so the worker starts such a trial afresh, from its own dataset.
    const travels = earlier && !holdsSecret(JSON.parse(sample.text));
    const stored = travels ? { text: sample.text, files: (sample.live?.files ?? []).map(pack), earlier } : undefined;
    return { run, id: sample.id, index: sample.index, repeat, stored };
  }
}
