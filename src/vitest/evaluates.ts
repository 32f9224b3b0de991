import { describe, type RunnerTask, type TestContext, test } from "vitest";
import { type AnyEvaluation, definitionOf, isEvaluation } from "../evaluation/define-evaluation.ts";
import { variantNames } from "../evaluation/definition.ts";
import { PlumblineError, RefusalError } from "../evaluation/errors.ts";
import { describeGate, isThresholdGate } from "../evaluation/gate.ts";
import { formatRunName } from "../reporters/format.ts";
import { gateFailure, VALID_RUN } from "../reporters/gate-failure.ts";
import { plain } from "../reporters/terminal/plain.ts";
import { type RunOptions, run, type VariantOf } from "../runner/run.ts";
import type { Run, RunOf } from "../runner/run-result.ts";
import { isPlainObject } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { withRealTimers } from "./with-real-timers.ts";

type Check<R> = (run: R) => unknown;

/** Each call in a run has its own limit, so the test needs none. */
const NO_TIME_LIMIT = { timeout: 0 };

/** The suite's and test's name of each regression gate. */
const regressionTests = new Set<string>();

/**
 * Makes a Vitest test of each gate, under every variant unless `options.variant` names one, and one more of `check`.
 * A variant runs once, when the first of its tests does, so one that is filtered out or skipped costs nothing.
 * The regression gates of one test file share one correction, and `regressionGates` widens it to several files.
 * The run is stored. An invalid run fails all of its tests; with no gates, one test asks for a valid run.
 *
 * @example
 * evaluates(bookTags, { variant: "candidate" }, (run) => expect(run.metrics.count.max).toBeLessThan(9));
 */
export function evaluates<E extends AnyEvaluation>(evaluation: E, check: Check<RunOf<E>>): void;
export function evaluates<E extends AnyEvaluation>(
  evaluation: E,
  options?: RunOptions<VariantOf<E>>,
  check?: Check<RunOf<E>>,
): void;
export function evaluates(evaluation: AnyEvaluation, second: RunOptions | Check<Run> = {}, third?: Check<Run>): void {
  const [options, check] = typeof second === "function" ? [{}, second] : [second, third];
  checkArguments(evaluation, options, check);
  const definition = definitionOf(evaluation);
  const caller = new Error();
  Error.captureStackTrace(caller, evaluates);

  for (const variant of options.variant === undefined ? variantNames(definition) : [options.variant]) {
    let started: Promise<Run> | undefined;
    const result = ({ signal, task }: TestContext): Promise<Run> => {
      const regressionGates = options.regressionGates ?? (countRegressionTests(task.file) || undefined);
      started ??= runOnce(evaluation, { signal, ...options, variant, regressionGates });
      return started.catch((error) => {
        throw PlumblineError.is(error) ? failureAt(caller, error.name, error.message) : error;
      });
    };
    const suite = formatRunName({ evaluation: definition.name, variant });
    describe(suite, () => {
      for (const [at, gate] of definition.gates.entries()) {
        if (!isThresholdGate(gate)) regressionTests.add(JSON.stringify([suite, describeGate(gate)]));
        test(describeGate(gate), NO_TIME_LIMIT, async (context) => {
          const failure = whyFailed(await result(context), at);
          if (failure) throw failureAt(caller, "GateError", failure);
        });
      }
      if (definition.gates.length === 0)
        test(VALID_RUN, NO_TIME_LIMIT, async (context) => void (await result(context)));
      if (check) test("check", NO_TIME_LIMIT, async (context) => void (await check(await result(context))));
    });
  }
}

/** Counts the tests of regression gates that this file will run, which share one chance of a false alarm. */
function countRegressionTests(task: RunnerTask): number {
  if (task.mode === "skip" || task.mode === "todo") return 0;
  if (task.type === "suite") return task.tasks.reduce((sum, inner) => sum + countRegressionTests(inner), 0);
  return Number(regressionTests.has(JSON.stringify([task.suite?.name, task.name])));
}

function checkArguments(evaluation: unknown, options: unknown, check: unknown): void {
  if (!isEvaluation(evaluation))
    throw new RefusalError(`evaluates() takes what defineEvaluation() returns, and was given ${preview(evaluation)}.`, {
      code: "bad-option",
    });
  if (!isPlainObject(options) || (check !== undefined && typeof check !== "function"))
    throw new RefusalError("evaluates() takes an evaluation, then an object of options, a check function, or both.", {
      code: "bad-option",
    });
  if (options.dryRun)
    throw new RefusalError("evaluates() has no dry run, since its tests would pass on nothing.", {
      code: "bad-option",
    });
}

async function runOnce(evaluation: AnyEvaluation, options: RunOptions): Promise<Run> {
  const result = await withRealTimers(() => run(evaluation, options));
  for (const { message } of [...result.warnings, ...(result.baseline?.warnings ?? [])])
    console.warn(plain(`Warning: ${message}`));
  return result;
}

function whyFailed(result: Run, at: number): string | undefined {
  const gate = result.gates[at];
  if (!gate) return "The run did not judge this gate.";
  if (gate.passed) return undefined;
  const { headline, evidence } = gateFailure({ ...result, trials: result.trialCount }, gate);
  return `${headline}\n${evidence}`;
}

/** Points at the user's call. It is a bare error, since Vitest would print a whole run that hung on one. */
function failureAt(caller: Error, name: string, message: string): Error {
  const frames = caller.stack?.split("\n").slice(1) ?? [];
  const text = plain(message);
  return Object.assign(new Error(text), { name, stack: [`${name}: ${text}`, ...frames].join("\n") });
}
