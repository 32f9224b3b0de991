import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type RunningStep, scopes } from "../../execution/step.ts";
import { decode } from "../../values/decode.ts";
import { encode, type Findings } from "../../values/encode.ts";
import { canonicalText, contentHash } from "../../values/hash.ts";
import { replaceFile } from "../../values/replace-file.ts";
import type { ModelIdentity } from "../model.ts";
import { type Answer, usageOf } from "./call.ts";
import { modelKey } from "./model-key.ts";

/** The place in the cache for the answer to one request. */
export class CacheEntry<T> {
  readonly #step: RunningStep;
  readonly #path: string;

  private constructor(step: RunningStep, path: string) {
    this.#step = step;
    this.#path = path;
  }

  /** Undefined when nothing is cached, or when the request holds something that a key can't tell apart. */
  static for<T>(step: RunningStep, model: ModelIdentity, request: unknown): CacheEntry<T> | undefined {
    const { cacheDir } = step.terms.session.options;
    if (cacheDir === undefined) return undefined;
    const findings: Findings = {};
    // A function may depend on what its key can't see, so it is also known by the evaluator that calls it.
    const caller = typeof model === "function" ? step.label.name : null;
    const text = canonicalText(encode([modelKey(model), caller, step.label.repeat, request], findings));
    if (findings.opaque) return undefined;
    // A step that asks the same thing three times, to take a vote, wants three answers.
    const hash = contentHash(text);
    step.requestCounts ??= new Map();
    const nth = step.requestCounts.get(hash) ?? 0;
    step.requestCounts.set(hash, nth + 1);
    return new CacheEntry(step, join(cacheDir, hash.slice(0, 2), `${hash.slice(2)}-${nth}.json`));
  }

  /** The kept result, counted as a cached call. An entry that is damaged, or that `accept` rejects, is a miss. */
  async read(accept: (result: T) => boolean = () => true): Promise<{ result: T } | undefined> {
    const { clock } = this.#step;
    const before = clock.replayedMs;
    try {
      const { result, bill, latencyMs } = decode(JSON.parse(await readFile(this.#path, "utf8"))) as Answer<T>;
      if (!accept(result)) return undefined;
      this.#step.addUsage({ ...usageOf(bill, 0), cachedCalls: 1 });
      // Calls made side by side overlap here as they did then.
      clock.replayedMs = Math.max(clock.replayedMs, before + latencyMs);
      const enclosing = scopes.getStore()?.call;
      if (enclosing) enclosing.delegated = true;
      return { result };
    } catch {
      return undefined;
    }
  }

  write(answer: Answer<T>): void {
    replaceFile(this.#path, (draft) => writeFileSync(draft, JSON.stringify(encode(answer))));
  }
}
