import { changedFiles } from "../analysis/compare/changed-keys.ts";
import { pairSamples } from "../analysis/compare/pairing.ts";
import { measureRun } from "../analysis/measured-run.ts";
import type { RunTable } from "../analysis/run-table.ts";
import { keptMeasurements } from "../runlog/baseline-records.ts";
import type { RemeasuredEndRecord, RemeasuredRecord, TrialRecord } from "../runlog/format.ts";
import { ofEvaluators } from "../runlog/remeasured.ts";
import { areEqual, EvaluatorEvidence } from "./evaluator-evidence.ts";
import { TrialPair } from "./trial-pair.ts";

/** If this many moved samples keep their stored score, a change of measure explains under a tenth of the moves. */
const MAX_SPOT_CHECKS = 30;

/** One of the baseline's outputs to measure, with today's version of its sample. */
export interface MeasureRequest {
  readonly stored: TrialRecord;
  readonly today: TrialRecord;
  readonly evaluators: readonly string[];
  /** Called with the result, unless the session stops first. */
  done(measured: TrialRecord): void;
}

export interface Measurer {
  /** The evaluation has a `setup`, so there is state that evaluators may look at. */
  readonly hasSetup: boolean;
  /** Resolves to false if it was stopped before every request was done. */
  measure(requests: Iterable<MeasureRequest>): Promise<boolean>;
  write(record: RemeasuredRecord | RemeasuredEndRecord): void;
}

/** A row of the baseline, and one of today's for the same sample. */
interface RowPair {
  readonly stored: number;
  readonly today: number;
}

/** One evaluator's work on the baseline. */
interface Task {
  readonly evidence: EvaluatorEvidence;
  /** Outputs that can be measured again, and haven't been. */
  readonly waiting: Set<RowPair>;
  /** Those of them whose stored score differs from today's. */
  readonly moved: RowPair[];
  /** The first two distinct results of measuring again. */
  readonly results: Set<string>;
  /** An output that both runs gave has two scores. */
  twinDisagreed: boolean;
  hasUnmeasurable: boolean;
  hasUnmeasurableHoldout: boolean;
  hasChanges: boolean;
}

/**
 * Gives the baseline's outputs today's measure, and writes what differs to the run's log. An output that today's run
 * gave too takes today's score. Others are measured again: always if that is cheap, and otherwise for a cause.
 * Resolves to false if it was stopped part of the way.
 */
export async function measureBaselineAgain(baseline: RunTable, run: RunTable, measurer: Measurer): Promise<boolean> {
  // With labels, or with the same recorded outputs, it is the evaluators that are being tested.
  const isSameRecording = run.header.recorded && run.header.dataset.fingerprint === baseline.header.dataset.fingerprint;
  if (isSameRecording || run.rows().some((row) => run.labels(row))) return true;
  const pass = new Pass(baseline, run, measurer);
  pass.sortOutputs();
  // What the spot checks find may give cause for the rest.
  for (const withSpotChecks of [true, false]) if (!(await pass.measure(withSpotChecks))) return false;
  pass.end();
  return true;
}

class Pass {
  readonly #baseline: RunTable;
  readonly #run: RunTable;
  readonly #measurer: Measurer;
  readonly #pairs: RowPair[];
  readonly #tasks: Task[];

  constructor(baseline: RunTable, run: RunTable, measurer: Measurer) {
    this.#baseline = baseline;
    this.#run = run;
    this.#measurer = measurer;
    this.#pairs = pairRows(baseline, run);
    const runs = [measureRun(baseline), measureRun(run)] as const;
    this.#tasks = run.header.evaluators
      .map((name) => new EvaluatorEvidence(name, ...runs))
      .filter(({ isNew, isCostly, hasRegressionGate }) => !isNew || !isCostly || hasRegressionGate)
      .map((evidence) => ({
        evidence,
        waiting: new Set(),
        moved: [],
        results: new Set(),
        twinDisagreed: false,
        hasUnmeasurable: false,
        hasUnmeasurableHoldout: false,
        hasChanges: false,
      }));
  }

  /** For each evaluator, tells the outputs that today's run gave too from those that can be measured, and the rest. */
  sortOutputs(): void {
    for (const [pair, stored, today] of this.#trials(this.#pairs)) {
      if (stored.error) continue;
      const trials = new TrialPair([this.#baseline, this.#run], [stored, today], this.#measurer.hasSetup);
      const changed: string[] = [];
      for (const task of this.#tasks) if (this.#sortOutput(task, pair, trials)) changed.push(task.evidence.name);
      if (changed.length > 0) this.#write(stored, ofEvaluators(today.measurements, changed));
    }
  }

  async measure(withSpotChecks: boolean): Promise<boolean> {
    const wanted = new Map<RowPair, Task[]>();
    for (const task of this.#tasks) {
      for (const pair of this.#toMeasure(task, withSpotChecks)) {
        task.waiting.delete(pair);
        wanted.set(pair, [...(wanted.get(pair) ?? []), task]);
      }
    }
    return wanted.size === 0 || this.#measurer.measure(this.#requests(wanted));
  }

  end(): void {
    const tasks = this.#tasks.filter((task) => !this.#seemsToReadGoneState(task));
    const names = (holds: (task: Task) => boolean): string[] =>
      tasks.filter(holds).map(({ evidence }) => evidence.name);
    // Leaving out only the outputs that differ from today's would hide the very change that is looked for.
    const isComparable = ({ evidence, hasUnmeasurable }: Task): boolean => evidence.isUnchanged || !hasUnmeasurable;
    const end = {
      evaluators: names(
        (task) => isComparable(task) && (task.hasChanges || !task.evidence.hasSameCode || !task.evidence.isUnchanged),
      ),
      withoutHoldout: names((task) => isComparable(task) && task.hasUnmeasurableHoldout && !task.evidence.isUnchanged),
      incomparable: names((task) => !isComparable(task) && !task.evidence.isNew),
      unchecked: this.#unchecked(),
    };
    if (!this.#run.remeasured.end && Object.values(end).every((list) => list.length === 0)) return;
    const isShard = this.#run.header.selection.shard && true;
    this.#measurer.write({ type: "remeasured-end", baseline: this.#baseline.header.id, ...end, isShard });
  }

  /** The evaluators whose stored scores stand although a helper of theirs may be among the changed files. */
  #unchecked(): string[] {
    if (changedFiles(this.#baseline, this.#run).length === 0) return [];
    return this.#tasks
      .filter(({ evidence, hasUnmeasurable }) => hasUnmeasurable && evidence.isUnchanged)
      .filter(({ evidence }) => !evidence.isJudge && !evidence.hasReproduced)
      .map(({ evidence }) => evidence.name);
  }

  /** Says whether the stored value must give way to today's. */
  #sortOutput(task: Task, pair: RowPair, trials: TrialPair): boolean {
    const { evidence } = task;
    const { stored, today } = trials;
    const [was, is] = [evidence.valuesIn(stored.measurements), evidence.valuesIn(today.measurements)];
    if (is && trials.isTwinFor(evidence)) {
      if (evidence.observe(was, is)) return false;
      task.twinDisagreed ||= was !== undefined;
      task.hasChanges = true;
      return true;
    }
    if (!trials.isMeasurableBy(evidence)) task[stored.holdout ? "hasUnmeasurableHoldout" : "hasUnmeasurable"] = true;
    else {
      task.waiting.add(pair);
      if (was && is && !areEqual(was, is)) task.moved.push(pair);
    }
    return false;
  }

  #toMeasure({ evidence, waiting, moved }: Task, withSpotChecks: boolean): RowPair[] {
    if (!evidence.isCostly || evidence.reusesVerdicts || evidence.givesCause) return [...waiting];
    const knowsSource = this.#baseline.header.source && this.#run.header.source;
    // A judge's fingerprint covers its instructions, and a second answer would differ by chance alone.
    const mayHaveChanged = !evidence.isJudge && (!knowsSource || changedFiles(this.#baseline, this.#run).length > 0);
    const step = Math.ceil(moved.length / MAX_SPOT_CHECKS);
    return withSpotChecks && mayHaveChanged ? moved.filter((_, at) => at % step === 0) : [];
  }

  *#requests(wanted: ReadonlyMap<RowPair, readonly Task[]>): Generator<MeasureRequest> {
    for (const [pair, stored, today] of this.#trials([...wanted.keys()])) {
      const tasks = wanted.get(pair) ?? [];
      const evaluators = tasks.map(({ evidence }) => evidence.name);
      yield { stored, today, evaluators, done: (measured) => this.#take(tasks, stored, measured) };
    }
  }

  #take(tasks: readonly Task[], stored: TrialRecord, measured: TrialRecord): void {
    const changed: string[] = [];
    for (const task of tasks) {
      const { evidence } = task;
      const [was, is] = [evidence.valuesIn(stored.measurements), evidence.valuesIn(measured.measurements)];
      if (!is) task.hasUnmeasurable ||= was !== undefined || evidence.isNew;
      else if (!evidence.observe(was, is)) {
        task.hasChanges = true;
        changed.push(evidence.name);
      }
      if (is && task.results.size < 2) task.results.add(JSON.stringify(is));
    }
    const { evaluatorUsage, verdicts } = measured;
    const paidFor = verdicts?.filter(({ reused }) => !reused);
    if (changed.length > 0 || evaluatorUsage?.calls)
      this.#write(stored, ofEvaluators(measured.measurements, changed), { evaluatorUsage, verdicts: paidFor });
  }

  /**
   * Unchanged code that only marks the baseline down may be looking for what its subject left behind, which is gone.
   * Believing it would hide a regression, so the stored values stand.
   */
  #seemsToReadGoneState({ evidence, results, twinDisagreed }: Task): boolean {
    const scoresAllAlike = results.size === 1 && !twinDisagreed;
    const isSuspect = this.#measurer.hasSetup || scoresAllAlike;
    return isSuspect && evidence.hasSameCode && !evidence.isJudge && evidence.onlyLowers;
  }

  #write(stored: TrialRecord, measured: TrialRecord["measurements"], spent?: Partial<RemeasuredRecord>): void {
    const measurements = keptMeasurements(measured, stored.holdout);
    this.#measurer.write({ type: "remeasured", id: stored.id, repeat: stored.repeat, ...spent, measurements });
  }

  *#trials(pairs: readonly RowPair[]): Generator<readonly [RowPair, stored: TrialRecord, today: TrialRecord]> {
    const stored = this.#baseline.records(pairs.map((pair) => pair.stored));
    const today = this.#run.records(pairs.map((pair) => pair.today));
    try {
      for (const pair of pairs) yield [pair, stored.next().value, today.next().value];
    } finally {
      stored.return(undefined);
      today.return(undefined);
    }
  }
}

/** Each of the baseline's repeats, with today's of the same number, or else today's first. */
function pairRows(baseline: RunTable, run: RunTable): RowPair[] {
  const [before, after] = pairSamples([baseline, run]).rows;
  const pairs: RowPair[] = [];
  for (const [at, first] of before.entries()) {
    const own = Array.from({ length: run.header.repeats }, (_, repeat) => (after[at] as number) + repeat);
    const present = own.filter((row) => run.has(row));
    for (let repeat = 0; repeat < baseline.header.repeats; repeat++) {
      const today = present.find((row) => run.repeat(row) === repeat) ?? present[0];
      if (baseline.has(first + repeat) && today !== undefined) pairs.push({ stored: first + repeat, today });
    }
  }
  return pairs;
}
