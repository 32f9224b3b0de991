import { PlumblineError } from "../../evaluation/errors.ts";
import type { Message } from "../../evaluation/transcript.ts";
import { readChatMessage } from "./chat.ts";
import { fieldsOf, UnknownShape } from "./fields.ts";
import { isGeminiContent, readGeminiContent } from "./gemini.ts";
import { readItem } from "./items.ts";
import { asLangChain, readLangChainMessage } from "./langchain.ts";
import { MessageList } from "./message-list.ts";
import { isShareGptTurn, readShareGptTurn } from "./sharegpt.ts";

/** Any supported SDK's messages in the one form. Each is recognised by its own shape, so a list may mix them. */
export function readMessages(sources: readonly unknown[]): Message[] {
  const list = new MessageList();
  for (let index = 0; index < sources.length; index++) {
    try {
      readMessage(list, sources[index]);
    } catch (error) {
      if (!(error instanceof UnknownShape)) throw error;
      throw new PlumblineError(
        `messages[${index}] has an unrecognised shape: ${error.message}. ` +
          "Give an array of messages from the AI SDK, OpenAI, its Agents SDK, Anthropic, Gemini, LangChain or ShareGPT.",
        { code: "unreadable-message", data: { index } },
      );
    }
  }
  return list.messages;
}

function readMessage(list: MessageList, source: unknown): void {
  if (Array.isArray(source) && !isRoleAndText(source)) {
    // The items of one reply.
    list.end();
    for (const item of source) readMessage(list, fieldsOf(item, "a message"));
    return;
  }
  const message = fieldsOf(
    isRoleAndText(source) ? { type: "chat", role: source[0], content: source[1] } : source,
    "a message",
  );
  if (isShareGptTurn(message)) {
    readShareGptTurn(list, message);
    return;
  }
  const langChain = asLangChain(message);
  if (!langChain && message.role === undefined && !("parts" in message)) {
    readItem(list, message);
    return;
  }
  // In a Responses reply, text may come between the calls of one step. Anthropic's replies have a `model`.
  const withinStep = message.type === "message" && message.role === "assistant" && !("model" in message);
  if (!withinStep) list.end();
  if (langChain) readLangChainMessage(list, langChain);
  else if (isGeminiContent(message)) readGeminiContent(list, message);
  else readChatMessage(list, message);
  if (!withinStep || !("status" in message)) list.end();
}

/** LangChain's shorthand: `["human", "Hello"]`. */
function isRoleAndText(source: unknown): source is [string, unknown] {
  return Array.isArray(source) && source.length === 2 && typeof source[0] === "string";
}
