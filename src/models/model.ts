import type { Rule } from "../evaluation/check-options.ts";
import { RefusalError } from "../evaluation/errors.ts";
import type { FileRef } from "../values/file-ref.ts";
import { isPromiseLike, type JsonObject, typeName } from "../values/json.ts";
import { preview } from "../values/text.ts";
import type { Sampling } from "./sampling.ts";

/** What a plain function is asked. Sampling settings are present only when they were set. */
export interface ModelRequest extends Sampling {
  system: string;
  prompt: string;
  /** The JSON Schema that the reply must follow. */
  schema: JsonObject;
  signal: AbortSignal;
  files?: readonly FileRef[];
}

export type ModelFunction = (request: ModelRequest) => Promise<string> | string;

/** A language model from any AI SDK provider. */
export interface LanguageModel {
  readonly specificationVersion: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

export type Model = LanguageModel | ModelFunction;

/** An embedding model from any AI SDK provider, or a function that gives one vector for each text. */
export type Embedder =
  | { readonly provider: string; readonly modelId: string; doEmbed(options: never): PromiseLike<unknown> }
  | ((texts: readonly string[]) => Promise<readonly ArrayLike<number>[]>);

export const embedderRule: Rule = [
  'an AI SDK embedding model, such as openai.embedding("text-embedding-3-small"), or a function from texts to vectors',
  (model) => (typeof model === "function" ? !("languageModel" in model) : "doEmbed" in Object(model)),
];

/** Who answers a call. A plain function may carry either property, or neither. */
export type ModelIdentity = object & {
  readonly provider?: string | undefined;
  readonly modelId?: string | undefined;
  readonly name?: string;
};

const SPECIFICATIONS = ["v2", "v3", "v4"];

/** "openai.responses/gpt-5-mini". A function goes by its `provider` and `modelId` properties, else by its name. */
export function modelName({ provider, modelId, name }: ModelIdentity): string {
  return [provider, modelId || name || "function"].filter(Boolean).join("/");
}

/** Throws a RefusalError that says what `who` needs, unless `model` is a model. */
export function checkModel(model: unknown, who: string): asserts model is Model {
  const problem = problemWith(model);
  if (problem)
    throw new RefusalError(
      `${who} needs a model: an AI SDK language model, such as openai("gpt-5-mini"), or a function that returns the reply's text. ${problem}`,
      { code: "invalid-model" },
    );
}

function problemWith(model: unknown): string | undefined {
  if (typeof model === "function")
    return "languageModel" in model ? "It was given a provider: call it with a model id." : undefined;
  if (typeof model === "string" && /^[\w.-]+[/:][\w.:/@-]+$|^[a-z][a-z\d.-]{1,40}$/.test(model)) return hintFor(model);
  if (typeof model !== "object" || model === null) return `It was given ${preview(model)}.`;
  if (isPromiseLike(model)) return "It was given a promise: await it.";
  const { doGenerate, specificationVersion } = model as Partial<LanguageModel>;
  if ("doEmbed" in model) return "It was given an embedding model.";
  // A client holds its key, so only its type is shown.
  if (typeof doGenerate !== "function") return `It was given an object of type ${typeName(model)}.`;
  if (SPECIFICATIONS.includes(specificationVersion as string)) return undefined;
  return `This one follows provider specification ${specificationVersion}, and only ${SPECIFICATIONS.join(", ")} (AI SDK 5 to 7) are read.`;
}

/** The AI SDK takes "vendor/id" as a model of its gateway, and other tools take "vendor:id". */
function hintFor(name: string): string {
  const [, vendor, id = name] = /^([a-z]+)[/:](.+)$/.exec(name) ?? [];
  const fix = vendor
    ? `Write gateway("${vendor}/${id}"), with gateway from "ai", or pass "${id}" to that vendor's provider`
    : `Pass it to its provider, as in openai("${id}")`;
  return `It was given "${name}", which is only a name. ${fix}.`;
}
