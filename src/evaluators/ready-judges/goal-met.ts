import { rules } from "../../evaluation/check-options.ts";
import type { ConversationOutput } from "../../evaluation/conversation.ts";
import { PlumblineError } from "../../evaluation/errors.ts";
import type { Measurement } from "../../evaluation/measurement.ts";
import type { AnyTrial } from "../../evaluation/trial.ts";
import { renderTurns } from "../../models/transcript/render.ts";
import type { Judge } from "../judge/declare-judge.ts";
import type { Picker } from "../judge/material.ts";
import { gradingOf } from "../judge/scale.ts";
import { READY_RULES, type ReadyJudgeOptions, readyJudge } from "./ready-judge.ts";

interface GoalMetOptions<T> extends Omit<ReadyJudgeOptions<T>, "input" | "output"> {
  /** What the user wanted. Default: the sample's whole input. */
  readonly goal?: Picker<T> | undefined;
}

const { input: _input, output: _output, ...SHARED_RULES } = READY_RULES;

const TASK =
  "The input says what a user wanted, and the output is their conversation with an assistant. Decide whether the " +
  "user got all that they wanted. Where tool calls are shown, go by their results: an action that the assistant " +
  "claims and no tool carried out wasn't done. The user's thanks, or their saying that they are done, prove nothing.";

/**
 * Passes when the user of a `conversation` got what they came for, by the turns and the agent's tool calls.
 * A conversation that ran out of turns fails, and no model is asked.
 *
 * @example
 * goalMet({ model, goal: ({ input }) => input.goal });
 */
export function goalMet<T = AnyTrial>(options: GoalMetOptions<T>): Judge<T, Measurement<boolean | null>>;
export function goalMet(options: GoalMetOptions<AnyTrial>): Judge<AnyTrial, Measurement<boolean | null>> {
  return readyJudge("goalMet", options, {
    task: TASK,
    question: "Did the user get what they wanted?",
    grading: gradingOf("goalMet", {
      pass: "Every part of the user's goal was met.",
      fail: "Some part of it was left undone, or done wrongly.",
    }),
    known: { ...SHARED_RULES, goal: rules.function },
    input: options?.goal,
    target: conversationText,
    lowestBecause: ({ output }) =>
      output?.ended === "max-turns" ? `The conversation ran out of turns after ${output.turns}.` : undefined,
  });
}

/** What the user saw, and then the tool calls, which a transcript may hold in words that the user never saw. */
function conversationText({ output, transcript }: AnyTrial): string {
  const { messages }: Partial<ConversationOutput> = Object(output);
  if (Array.isArray(messages)) return renderTurns(messages, transcript);
  throw new PlumblineError("goalMet() reads the output of conversation(), and this output has no messages.", {
    code: "invalid-output",
  });
}
