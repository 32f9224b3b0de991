import { RACE_TOLERANCE, RaceScores, raceResult } from "../analysis/race-scores.ts";
import type { Session } from "../execution/session.ts";
import type { RunSummary } from "../runlog/summary.ts";
import { Race } from "../stats/race.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { DrawnJobs } from "./drawn-jobs.ts";
import type { Job } from "./job.ts";
import type { OpenRun } from "./open-run.ts";
import type { Outcome } from "./outcome.ts";

/** Calls in flight when a variant is paused may be wasted, so the running variants share this many samples of lead. */
const SHARED_LEAD = 32;
/** A long race can afford more, and needs it to keep a provider busy. */
const LEAD_SHARE = 1 / 32;

/** How many samples a variant may start past those that the race has compared. */
export function leadOf({ running, round }: Race): number {
  return Math.max(SHARED_LEAD / running.length, round * LEAD_SHARE);
}

interface Entrant {
  readonly run: OpenRun;
  readonly drawn: DrawnJobs;
  readonly scores: RaceScores;
}

/** Hands out the jobs of one evaluation's variants as a `Race` needs them. A resumed race replays the stored scores. */
export class VariantRace {
  readonly #race: Race;
  readonly #entrants: readonly Entrant[];
  readonly #metric: string;
  readonly #samples: number;

  /** Undefined unless these runs were planned as a race. */
  static among(runs: readonly OpenRun[]): VariantRace | undefined {
    const { search, rescoredFrom } = runs[0]?.plan.header ?? {};
    return search?.kind === "race" && !rescoredFrom ? new VariantRace(runs, search.metric) : undefined;
  }

  /** The runs share one drawn order. */
  private constructor(runs: readonly OpenRun[], metric: string) {
    this.#metric = metric;
    this.#entrants = runs.map((run) => ({
      run,
      drawn: run.drawn as DrawnJobs,
      scores: new RaceScores(run.table, metric),
    }));
    this.#samples = runs[0]?.plan.header.selection.samples ?? 0;
    this.#race = new Race({ entrants: runs.length, size: this.#samples, range: [0, 1], tolerance: RACE_TOLERANCE });
  }

  /** Each job with the number of its run. It ends when the race is settled, a run is halted or the session stops. */
  async *jobs(
    dispatcher: Pick<Dispatcher, "waitWhile" | "isIdle">,
    session: Session,
  ): AsyncGenerator<readonly [run: number, job: Job]> {
    const isStopped = (): boolean => Boolean(session.stopped) || this.#entrants.some(({ run }) => run.halted);
    const mustWait = (): boolean => this.#nextEntrant() === undefined && !this.#race.isSettled && !isStopped();
    for (;;) {
      await dispatcher.waitWhile(mustWait);
      const at = this.#nextEntrant();
      if (isStopped() || (at === undefined && (this.#race.isSettled || dispatcher.isIdle))) return;
      if (at !== undefined) yield [at, (this.#entrants[at] as Entrant).drawn.take()];
    }
  }

  get isSettled(): boolean {
    this.#takeScores();
    return this.#race.isSettled;
  }

  /** Raced runs ended where their scores chose, so they get a winner and no comparisons. */
  outcome(runs: readonly RunSummary[]): Outcome {
    const leader = runs[this.#race.leader] as RunSummary;
    return {
      runs,
      comparisons: [],
      best: raceResult(runs, leader, { metric: this.#metric, samples: this.#samples, isSettled: this.#race.isSettled }),
    };
  }

  /** The entrant furthest behind among those that may start a job now. */
  #nextEntrant(): number | undefined {
    this.#takeScores();
    const { running, round, isSettled } = this.#race;
    const lead = leadOf(this.#race);
    const ready = this.#entrants.flatMap(({ drawn }, at) => {
      const isNeeded = !isSettled && running.includes(at) && drawn.place < Math.min(drawn.finished, round) + lead;
      return drawn.hasGap || (drawn.hasNext && isNeeded) ? [{ at, place: drawn.place }] : [];
    });
    return ready.sort((a, b) => a.place - b.place)[0]?.at;
  }

  #takeScores(): void {
    for (const [at, { drawn, scores }] of this.#entrants.entries()) {
      const found = scores.of(drawn.finishedRows(this.#race.count(at)));
      if ("problem" in found) {
        const message = `The variants can't be raced: ${found.problem}${found.problem.endsWith("?") ? "" : "."}`;
        for (const { run } of this.#entrants) run.halt({ code: "cannot-race", message });
      } else for (const score of found) this.#race.add(at, score);
    }
  }
}
