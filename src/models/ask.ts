import { isDeepStrictEqual } from "node:util";
import { PlumblineError } from "../evaluation/errors.ts";
import type { FileRef } from "../values/file-ref.ts";
import type { JsonObject } from "../values/json.ts";
import { preview } from "../values/text.ts";
import { cachePath } from "./calls/cache.ts";
import type { Bill, CallRequest } from "./calls/call.ts";
import { callOrStop, withinStep } from "./calls/call-model.ts";
import { billOf, finishReasonOf, type Reply, textOf, unknownBill } from "./calls/reply.ts";
import { optionsForSchema } from "./calls/strict-schema.ts";
import { untracked } from "./calls/untracked.ts";
import { type LanguageModel, type Model, type ModelFunction, modelName } from "./model.ts";
import { type Parsed, type ReplyProblem, readReply } from "./read-reply.ts";
import type { Sampling } from "./sampling.ts";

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
    super(`${model} was asked twice, and its reply can't be used: ${problem.replace(/\.$/, "")}.${advice}`);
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
  "content-filter": { problem: "the model or the provider's filter refused to answer" },
  interrupted: { problem: "it was interrupted" },
  error: { problem: "the provider ended it with an error" },
};

/** Exactly what the model reads. The schema is in the text as well, since some providers drop it from the request. */
export function renderQuestion({ system, prompt, schema }: Question): { system: string; prompt: string } {
  const format = `Reply with one JSON object that follows this JSON Schema, and nothing else:\n${JSON.stringify(schema)}`;
  return { system: system ? `${system}\n\n${format}` : format, prompt };
}

/**
 * Asks for JSON: paced, retried, counted and cached. `read` validates each JSON object found in the reply.
 * An empty, cut-off, refused, unreadable or self-contradicting reply is asked for again once, and then
 * throws a `ReplyError` whose `reply` is the text. Works outside a run too. A context overflow throws an
 * error named "ContextOverflowError".
 */
export function ask<T>(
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
  const check = ({ text, finishReason = "" }: Said) =>
    UNFINISHED[finishReason] ?? readReply(text, read, options.same ?? isDeepStrictEqual, question.prompt);

  return withinStep(async (step) => {
    const path = cachePath(step, target, ["ask", request]);
    const cache = { path, isUsable: (said: Said) => "value" in check(said) };
    const call = (asked: Question) =>
      callOrStop<Said>(step, { model: target, send: sender(target, asked), bill: (said) => said.bill, cache });
    let said = await call(request);
    let reading = check(said);
    if ("problem" in reading) {
      // At temperature 0 the same words would bring the same reply.
      const note = `An earlier reply to this could not be used: ${reading.problem}. Reply with the JSON object alone.`;
      said = await call({ ...request, system: `${request.system}\n\n${note}` });
      reading = check(said);
    }
    if ("problem" in reading) throw new ReplyError(modelName(target), said.text, reading);
    return reading.value;
  });
}

function sender(model: Model, request: Question): CallRequest<Said>["send"] {
  return (signal) =>
    typeof model === "function" ? askFunction(model, request, signal) : askSdkModel(model, request, signal);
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

async function askSdkModel(model: LanguageModel, request: Question, abortSignal: AbortSignal): Promise<Said> {
  const { system, prompt, schema, files = [], ...sampling } = request;
  const attachments = files.map((file) => ({
    type: "file",
    mediaType: file.mediaType,
    data: model.specificationVersion === "v4" ? { type: "data", data: file.bytes() } : file.bytes(),
  }));
  const options = {
    ...sampling,
    providerOptions: optionsForSchema(schema, sampling.providerOptions),
    prompt: [
      { role: "system", content: system },
      { role: "user", content: [{ type: "text", text: prompt }, ...attachments] },
    ],
    responseFormat: { type: "json", schema },
  };
  const reply = (await model.doGenerate({ ...options, abortSignal } as never)) as Reply;
  return { text: textOf(reply), finishReason: finishReasonOf(reply), bill: billOf(reply) };
}
