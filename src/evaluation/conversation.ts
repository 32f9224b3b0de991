import { isPlainObject } from "../values/json.ts";
import { callsOf, type Message } from "./transcript.ts";

/** "done" and "gave-up" are the simulated user's word. "script" is the end of a script. */
export const ENDINGS = ["done", "gave-up", "max-turns", "script"] as const;
export type Ending = (typeof ENDINGS)[number];

export interface ConversationMessage {
  readonly role: "user" | "assistant";
  readonly content: string;
}

/** What a `conversation` subject gives. */
export interface ConversationOutput {
  readonly messages: readonly ConversationMessage[];
  /** How many of the user's messages the agent answered. */
  readonly turns: number;
  readonly ended: Ending;
}

/** One message of the user's, and what the agent did about it. */
export interface Turn {
  readonly user: string;
  /** Left out when the agent failed. */
  agent?: string;
  /** From the start of the trial. */
  readonly startMs: number;
  /** How many of the transcript's tool calls had been made by the end of this turn. */
  toolCallsSoFar?: number;
}

/** What the figures need of a trial's conversation. */
export interface ConversationFacts {
  /** Left out when it broke off in an error. */
  readonly ended?: Ending | undefined;
  readonly turns: number;
  /** Covers all that made the user's side: the script, or the simulator's model and what it was told. */
  readonly userHash: string;
}

/** Why a run's conversations ended. */
export interface ConversationSummary {
  /** How many ended in each way. "error" counts those that broke off. A way that none took is left out. */
  ended: Partial<Record<Ending | "error", number>>;
  /** Of those that didn't break off. */
  meanTurns: number | null;
}

/** Names a simulated user ahead of a run. */
export interface SimulatorStamp {
  readonly model: string;
  readonly fingerprint: string;
}

const SIMULATOR = Symbol.for("plumbline.simulator");

export function declareSimulator<F extends object>(subject: F, stamp: SimulatorStamp | undefined): F {
  return Object.defineProperty(subject, SIMULATOR, { value: stamp });
}

export function simulatorOf(subject: object | undefined): SimulatorStamp | undefined {
  return (subject as { [SIMULATOR]?: SimulatorStamp } | undefined)?.[SIMULATOR];
}

/** For each turn: the user's message, the agent's tool calls with their results, and the reply that the user got. */
export function messagesByTurn(turns: readonly Turn[], transcript: readonly Message[]): Message[][] {
  const byTurn = turns.map(({ user }): Message[] => [{ role: "user", text: user }]);
  let made = 0;
  let current: Message[] | undefined;
  for (const message of transcript) {
    if (message.role === "tool") current?.push(message);
    if (callsOf(message).length === 0) continue;
    const toolCalls = callsOf(message).filter((call) => !call.given);
    const turn = turns.findIndex(({ toolCallsSoFar = Number.POSITIVE_INFINITY }) => toolCallsSoFar > made);
    current = toolCalls.length > 0 ? byTurn.at(turn) : undefined;
    current?.push({ role: "assistant", text: "", toolCalls });
    made += toolCalls.length;
  }
  for (const [at, { agent }] of turns.entries())
    if (agent !== undefined) byTurn[at]?.push({ role: "assistant", text: agent });
  return byTurn;
}

/** What a conversation's output holds besides what its turns show. Any other output is given back whole. */
export function outputBesidesTurns<T>(output: T): T | undefined {
  if (!isPlainObject(output) || !Array.isArray(output.messages) || !ENDINGS.some((one) => one === output.ended))
    return output;
  return output.result as T | undefined;
}
