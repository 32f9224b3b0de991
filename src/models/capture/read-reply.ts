import { createParser } from "eventsource-parser";
import { tryParseJson } from "../../values/try-parse-json.ts";
import { failureIn } from "../calls/failed-reply.ts";
import { errorOfResponse } from "../calls/provider-error.ts";
import { at } from "../provider-response.ts";
import { type Assembled, assemble } from "./assemble.ts";
import { bodyOf, type RawReply } from "./http.ts";
import type { Api } from "./recognise.ts";

/** An error status. It has the fields of the AI SDK's errors, so `readFault` reads it like one. */
class HttpError extends Error {
  override readonly name = "HttpError";
  readonly statusCode: number;

  constructor(reply: RawReply) {
    const { status, statusText, headers } = reply;
    const body = bodyOf(reply).toString();
    super(errorOfResponse({ status, headers, body }).message || statusText);
    this.statusCode = status;
    // Not enumerable, so that printing the error shows no header.
    Object.defineProperties(this, { responseBody: { value: body }, responseHeaders: { value: headers } });
  }
}

/** What each API's reply has one of. */
const ANSWER_FIELDS: Record<Api, readonly string[]> = {
  chat: ["choices"],
  responses: ["output"],
  anthropic: ["content"],
  gemini: ["candidates", "promptFeedback"],
  embeddings: ["data", "embedding", "embeddings"],
};

const UNREAD: Assembled = { body: undefined, isComplete: true };

/** The reply's JSON, which is undefined if it isn't in the API's form. Throws if the provider reports a failure. */
export function readReply(api: Api, reply: RawReply): Assembled {
  if (reply.status >= 400) throw new HttpError(reply);
  const text = bodyOf(reply).toString();
  const json = tryParseJson(text);
  // Gemini's stream is one JSON list, unless events were asked for.
  const events = Array.isArray(json) ? json : json === undefined ? eventsIn(text) : undefined;
  for (const body of events ?? [json]) {
    const failure = failureIn({ ...reply, body });
    if (failure) throw failure;
  }
  if (!events) {
    // A Responses call that runs in the background has no answer yet.
    const isPending = at(json, "status") === "queued" || at(json, "status") === "in_progress";
    return !isPending && ANSWER_FIELDS[api].some((field) => at(json, field))
      ? { body: json, isComplete: true }
      : UNREAD;
  }
  if (events.length === 0) return isEventStream(reply) ? { body: undefined, isComplete: false } : UNREAD;
  try {
    return assemble(api, events);
  } catch {
    // An event's field had a type that no provider gives it. The application may still make sense of it.
    return UNREAD;
  }
}

export const isEventStream = ({ headers }: RawReply): boolean => /event-stream/i.test(headers["content-type"] ?? "");

/** How a stream stands so far: it has reported a failure, it has only opened, or it has something of the model's. */
export function stateOfStream(reply: RawReply): "failed" | "opened" | "answering" {
  if (!isEventStream(reply) && reply.chunks.length > 0) return "answering";
  const events = eventsIn(bodyOf(reply).toString());
  if (events.some((body) => failureIn({ body }))) return "failed";
  return events.every(isOpening) ? "opened" : "answering";
}

function isOpening(event: unknown): boolean {
  const delta = at(event, "choices.0.delta");
  if (delta) return Object.entries(delta).every(([field, value]) => field === "role" || !value);
  return /^(message_start|ping|response\.(created|in_progress))$/.test(String(at(event, "type")));
}

function eventsIn(text: string): unknown[] {
  const events: unknown[] = [];
  // Some servers don't close their last event.
  createParser({ onEvent: ({ data }) => events.push(tryParseJson(data) ?? data) }).feed(`${text}\n\n`);
  return events;
}
