import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Step } from "../../execution/step.ts";
import { decode } from "../../values/decode.ts";
import { encode, type Findings } from "../../values/encode.ts";
import { canonicalText, contentHash } from "../../values/hash.ts";
import { processWide } from "../../values/process-wide.ts";
import { replaceFile } from "../../values/replace-file.ts";
import type { ModelIdentity } from "../model.ts";
import { usageOf } from "./bill.ts";
import type { Answered, Middleware } from "./call.ts";
import { modelKey } from "./model-key.ts";

/** How often each step has made each request. */
const requestCounts = processWide("request-counts", () => new WeakMap<Step, Map<string, number>>());

/** Answers from the cache, at no cost and with the original's tokens and latency, or else stores the answer. */
export const cache: Middleware = async ({ request, step }, next) => {
  const rule = request.cache;
  if (rule?.path === undefined) return next();
  type Reply = Parameters<typeof request.bill>[0];
  const isUsable = (reply: Reply): boolean => rule.isUsable?.(reply) ?? true;
  const replayedBefore = step.clock.replayedMs;
  const stored = await readEntry(rule.path, isUsable);
  if (stored) {
    step.addUsage({ ...usageOf(stored.bill, 0), cachedCalls: 1 });
    // Calls made side by side overlap here as they did then.
    step.clock.replayedMs = Math.max(step.clock.replayedMs, replayedBefore + stored.latencyMs);
    return stored;
  }
  const result = await next();
  if (result.fault || !isUsable(result.reply)) return result;
  const entry = { ...result, reply: rule.storable?.(result.reply) ?? result.reply };
  replaceFile(rule.path, (draft) => writeFileSync(draft, JSON.stringify(encode(entry))));
  return result;
};

/**
 * Where the answer to this request is cached. `request` is all that the answer depends on, besides the model.
 * Undefined when the cache is off, or the request holds something that a key can't tell apart.
 */
export function cachePath(step: Step, model: ModelIdentity, request: unknown): string | undefined {
  const { session, name, trial } = step.options;
  const { cacheDir } = session.options;
  if (cacheDir === undefined) return undefined;
  const findings: Findings = {};
  // A function may depend on what its key can't see, so it is also known by the evaluator that calls it.
  const caller = typeof model === "function" ? name : null;
  const text = canonicalText(encode([modelKey(model), caller, trial?.repeat ?? 0, request], findings));
  if (findings.opaque) return undefined;
  const hash = contentHash(text);
  // A step that asks the same thing three times, to take a vote, wants three answers.
  const counts = requestCounts.get(step) ?? new Map<string, number>();
  const nth = counts.get(hash) ?? 0;
  requestCounts.set(step, counts.set(hash, nth + 1));
  return join(cacheDir, hash.slice(0, 2), `${hash.slice(2)}-${nth}.json`);
}

/** An entry that is missing, damaged or unusable is a miss. */
async function readEntry<T>(path: string, isUsable: (reply: T) => boolean): Promise<Answered<T> | undefined> {
  try {
    const entry = decode(JSON.parse(await readFile(path, "utf8"))) as Answered<T>;
    return "reply" in entry && isUsable(entry.reply) ? entry : undefined;
  } catch {
    return undefined;
  }
}
