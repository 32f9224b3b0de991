import { RunTable } from "../analysis/run-table.ts";
import { type MeasureRequest, measureBaselineAgain } from "../baselines/measure-again.ts";
import type { StoredVerdict } from "../evaluation/verdict.ts";
import type { TrialRecord } from "../runlog/format.ts";
import type { ActiveRun, Execute, Execution } from "./execute.ts";
import type { Job } from "./job.ts";
import type { OpenRun } from "./open-run.ts";
import { goneParts } from "./resume/gone-state.ts";
import { jobOnStoredOutput, outputStands, withoutEvaluators } from "./resume/stored-output.ts";
import { storedSample, withWholeSample } from "./samples/stored-sample.ts";

type IsCurrent = (verdict: StoredVerdict) => boolean;

/** Of what goes wrong while a baseline is measured, only these end the run. The rest leaves an output unmeasured. */
const FATAL_ON_BASELINE = ["write-failed", "stray-error", "workers-died"];

/** Runs an evaluation's trials, and then sees to it that they and their baselines all have one measure. */
export async function completeRuns(execution: Execution<OpenRun>, execute: Execute): Promise<void> {
  const { runs } = execution;
  const executeMore = async (jobsOf: (run: OpenRun) => Job[]): Promise<boolean> => {
    const rounds = runs.map(jobsOf);
    if (rounds.every((jobs) => jobs.length === 0)) return false;
    for (const [at, run] of runs.entries()) run.startRound(rounds[at] ?? []);
    await execute({ ...execution, race: undefined });
    return true;
  };

  await execute(execution);
  do {
    const isCurrent = currentVerdicts(runs);
    if (isCurrent) await executeMore((run) => jobsOnOutdatedVerdicts(run, execution, isCurrent));
    for (const run of runs) await measureBaseline(run, execution, execute, isCurrent ?? (() => true));
    // An early stop may have rested on scores that have just changed.
  } while (!execution.session.stopped && (await executeMore((run) => run.jobsIfUnsettled())));
}

/**
 * Tells the verdicts of a model that is no longer served, as this evaluation's own calls have shown.
 * Undefined when there can be none.
 */
function currentVerdicts(runs: readonly OpenRun[]): IsCurrent | undefined {
  const tables = runs.flatMap(({ table, plan }) =>
    plan.baseline instanceof RunTable ? [table, plan.baseline] : table,
  );
  const allServed = new Set(tables.flatMap(({ usage }) => usage.evaluators.total().models ?? []));
  if (allServed.size < 2) return undefined;
  const servedNow = new Map<string, Set<string>>();
  for (const { table } of runs)
    for (const { verdicts = [] } of table.records(table.rows()))
      for (const { model, served, reused } of verdicts)
        if (served && !reused) servedNow.set(model, (servedNow.get(model) ?? new Set<string>()).add(served));
  return ({ model, served }) => !served || (servedNow.get(model)?.has(served) ?? true);
}

function jobsOnOutdatedVerdicts({ table, plan }: OpenRun, { evaluation }: Execution, isCurrent: IsCurrent): Job[] {
  const jobs: Job[] = [];
  for (const record of table.records(table.rows())) {
    const outdated = record.verdicts?.filter((verdict) => !isCurrent(verdict)).map(({ evaluator }) => evaluator) ?? [];
    if (outdated.length === 0) continue;
    const kept = withoutEvaluators(record, outdated);
    const sample = plan.sampleOf?.(record);
    const mustCallSubject = sample && !outputStands(table, kept, evaluation.definition, () => sample);
    const job = mustCallSubject
      ? { sample, repeat: record.repeat }
      : jobOnStoredOutput(table.log, kept, evaluation.definition, sample);
    jobs.push({ ...job, verdicts: record.verdicts?.filter(isCurrent) });
  }
  return jobs;
}

async function measureBaseline(
  run: OpenRun,
  execution: Execution,
  execute: Execute,
  isCurrent: IsCurrent,
): Promise<void> {
  const { baseline } = run.plan;
  const { session, evaluation } = execution;
  if (!(baseline instanceof RunTable) || !run.isSound) return;
  const jobOf = ({ stored, today, evaluators }: MeasureRequest): Job => {
    const { blobs } = baseline.log;
    const { repeat, usage, durationMs } = stored;
    const given = { output: blobs.json(stored.output), messages: blobs.json(stored.messages), usage, durationMs };
    const verdicts = [...run.table.remeasured.verdictsOf(stored), ...(stored.verdicts ?? [])].filter(isCurrent);
    const whole = withWholeSample(run.table.log, today, () => run.plan.sampleOf?.(today));
    const gone = [
      ...goneParts(run.table.log, whole).filter(([field]) => field !== "output" && field !== "transcript"),
      ...goneParts(baseline.log, stored).filter(([field]) => field === "output"),
    ];
    const sample = storedSample(run.table.log, { ...whole, ...given });
    return { sample, repeat, evaluators, verdicts, earlier: { measurements: {}, gone } };
  };
  const isWhole = await measureBaselineAgain(baseline, run.table, {
    hasSetup: evaluation.definition.setup !== undefined,
    measure: (requests) => measureOutputs(run, execution, execute, requests, jobOf),
    write: (record) => run.writeRemeasured(record),
  });
  if (!isWhole && session.stopped) run.halt(session.stopped);
}

/** Runs evaluators on outputs that belong to no trial of the run, with no fixture. Says whether all were measured. */
async function measureOutputs(
  run: OpenRun,
  execution: Execution,
  execute: Execute,
  requests: Iterable<MeasureRequest>,
  jobOf: (request: MeasureRequest) => Job,
): Promise<boolean> {
  const open = new Map<string, MeasureRequest>();
  const keyOf = ({ id, repeat }: Pick<TrialRecord, "id" | "repeat">): string => `${repeat} ${id}`;
  let allStarted = false;
  const outputs: ActiveRun = {
    plan: run.plan,
    halted: false,
    isAhead: false,
    *jobs() {
      for (const request of requests) {
        open.set(keyOf(request.stored), request);
        yield jobOf(request);
      }
      allStarted = true;
    },
    write(record) {
      if (record.type === "usage") run.write(record);
      if (record.type !== "trial") return;
      open.get(keyOf(record))?.done(record);
      open.delete(keyOf(record));
    },
    storeFile() {},
    declare() {},
    halt: (problem) => FATAL_ON_BASELINE.includes(problem.code) && run.halt(problem),
  };
  await execute({ ...execution, runs: [outputs], race: undefined, measuresBaseline: true, startNext() {} });
  return allStarted && open.size === 0;
}
