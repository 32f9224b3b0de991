import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { processWide } from "../values/process-wide.ts";
import type { Session } from "./session.ts";
import type { Step } from "./step.ts";

/** What some running code belongs to. A run's `setup` has a session and no step. */
interface Context {
  readonly session: Session;
  readonly step?: Step;
}

const storage = processWide("context", () => new AsyncLocalStorage<Context>());

/** The step that the running code belongs to, even if it has ended. */
export function currentStep(): Step | undefined {
  return storage.getStore()?.step;
}

/** The session that the running code belongs to. */
export function currentSession(): Session | undefined {
  return storage.getStore()?.session;
}

/** Runs `work`, and all that it starts, as part of this session or step. */
export function inContext<T>(context: Context, work: () => T): T {
  // A resource of its own keeps a store that the user's code enters with `enterWith` from reaching the next step.
  return new AsyncResource("plumbline").runInAsyncScope(() => storage.run(context, work));
}
