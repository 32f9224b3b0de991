import { createRequire } from "node:module";
import type * as Acorn from "acorn";
import { projectPath } from "../values/project-path.ts";

/** Its place is in its message. It has no stack, which would point at the loader and not at the fault. */
export function syntaxError(cause: string, path: string, position = ""): SyntaxError {
  const error = new SyntaxError(`${cause} (${projectPath(path)}${position})`);
  error.stack = String(error);
  return error;
}

/** ":line" for an offset in `source`. */
export const linePosition = (source: string, offset: number): string =>
  `:${source.slice(0, offset).split("\n").length}`;

/** Where `code` stops being a valid ES module, if it does. Lines count from 1, and columns from 0. */
export function findSyntaxError(code: string, options?: Partial<Acorn.Options>): Acorn.Position | undefined {
  const acorn: typeof Acorn = createRequire(import.meta.url)("acorn");
  try {
    acorn.parse(code, { ecmaVersion: "latest", sourceType: "module", ...options });
    return undefined;
  } catch (error) {
    return (error as { loc: Acorn.Position }).loc;
  }
}

/** Parses a JSON file's text. V8's own error names no file. */
export function parseJsonFile(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const offset = /at position (\d+)/.exec(message)?.[1];
    throw syntaxError(message, path, offset && linePosition(text, Number(offset)));
  }
}
