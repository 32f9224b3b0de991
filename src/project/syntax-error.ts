import { projectPath } from "../values/project-path.ts";

/** Its place is in its message. It has no stack, which would point at the importer and not at the fault. */
export function syntaxError(cause: string, path: string, position = ""): SyntaxError {
  const error = new SyntaxError(`${cause} (${projectPath(path)}${position})`);
  error.stack = String(error);
  return error;
}

/** ":line" for an offset in `source`. */
export const linePosition = (source: string, offset: number): string =>
  `:${source.slice(0, offset).split("\n").length}`;
