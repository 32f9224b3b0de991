/** A trace may lack some of what was said. */
type PartlyKnown<Field> = {
  /** The fields that weren't recorded. An evaluator that reads one errors, so nothing is scored on it. */
  readonly unknown?: readonly Field[];
};

/** A request from the model to run a tool. */
export interface ToolRequest extends PartlyKnown<"args"> {
  /** The provider's id. Ids may be missing, and may repeat within a transcript. */
  readonly id?: string;
  readonly name: string;
  readonly args: unknown;
  /** The raw text, when the model's arguments weren't valid JSON. `args` is then null. */
  readonly invalidArgs?: string;
  /** The call came in a prompt, as a worked example or an earlier turn, and isn't one that the subject made. */
  readonly given?: true;
}

/** One message, whichever SDK it came from. An assistant message is one step of the model. */
export type Message = PartlyKnown<"text" | "toolCalls" | "result"> &
  (
    | { readonly role: "system" | "user"; readonly text: string }
    | { readonly role: "assistant"; readonly text: string; readonly toolCalls?: readonly ToolRequest[] }
    | {
        readonly role: "tool";
        readonly callId?: string;
        readonly name?: string;
        readonly result: unknown;
        readonly isError?: boolean;
      }
  );

export interface ToolCall extends ToolRequest {
  /** Calls with the same step were made in parallel, and have no order among themselves. */
  readonly step: number;
  readonly result?: unknown;
  readonly isError?: boolean;
}

/** What passed between the subject and its models in one trial. The run log keeps `messages`. */
export interface Transcript {
  readonly messages: readonly Message[];
  /** Every call that the subject made, in order, with its result. */
  readonly toolCalls: readonly ToolCall[];
}

export const callsOf = (message: Message): readonly ToolRequest[] =>
  (message.role === "assistant" && message.toolCalls) || [];
