// Neither oxc nor Node knows standard decorators or `accessor` fields, so a file that has any is compiled by the
// project's own TypeScript. No other file pays the time that it takes to load.
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import type TypeScript from "typescript";
import { findSyntaxError, linePosition, syntaxError } from "./syntax-error.ts";

/** TypeScript 7 has no `transpileModule`, and its makers publish version 6 under the second name. */
const PACKAGES = ["typescript", "@typescript/typescript6"];
const FIRST_WITH_DECORATORS = 5;
const NODE_20_SYNTAX = 2025;
const NO_TYPESCRIPT =
  'Decorators and accessor fields are compiled by the project\'s own TypeScript, and it has no version 5 or 6. Install one with "npm install --save-dev @typescript/typescript6"';
/** A decorator or an accessor field, outside a comment's line. */
const FIRST_USE = /(?<![^\s{;(])(?:@[\w$(]|accessor\s+[\w$#[])(?<!^\s*(?:\/\/|\/?\*).*)/m;

const optionsByConfig = new Map<string, TypeScript.CompilerOptions>();

export const isAboutDecorators = (error: unknown): boolean => String(error).includes("decorators require");

const parses = (code: string, ecmaVersion: typeof NODE_20_SYNTAX | "latest"): boolean =>
  (["module", "commonjs"] as const).some((sourceType) => !findSyntaxError(code, { ecmaVersion, sourceType }));

/** JavaScript is compiled only if it has syntax that Node may lack. */
export const hasNewerSyntax = (source: string): boolean =>
  (FIRST_USE.test(source) || /\busing\s/.test(source)) && !parses(source, NODE_20_SYNTAX);

/** oxc passes such a field on as it is. The word may also be plain text, and then the code parses. */
export const usesAccessorField = (code: string): boolean => /\baccessor\s/.test(code) && !parses(code, "latest");

export function compileWithTypeScript(path: string, source: string): string {
  const ts = findTypeScript(path);
  if (!ts) throw syntaxError(NO_TYPESCRIPT, path, linePosition(source, Math.max(0, source.search(FIRST_USE))));
  const options = projectOptions(ts, path);
  return ts.transpileModule(source, {
    fileName: path,
    compilerOptions: {
      ...options,
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.Preserve ?? ts.ModuleKind.ESNext,
      jsx: options.jsx === ts.JsxEmit.React ? options.jsx : ts.JsxEmit.ReactJSX,
      inlineSourceMap: true,
    },
  }).outputText;
}

function findTypeScript(path: string): typeof TypeScript | undefined {
  // A workspace package may leave its compiler to the application that is being evaluated.
  for (const load of [path, resolve("package.json")].map((from) => createRequire(from))) {
    for (const name of PACKAGES) {
      try {
        const ts: typeof TypeScript = load(name);
        if (parseInt(ts.version, 10) >= FIRST_WITH_DECORATORS && "transpileModule" in ts) return ts;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
      }
    }
  }
  return undefined;
}

/** What the nearest tsconfig.json says about the meaning of classes and JSX, such as which kind the decorators are. */
function projectOptions(ts: typeof TypeScript, path: string): TypeScript.CompilerOptions {
  const config = ts.findConfigFile(dirname(path), ts.sys.fileExists);
  if (!config) return {};
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const options = optionsByConfig.get(config) ?? ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options ?? {};
  optionsByConfig.set(config, options);
  const { experimentalDecorators, emitDecoratorMetadata, verbatimModuleSyntax, target } = options;
  const { useDefineForClassFields = target === undefined || target >= ts.ScriptTarget.ES2022 } = options;
  const { jsx, jsxImportSource, jsxFactory, jsxFragmentFactory } = options;
  const jsxOptions = { jsx, jsxImportSource, jsxFactory, jsxFragmentFactory };
  return {
    experimentalDecorators,
    emitDecoratorMetadata,
    verbatimModuleSyntax,
    useDefineForClassFields,
    ...jsxOptions,
  };
}
