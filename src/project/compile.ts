import { pathToFileURL } from "node:url";
import { compileWithTypeScript, hasNewerSyntax, isAboutDecorators, usesAccessorField } from "./decorators.ts";
import { isEsmToNode, needsCompiling, readText } from "./file-kinds.ts";
import { type ModuleSyntax, moduleSyntax } from "./module-syntax.ts";
import { oxc } from "./oxc.ts";
import { syntaxError } from "./syntax-error.ts";

/** A file as JavaScript. If it had to be compiled, `code` ends with its source map. */
export interface Compiled {
  readonly source: string;
  readonly code: string;
  readonly format: "module" | "commonjs";
  readonly syntax: ModuleSyntax;
}

type Output = Pick<Compiled, "code"> & { isEsm?: boolean };

const compiledFiles = new Map<string, Compiled>();

/** `source` is the file's text unless another hook has changed it. A file with `import` or `export` is an ES module. */
export function compile(path: string, source?: string): Compiled {
  const known = compiledFiles.get(path);
  if (known && (source === undefined || source === known.source)) return known;
  source ??= readText(path);
  const output: Output = needsCompiling(path) || hasNewerSyntax(source) ? transform(path, source) : { code: source };
  const syntax = moduleSyntax(output.code);
  const format = output.isEsm || syntax.isEsm || isEsmToNode(path) ? "module" : "commonjs";
  const compiled: Compiled = { source, code: output.code, format, syntax };
  compiledFiles.set(path, compiled);
  return compiled;
}

function transform(path: string, source: string): Output {
  try {
    const output = compileWithOxc(path, withPlainRequire(source), isEsmToNode(path) || isEsmInCts(path, source));
    if (!usesAccessorField(output.code)) return output;
  } catch (error) {
    if (!isAboutDecorators(error)) throw diagnosed(error, path);
  }
  return { code: compileWithTypeScript(path, source) };
}

/** TypeScript allows `import` and `export` in a `.cts` file. oxc does only when told that it is an ES module. */
const isEsmInCts = (path: string, source: string): boolean =>
  path.endsWith(".cts") && /^\s*(?:import|export)\b(?!\s*(?:[(=]|type\b|interface\b|[\w$]+\s*=))/m.test(source);

/** oxc's load hook compiles what turns out to be an ES module, and leaves CommonJS to `transform`. */
function compileWithOxc(path: string, source: string, isEsm: boolean): Output {
  // The hook expects oxc's resolver to have run, and this is the lightest call that starts it.
  oxc().tsconfigPathCandidates(process.cwd(), path, "any");
  const { href } = pathToFileURL(path);
  // oxc passes over node_modules, where a package may ship TypeScript.
  const url = href.replaceAll("/node_modules/", "/node%5Fmodules/");
  const given = { format: isEsm ? "module" : "commonjs", source };
  const loaded = oxc().load(url, { format: given.format, importAttributes: {} }, () => given);
  if ("format" in loaded && loaded.format === "module") return { code: textOf(loaded.source), isEsm: true };
  const output = oxc().transform(path, source);
  const map = Buffer.from(output.sourceMap() ?? "{}").toString("base64");
  return { code: `${output.source()}\n//# sourceMappingURL=data:application/json;base64,${map}` };
}

/** The text of a module's source, as a load hook gives it. */
export function textOf(source: string | ArrayBuffer | NodeJS.ArrayBufferView | null | undefined): string {
  return typeof source === "string" ? source : new TextDecoder().decode(source ?? undefined);
}

/** `import x = require(…)` and `export = x`, as what they compile to. oxc refuses them in an ES module. */
function withPlainRequire(source: string): string {
  return source
    .replace(/^([ \t]*(?:export )?)import(?= +[\w$]+ *= *require\()/gm, "$1const ")
    .replace(/^([ \t]*)export(?= *=)/gm, "$1module.exports");
}

/** oxc's errors have no fields, only a diagram: "x <cause>", then ",-[<file>:<line>:<column>]" above the lines. */
function diagnosed(error: unknown, path: string): SyntaxError {
  const message = error instanceof Error ? error.message : String(error);
  const [, cause = message, position = ""] = /^\s*[x×!] (.+)\n.*\[.*(:\d+:\d+)\]$/m.exec(message) ?? [];
  return syntaxError(cause, path, position);
}
