import type { ConversationMessage, Ending, Turn } from "../evaluation/conversation.ts";
import { describeError, errorText, PlumblineError } from "../evaluation/errors.ts";
import { addUsage, unknownUsage } from "../evaluation/usage.ts";
import { currentStep } from "../execution/context.ts";
import { runStep, type Step } from "../execution/step.ts";
import { addMessages } from "../models/calls/transcript.ts";
import { toTranscript } from "../models/transcript/to-transcript.ts";

/** Keeps a conversation's turns in the subject's step, and the simulator out of it. Outside a run it keeps nothing. */
export class TurnKeeper {
  readonly #step = currentStep();
  /** Some turn handed work to another process, and showed no model call. */
  #hasUnseenTurn = false;

  begin(userHash: string): void {
    if (this.#step) this.#step.conversation = { userHash, turns: [] };
  }

  /** Runs the user's side as a step of its own, while the subject's clock stands still. */
  async asSimulator<T>(work: () => Promise<T>, { timed = false } = {}): Promise<T> {
    const step = this.#step;
    if (!step) return work();
    step.signal.throwIfAborted();
    const end = timed ? step.timeline.begin("simulated user", "simulator") : undefined;
    const running = runStep({ ...step.options, role: "simulator", name: "simulator" }, work).then((result) => {
      if (result.usage) step.simulatorUsage = addUsage(step.simulatorUsage, result.usage);
      end?.(result.status === "done" ? undefined : { error: result.status });
      return result;
    });
    const result = await step.keepOpenFor(step.clock.pauseFor(step.slot?.lendDuring(running) ?? running));
    if (result.status === "done") return result.value;
    if (result.status === "cancelled") step.cancel();
    const error = new SimulatorError(result.error);
    // Code around the conversation must not be able to catch this and pass it off as an answer.
    step.fail(error);
    throw error;
  }

  async turn(message: string, answer: () => Promise<string>): Promise<string> {
    const step = this.#step;
    if (!step?.conversation) return answer();
    step.signal.throwIfAborted();
    if (step.conversation.turns.length > 0) step.slot?.carryOn(step.clock.elapsedMs);
    const turn: Turn = { user: message, startMs: step.timeline.nowMs };
    const end = step.timeline.begin(`turn ${step.conversation.turns.push(turn)}`, "turn");
    step.restartTimeLimit();
    const [hadOutsideWork, reportsBefore] = [step.hasOutsideWork, step.usageList.additions];
    step.hasOutsideWork = false;
    const reply = await answer();
    await step.openCallsEnded();
    this.#hasUnseenTurn ||= step.hasOutsideWork && step.usageList.additions === reportsBefore;
    step.hasOutsideWork ||= hadOutsideWork;
    // The next turn's calls would pass for the fallback of one that failed in this turn.
    if (step.callFailure) throw step.callFailure;
    step.signal.throwIfAborted();
    step.restartTimeLimit();
    end();
    turn.agent = reply;
    turn.toolCallsSoFar = toTranscript(step.messages ?? []).toolCalls.length;
    return reply;
  }

  end(ended: Ending, messages: readonly ConversationMessage[]): void {
    const step = this.#step;
    if (!step?.conversation) return;
    step.conversation.ended = ended;
    if (this.#hasUnseenTurn) addUnseenTurn(step);
    // No call of the agent's was seen, so what was said is known and its tool calls aren't.
    step.fallbackMessages = messages.map(({ role, content: text }) =>
      role === "user" ? { role, text } : { role, text, unknown: ["toolCalls"] },
    );
  }
}

/** The calls of the other turns would pass for the whole conversation's. A traced agent's are yet to come. */
function addUnseenTurn(step: Step): void {
  const scope = step.options.trial?.scope;
  if (!step.usage?.calls || scope?.options.isTraced) return;
  step.addUsage(unknownUsage(0));
  if (step.messages) addMessages(step, undefined, "wire");
  scope?.noteUnseenTrial();
}

/** It has no `cause`, so that a fault of the simulator's provider is never read as the agent's. */
class SimulatorError extends PlumblineError {
  override readonly name = "SimulatorError";
  /** The model's reply that could not be used. */
  readonly reply: string | undefined;

  constructor(thrown: unknown) {
    const record = describeError(thrown);
    super(errorText(record), { code: "simulator-failed" });
    this.reply = record.reply;
  }
}
