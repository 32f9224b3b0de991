import { noUsage } from "../evaluation/usage.ts";
import type { Verdict } from "../evaluation/verdict.ts";
import { untilAborted } from "../execution/abort.ts";
import type { Session } from "../execution/session.ts";
import type { Step } from "../execution/step.ts";
import { encode, type Findings } from "../values/encode.ts";
import { canonicalText, contentHash } from "../values/hash.ts";
import { isPlainObject, type Json, type JsonObject } from "../values/json.ts";
import { processWide } from "../values/process-wide.ts";
import { type ModelIdentity, modelName } from "./model.ts";

interface VerdictRequest {
  readonly model: ModelIdentity;
  /** All that the model is sent. */
  readonly question: { readonly schema: JsonObject };
  /** Whether today's judge can read a stored reply. */
  isUsable(reply: Json): boolean;
  ask(): Promise<Verdict>;
}

/** By key, given or awaited. A request that failed gives none. */
type Verdicts = Map<string, Verdict | Promise<Verdict | undefined>>;

const { sessions, requestCounts } = processWide("verdicts", () => ({
  sessions: new WeakMap<Session, WeakMap<ModelIdentity, Verdicts>>(),
  /** How often each step has made each request. */
  requestCounts: new WeakMap<Step, Map<string, number>>(),
}));

/**
 * Gives one verdict for the same judge, request and repeat: another run's, another trial's, or else a new one.
 * Outside an evaluator of a run, it only asks.
 */
export async function askOncePerVerdict(step: Step, request: VerdictRequest): Promise<Json> {
  const { model, question, isUsable } = request;
  const { role, name: evaluator, trial, session } = step.options;
  const verdicts = role === "evaluator" ? trial?.verdicts : undefined;
  const key = verdicts && keyOf(step, request);
  if (!verdicts || !key) return (await request.ask()).reply;

  // Nothing says whether a function without a model id is the one that another run asked.
  const isNamed = Boolean(model.modelId);
  const known = session.options.fresh ? undefined : verdicts.known;
  if (known && !isNamed) step.addUsage({ ...noUsage(), withoutModelId: [modelName(model)] });
  const matches = known?.filter((verdict) => verdict.key === key && isUsable(verdict.reply)) ?? [];
  const stored = matches.find((verdict) => verdict.evaluator === evaluator) ?? matches[0];
  if (stored) countReuse(step, stored);
  const { reply, served } = stored ?? (await askOnceInSession(step, key, request));

  if (isNamed && !verdicts.used.some((verdict) => verdict.key === key && verdict.evaluator === evaluator)) {
    const quotes = hasFreeText(question.schema) || undefined;
    verdicts.used.push({ evaluator, key, model: modelName(model), served, reply, quotes, reused: stored && true });
  }
  return reply;
}

/** Undefined when the request holds something that a hash can't tell apart. */
function keyOf(step: Step, { model, question }: VerdictRequest): string | undefined {
  const findings: Findings = {};
  const text = canonicalText(encode([modelName(model), step.options.trial?.repeat, question], findings));
  if (findings.opaque) return undefined;
  // A step that asks the same thing three times, to take a vote, wants three answers.
  const counts = requestCounts.get(step) ?? new Map<string, number>();
  const nth = counts.get(text) ?? 0;
  requestCounts.set(step, counts.set(text, nth + 1));
  return contentHash(`${nth} ${text}`).slice(0, 24);
}

async function askOnceInSession(step: Step, key: string, { model, ask }: VerdictRequest): Promise<Verdict> {
  const { session } = step.options;
  const models = sessions.get(session) ?? new WeakMap();
  const asked: Verdicts = models.get(model) ?? new Map();
  sessions.set(session, models.set(model, asked));
  // A request ends with the step that made it, so another step's failure is no reason for this one to fail.
  for (let earlier = asked.get(key); earlier; earlier = asked.get(key)) {
    const verdict = await step.clock.pauseFor(untilAborted(step.signal, Promise.resolve(earlier)));
    if (!verdict) continue;
    countReuse(step, verdict);
    return verdict;
  }
  const asking = askOnceAmongProcesses(step, key, ask);
  // The verdict takes its promise's place, since a promise keeps its async context, and so its whole trial, in memory.
  const keep = (verdict: Verdict): Verdict => {
    asked.set(key, verdict);
    return verdict;
  };
  asked.set(
    key,
    asking.then(keep, () => void asked.delete(key)),
  );
  return asking;
}

async function askOnceAmongProcesses(step: Step, key: string, ask: VerdictRequest["ask"]): Promise<Verdict> {
  const { session, name, timeoutMs } = step.options;
  const shared = session.options.sharedVerdicts;
  if (!shared) return ask();
  // Two evaluators' models may differ under one name.
  const request = `${name} ${key}`;
  const earlier = await step.clock.pauseFor(shared.claim(request, step.signal, timeoutMs));
  if (earlier) {
    countReuse(step, earlier);
    return earlier;
  }
  let verdict: Verdict | undefined;
  try {
    verdict = await ask();
    return verdict;
  } finally {
    shared.settle(request, verdict);
  }
}

function countReuse(step: Step, { served }: Verdict): void {
  step.addUsage({ ...noUsage(), reusedVerdicts: 1, ...(served && { models: [served] }) });
}

/** Whether a reply of this JSON Schema may hold text other than its rationales and named choices. */
function hasFreeText(schema: Json | undefined): boolean {
  if (!isPlainObject(schema)) return true;
  if (schema.type === "array") return hasFreeText(schema.items as Json);
  if (schema.type === "object")
    return Object.entries(schema.properties ?? {}).some(([name, part]) => name !== "rationale" && hasFreeText(part));
  return !schema.enum && !["number", "integer", "boolean"].includes(String(schema.type));
}
