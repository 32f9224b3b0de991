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
