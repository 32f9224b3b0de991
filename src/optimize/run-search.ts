// Joins the search to the runner, the model and the journal. A resumed search starts again from the top, and finds
// every trial and rewrite that was paid for already stored.

import { erroredRows } from "../analysis/measured-run.ts";
import { measurementOf } from "../analysis/measurement-result.ts";
import type { RunTable } from "../analysis/run-table.ts";
import { errorText, PlumblineError } from "../evaluation/errors.ts";
import { addUsage, noUsage, type Usage } from "../evaluation/usage.ts";
import type { Model } from "../models/model.ts";
import { count } from "../values/text.ts";
import { CandidateRun, runJobs, type Shared } from "./candidate-runs.ts";
import { whyOverruled } from "./constraints.ts";
import type { Journal, SearchEnd } from "./journal.ts";
import type { Score } from "./lead.ts";
import { Objective } from "./objective.ts";
import type { Settings } from "./optimization.ts";
import { type Candidate, Rewriter } from "./rewriter.ts";
import { BATCH, type Race, type SearchTask, search } from "./search.ts";
import { labelOf } from "./split.ts";

/** The winner may be longer than the candidates so far, so more is kept for the held-out trials than their mean cost. */
const COST_MARGIN = 1.5;
/** Fewer errors than this may be bad luck. */
const MIN_ERRORS_TO_STOP = 4;

export async function runSearch(shared: Shared, journal: Journal, model: Model): Promise<SearchEnd> {
  const task = new RunnerTask(shared, journal, model);
  try {
    return task.ended(await search(task));
  } finally {
    await task.close();
  }
}

export function totalUsage(parts: readonly SearchEnd["usage"][]): SearchEnd["usage"] {
  const total = (all: (Usage | undefined)[]): Usage =>
    all.reduce<Usage>((sum, one) => addUsage(sum, one ?? noUsage()), noUsage());
  const simulators = parts.flatMap(({ simulator }) => simulator ?? []);
  return {
    subject: total(parts.map(({ subject }) => subject)),
    evaluators: total(parts.map(({ evaluators }) => evaluators)),
    ...(simulators.length > 0 && { simulator: total(simulators) }),
  };
}

class RunnerTask implements SearchTask<Candidate> {
  readonly start: Candidate;
  readonly samples: readonly number[];
  readonly seed: string;
  readonly budget: number;
  readonly #shared: Shared;
  readonly #journal: Journal;
  readonly #objective: Objective;
  readonly #rewriter: Rewriter;
  readonly #tables: RunTable[] = [];
  /** The runs whose fixtures are open. */
  #awake = new Set<CandidateRun>();
  #leader: Candidate;
  #round = 0;
  #isCutShort = false;

  constructor(shared: Shared, journal: Journal, model: Model) {
    const { plan, split, dataset, start } = shared.prepared;
    const labels =
      plan.statistic === "kappa" && split.search.map((index) => labelOf(dataset, index, plan.metric) ?? null);
    this.samples = split.search;
    this.seed = plan.seed;
    this.budget = plan.budget - plan.heldOutTrials;
    this.#shared = shared;
    this.#journal = journal;
    this.#objective = new Objective(plan.metric, labels || undefined);
    this.#rewriter = new Rewriter(shared, journal, model);
    this.start = this.#newCandidate(0, start);
    this.#leader = this.start;
  }

  /** The search is still in rounds that an earlier sitting finished. */
  get #isReplaying(): boolean {
    return this.#round < this.#journal.climb.length;
  }

  get #trials(): number {
    return this.#tables.reduce((sum, table) => sum + table.size, 0);
  }

  async measure(trials: readonly (readonly [Candidate, number])[]): Promise<Score[] | undefined> {
    const unrun = trials.filter(([{ run }, sample]) => run.rowOf(sample) === undefined);
    if (unrun.length > 0 && !this.#canAfford(unrun.length)) return undefined;
    // Decisions were made on a finished round's errors, so only those of the last round are run again.
    const jobs = (this.#isReplaying ? unrun : trials).flatMap(([{ run }, sample]) =>
      run.jobsFor(sample).map((job) => [run, job] as const),
    );
    const needed = new Set([this.#leader.run, ...jobs.map(([run]) => run)]);
    for (const run of this.#awake) if (!needed.has(run)) await run.rest();
    this.#awake = needed;
    await runJobs(this.#shared, jobs);
    if (jobs.some(([run]) => run === this.#leader.run)) this.#stopIfBroken();
    const runs = new Map([...new Set(trials.map(([{ run }]) => run))].map((run) => [run, run.measured]));
    return trials.map(([{ run }, sample]) =>
      this.#objective.scoreOf(runs.get(run) ?? run.measured, run.rowOf(sample) as number),
    );
  }

  async rewrite(parent: Candidate, failures: readonly number[]): Promise<Candidate | undefined> {
    const { candidate, settings, discarded } = await this.#rewriter.rewrite(parent, failures);
    return settings && !discarded ? this.#newCandidate(candidate, settings) : undefined;
  }

  lengthOf({ settings }: Candidate): number {
    return Object.values(settings).join("").length;
  }

  raced(challenger: Candidate, leader: Candidate, { won, ...race }: Race): boolean {
    const { target, plan } = this.#shared.prepared;
    // The stored runs have grown since, so a replay can't judge their gates as they were.
    let outcome = this.#isReplaying ? this.#journal.races.get(challenger.number) : undefined;
    if (!outcome) {
      const overruled = won
        ? whyOverruled(target.definition, plan.metric, leader.run.table, challenger.run.table)
        : undefined;
      outcome = { candidate: challenger.number, ...race, trials: this.#trials, tookLead: won && !overruled, overruled };
      this.#journal.append({ race: outcome });
    }
    if (outcome.tookLead) this.#leader = challenger;
    return outcome.tookLead;
  }

  roundEnded(latest: readonly Score[]): boolean {
    if (!this.#isReplaying) {
      const point = { round: this.#round, trials: this.#trials, leader: this.#leader.number };
      this.#journal.append({ point: { ...point, ...this.#objective.summarize(latest) } });
    }
    this.#round++;
    // A rewrite is worth its price only if it can be screened and raced.
    return this.#journal.rewrites.size > this.#rewriter.count || this.#canAfford(2 * BATCH);
  }

  ended(winner: Candidate): SearchEnd {
    return { winner: winner.number, trials: this.#trials, usage: this.#usage(), isCutShort: this.#isCutShort };
  }

  async close(): Promise<void> {
    await this.#rewriter.idle();
    for (const run of this.#awake) await run.rest();
  }

  #newCandidate(number: number, settings: Settings): Candidate {
    const run = new CandidateRun(this.#shared, `candidate-${number}`, settings, this.samples, 1);
    this.#tables.push(run.table);
    return { number, settings, run };
  }

  #usage(): SearchEnd["usage"] {
    return totalUsage(this.#tables.map(({ usage }) => usage.totals()));
  }

  /** Whether these trials leave enough of the budget and the cost cap for the held-out samples. */
  #canAfford(trials: number): boolean {
    const { heldOutTrials } = this.#shared.prepared.plan;
    if (this.#trials + trials > this.budget) return false;
    const cap = this.#shared.session.budget;
    if (!cap || this.#trials === 0) return true;
    const spent = Object.values(this.#usage()).reduce((sum, { cost }) => sum + (cost ?? 0), 0);
    const needed = (spent / this.#trials) * (trials + COST_MARGIN * heldOutTrials);
    if (cap.spent + needed <= cap.limit) return true;
    if (this.#leader === this.start)
      throw new PlumblineError(
        `The cost cap leaves too little to go on. The next trials and the held-out samples need about $${Number(needed.toPrecision(2))} more. Raise --max-cost.`,
        { code: "max-cost" },
      );
    this.#isCutShort = true;
    return false;
  }

  /** The held-out runs would be invalid too, so the rest of the budget would be wasted. */
  #stopIfBroken(): void {
    const run = this.#leader.run.measured;
    const { table } = run;
    const errored = erroredRows(run, table.rows());
    if (errored.length < MIN_ERRORS_TO_STOP || errored.length <= table.header.maxErrorRate * table.size) return;
    const [record] = table.records(errored.subarray(0, 1));
    const errors = [...run.metrics.values()].flatMap(
      (one) => (record && measurementOf(record, one, errored[0] as number).error) ?? [],
    );
    const [first = record?.error] = errors;
    throw new PlumblineError(
      `${errored.length} of the ${count(table.size, "trial")} of ${this.#leader === this.start ? "the start" : "the leading candidate"} errored, and maxErrorRate is ${table.header.maxErrorRate}. The first: ${first && errorText(first)}`,
      { code: "too-many-errors" },
    );
  }
}
