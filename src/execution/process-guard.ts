import { describeError, errorText } from "../evaluation/errors.ts";
import { processWide } from "../values/process-wide.ts";
import { currentSession, currentStep } from "./context.ts";
import type { StopReason } from "./fault.ts";
import type { Session } from "./session.ts";
import { describeStep } from "./step.ts";

interface Guard {
  readonly session: Session;
  /** The process is there for this session, as under the CLI, so every uncaught error is the session's. */
  readonly ownsProcess: boolean;
  /** Hears of the session's errors that belong to no trial. */
  report(problem: StopReason): void;
}

const state = processWide("process-guard", () => ({ guards: new Set<Guard>(), uninstall: () => {} }));

/**
 * Turns what would end the process or pass unseen into an error of the trial that did it: `process.exit`, a leaked
 * rejection, an exception in a callback, and a promise that nothing is left to settle. The errors of a host program
 * take their usual course. Returns the function that lifts the guard.
 */
export function guardProcess(guard: Guard): () => void {
  if (state.guards.size === 0) state.uninstall = install();
  state.guards.add(guard);
  return () => {
    if (state.guards.delete(guard) && state.guards.size === 0) state.uninstall();
  };
}

/** Whether the process is there for this session alone. */
export function isOwnProcess(session: Session): boolean {
  return [...state.guards].some((guard) => guard.ownsProcess && guard.session === session);
}

function install(): () => void {
  const realExit = process.exit;
  const exit = (code?: number | string | null): never => {
    if (!currentStep()) return realExit.call(process, code);
    const error = new Error(`called process.exit(${code ?? ""}). Throw an error or return a value instead`);
    blame(error);
    throw error;
  };
  process.exit = exit;
  process.on("unhandledRejection", onRejection).on("uncaughtException", onException).on("beforeExit", onIdle);
  return () => {
    if (process.exit === exit) process.exit = realExit;
    process.off("unhandledRejection", onRejection).off("uncaughtException", onException).off("beforeExit", onIdle);
  };
}

function onRejection(reason: unknown): void {
  if (blame(reason, "left a rejected promise unhandled (is an await missing?)")) return;
  if (process.listenerCount("unhandledRejection") > 1) return;
  // Our listener kept Node from acting on it, so it is rejected again with that listener out of the way.
  process.off("unhandledRejection", onRejection);
  void Promise.reject(reason);
  setImmediate(() => {
    const isMissing = state.guards.size > 0 && !process.listeners("unhandledRejection").includes(onRejection);
    if (isMissing) process.on("unhandledRejection", onRejection);
  });
}

function onException(error: unknown): void {
  if (blame(error, "threw outside its own call, in a timer or a callback")) return;
  if (process.listenerCount("uncaughtException") > 1) return;
  // Without our listener the process would have ended, so it is thrown again with none.
  state.uninstall();
  process.nextTick(() => {
    throw error;
  });
}

/** Lays an error on the trial or the session whose code raised it. False if it is a host program's own. */
function blame(thrown: unknown, deed?: string): boolean {
  const cause = describeError(thrown);
  const message = deed ? `${deed}: ${cause.message}` : cause.message;
  const step = currentStep();
  const guards = [...state.guards].filter(({ session, ownsProcess }) => ownsProcess || session === currentSession());
  if (step?.options.trial) {
    const error = Object.assign(new Error(message), { name: cause.name, stack: (thrown as Error | undefined)?.stack });
    if (!step.fail(error))
      step.options.trial.failLate({ ...cause, message: `${describeStep(step.options)} ${message}` });
    return true;
  }
  const text = errorText({ ...cause, name: "Error", message });
  for (const guard of guards)
    guard.report({ code: "stray-error", message: `Code outside any trial ${text}. Fix it, and start a fresh run.` });
  return guards.length > 0;
}

function onIdle(): void {
  const error = new Error("never settled: its promise is pending, and nothing is left running that could resolve it");
  error.name = "TimeoutError";
  for (const { session } of state.guards) session.failStuckSteps(error);
}
