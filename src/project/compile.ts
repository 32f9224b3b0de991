import { readFileSync } from "node:fs";
import type { ModuleRunnerOutput } from "@oxc-node/core";
import { isAboutDecorators, keepsAccessorField, lowerDecorators } from "./decorators.ts";
import { oxc } from "./oxc.ts";
import { linePosition, syntaxError } from "./syntax-error.ts";

/** How a file is asked for. */
export type Verb = "import" | "require";

export interface Compiled extends Omit<ModuleRunnerOutput, "map"> {
  /** The source maps that lead from `code` back to the file, one for each compiler that it went through. */
  readonly maps: readonly string[];
}

const texts = new Map<string, string>();
const outputs = { import: new Map<string, Compiled>(), require: new Map<string, Compiled>() };

/** A file is read once, so the text that is fingerprinted is the text that runs, even if it is imported late. */
export function readSource(path: string): string {
  const text = texts.get(path) ?? new TextDecoder().decode(readFileSync(path));
  texts.set(path, text);
  return text;
}

/** A file as a function body in plain JavaScript, whose imports are calls: awaited ones, unless it is required. */
export function compile(path: string, verb: Verb): Compiled {
  const output = outputs[verb].get(path) ?? transform(path, verb);
  outputs[verb].set(path, output);
  return output;
}

function transform(path: string, verb: Verb): Compiled {
  const source = readSource(path);
  const sync = verb === "require";
  try {
    const output = transformLeniently(path, source, sync);
    if (!keepsAccessorField(output.code)) return withMaps(output);
  } catch (error) {
    if (!isAboutDecorators(error)) throw diagnosed(error, path);
  }
  const lowered = lowerDecorators(path, source);
  return withMaps(transformLeniently(path, lowered.code, sync), lowered.map);
}

function withMaps({ map, ...output }: ModuleRunnerOutput, earlierMap?: string): Compiled {
  return { ...output, maps: [map, earlierMap].filter((text) => text !== undefined) };
}

/** The compiler gives no fields, only a diagram: "x <cause>", then ",-[<file>:<line>:<column>]" above the lines. */
function diagnosed(error: unknown, path: string): SyntaxError {
  const message = (error as Error).message.replace(`Failed to transform ${path}: `, "");
  const [, cause = message, position = ""] = /^\s*[x×!] (.+)\n.*\[.*(:\d+:\d+)\]$/m.exec(message) ?? [];
  return syntaxError(cause, path, position);
}

/** The compiler holds a file to one module system, and has no option not to. Node and TypeScript let it mix the two. */
function transformLeniently(path: string, source: string, sync: boolean): ModuleRunnerOutput {
  try {
    return oxc.transformModuleRunner(path, source, sync);
  } catch (error) {
    const { message } = error as Error;
    const returnsEarly = message.includes("TS(1108)") && path.endsWith(".js");
    if (returnsEarly) return oxc.transformModuleRunner(path.replace(/js$/, "cjs"), source, sync);
    if (!/TS\(120[23]\)|`\.cts` file/.test(message)) throw error;
    return oxc.transformModuleRunner(path.replace(/\.cts$/, ".ts"), withPlainRequire(source), sync);
  }
}

/** `import x = require(…)` and `export = x`, as what they compile to. */
function withPlainRequire(source: string): string {
  return source
    .replace(/^([ \t]*(?:export )?)import(?= +[\w$]+ *= *require\()/gm, "$1const ")
    .replace(/^([ \t]*)export(?= *=)/gm, "$1module.exports");
}

export function readJson(path: string): unknown {
  const source = readSource(path);
  try {
    return JSON.parse(source);
  } catch (error) {
    const { message } = error as Error;
    const offset = /at position (\d+)/.exec(message)?.[1];
    throw syntaxError(message, path, offset && linePosition(source, Number(offset)));
  }
}
