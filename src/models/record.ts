import { checkOptions, rules } from "../evaluation/check-options.ts";
import { addUsage, noUsage } from "../evaluation/usage.ts";
import { currentStep } from "../execution/context.ts";
import type { RunScope } from "../execution/run-scope.ts";
import type { Session } from "../execution/session.ts";
import type { Step } from "../execution/step.ts";
import { noteRecord } from "./calls/attribution.ts";
import { countInsteadOfEnclosingCall, enclosingCall } from "./calls/call.ts";
import { scopeOfCall } from "./calls/owner.ts";
import { addRecordedUsage, afterOpenStreams, type RecordedUsage } from "./calls/recorded-usage.ts";
import { addMessages } from "./calls/transcript.ts";
import { hasOwnCost, readUsage } from "./reported-usage.ts";
import type { Recording } from "./tracking.ts";

export type { Recording };

const FIELDS = { messages: rules.anything, usage: rules.anything, model: rules.text, serviceTier: rules.anything };

/**
 * Adds messages and usage from any SDK to the current trial. Outside a run it does nothing. A call that was also seen
 * on the wire counts once. `usage: []` says that there are no calls besides those that are seen. A form that it
 * can't read errors the trial, even if the error is caught.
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
  try {
    checkOptions("record()", recording, FIELDS);
    const usages = "usage" in recording ? usageIn(recording, session) : undefined;
    if (usages?.length === 0) step?.addUsage(noUsage());
    if (!usages?.length && recording.messages === undefined) return;
    noteRecord(recording.messages);
    if (scope) scope.usesRecord = true;
    for (const recorded of usages ?? []) count(recorded, session, step, scope);
    if (step && recording.messages !== undefined) addMessages(step, recording.messages, "recorded");
  } catch (error) {
    step?.fail(error);
    throw error;
  }
}

function usageIn({ usage, model, serviceTier }: Recording, { options: { prices } }: Session): RecordedUsage[] {
  // A reply that came without its usage was still a call, and not a free one.
  return [usage ?? { calls: 1 }]
    .flat()
    .map((one) => (model && typeof one === "object" ? { model, serviceTier, ...one } : one))
    .map((one) => ({ usage: readUsage(one, prices), hasOwnCost: hasOwnCost(one, prices) }));
}

/** Usage that comes outside a step, or after it, counts toward the run. */
function count(recorded: RecordedUsage, session: Session, step: Step | undefined, scope: RunScope | undefined): void {
  const call = enclosingCall();
  if (call) call.recordedInside = addUsage(call.recordedInside, recorded.usage);
  countInsteadOfEnclosingCall();
  const lists = [step?.usageList, scope?.usageOf(step?.options.role ?? "subject")].filter((list) => list !== undefined);
  afterOpenStreams(step, () => {
    const target = lists.find((list) => !list.isClosed) ?? lists[0];
    if (target) addRecordedUsage(recorded, session, target, lists);
  });
}
