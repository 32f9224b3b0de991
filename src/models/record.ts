import { checkOptions, rules } from "../evaluation/check-options.ts";
import { addUsage, type Usage } from "../evaluation/usage.ts";
import { currentStep } from "../execution/context.ts";
import type { RunScope } from "../execution/run-scope.ts";
import type { Session } from "../execution/session.ts";
import type { Step } from "../execution/step.ts";
import { noteRecord } from "./calls/attribution.ts";
import { countInsteadOfEnclosingCall, enclosingCall } from "./calls/call.ts";
import { scopeOfCall } from "./calls/owner.ts";
import { addRecordedUsage, afterOpenStreams } from "./calls/recorded-usage.ts";
import { addMessages } from "./calls/transcript.ts";
import { readUsage } from "./reported-usage.ts";
import type { Recording } from "./tracking.ts";

export type { Recording };

const FIELDS = { messages: rules.anything, usage: rules.anything, model: rules.text, serviceTier: rules.anything };

/**
 * Adds messages and usage from any SDK to the current trial. Outside a run it does nothing. A call that was also seen
 * on the wire counts once. A form that it can't read errors the trial, even if the error is caught.
 *
 * @example
 * const reply = await askMyService(question);
 * record({ messages: reply.messages, usage: reply.usage, model: reply.model });
 */
export function record(recording: Recording): void {
  const step = currentStep();
  const scope = scopeOfCall(recording?.messages);
  const session = step?.options.session ?? scope?.session;
  if (!session) return;
  noteRecord(recording?.messages);
  if (scope) scope.usesRecord = true;
  try {
    checkOptions("record()", recording, FIELDS);
    if ("usage" in recording) for (const usage of usageIn(recording, session)) count(usage, session, step, scope);
    if (step && recording.messages !== undefined) addMessages(step, recording.messages, "recorded");
  } catch (error) {
    step?.fail(error);
    throw error;
  }
}

function usageIn({ usage, model, serviceTier }: Recording, session: Session): Usage[] {
  // A reply that came without its usage was still a call, and not a free one.
  return [usage ?? { calls: 1 }]
    .flat()
    .map((one) => (model && typeof one === "object" ? { model, serviceTier, ...one } : one))
    .map((one) => readUsage(one, session.options.prices));
}

/** Usage that comes outside a step, or after it, counts toward the run. */
function count(usage: Usage, session: Session, step: Step | undefined, scope: RunScope | undefined): void {
  const call = enclosingCall();
  if (call) call.recordedInside = addUsage(call.recordedInside, usage);
  countInsteadOfEnclosingCall();
  if (scope) scope.hasSeenCall = true;
  const lists = [step?.usageList, scope?.usageOf(step?.options.role ?? "subject")].filter((list) => list !== undefined);
  afterOpenStreams(step, () => {
    const target = lists.find((list) => !list.isClosed) ?? lists[0];
    if (target) addRecordedUsage(usage, session, target, lists);
  });
}
