import type { ConversationMessage, Ending, SimulatorStamp } from "../evaluation/conversation.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import { preview } from "../values/text.ts";

/** What the user does next. A message is delivered even when the conversation ends with it. */
export interface Move {
  readonly message?: string | undefined;
  readonly ends?: Ending | undefined;
}

/** The user's side of one conversation. */
export interface UserSide {
  /** Fixed messages, which come first. */
  readonly lines: readonly string[];
  /** Decides each move after those. Without it, the conversation ends with the last of them. */
  readonly improvise?: (messages: readonly ConversationMessage[]) => Promise<Move>;
  /** All besides `lines` that decides what this user says. */
  readonly identity?: unknown;
}

/** What `simulatedUser` returns. */
export interface SimulatedUser<Input, Context> {
  readonly stamp: SimulatorStamp;
  readonly join: (input: Input, context: Context) => Promise<UserSide>;
}

export type Lines<Input, Context> = (input: Input, context: Context) => readonly string[] | Promise<readonly string[]>;

export function checkedLines(who: string, lines: unknown): readonly string[] {
  if (Array.isArray(lines) && lines.every((line) => typeof line === "string")) return lines;
  throw new PlumblineError(`${who} must return an array of the user's messages, and returned ${preview(lines)}.`, {
    code: "invalid-script",
  });
}
