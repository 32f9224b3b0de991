import { variantNames } from "../evaluation/definition.ts";
import { describeError, type ErrorRecord } from "../evaluation/errors.ts";
import { noUsage, unknownUsage } from "../evaluation/usage.ts";
import type { RunScope } from "../execution/run-scope.ts";
import type { Step } from "../execution/step.ts";
import type { RetriedResult } from "../execution/step-runner.ts";
import { mayLackCalls } from "../models/calls/attribution.ts";
import type { SubjectTraces } from "../traces/subject-traces.ts";
import type { Job } from "./job.ts";
import { NameWatch } from "./name-watch.ts";
import { OpenTrial } from "./open-trial.ts";
import { describeGoneRead } from "./resume/gone-state.ts";
import { hasChanged } from "./samples/checked-sample.ts";
import type { BoundEvaluator, VariantContext } from "./variant-context.ts";

/** Tells whoever starts trials when there may be room for another. */
export interface TrialListener {
  subjectStarted(): void;
  subjectEnded(trial: OpenTrial): void;
}

/** An output that took less is cheaper to make again than to write twice. */
const WORTH_SAVING_MS = 5;

const SAMPLE_CHANGED: ErrorRecord = {
  name: "Error",
  code: "sample-changed",
  message:
    "an object in the sample was changed, and it can't be copied for each trial: it has private state, is reached through a function, or is a constant. Give the sample plain data, and make the object in the subject",
};

/** Runs one trial: the subject, the evaluators, the clean-ups, and then its record. */
export async function runTrial(variant: VariantContext, job: Job, listener: TrialListener): Promise<void> {
  const trial = new OpenTrial(variant, job);
  if (hasChanged(job.sample)) trial.error ??= SAMPLE_CHANGED;

  const traces = variant.traces?.newTraces();
  const result = trial.needsOutput ? await callSubject(variant, trial, listener, traces) : undefined;
  listener.subjectEnded(trial);

  // An output isn't saved without its trace, or a resume would take it for one that made no calls.
  if (result && traces) trial.setSubjectResult(await traces.complete(result));
  if (result && isWorthSaving(result, traces)) trial.saveSoon();

  if (!trial.error && !trial.cancelled) {
    const evaluators = variant.evaluators.filter(({ name }) => trial.needs(name));
    await Promise.all(evaluators.map((evaluator) => callEvaluator(evaluator, trial)));
  }
  trial.evaluatorsEnded();
  if (hasHarmedSample(trial, job)) trial.error ??= SAMPLE_CHANGED;

  const failure = await trial.cleanups.run();
  if (failure) trial.error ??= failure;

  trial.end();
}

/** A sample's only trial may change it, as long as its evaluators saw the change. */
function hasHarmedSample({ run: { definition }, values }: OpenTrial, { sample }: Job): boolean {
  const isOnlyTrial = variantNames(definition).length * (definition.repeats ?? 1) === 1;
  return hasChanged(sample) && (!isOnlyTrial || hasChanged(sample, values.liveFields));
}

async function callSubject(
  variant: VariantContext,
  trial: OpenTrial,
  listener: TrialListener,
  traces: SubjectTraces | undefined,
): Promise<RetriedResult<unknown>> {
  let lastStep: Step | undefined;
  const ended = await variant.runners.subject.run((step) => {
    lastStep = step;
    listener.subjectStarted();
    const context = trial.values.subjectContext(step, (cleanup) => trial.defer(cleanup), traces?.begin(step));
    return variant.definition.subject?.(trial.values.input(), context);
  }, trial);

  const result = lastStep ? withUnseenCalls(ended, lastStep, variant.scope) : ended;
  if (result.status === "done") trial.setOutput(result.value);
  trial.setSubjectResult(result);
  return result;
}

/** Marks the usage of a subject whose calls may have been made in another context, or in another process. */
function withUnseenCalls(result: RetriedResult<unknown>, step: Step, scope: RunScope): RetriedResult<unknown> {
  // A traced subject's calls are yet to come.
  const isUnseen = result.status !== "cancelled" && !result.usage && step.hasOutsideWork && !scope.options.isTraced;
  const isDone = result.status === "done";
  // The calls of a service in this process are seen, though in no trial's context.
  if (mayLackCalls(step) || (isUnseen && isDone && scope.subjectUsage.total))
    return { ...result, usage: { ...(result.usage ?? noUsage()), unattributed: true } };
  if (!isUnseen) return result;
  // A run whose subject keeps failing is stopped for that, and not for its cap.
  if (isDone) scope.noteUnseenTrial();
  return { ...result, usage: unknownUsage(0) };
}

function isWorthSaving(result: RetriedResult<unknown>, traces: SubjectTraces | undefined): boolean {
  const hasSpent = Boolean(result.usage ?? result.simulatorUsage ?? traces);
  return hasSpent || (result.status === "done" && result.durationMs >= WORTH_SAVING_MS);
}

async function callEvaluator(evaluator: BoundEvaluator, trial: OpenTrial): Promise<void> {
  const { name, measure, runner, checker, needsPlainData } = evaluator;
  const { measurements } = trial;
  const read: PropertyKey[] = [];
  let names: NameWatch | undefined;
  // Looking for a misspelt name's twin reads the sample, which would throw.
  const lacksPart = trial.values.gone.some(([field]) => field !== "fixture");
  const result = await runner.run((step) => {
    const values = trial.values.evaluatorTrial(step, read);
    names = needsPlainData || lacksPart ? undefined : new NameWatch(values);
    return measure(names?.trial ?? values);
  }, trial);
  for (const missed of names?.missedNames() ?? []) trial.missedNames.push({ evaluator: name, ...missed });

  // Names are watched through proxies, which `structuredClone` and `postMessage` refuse.
  if (names && result.status === "failed" && describeError(result.error).name === "DataCloneError") {
    if (result.usage) measurements.addUsage(result.usage);
    evaluator.needsPlainData = true;
    return callEvaluator(evaluator, trial);
  }

  const gone = trial.values.gone.map((path) => path.join(".")).find((part) => read.includes(part));
  if (result.status === "cancelled") trial.cancelled = true;
  else if (gone) {
    // Whatever it made of the field, and even if it caught the error.
    const problem = {
      code: "state-gone",
      message: `${describeGoneRead(name, gone)} Call the subject again, with "plumbline run".`,
    };
    measurements.add({ [name]: { value: null, error: { name: "Error", ...problem } } });
    trial.run.halt(problem);
  } else if (result.status === "failed")
    measurements.add({ [name]: { value: null, error: describeError(result.error) } });
  else measurements.add(checker.check(result.value));
  measurements.addStep(name, result, read);
  if (result.usage) trial.saveSoon();
}
