// Node's `resolve` and `load` hooks for `import`. They run in this thread where Node has `registerHooks`, and in a
// thread of their own before that, where the next hook answers with a promise.
import { readFileSync } from "node:fs";
import {
  isBuiltin,
  type LoadFnOutput,
  type LoadHookContext,
  type ResolveFnOutput,
  type ResolveHookContext,
} from "node:module";
import { type Compiled, compile, textOf } from "./compile.ts";
import { isEsmToNode, isProjectFile, isSourceCode, isText, pathOfUrl, readText } from "./file-kinds.ts";
import {
  commonJsFacade,
  decodeText,
  isGenerated,
  jsonModule,
  textModule,
  withCommonJsNames,
} from "./generated-modules.ts";
import type { LoadedFile } from "./loaded-files.ts";
import { isCompilerHelper, isRelative, notFound, resolveAfterNode, resolveBeforeNode } from "./resolve.ts";
import { syntaxOf, withoutTypeExports } from "./type-exports.ts";

type Answer<T> = T | Promise<T>;
type NextResolve = (specifier: string, context: ResolveHookContext) => Answer<ResolveFnOutput>;
type NextLoad = (url: string, context: LoadHookContext) => Answer<LoadFnOutput>;

export interface ImportHooks {
  resolve(specifier: string, context: ResolveHookContext, next: NextResolve): Answer<ResolveFnOutput>;
  load(url: string, context: LoadHookContext, next: NextLoad): Answer<LoadFnOutput>;
}

/** Vitest's CommonJS build only throws. */
const IMPORT_ONLY_PACKAGES = ["vitest"];
const NOT_FOUND_CODES = ["ERR_MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"];

const codeOf = (error: unknown): string => String(Object(error).code);
/** `require` has hooks of its own, which work on every version of Node. */
const isRequire = ({ conditions = [] }: { conditions?: string[] }): boolean => [...conditions].includes("require");

function andThen<T, U>(answer: Answer<T>, use: (value: T) => U): Answer<U> {
  return answer instanceof Promise ? answer.then(use) : use(answer);
}

function orElse<T>(attempt: () => Answer<T>, recover: (error: unknown) => Answer<T>): Answer<T> {
  try {
    const answer = attempt();
    return answer instanceof Promise ? answer.catch(recover) : answer;
  } catch (error) {
    return recover(error);
  }
}

export function importHooks(onLoad: (file: LoadedFile) => void): ImportHooks {
  return { resolve, load: (url, context, next) => load(url, context, next, onLoad) };
}

function resolve(specifier: string, context: ResolveHookContext, next: NextResolve): Answer<ResolveFnOutput> {
  // A facade imports a URL that the other hooks have already resolved.
  if (isGenerated(context.parentURL) && !isBuiltin(specifier)) return { url: specifier, shortCircuit: true };
  const importer = pathOfUrl(context.parentURL);
  if (importer === undefined || isRequire(context) || isBuiltin(specifier)) return next(specifier, context);
  const resolved = orElse(
    () => resolveAsCompiled(specifier, importer, { ...context }, next),
    (error) => resolveLeniently(specifier, importer, { ...context }, next, error),
  );
  if (!isSourceCode(importer) || isCompilerHelper(specifier)) return resolved;
  return andThen(resolved, (target) => {
    if (!isCommonJs(target)) return target;
    const url = commonJsFacade(target.url, specifier, importer, compile(importer));
    return url === target.url ? target : { url, format: "module", shortCircuit: true };
  });
}

function resolveAsCompiled(
  specifier: string,
  importer: string,
  context: ResolveHookContext,
  next: NextResolve,
): Answer<ResolveFnOutput> {
  const { conditions } = context;
  const url = resolveBeforeNode(specifier, importer, conditions);
  if (url !== undefined) {
    // Other hooks see the specifier as it was written, where it names the same file.
    const isSame = isRelative(specifier) && new URL(specifier, context.parentURL).href === url;
    return next(isSame ? specifier : url, context);
  }
  if (!isSourceCode(importer) || isEsmToNode(importer) || IMPORT_ONLY_PACKAGES.includes(specifier))
    return next(specifier, context);
  // TypeScript compiles a CommonJS project's imports to `require`, so they get the same build of a package as that does.
  const asRequired = conditions.map((condition) => (condition === "import" ? "require" : condition));
  return orElse(
    () => next(specifier, { ...context, conditions: asRequired }),
    () => next(specifier, { ...context, conditions }),
  );
}

function resolveLeniently(
  specifier: string,
  importer: string,
  context: ResolveHookContext,
  next: NextResolve,
  nodeError: unknown,
): Answer<ResolveFnOutput> {
  if (!NOT_FOUND_CODES.includes(codeOf(nodeError))) throw nodeError;
  const url = resolveAfterNode(specifier, importer, context.conditions);
  if (url !== undefined) return next(url, context);
  // `import.meta.resolve` answers with the `url` of Node's error.
  const { url: missingUrl } = Object(nodeError);
  throw isSourceCode(importer)
    ? Object.assign(notFound(specifier, importer, "ERR_MODULE_NOT_FOUND"), missingUrl && { url: missingUrl })
    : nodeError;
}

function isCommonJs({ url, format }: ResolveFnOutput): boolean {
  const path = pathOfUrl(url);
  if (path === undefined || isRaw(url)) return false;
  if (format && !isSourceCode(path)) return format === "commonjs";
  try {
    return syntaxOf(path)?.isEsm === false;
  } catch {
    // The load hook reports a file that doesn't compile, after other hooks have had their turn.
    return false;
  }
}

const isRaw = (url: string): boolean => new URL(url).searchParams.has("raw");

function load(
  url: string,
  context: LoadHookContext,
  next: NextLoad,
  onLoad: (file: LoadedFile) => void,
): Answer<LoadFnOutput> {
  const path = pathOfUrl(url);
  if (path === undefined || isRequire(context)) return next(url, context);
  if (isProjectFile(path)) onLoad({ path });
  const asModule = (source: string): LoadFnOutput => ({ format: "module", source, shortCircuit: true });
  const asText = (): LoadFnOutput => asModule(textModule(decodeText(path, readFileSync(path))));
  if (isRaw(url)) return asText();
  if (path.endsWith(".json") && !context.importAttributes?.type) return asModule(jsonModule(path, readText(path)));
  if (isText(path)) {
    // A hook of the user's own may know the format.
    return orElse(
      () => andThen(next(url, context), (loaded) => (loaded.format ? loaded : asText())),
      (error) => (codeOf(error) === "ERR_UNKNOWN_FILE_EXTENSION" ? asText() : raise(error)),
    );
  }
  if (!isSourceCode(path)) return next(url, context);
  // Told that it is an ES module, Node reads a file of any extension and leaves its text alone.
  return andThen(next(url, { ...context, format: "module" }), (loaded): LoadFnOutput => {
    const compiled = compile(path, textOf(loaded.source));
    // With no source, Node hands the file to `require`.
    if (compiled.format === "commonjs") return { format: "commonjs" };
    const source = prepareEsm(path, compiled, onLoad);
    return { ...loaded, format: "module", source };
  });
}

function raise(error: unknown): never {
  throw error;
}

/** The code that Node runs for a compiled ES module. */
export function prepareEsm(path: string, compiled: Compiled, onLoad: (file: LoadedFile) => void): string {
  onLoad({ path, compiled });
  return withCommonJsNames(path, withoutTypeExports(path, compiled), compiled.syntax.exportedNames.length > 0);
}
