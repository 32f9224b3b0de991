import { randomUUID } from "node:crypto";
import { checkOptions, type Rule, rules } from "../evaluation/check-options.ts";
import { type ConversationMessage, type ConversationOutput, declareSimulator } from "../evaluation/conversation.ts";
import { PlumblineError } from "../evaluation/errors.ts";
import type { Untyped } from "../evaluation/sample.ts";
import type { SubjectContext } from "../evaluation/trial.ts";
import { fingerprint } from "../values/hash.ts";
import { preview } from "../values/text.ts";
import { TurnKeeper } from "./turn-keeper.ts";
import { checkedLines, type Lines, type Move, type SimulatedUser, type UserSide } from "./user.ts";

/** What the agent gets for each turn, besides the subject's context. */
export interface TurnContext<State = undefined> {
  /** The turns so far, ending in the message to answer. */
  readonly messages: ConversationMessage[];
  /** Counts from 0. */
  readonly turn: number;
  /** New for each conversation, even a repeat or a retry: an id for a session on your server. */
  readonly conversationId: string;
  /** What `start` returned. */
  readonly state: State;
}

export interface ConversationOptions<Input, Context, State> {
  /** A `simulatedUser`, or a function that gives a script of the user's messages. */
  readonly user: SimulatedUser<Input, Context> | Lines<Input, Context>;
  /** Makes what one conversation's turns share, such as an instance of the agent. */
  readonly start?: ((input: Input, context: Context) => State | Promise<State>) | undefined;
  /** Answers one message. The evaluation's time limit is for each call of it. */
  readonly agent: (message: string, context: Context & TurnContext<State>) => string | PromiseLike<string>;
  /** Default: 10 with a simulated user, and no limit with a script. */
  readonly maxTurns?: number | undefined;
}

interface Finish<State, Result> {
  /** Gives `output.result`: what the conversation left behind, such as a booking. */
  readonly finish: (state: State) => Result;
}

const DEFAULT_MAX_TURNS = 10;

const OPTIONS: Record<string, Rule> = {
  user: [
    "simulatedUser(…), or a function that returns the user's messages",
    (value) => typeof value === "function" || "stamp" in Object(value),
  ],
  start: rules.function,
  agent: rules.function,
  finish: rules.function,
  maxTurns: rules.count,
};

/**
 * A subject that runs an agent against a script or a simulated user. Its output is `{ messages, turns, ended }`.
 *
 * @example
 * subject: conversation({
 *   user: simulatedUser({ model, instructions: (input) => input.goal }),
 *   agent: (message, { messages }) => reply(messages),
 * });
 */
export function conversation<Input = Untyped, Context = SubjectContext, State = undefined, Result = never>(
  options: ConversationOptions<Input, Context, State> & Partial<Finish<State, Result>>,
): (
  input: Input,
  context: Context,
) => Promise<[Result] extends [never] ? ConversationOutput : ConversationOutput & { readonly result: Awaited<Result> }>;
export function conversation(
  options: ConversationOptions<unknown, SubjectContext, unknown> & Partial<Finish<unknown, unknown>>,
): (input: unknown, context: SubjectContext) => Promise<ConversationOutput> {
  checkOptions("conversation()", options, OPTIONS, ["user", "agent"]);
  const { user, start, agent, finish } = options;
  const stamp = typeof user === "function" ? undefined : user.stamp;
  const maxTurns = options.maxTurns ?? (stamp ? DEFAULT_MAX_TURNS : Number.POSITIVE_INFINITY);

  async function converse(input: unknown, context: SubjectContext): Promise<ConversationOutput> {
    const keeper = new TurnKeeper();
    const side = await keeper.asSimulator(() => joinUser(user, input, context));
    keeper.begin(fingerprint([side.lines, side.identity ?? null, String(maxTurns)]));
    const shared = { conversationId: randomUUID(), state: await start?.(input, context) };
    const messages: ConversationMessage[] = [];
    let turns = 0;
    let ended: Move["ends"];
    while (!ended) {
      const { message, ends } = await nextMove(side, turns, messages, keeper);
      if (message !== undefined) {
        messages.push({ role: "user", content: message });
        const turn = { ...shared, turn: turns++, messages: structuredClone(messages) };
        const content = await keeper.turn(message, async () =>
          checkedReply(await agent(message, contextOfTurn(context, turn))),
        );
        messages.push({ role: "assistant", content });
      }
      ended = ends ?? (turns >= maxTurns ? "max-turns" : undefined);
    }
    keeper.end(ended, messages);
    return { messages, turns, ended, ...(finish && { result: await finish(shared.state) }) };
  }

  return declareSimulator(converse, stamp && { ...stamp, fingerprint: fingerprint([stamp.fingerprint, maxTurns]) });
}

async function joinUser<Input, Context>(
  user: ConversationOptions<Input, Context, unknown>["user"],
  input: Input,
  context: Context,
): Promise<UserSide> {
  if (typeof user !== "function") return user.join(input, context);
  const lines = checkedLines("The script", await user(input, context));
  if (lines.length > 0) return { lines };
  throw new PlumblineError("The script has no message, so there is no conversation.", { code: "invalid-script" });
}

async function nextMove(
  { lines, improvise }: UserSide,
  turn: number,
  messages: readonly ConversationMessage[],
  keeper: TurnKeeper,
): Promise<Move> {
  if (improvise && turn >= lines.length) return keeper.asSimulator(() => improvise(messages), { timed: true });
  return { message: lines[turn], ends: !improvise && turn === lines.length - 1 ? "script" : undefined };
}

function checkedReply(reply: unknown): string {
  if (typeof reply === "string") return reply;
  throw new PlumblineError(`The agent must return its reply as text, and returned ${preview(reply)}.`, {
    code: "invalid-reply",
  });
}

/** Leaves `traceparent` unread until the agent reads it, since spans are then awaited for this turn. */
function contextOfTurn<Context extends object, Turn extends object>(context: Context, turn: Turn): Context & Turn {
  const merged: Context & Turn = { ...Object.create(null), ...turn };
  for (const key of Object.keys(context))
    Object.defineProperty(merged, key, { enumerable: true, get: () => Reflect.get(context, key) });
  return merged;
}
