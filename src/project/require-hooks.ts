// `require` of TypeScript and text. Node 20's module hooks don't see `require`, so this uses the two extension points
// that every version has.
import { readFileSync } from "node:fs";
import Module, { isBuiltin } from "node:module";
import { fileURLToPath } from "node:url";
import { compile } from "./compile.ts";
import { COMPILED_EXTENSIONS, isSourceCode, TEXT_EXTENSIONS } from "./file-kinds.ts";
import { decodeText } from "./generated-modules.ts";
import { prepareEsm } from "./import-hooks.ts";
import { loadedModules, noteLoadedFile } from "./loaded-files.ts";
import { withImportsLoaded } from "./require-esm.ts";
import { defaultConditions, resolveAfterNode, resolveBeforeNode } from "./resolve.ts";

interface CommonJsModule {
  filename?: string | null;
  exports: unknown;
  _compile(code: string, path: string, format?: string): unknown;
}

type ExtensionHandler = (module: CommonJsModule, path: string) => void;

interface CommonJsLoader {
  _extensions: Record<string, ExtensionHandler> & { ".js": ExtensionHandler };
  _resolveFilename(specifier: string, parent?: CommonJsModule, isMain?: boolean, options?: { paths?: unknown }): string;
}

const loader = Module as unknown as CommonJsLoader;

/** Unless `hooksSeeAllImports`, the imports of an ES module that is required pass no hook. */
export function installRequireHooks(hooksSeeAllImports: boolean): void {
  extendResolution();
  const loadJavaScript = loader._extensions[".js"];
  const loadCode: ExtensionHandler = (module, path) => {
    if (!isSourceCode(path)) return loadJavaScript(module, path);
    const compiled = compile(path);
    if (compiled.format === "module") {
      const isLinked = hooksSeeAllImports || loadedModules().has(path);
      const code = prepareEsm(path, compiled, noteLoadedFile);
      return void module._compile(isLinked ? code : withImportsLoaded(path, code, compiled), path, "module");
    }
    noteLoadedFile({ path, compiled });
    if (compiled.code === compiled.source) return loadJavaScript(module, path);
    module._compile(compiled.code, path, "commonjs");
  };
  loader._extensions[".js"] = loadCode;
  for (const extension of COMPILED_EXTENSIONS) addExtension(extension, loadCode);
  for (const extension of TEXT_EXTENSIONS) {
    if (extension in loader._extensions) continue;
    addExtension(extension, (module, path) => {
      module.exports = decodeText(path, readFileSync(path));
    });
  }
}

/** Not enumerable, or Node would try the extension on every `require` of an installed package that has none. */
function addExtension(extension: string, value: ExtensionHandler): void {
  Object.defineProperty(loader._extensions, extension, { value, writable: true, configurable: true });
}

function extendResolution(): void {
  const resolveFilename = loader._resolveFilename;
  const conditions = defaultConditions("require");
  loader._resolveFilename = function (specifier, parent, isMain, options) {
    const byNode = (request: string): string => resolveFilename.call(this, request, parent, isMain, options);
    const importer = parent?.filename;
    if (!importer || options?.paths || isBuiltin(specifier)) return byNode(specifier);
    const preferred = resolveBeforeNode(specifier, importer, conditions);
    try {
      return byNode(preferred === undefined ? specifier : fileURLToPath(preferred));
    } catch (error) {
      const isMissing = Object(error).code === "MODULE_NOT_FOUND" && isSourceCode(importer);
      const url = isMissing ? resolveAfterNode(specifier, importer, conditions) : undefined;
      if (url === undefined) throw error;
      return byNode(fileURLToPath(url));
    }
  };
}
