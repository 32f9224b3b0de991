import type { RunHeader } from "../../runlog/format.ts";
import type { ReadableRun } from "../../runlog/store.ts";
import { selectionOf } from "../differences.ts";
import type { EvaluationPlan } from "../plan.ts";

type Command = NonNullable<RunHeader["command"]>;

export const isUnfinished = ({ summary }: ReadableRun): boolean => (summary?.status ?? "invalid") === "invalid";

/**
 * For each new header of a command, the stored run to go on with, if any. Runs that an interrupted command had
 * finished are taken up too, with nothing to do, so that they aren't paid for twice. `stored` is newest first.
 */
export function runsToResume(
  headers: readonly RunHeader[],
  stored: readonly ReadableRun[],
): Map<RunHeader, ReadableRun> {
  const latestLike = (isAlike: (a: RunHeader, b: RunHeader) => boolean): [RunHeader, ReadableRun][] =>
    headers.flatMap((header) => {
      const run = stored.find((other) => isSameSeries(other.header, header) && isAlike(other.header, header));
      return run ? [[header, run]] : [];
    });
  const alike = latestLike((a, b) => selectionOf(a) === selectionOf(b));
  const commands = alike.map(([, { header }]) => commandOf(header));
  const latest = alike.filter(([, run]) => isUnfinished(run) || !commands.some((command) => isOwed(command, run)));
  const runs = latest.map(([, run]) => run);
  const wanted = new Set(headers.map(({ evaluation }) => evaluation));
  const interrupted = runs
    .map(({ header }) => commandOf(header))
    .filter((command) => hasWorkLeft(command, runs, wanted));
  const resumed = latest.filter(([, run]) => interrupted.some((command) => isPartOf(command, run)));
  if (resumed.length > 0) return new Map(resumed);
  // A flag may have been forgotten. Resuming such a run names the difference, where starting afresh would spend money.
  const matched = new Set(latest.map(([header]) => header));
  return new Map(latestLike(() => true).filter(([header, run]) => !matched.has(header) && isUnfinished(run)));
}

/** Has the new runs of several evaluations record their command, which began with the earliest run that it resumes. */
export function asOneCommand(plans: readonly EvaluationPlan[]): readonly EvaluationPlan[] {
  const [startedAt] = plans.flatMap(({ runs }) => runs.map(({ header }) => commandOf(header).startedAt)).sort();
  if (plans.length < 2 || startedAt === undefined) return plans;
  const command = { startedAt, evaluations: plans.map(({ definition }) => definition.name) };
  return plans.map((plan) => ({
    ...plan,
    runs: plan.runs.map((run) => (run.resumes ? run : { ...run, header: { ...run.header, command } })),
  }));
}

function commandOf({ command, startedAt, evaluation }: RunHeader): Command {
  return command ?? { startedAt, evaluations: [evaluation] };
}

function isPartOf({ startedAt, evaluations }: Command, { header }: ReadableRun): boolean {
  return evaluations.includes(header.evaluation) && header.startedAt >= startedAt;
}

/** Whether the command came after this run, and never reached its evaluation. */
function isOwed({ startedAt, evaluations }: Command, { header }: ReadableRun): boolean {
  return evaluations.includes(header.evaluation) && header.startedAt < startedAt;
}

/** An evaluation that the command never reached has no run. */
function hasWorkLeft(command: Command, latest: readonly ReadableRun[], wanted: ReadonlySet<string>): boolean {
  const runs = latest.filter((run) => isPartOf(command, run));
  const begun = new Set(runs.map(({ header }) => header.evaluation));
  return runs.some(isUnfinished) || command.evaluations.some((name) => wanted.has(name) && !begun.has(name));
}

function isSameSeries(stored: RunHeader, { evaluation, variant, selection: { shard } }: RunHeader): boolean {
  const isSameShard = stored.selection.shard?.index === shard?.index && stored.selection.shard?.count === shard?.count;
  return stored.evaluation === evaluation && stored.variant === variant && isSameShard && !stored.rescoredFrom;
}
