import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { asCached, noUsage, type Usage } from "../../evaluation/usage.ts";
import type { Step } from "../../execution/step.ts";
import { decode } from "../../values/decode.ts";
import { encode, type Findings } from "../../values/encode.ts";
import { canonicalText, contentHash, fingerprint } from "../../values/hash.ts";
import { processWide } from "../../values/process-wide.ts";
import { replaceFile } from "../../values/replace-file.ts";
import { holdsSecret } from "../../values/secrets/redactor.ts";
import { type ModelIdentity, modelName } from "../model.ts";
import { addBilledUsage, pricedUsage } from "./bill.ts";
import type { Answered, Call, Middleware } from "./call.ts";
import { serverOf } from "./server-of.ts";

interface CacheEntry<T> extends Answered<T> {
  /** What a plain function recorded, since its own bill is unknown. */
  readonly usage?: Usage | undefined;
}

/** How often each step has made each request. */
const requestCounts = processWide("request-counts", () => new WeakMap<Step, Map<string, number>>());

/**
 * Answers from the cache, at no cost and with the original's tokens and latency, or else stores the answer. A model
 * that sends a request is cached by that request, in `capture/cache-sent.ts`, since middleware may have changed it.
 */
export const cache: Middleware = async (call, next) => {
  const { request, step } = call;
  const { model, cache: rule } = request;
  if (step.options.session.options.cacheDir === undefined) return next();
  if (!model.modelId && typeof model === "function") {
    const result = await next();
    if (!call.hasInnerCalls) step.addUsage({ ...noUsage(), withoutModelId: [modelName(model)] });
    return result;
  }
  if (rule?.path === undefined) return next();
  type Reply = Parameters<typeof request.bill>[0];
  const isUsable = (reply: Reply): boolean => rule.isUsable?.(reply) ?? true;
  const replayedBefore = step.clock.replayedMs;
  const path = ownPath(call, rule.path);
  const stored = await readEntry(path, isUsable);
  if (stored) {
    countReplay(call, stored, replayedBefore);
    return stored;
  }
  const result = await next();
  if (call.sent?.replayed) countReplay(call, call.sent.replayed, replayedBefore);
  if (result.fault || !isUsable(result.reply)) return result;
  const entry = { ...result, reply: rule.storable?.(result.reply) ?? result.reply, usage: call.recordedInside };
  // A reply with a credential is asked for again, since a redacted one can't stand for it.
  if (holdsSecret(encode([entry.reply, rule.joined?.(result.reply)]))) return result;
  for (const [sentPath, reply] of call.sent?.replies ?? []) writeEntry(sentPath, { ...result, reply });
  if (!call.sent && !call.hasInnerCalls) writeEntry(path, entry);
  return result;
};

/** Middleware around a model that sends nothing can't be seen, so evaluators and variants don't share its entries. */
function ownPath({ request, step }: Call, path: string): string {
  if (request.onWire || typeof request.model === "function") return path;
  const { role, name, trial } = step.options;
  return pathWithin(path, [name, role === "subject" ? trial?.scope?.options.variant : null]);
}

function countReplay(call: Call, { bill, latencyMs, usage }: CacheEntry<unknown>, replayedBefore: number): void {
  const { request, step } = call;
  addBilledUsage(call, bill, asCached(usage ?? pricedUsage(call, bill)));
  // The application's client may have made a span for this call, which is matched with this entry.
  if (request.onWire) step.timeline.begin(modelName(request.model), "model")();
  // Calls made side by side overlap here as they did then.
  step.clock.replayedMs = Math.max(step.clock.replayedMs, replayedBefore + latencyMs);
}

/**
 * Where the answer to this request is cached. `request` is all that the answer depends on, besides the model.
 * Undefined when the cache is off, or the request holds something that a key can't tell apart.
 */
export function cachePath(step: Step, model: ModelIdentity, request: unknown): string | undefined {
  const { session, trial } = step.options;
  const { cacheDir } = session.options;
  if (cacheDir === undefined) return undefined;
  const findings: Findings = {};
  const text = canonicalText(encode([serverOf(model).name, trial?.repeat ?? 0, request], findings));
  if (findings.opaque) return undefined;
  const hash = contentHash(text);
  // A step that asks the same thing three times, to take a vote, wants three answers.
  const counts = requestCounts.get(step) ?? new Map<string, number>();
  const nth = counts.get(hash) ?? 0;
  requestCounts.set(step, counts.set(hash, nth + 1));
  return join(cacheDir, hash.slice(0, 2), `${hash.slice(2)}-${nth}.json`);
}

/** The path for an answer that depends on `more` as well. */
export function pathWithin(path: string, more: unknown): string {
  return path.replace(/\.json$/, `-${fingerprint(more)}.json`);
}

/** An entry that is missing, damaged or unusable is a miss. */
export async function readEntry<T>(path: string, isUsable: (reply: T) => boolean): Promise<CacheEntry<T> | undefined> {
  try {
    const entry = decode(JSON.parse(await readFile(path, "utf8"))) as CacheEntry<T>;
    return "reply" in entry && isUsable(entry.reply) ? entry : undefined;
  } catch {
    return undefined;
  }
}

function writeEntry(path: string, entry: CacheEntry<unknown>): void {
  replaceFile(path, (draft) => writeFileSync(draft, JSON.stringify(encode(entry))));
}
