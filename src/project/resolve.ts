// What TypeScript and bundlers add to Node's resolution. `import` and `require` both use it.
import { statSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { projectPath } from "../values/project-path.ts";
import { needsCompiling, pathOfUrl, readText } from "./file-kinds.ts";
import { oxc } from "./oxc.ts";
import { linePosition } from "./syntax-error.ts";

export type Verb = "import" | "require";

const COMPILER_HELPERS = "@oxc-node/core/helpers/";
export const OWN_PACKAGE = /^plumbline(?:\/|$)/;

export const isRelative = (specifier: string): boolean => /^\.\.?(?:\/|$)/.test(specifier);
export const isCompilerHelper = (specifier: string): boolean => specifier.startsWith(COMPILER_HELPERS);
export const defaultConditions = (verb: Verb): string[] => ["node", verb, "module-sync", "node-addons"];

/** The URL that takes the place of Node's answer: `paths` win over packages, and `x.ts` over a stale `x.js`. */
export function resolveBeforeNode(specifier: string, importer: string, conditions: string[]): string | undefined {
  if (specifier === "server-only") return new URL("empty.js", import.meta.url).href;
  if (!needsCompiling(importer) && !isCompilerHelper(specifier)) return undefined;
  if (isCompilerHelper(specifier)) return findFile(specifier, fileURLToPath(import.meta.url), conditions);
  const isLocal = isRelative(specifier) || oxc().tsconfigPathCandidates(process.cwd(), importer, specifier).length > 0;
  return isLocal ? findFile(specifier, importer, conditions) : undefined;
}

/** The URL for what Node can't find, such as a path with no extension. */
export function resolveAfterNode(specifier: string, importer: string, conditions: string[]): string | undefined {
  // Under npx or a global install the project has no plumbline of its own, so the running one serves.
  return findFile(specifier, OWN_PACKAGE.test(specifier) ? fileURLToPath(import.meta.url) : importer, conditions);
}

/** The path that a specifier names, found without Node. A built-in or missing module has none. */
export function resolvePath(specifier: string, importer: string, verb: Verb): string | undefined {
  return pathOfUrl(findFile(specifier, importer, defaultConditions(verb)));
}

function findFile(specifier: string, importer: string, conditions: string[]): string | undefined {
  const context = { conditions, importAttributes: {}, parentURL: pathToFileURL(importer).href };
  const options = { getCurrentDirectory: () => process.cwd() };
  const found = oxc().createResolve(options, specifier, context, (unresolved) => ({ url: unresolved }));
  const url = "url" in found ? found.url : undefined;
  const path = pathOfUrl(url);
  return path !== undefined && statSync(path, { throwIfNoEntry: false })?.isFile() ? url : undefined;
}

/** Keeps the code of Node's error, by which an optional import recognises a missing module. */
export function notFound(specifier: string, importer: string, code: string): Error {
  const advice = /^(?:[./]|file:)/.test(specifier)
    ? "No such file exists."
    : 'No installed package exports it, and no "paths" entry of the nearest tsconfig.json leads to a file.';
  const source = readText(importer);
  const offset = Math.max(...['"', "'"].map((quote) => source.indexOf(quote + specifier + quote)));
  const place = `${projectPath(importer)}${offset < 0 ? "" : linePosition(source, offset)}`;
  const error = Object.assign(new Error(`Cannot find module '${specifier}'. ${advice} (${place})`), { code });
  error.stack = String(error);
  return error;
}
