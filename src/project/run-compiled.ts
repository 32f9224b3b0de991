import { constants, runInThisContext } from "node:vm";
import type { Compiled } from "./compile.ts";
import { mapStackTraces, sourcePosition } from "./stack-traces.ts";
import { syntaxError } from "./syntax-error.ts";

/**
 * Runs a compiled file with the names in `scope`. They belong to an outer function, so that the file may declare
 * its own `require` or `__dirname`. Gives a promise when `isAsync`. `vm.compileFunction` would do the wrapping, but
 * makes no async function, which imports and top-level `await` need.
 */
export function runCompiled(
  path: string,
  { code, maps, esm }: Compiled,
  scope: { exports: unknown },
  isAsync: boolean,
): unknown {
  mapStackTraces(path, maps);
  const head = `(${Object.keys(scope)}) => ${isAsync ? "async " : ""}function () {${esm ? '"use strict";' : ""}`;
  const body = evaluate(`${head}\n${code}\n}`, path)(...Object.values(scope));
  return body.call(esm ? undefined : scope.exports);
}

function evaluate(script: string, path: string): (...scope: unknown[]) => () => unknown {
  try {
    const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
    return runInThisContext(script, { filename: path, lineOffset: -1, importModuleDynamically });
  } catch (error) {
    // Some faults, such as a name declared twice, pass the compiler. Node heads the stack with the line and a caret.
    const { message, stack = "" } = error as Error;
    const [, line, indent = ""] = /^.*:(\d+)\n.*\n(\s*)/.exec(stack) ?? [];
    throw syntaxError(message, path, line && sourcePosition(path, Number(line), indent.length + 1));
  }
}
