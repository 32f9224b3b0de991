import { describeError, type ErrorRecord, errorText } from "../evaluation/errors.ts";
import type { Remark } from "../runlog/summary.ts";
import type { Session } from "./session.ts";
import { currentStep, type StepLabel } from "./step.ts";

export interface TrialLabel extends StepLabel {
  readonly attempt: { failLate(error: ErrorRecord): void };
}

interface Guard {
  readonly session: Session;
  /** Hears of failures that belong to no trial. */
  report(problem: Remark): void;
}

const active = new Set<Guard>();
let realExit = process.exit;

/**
 * While trials run, turns what would end the process or pass unseen into errors of the trial that did it:
 * `process.exit`, a leaked rejection, an exception in a callback, and a promise that nothing is left to settle.
 * Returns the function that lifts the guard.
 */
export function guardProcess(guard: Guard): () => void {
  if (active.size === 0) install();
  active.add(guard);
  return () => {
    if (active.delete(guard) && active.size === 0) uninstall();
  };
}

function install(): void {
  realExit = process.exit;
  process.exit = exitFromTrial;
  process.on("unhandledRejection", onRejection).on("uncaughtException", onException).on("beforeExit", onIdle);
}

function uninstall(): void {
  if (process.exit === exitFromTrial) process.exit = realExit;
  process.off("unhandledRejection", onRejection).off("uncaughtException", onException).off("beforeExit", onIdle);
}

function exitFromTrial(code?: number | string | null): never {
  if (!currentStep()) return realExit.call(process, code);
  const error = new Error(`called process.exit(${code ?? ""}). Throw an error or return a value instead`);
  blame(error);
  throw error;
}

const onRejection = (reason: unknown): void =>
  blame(reason, "left a rejected promise unhandled (is an await missing?)");
const onException = (error: unknown): void => blame(error, "threw outside its own call, in a timer or a callback");

function blame(thrown: unknown, deed?: string): void {
  const cause = describeError(thrown);
  const message = deed ? `${deed}: ${cause.message}` : cause.message;
  const step = currentStep();
  if (step && "attempt" in step.label) {
    if (step.fail(Object.assign(new Error(message), { name: cause.name, stack: (thrown as Error | undefined)?.stack })))
      return;
    const { attempt, name } = step.label as TrialLabel;
    attempt.failLate({
      ...cause,
      message: `${name === "subject" ? "the subject" : `the evaluator "${name}"`} ${message}`,
    });
    return;
  }
  for (const guard of active)
    guard.report({
      code: "stray-error",
      message: `Code outside any trial ${errorText({ ...cause, name: "Error", message })}`,
    });
}

function onIdle(): void {
  const error = new Error("never settled: its promise is pending, and nothing is left running that could resolve it");
  error.name = "TimeoutError";
  for (const { session } of active) session.failPending(error);
}
