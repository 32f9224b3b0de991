// On Node 20, the imports of an ES module that is required pass no hook, but they do find modules that Node already has.
// So each is required first, in order, and then named by its URL.
import { createRequire, isBuiltin } from "node:module";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import { PlumblineError } from "../evaluation/errors.ts";
import { projectPath } from "../values/project-path.ts";
import type { Compiled } from "./compile.ts";
import { isEsmToNode, needsCompiling } from "./file-kinds.ts";
import { commonJsFacade, requiredModuleUrl } from "./generated-modules.ts";
import { isCompilerHelper, resolvePath } from "./resolve.ts";
import { isOfDeclarations } from "./type-exports.ts";

const beingLoaded = new Set<string>();

/** `code`, whose specifiers stand where they do in `compiled`, with a URL in place of each. */
export function withImportsLoaded(path: string, code: string, compiled: Compiled): string {
  beingLoaded.add(path);
  try {
    return compiled.syntax.requests
      .filter((request) => !isBuiltin(request.specifier) && !isOfDeclarations(request, path, compiled))
      .map((request) => ({ ...request, url: loadImport(request.specifier, path, compiled) }))
      .reduceRight((text, { start, end, url }) => text.slice(0, start) + JSON.stringify(url) + text.slice(end), code);
  } finally {
    beingLoaded.delete(path);
  }
}

function loadImport(specifier: string, importer: string, compiled: Compiled): string {
  const require = createRequire(importer);
  const path = targetOf(specifier, importer);
  const { href } = pathToFileURL(path);
  if (beingLoaded.has(path) && needsCompiling(path))
    throw new PlumblineError(
      `${projectPath(importer)} and ${projectPath(path)} import each other, so this version of Node can't require them. Use import, or Node 22.19 or later.`,
      { code: "require-cycle", data: { importer, path } },
    );
  if (beingLoaded.has(path)) return href;
  const exports: unknown = require(path);
  if (types.isModuleNamespaceObject(exports)) return href;
  const url = requiredModuleUrl(path, exports);
  return isCompilerHelper(specifier) ? url : commonJsFacade(url, specifier, importer, compiled);
}

function targetOf(specifier: string, importer: string): string {
  const imported = specifier === "server-only" ? undefined : resolvePath(specifier, importer, "import");
  if (imported !== undefined && isEsmToNode(importer) && !isCompilerHelper(specifier)) return imported;
  try {
    return createRequire(importer).resolve(specifier);
  } catch (error) {
    if (imported === undefined) throw error;
    return imported;
  }
}
