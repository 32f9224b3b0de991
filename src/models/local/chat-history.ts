import { PlumblineError } from "../../evaluation/errors.ts";
import type { FunctionCall, HistoryItem } from "./peer.ts";

interface Part {
  readonly type: string;
  readonly text?: string;
  readonly toolCallId?: string;
  readonly toolName?: string;
  readonly input?: unknown;
  readonly output?: { readonly value?: unknown };
}

/** A message of an AI SDK prompt. */
export interface PromptMessage {
  readonly role: "system" | "user" | "assistant" | "tool";
  readonly content: string | readonly Part[];
}

/** The prompt as node-llama-cpp takes it: a tool's result sits in its call, and the model's open turn comes last. */
export function historyOf(prompt: readonly PromptMessage[]): HistoryItem[] {
  const history: HistoryItem[] = [];
  const calls = new Map<string | undefined, FunctionCall>();
  const modelTurn = () => {
    const last = history.at(-1);
    if (last?.type === "model") return last.response;
    const response: (string | FunctionCall)[] = [];
    history.push({ type: "model", response });
    return response;
  };
  const addToModelTurn = ({ type, text = "", toolCallId, toolName = "", input, output }: Part) => {
    const answered = calls.get(toolCallId);
    if (type === "text") modelTurn().push(text);
    if (type === "tool-result" && answered) answered.result = output?.value ?? output;
    if (type !== "tool-call") return;
    const call: FunctionCall = { type: "functionCall", name: toolName, params: input, result: null };
    calls.set(toolCallId, call);
    modelTurn().push(call);
  };
  for (const { role, content } of prompt) {
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    if (parts.some(({ type }) => type === "file"))
      throw new PlumblineError("A local model reads text only, and was given a file. Use a model that can see it.", {
        code: "unsupported-file",
      });
    if (role === "system" || role === "user")
      history.push({ type: role, text: parts.map(({ text }) => text).join("\n") });
    else parts.forEach(addToModelTurn);
  }
  modelTurn();
  return history;
}
