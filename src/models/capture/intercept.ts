// Decides what becomes of each request that `fetch` is about to send.
import { currentStep } from "../../execution/context.ts";
import type { RunScope } from "../../execution/run-scope.ts";
import type { Session } from "../../execution/session.ts";
import { processWide } from "../../values/process-wide.ts";
import { rememberKeysIn } from "../../values/secrets/redactor.ts";
import { type Call, enclosingCall } from "../calls/call.ts";
import { scopeOfCall } from "../calls/owner.ts";
import { cacheSent } from "./cache-sent.ts";
import { type Dispatch, type DispatchOptions, type Handler, headerRecord, type WireRequest } from "./http.ts";
import { mayBeModelPath, recognise } from "./recognise.ts";
import { captureCall } from "./wire-call.ts";

export const interception = processWide("interception", () => ({
  /** A session is in it once for each of its runs under way. */
  sessions: [] as Session[],
  /** True while a request that has been looked at is handed to its dispatcher, which may wrap another. */
  isForwarding: false,
}));

export function intercept(dispatch: Dispatch, options: DispatchOptions, handler: Handler): boolean {
  // undici 8 has handlers of another form.
  const isReadable =
    options.method === "POST" && options.origin && typeof handler.onHeaders === "function" && hasBytes(options);
  if (!isReadable || interception.isForwarding || interception.sessions.length === 0) return dispatch(options, handler);
  if (!mayBeModelPath(options.path.replace(/\?.*/s, "")) && !enclosingSdkCall()) return dispatch(options, handler);
  const [take, headers] = [takerOf(), headerRecord(options.headers)];
  rememberKeysIn(headers);
  // An upload may be too large, or too slow, to read before it is sent.
  if (!take || !/json|^text\/plain/i.test(headers["content-type"] ?? "json")) return dispatch(options, handler);
  readRequest(dispatch, options, headers)
    .then((wire) => take(wire, handler))
    .catch((error) => handler.onError(error));
  return true;
}

function hasBytes({ body }: DispatchOptions): boolean {
  return typeof body === "string" || body instanceof Uint8Array || Symbol.asyncIterator in Object(body);
}

type Taker = (wire: WireRequest, handler: Handler) => Promise<void> | void;

/** The call of an AI SDK model that the running code is part of. That call counts what it sends. */
export function enclosingSdkCall(): Call | undefined {
  const call = enclosingCall();
  return typeof call?.request.model === "function" ? undefined : call;
}

/** Whether the running code's model calls are to be recognised. */
export function isCaptured(scope: RunScope | undefined): boolean {
  const session = scope?.session ?? currentStep()?.options.session;
  return session !== undefined && interception.sessions.includes(session) && (scope?.options.captures ?? true);
}

function takerOf(): Taker | undefined {
  const call = enclosingSdkCall();
  if (call) {
    const path = call.request.onWire ? undefined : call.request.cache?.path;
    return path === undefined ? undefined : (wire, handler) => cacheSent(call, path, wire, handler);
  }
  if (currentStep() && !isCaptured(scopeOfCall())) return undefined;
  return (wire, handler) => {
    const request = recognise(wire);
    const scope = request && scopeOfCall(request.body);
    return request && isCaptured(scope) ? captureCall(wire, request, handler, scope) : wire.dispatch(handler);
  };
}

async function readRequest(
  dispatch: Dispatch,
  options: DispatchOptions,
  headers: WireRequest["headers"],
): Promise<WireRequest> {
  const given = options.body;
  const chunks: Uint8Array[] = [];
  if (typeof given === "string" || given instanceof Uint8Array) chunks.push(Buffer.from(given));
  else for await (const chunk of given as AsyncIterable<Uint8Array | string>) chunks.push(Buffer.from(chunk));
  const body = Buffer.concat(chunks);
  return {
    url: new URL(new URL(options.origin ?? "").origin + options.path),
    headers,
    body,
    dispatch(handler) {
      interception.isForwarding = true;
      try {
        dispatch({ ...options, body: typeof given === "string" ? given : body }, handler);
      } finally {
        interception.isForwarding = false;
      }
    },
  };
}
