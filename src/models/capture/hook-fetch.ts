// Clients keep the `fetch` that they found, so requests are caught beneath it, at the dispatcher that sends them.
import type { Dispatch } from "./http.ts";
import { intercept } from "./intercept.ts";

interface Dispatcher {
  dispatch: Dispatch;
}

const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");
/** Under this key, a hooked dispatcher or `fetch` gives up the one that it wraps. */
const UNHOOKED = Symbol.for("plumbline.unhooked");

const unhooked = <T extends object>(value: T): T => (value as { [UNHOOKED]?: T })[UNHOOKED] ?? value;

/**
 * Wraps the global `fetch`, for the clients that bring a dispatcher of their own, as for a proxy. A client sees this
 * only if it is made afterwards, or looks `fetch` up for each request.
 */
export function hookFetch(): void {
  const { fetch } = globalThis;
  if (typeof fetch !== "function" || unhooked(fetch) !== fetch) return;
  globalThis.fetch = new Proxy(fetch, {
    get: (target, key) => (key === UNHOOKED ? target : Reflect.get(target, key)),
    apply(target, self, args: [unknown, { dispatcher?: Dispatcher }?]) {
      const [input, init] = args;
      // The application may have set another global dispatcher.
      if (globalThis.fetch !== unhooked(globalThis.fetch)) hookGlobalDispatcher();
      return Reflect.apply(
        target,
        self,
        init?.dispatcher ? [input, { ...init, dispatcher: hooked(init.dispatcher) }] : args,
      );
    },
  });
}

export function hookGlobalDispatcher(): void {
  // Reading this loads undici, which then makes the global dispatcher.
  void globalThis.Headers;
  const dispatcher: Dispatcher | undefined = Reflect.get(globalThis, GLOBAL_DISPATCHER);
  if (dispatcher) Reflect.set(globalThis, GLOBAL_DISPATCHER, hooked(dispatcher));
}

export function unhook(): void {
  const dispatcher: Dispatcher | undefined = Reflect.get(globalThis, GLOBAL_DISPATCHER);
  if (dispatcher) Reflect.set(globalThis, GLOBAL_DISPATCHER, unhooked(dispatcher));
  if (typeof globalThis.fetch === "function") globalThis.fetch = unhooked(globalThis.fetch);
}

function hooked(dispatcher: Dispatcher): Dispatcher {
  if (unhooked(dispatcher) !== dispatcher) return dispatcher;
  const dispatch: Dispatch = (options, handler) => intercept(dispatcher.dispatch.bind(dispatcher), options, handler);
  return new Proxy(dispatcher, {
    get(target, key) {
      if (key === UNHOOKED) return target;
      if (key === "dispatch") return dispatch;
      const value: unknown = Reflect.get(target, key);
      // Its other methods use private fields, which a proxy lacks.
      return typeof value === "function" && key !== "constructor" ? value.bind(target) : value;
    },
  });
}
