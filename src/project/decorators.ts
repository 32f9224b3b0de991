// Neither oxc nor Node knows standard decorators or `accessor` fields, so a file that has any goes through the
// project's own TypeScript first. No other file pays the time that it takes to load.
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { Script } from "node:vm";
import type TypeScript from "typescript";
import { linePosition, syntaxError } from "./syntax-error.ts";

/** TypeScript 7 has no `transpileModule`, and its makers publish version 6 under the second name. */
const PACKAGES = ["typescript", "@typescript/typescript6"];
const FIRST_WITH_DECORATORS = 5;
const NO_TYPESCRIPT =
  'Decorators and accessor fields are compiled by the project\'s own TypeScript, and it has no version 5 or 6. Install one with "npm install --save-dev @typescript/typescript6"';
/** Outside a comment's line. It only picks the line to show. */
const FIRST_USE = /(?<![^\s{;(])(?:@[\w$(]|accessor\s+[\w$#[])(?<!^\s*(?:\/\/|\/?\*).*)/m;

const optionsByConfig = new Map<string, TypeScript.CompilerOptions>();

export const isAboutDecorators = (error: unknown): boolean => String(error).includes("decorators require");

/** oxc passes such a field on as it is. The word may also be plain text, which Node has no trouble with. */
export function keepsAccessorField(code: string): boolean {
  if (!/\baccessor\s/.test(code)) return false;
  try {
    new Script(`(async function () {${code}\n})`);
    return false;
  } catch {
    return true;
  }
}

/** The file as JavaScript with neither. Its imports and JSX are left for oxc. */
export function lowerDecorators(path: string, source: string): { code: string; map: string | undefined } {
  const ts = findTypeScript(path);
  if (!ts) throw syntaxError(NO_TYPESCRIPT, path, linePosition(source, Math.max(0, source.search(FIRST_USE))));
  const { outputText, sourceMapText } = ts.transpileModule(source, {
    fileName: path,
    compilerOptions: {
      ...classOptions(ts, path),
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.Preserve ?? ts.ModuleKind.ESNext,
      jsx: ts.JsxEmit.Preserve,
      sourceMap: true,
    },
  });
  return { code: outputText, map: sourceMapText };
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

/** What the nearest tsconfig.json says about the meaning of a class, such as which kind its decorators are. */
function classOptions(ts: typeof TypeScript, path: string): TypeScript.CompilerOptions {
  const config = ts.findConfigFile(dirname(path), ts.sys.fileExists);
  if (!config) return {};
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const options = optionsByConfig.get(config) ?? ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options ?? {};
  optionsByConfig.set(config, options);
  const { experimentalDecorators, emitDecoratorMetadata, verbatimModuleSyntax, target } = options;
  const { useDefineForClassFields = target === undefined || target >= ts.ScriptTarget.ES2022 } = options;
  return { experimentalDecorators, emitDecoratorMetadata, verbatimModuleSyntax, useDefineForClassFields };
}
