// Which run a model call belongs to, when its async context names no step.
import { currentSession, currentStep } from "../../execution/context.ts";
import { isOwnProcess } from "../../execution/process-guard.ts";
import type { RunScope } from "../../execution/run-scope.ts";
import { processWide } from "../../values/process-wide.ts";
import { PromptText } from "./prompt-text.ts";

/** The runs under way in this process, oldest first. */
export const openScopes = processWide("open-scopes", () => new Set<RunScope>());

/**
 * The run that the running code's call belongs to. Where the context is lost in a process that has other work, as
 * under `run()`, the call is the run's only if its `prompt` holds the input of a trial under way.
 */
export function scopeOfCall(prompt?: unknown): RunScope | undefined {
  const step = currentStep();
  if (step) return step.options.trial?.scope ?? step.options.scope;
  const session = currentSession();
  const scopes = [...openScopes].filter((scope) => !session || scope.session === session);
  const subjects = [...new Set(scopes.map((scope) => scope.session))]
    .flatMap(({ steps }) => steps)
    .filter(({ options }) => options.role === "subject" && options.trial);
  const text = new PromptText(prompt);
  const scope =
    subjects.find((subject) => text.holdsInputOf(subject))?.options.trial?.scope ??
    scopes.findLast((one) => session || isOwnProcess(one.session));
  // A traced service in this process reports its calls in spans, which name their trial.
  return scope?.options.isTraced && subjects.length > 0 ? undefined : scope;
}
