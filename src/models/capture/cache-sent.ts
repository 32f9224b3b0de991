import { pathWithin, readEntry } from "../calls/cache.ts";
import type { Call, SentRequests } from "../calls/call.ts";
import { Caller, exchange, fromStored, type Handler, type StoredReply, toStored, type WireRequest } from "./http.ts";
import { identityOf, recognise } from "./recognise.ts";

/** Says that an AI SDK model has sent something during this call, so that only what it sent can be a cache key. */
export function noteSent(call: Call): SentRequests {
  call.sent ??= { replies: new Map() };
  return call.sent;
}

/**
 * Caches a request that an AI SDK model sends during a tracked or asked call, after any middleware. That call does the
 * pacing and the counting, and stores the reply if it proves usable.
 */
export async function cacheSent(call: Call, callPath: string, wire: WireRequest, handler: Handler): Promise<void> {
  const sent = noteSent(call);
  // Middleware and clients also post elsewhere, such as for an access token, which must never be stored.
  if (!recognise(wire) && !namesModel(wire, call.request.model.modelId)) return wire.dispatch(handler);
  const caller = new Caller(handler);
  const path = pathWithin(callPath, identityOf(wire));
  const stored = await readEntry<StoredReply>(path, ({ base64 }) => typeof base64 === "string");
  // A call is free only if none of its requests left the process.
  sent.hasLeft ||= !stored;
  sent.replayed = sent.hasLeft ? undefined : stored;
  if (stored) return caller.end({ reply: fromStored(stored.reply) });
  const ended = await exchange(wire, caller.signal, (reply) => caller.pass(reply));
  if (ended.reply?.status === 200 && ended.error === undefined) sent.replies.set(path, toStored(ended.reply));
  caller.end(ended);
}

/** Bedrock has the model's id in the path, the AI Gateway in a header, and others in the body. */
function namesModel({ url, headers, body }: WireRequest, modelId: string | undefined): boolean {
  if (!modelId) return false;
  return (
    url.pathname.includes(`/${encodeURIComponent(modelId)}/`) ||
    Object.values(headers).includes(modelId) ||
    body.includes(`"model":${JSON.stringify(modelId)}`)
  );
}
