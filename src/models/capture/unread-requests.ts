// Node announces requests that don't pass the hooked dispatcher, such as those of axios. Only their address shows.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { unknownUsage } from "../../evaluation/usage.ts";
import { currentStep } from "../../execution/context.ts";
import type { Step } from "../../execution/step.ts";
import { enclosingCall } from "../calls/call.ts";
import { addSeenUsage } from "../calls/recorded-usage.ts";
import { addMessages } from "../calls/transcript.ts";
import { at } from "../provider-response.ts";
import { noteSent } from "./cache-sent.ts";
import { hookGlobalDispatcher } from "./hook-fetch.ts";
import { enclosingSdkCall, interception, isCaptured } from "./intercept.ts";

/** Paths that are a model's whatever the body holds. The last are Bedrock's, and those of Ollama's own API. */
const MODEL_PATH =
  /(\/chat\/completions|\/v1\/(completions|responses|messages|embeddings)|\/v1beta\/interactions|:(stream)?generateContent|\/model\/[^/]+\/(converse|invoke)[\w-]*|:11434\/api\/(chat|generate))(\?|$)/i;

const senders = new WeakMap<object, { step: Step; path: string }>();

function onRequest(message: unknown): void {
  const step = currentStep();
  const request: object = Object(at(message, "request"));
  if (!step || at(request, "method") !== "POST" || interception.isForwarding) return;
  const call = enclosingSdkCall();
  if (call && !call.request.onWire) noteSent(call);
  const scope = step.options.trial?.scope;
  const path = `${at(request, "origin") ?? ""}${at(request, "path")}`;
  // Spans, or the function around it, tell more of this call than its address does.
  if (enclosingCall() || !isCaptured(scope) || scope?.options.isTraced || !MODEL_PATH.test(path)) return;
  senders.set(request, { step, path });
  hookGlobalDispatcher();
}

/** A model call that can't be read leaves its trial's usage and transcript unknown, unless it is recorded. */
function onResponse(message: unknown): void {
  const { step, path = "" } = senders.get(Object(at(message, "request"))) ?? {};
  if (step?.status !== "running" || at(message, "response.statusCode") !== 200) return;
  addSeenUsage(step, "a model that isn't reached through fetch", unknownUsage(1), { isUnread: true });
  if (!path.includes("/embeddings")) addMessages(step, undefined, "wire");
}

const LISTENERS = Object.entries({
  "undici:request:create": onRequest,
  "undici:request:headers": onResponse,
  "http.client.request.start": onRequest,
  "http.client.response.finish": onResponse,
});

/** Returns the function that stops. */
export function watchUnreadRequests(): () => void {
  for (const [channel, listener] of LISTENERS) subscribe(channel, listener);
  return () => {
    for (const [channel, listener] of LISTENERS) unsubscribe(channel, listener);
  };
}
