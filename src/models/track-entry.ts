// `plumbline/track`, for production code in any runtime. It does nothing until a run has begun in its process.
import { type Recording, TRACKING, type Trackable, type Tracking, WRAPPED } from "./tracking.ts";

export type { Recording };

const tracking = (): Tracking | undefined => Reflect.get(globalThis, TRACKING);

/**
 * Wraps a model whose calls can't be seen on the wire. Inside a run they are paced, retried, counted and added to the
 * transcript; outside one it changes nothing.
 *
 * @example
 * export const model = track(bedrock("amazon.nova-lite-v1:0"));
 */
export function track<M extends Trackable>(model: M): M {
  if (Reflect.get(model, WRAPPED)) return model;
  const current = (): M => tracking()?.track(model) ?? model;
  return new Proxy(model, {
    apply: (_model, self, args) => Reflect.apply(current() as (request: never) => unknown, self, args),
    get(_model, key) {
      if (key === WRAPPED) return model;
      const value: unknown = Reflect.get(model, key);
      if (typeof value !== "function" || (key !== "doGenerate" && key !== "doStream")) return value;
      return (request: unknown) => {
        const target = current();
        return Reflect.apply(Reflect.get(target, key) as () => unknown, target, [request]);
      };
    },
  });
}

/**
 * Adds messages and usage from any SDK to the current trial. Outside a run it does nothing.
 *
 * @example
 * record({ messages, usage: reply.usage, model: reply.model });
 */
export function record(recording: Recording): void {
  tracking()?.record(recording);
}
