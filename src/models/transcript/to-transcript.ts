import { PlumblineError } from "../../evaluation/errors.ts";
import type { Message, ToolCall, Transcript } from "../../evaluation/transcript.ts";

type OpenCall = { -readonly [Key in keyof ToolCall]: ToolCall[Key] };
type Result = Message & { role: "tool" };

/**
 * Lists the calls in `messages`, each with its step and its result. A result that answers no call shows that a call
 * was missed. Reading `toolCalls` then throws, so that nothing is scored on a list that is known to be short.
 */
export function toTranscript(messages: readonly Message[]): Transcript {
  const toolCalls: OpenCall[] = [];
  const pairing = new Pairing();
  const orphans: Result[] = [];
  let step = 0;
  for (const message of messages) {
    if (message.role === "assistant") {
      const calls = message.toolCalls?.map((request) => ({ step, ...request })) ?? [];
      step++;
      for (const call of calls) toolCalls.push(call);
      pairing.addStep(calls);
    } else if (message.role === "tool") {
      const call = pairing.callFor(message);
      if (call) Object.assign(call, { result: message.result }, message.isError && { isError: true });
      else orphans.push(message);
    }
  }
  // A call may have a second result, such as one that was shortened before it was sent again.
  const ids = new Set(toolCalls.map((call) => call.id));
  const orphan = orphans.find(({ callId }) => callId === undefined || !ids.has(callId));
  if (!orphan) return { messages, toolCalls: toolCalls.filter((call) => !call.given) };
  const error = missedCall(orphan);
  return {
    messages,
    get toolCalls(): never {
      throw error;
    },
  };
}

function missedCall({ name, callId }: Result): PlumblineError {
  const which = [name && ` from ${JSON.stringify(name)}`, callId && ` for the call ${JSON.stringify(callId)}`];
  return new PlumblineError(
    `The transcript has a tool result${which.filter(Boolean).join("")} but not the call that it answers, so its tool calls aren't all known. Record the assistant's message that made the call too.`,
    { code: "missed-tool-call", data: { name, callId } },
  );
}

/** The places of the first `size` calls, by name and then by id. Whichever a result leaves out is undefined here. */
interface Index {
  size: number;
  readonly places: Map<string | undefined, Map<string | undefined, number[]>>;
}

/** Ids may repeat or be missing, so a result answers the first call that fits in the latest step that has one. */
class Pairing {
  /** Each step is reversed, so that of the calls that fit a result, it answers the last. */
  readonly #calls: OpenCall[] = [];
  /** One for each kind of result met so far: with or without an id, and with or without a name. */
  readonly #indexes: Index[] = [];

  addStep(calls: readonly OpenCall[]): void {
    for (let at = calls.length - 1; at >= 0; at--) this.#calls.push(calls[at] as OpenCall);
  }

  callFor({ callId, name }: Result): OpenCall | undefined {
    const byId = this.#index(callId !== undefined, name !== undefined).places.get(name);
    const place = Math.max(this.#lastUnanswered(byId?.get(callId)), this.#lastUnanswered(byId?.get(undefined)));
    return place < 0 ? undefined : this.#calls[place];
  }

  #index(hasId: boolean, hasName: boolean): Index {
    const kind = Number(hasId) + 2 * Number(hasName);
    const index = this.#indexes[kind] ?? { size: 0, places: new Map() };
    this.#indexes[kind] = index;
    for (; index.size < this.#calls.length; index.size++) {
      const call = this.#calls[index.size] as OpenCall;
      const name = hasName ? call.name : undefined;
      const id = hasId ? call.id : undefined;
      const byId = index.places.get(name) ?? new Map();
      const places = byId.get(id) ?? [];
      places.push(index.size);
      index.places.set(name, byId.set(id, places));
    }
    return index;
  }

  #lastUnanswered(places: number[] | undefined): number {
    while (places?.length && "result" in (this.#calls[places.at(-1) as number] as OpenCall)) places.pop();
    return places?.at(-1) ?? -1;
  }
}
