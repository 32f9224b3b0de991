import { describeError, type ErrorRecord } from "../evaluation/errors.ts";
import type { Cleanup } from "../evaluation/trial.ts";

/** A short time-out for trials shouldn't cut off the closing of a browser. */
const MIN_WAIT_MS = 10_000;

/** What `defer` collects. */
export class Cleanups {
  readonly #stack: Cleanup[] = [];
  readonly #waitMs: number;

  constructor(timeoutMs: number) {
    this.#waitMs = Math.max(timeoutMs, MIN_WAIT_MS);
  }

  add(cleanup: Cleanup): void {
    if (typeof cleanup !== "function") throw new TypeError("defer() takes a function: defer(() => browser.close())");
    this.#stack.push(cleanup);
  }

  /** Runs them all, last first, and gives the first failure. */
  async run(): Promise<ErrorRecord | undefined> {
    let failure: ErrorRecord | undefined;
    for (let cleanup = this.#stack.pop(); cleanup; cleanup = this.#stack.pop()) {
      let timer: NodeJS.Timeout | undefined;
      const limit = new Promise((_, reject) => {
        timer = setTimeout(reject, this.#waitMs, new Error(`it had not ended after ${this.#waitMs} ms`));
      });
      try {
        await Promise.race([cleanup(), limit]);
      } catch (thrown) {
        const error = describeError(thrown);
        failure ??= { ...error, code: "cleanup-failed", message: `a clean-up failed: ${error.message}` };
      }
      clearTimeout(timer);
    }
    return failure;
  }
}
