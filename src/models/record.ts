import { checkOptions, rules } from "../evaluation/check-options.ts";
import { currentStep } from "../execution/context.ts";
import { countInsteadOfEnclosingCall } from "./calls/call.ts";
import { addMessages } from "./calls/transcript.ts";
import { readUsage } from "./reported-usage.ts";

export interface Recording {
  /** Messages in the form of any supported SDK. History that was recorded before counts once. */
  messages?: unknown;
  /** An SDK's usage object, or `{ inputTokens, outputTokens, cost? }`. Each counts as one call. */
  usage?: unknown;
  /** The model that `usage` is for, such as "gpt-5-mini", so that it can be priced. */
  model?: string;
  /** The service tier in the reply, such as "flex", when `usage` doesn't hold it. It changes the price. */
  serviceTier?: string | null;
}

const FIELDS = { messages: rules.anything, usage: rules.anything, model: rules.text, serviceTier: rules.anything };

/**
 * Adds messages and usage from any SDK to the current trial. Outside a run it does nothing. A form that it
 * can't read errors the trial, even if the error is caught.
 *
 * @example
 * const reply = await client.chat.completions.create({ model, messages });
 * record({ messages: [...messages, reply.choices[0].message], usage: reply.usage, model: reply.model });
 */
export function record(recording: Recording): void {
  const step = currentStep();
  if (!step) return;
  const { session } = step.options;
  try {
    checkOptions("record()", recording, FIELDS);
    const { messages, usage, model, serviceTier } = recording;
    if ("usage" in recording) {
      // A reply that came without its usage was still a call, and not a free one.
      const named = [usage ?? { calls: 1 }]
        .flat()
        .map((one) => (model && typeof one === "object" ? { model, serviceTier, ...one } : one));
      const read = readUsage(named, session.options.prices);
      countInsteadOfEnclosingCall();
      step.addUsage(read);
      session.spend(read.cost, read.models?.join(", ") ?? "a model that record() doesn't name");
    }
    if (messages !== undefined) addMessages(step, messages);
  } catch (error) {
    step.fail(error);
    throw error;
  }
}
