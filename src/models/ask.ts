import { isDeepStrictEqual } from "node:util";
import { PlumblineError } from "../evaluation/errors.ts";
import type { Verdict } from "../evaluation/verdict.ts";
import type { Step } from "../execution/step.ts";
import type { FileRef } from "../values/file-ref.ts";
import type { Json, JsonObject } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { cachePath } from "./calls/cache.ts";
import type { CacheRule } from "./calls/call.ts";
import { callOrStop, withinStep } from "./calls/call-model.ts";
import { errorOfThrown } from "./calls/provider-error.ts";
import { billOf, finishReasonOf, type Reply, textOf, unknownBill, unlessFailed } from "./calls/reply.ts";
import { ModelCallError } from "./calls/retry.ts";
import { formatFor } from "./calls/strict-schema.ts";
import { untracked } from "./calls/untracked.ts";
import type { Bill } from "./cost/bill.ts";
import { CutPromptError, isUsualContextSize, wasCut } from "./cut-prompt.ts";
import { type LanguageModel, type Model, type ModelFunction, modelName } from "./model.ts";
import { type Parsed, type ReplyProblem, readReply } from "./read-reply.ts";
import type { Sampling } from "./sampling.ts";
import { askOncePerVerdict } from "./verdicts.ts";

export type { Parsed };

export interface Question extends Sampling {
  system: string;
  prompt: string;
  schema: JsonObject;
  files?: readonly FileRef[];
}

/** A model's reply could not be used, twice over. */
class ReplyError extends PlumblineError {
  override readonly name = "ReplyError";
  /** The text of the last reply. */
  readonly reply: string;
  /** Whether the reply ran out of tokens. */
  readonly cutOff: boolean;

  constructor(model: string, reply: string, { problem, cutOff = false }: ReplyProblem) {
    const advice = cutOff ? ' Raise "maxOutputTokens", or the server\'s own limit.' : "";
    super(`${model} was asked twice, and its reply can't be used: ${problem.replace(/\.$/, "")}.${advice}`, {
      code: "unusable-reply",
      data: { model, cutOff },
    });
    this.reply = reply;
    this.cutOff = cutOff;
  }
}

interface Said {
  readonly text: string;
  readonly finishReason?: string | undefined;
  readonly bill: Bill;
}

const UNFINISHED: Readonly<Record<string, ReplyProblem>> = {
  length: { problem: "it was cut off at the token limit", cutOff: true },
  "content-filter": { problem: "the model or the provider's filter declined to answer" },
  interrupted: { problem: "it was interrupted" },
  rejected: { problem: "the provider found that it doesn't follow the schema" },
};

/** Exactly what the model reads. The schema is in the text as well, since some providers drop it from the request. */
export function renderQuestion({ system, prompt, schema }: Question): { system: string; prompt: string } {
  const format = `Reply with one JSON object that follows this JSON Schema, and nothing else:\n${JSON.stringify(schema)}`;
  return { system: system ? `${system}\n\n${format}` : format, prompt };
}

/**
 * Asks for JSON: paced, retried, counted and cached, and in an evaluator only once for each verdict.
 * `read` validates each JSON object found in the reply.
 * An empty, cut-off, declined, unreadable or self-contradicting reply is asked for again once, and then
 * throws a `ReplyError` whose `reply` is the text. Works outside a run too. A prompt that is too long, or that
 * the server cut, throws an error named "ContextOverflowError".
 */
export async function ask<T>(
  model: Model,
  question: Question,
  read: (json: unknown) => Parsed<T>,
  options: {
    /** Whether two readable answers in one reply agree. Default: deep equality. */
    same?: (a: T, b: T) => boolean;
  } = {},
): Promise<T> {
  const target = untracked(model);
  const request = { ...question, ...renderQuestion(question) };
  const { same = isDeepStrictEqual } = options;
  const valueIn = (reply: Json): T => (read(reply) as { value: T }).value;
  const readJson = (json: unknown): Parsed<Json> => {
    const reading = read(json);
    return "problem" in reading ? reading : { value: json as Json };
  };
  const check = (said: Said) =>
    UNFINISHED[said.finishReason ?? ""] ??
    readReply(said.text, readJson, (a, b) => same(valueIn(a), valueIn(b)), question.prompt);
  const reply = await withinStep((step) =>
    askOncePerVerdict(step, {
      model: target,
      question: request,
      isUsable: (stored) => "value" in read(stored),
      ask: () => askUntilUsable(step, target, request, check),
    }),
  );
  return valueIn(reply);
}

async function askUntilUsable(
  step: Step,
  target: Model,
  request: Question,
  check: (said: Said) => { value: Json } | ReplyProblem,
): Promise<Verdict> {
  const text = `${request.system}\n${request.prompt}`;
  // A plain function says which model served it only by the calls that it makes.
  const verdictOf = (reply: Json, { bill }: Said): Verdict => ({ reply, served: bill.served ?? onlyModelOf(step) });
  const mayBeCut = ({ bill }: Said) => wasCut(text, bill.tokens.input) || isUsualContextSize(bill.tokens.input);

  const path = step.options.session.options.fresh ? undefined : cachePath(step, target, ["ask", request]);
  const cache = { path, isUsable: (said: Said) => "value" in check(said) && !mayBeCut(said) };
  const refuseIfCut = (said: Said, shorter?: Said): Said => {
    const { input } = said.bill.tokens;
    // A longer prompt that comes to no more tokens has met the end of the context.
    const stuck =
      shorter !== undefined && mayBeCut(shorter) && input !== null && input <= Number(shorter.bill.tokens.input);
    if (stuck || wasCut(text, input)) throw new CutPromptError(modelName(target), text.length, Number(input));
    return said;
  };
  const first = refuseIfCut(await askOnce(step, target, request, cache));
  let reading = check(first);
  if ("value" in reading && !mayBeCut(first)) return verdictOf(reading.value, first);
  // At temperature 0 the same words would bring the same reply.
  const problem = "problem" in reading ? `An earlier reply to this could not be used: ${reading.problem}. ` : "";
  const system = `${request.system}\n\n${problem}Reply with the JSON object alone.`;
  const second = refuseIfCut(await askOnce(step, target, { ...request, system }, cache), first);
  reading = check(second);
  if ("problem" in reading) throw new ReplyError(modelName(target), second.text, reading);
  return verdictOf(reading.value, second);
}

function onlyModelOf({ usage }: Step): string | undefined {
  return usage?.models?.length === 1 ? usage.models[0] : undefined;
}

/** For each model and schema, whether the provider takes that schema in a request. Absent until it has answered. */
const schemaSupport = new WeakMap<Model, Map<string, boolean>>();

async function askOnce(step: Step, model: Model, request: Question, cache: CacheRule<Said>): Promise<Said> {
  const support = schemaSupport.get(model) ?? new Map<string, boolean>();
  schemaSupport.set(model, support);
  const schema = JSON.stringify(request.schema);
  let withSchema = false;
  const call = (mayUseSchema: boolean) =>
    callOrStop<Said>(step, {
      model,
      cache,
      bill: (said) => said.bill,
      async send(signal) {
        if (typeof model === "function") return askFunction(model, request, signal);
        // Decided only now, since another call may have found out while this one was queued.
        withSchema = mayUseSchema && support.get(schema) !== false;
        const said = await askSdkModel(model, request, withSchema, signal);
        if (!support.has(schema)) support.set(schema, withSchema);
        return said;
      },
    });
  try {
    return await call(true);
  } catch (error) {
    if (!(error instanceof ModelCallError)) throw error;
    const { rejectedReply, codes } = errorOfThrown(error.cause);
    if (rejectedReply !== undefined) return { text: rejectedReply, finishReason: "rejected", bill: unknownBill() };
    // Providers have no common code for a schema that they can't take, so a bad request is tried without it.
    const { kind, status } = error.fault;
    const isBadRequest = kind === "other" && (status === 400 || status === 422) && !codes.includes("content_filter");
    if (withSchema && isBadRequest && support.get(schema) !== true) return call(false);
    throw error;
  }
}

async function askFunction(model: ModelFunction, request: Question, signal: AbortSignal): Promise<Said> {
  // SDKs give null for the text of a reply that declines.
  const text: unknown = (await model({ ...request, signal })) ?? "";
  if (typeof text !== "string")
    throw new PlumblineError(
      `The function "${modelName(model)}" must return the reply's text, and returned ${preview(text)}.`,
      { code: "unusable-reply" },
    );
  return { text, bill: unknownBill() };
}

async function askSdkModel(
  model: LanguageModel,
  request: Question,
  withSchema: boolean,
  abortSignal: AbortSignal,
): Promise<Said> {
  const { system, prompt, schema, files = [], ...sampling } = request;
  const attachments = files.map((file) => ({
    type: "file",
    mediaType: file.mediaType,
    data: model.specificationVersion === "v4" ? { type: "data", data: file.bytes() } : file.bytes(),
  }));
  const options = {
    ...sampling,
    ...(withSchema && formatFor(model.provider, schema, sampling.providerOptions)),
    prompt: [
      { role: "system", content: system },
      { role: "user", content: [{ type: "text", text: prompt }, ...attachments] },
    ],
  };
  const reply = unlessFailed((await model.doGenerate({ ...options, abortSignal } as never)) as Reply);
  return { text: textOf(reply), finishReason: finishReasonOf(reply), bill: billOf(reply) };
}
