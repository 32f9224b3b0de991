// Runs the user's files in this process, as they are: TypeScript or JavaScript, ES module or CommonJS.
// Node's loader hooks could do the same, but they start a thread and then stand in the way of every installed
// package, which doubles the time it takes to load an application. oxc's own importer needs Node 22, maps no
// stack once the import has ended, and lets a misspelt import through as undefined.
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import { projectPath } from "../values/project-path.ts";
import { compile, readJson, type Verb } from "./compile.ts";
import { commonJsNamespace, dropMissingImport, emptyNamespace, exportAll, type Namespace } from "./namespace.ts";
import { ProjectModule } from "./project-module.ts";
import { mustResolve, resolveTarget, type Target } from "./resolve.ts";
import { runCompiled } from "./run-compiled.ts";

const nodeRequire = createRequire(import.meta.url);
const modules = new Map<string, ProjectModule>();

/** Imports one of the user's files. Each file runs once in a process, however many import it. */
export function importFile(file: string): Promise<Namespace> {
  // A caller that Node would not run as an ES module sees the default export that compiled CommonJS declares.
  const path = join(process.cwd(), "plumbline.cjs");
  return importDynamically(new ProjectModule(pathToFileURL(path).href, path), pathToFileURL(resolve(file)).href);
}

function moduleOf({ url, path = "" }: Target): ProjectModule {
  const module = modules.get(url) ?? new ProjectModule(url, path);
  modules.set(url, module);
  return module;
}

async function importDynamically(
  importer: ProjectModule,
  specifier: string,
  options?: ImportCallOptions,
): Promise<Namespace> {
  const target = mustResolve(specifier, importer.url, "import");
  // The target may import the importer back, so the importer gets to finish first if it can.
  if (importer.state === "running") await setImmediate();
  const exports = await importExports(importer, target, options);
  if (!target.native) await importer.waitForImportsOf(moduleOf(target));
  return exports.isEsm ? (exports.value as Namespace) : commonJsNamespace(exports.value, importer.path, []);
}

/** A namespace, or CommonJS's `module.exports`. Boxed, as exports may have a `then`. */
interface Exports {
  readonly value: unknown;
  readonly isEsm: boolean;
}

async function importExports(importer: ProjectModule, target: Target, options?: ImportCallOptions): Promise<Exports> {
  if (target.native) {
    const namespace: Namespace = await import(target.url, options);
    const cached = target.path === undefined ? undefined : nodeRequire.cache[target.path];
    return nativeExports(cached ? cached.exports : namespace);
  }
  const module = moduleOf(target);
  await importer.waitFor(module, () => module.runOnce(() => evaluate(module, "import")));
  return exportsOf(module);
}

function requireExports(target: Target): Exports {
  if (target.native) return nativeExports(nodeRequire(target.path ?? target.url));
  const module = moduleOf(target);
  if (module.state !== "done" && !isJson(module) && compile(module.path, "require").topLevelAwait) {
    const message = `${projectPath(module.path)} has a top-level await, so it can't be required. Use import().`;
    throw Object.assign(new Error(message), { code: "ERR_REQUIRE_ASYNC_MODULE" });
  }
  module.runOnce(() => evaluate(module, "require"));
  return exportsOf(module);
}

const isJson = ({ path }: ProjectModule): boolean => path.endsWith(".json");

const nativeExports = (value: unknown): Exports => ({ value, isEsm: types.isModuleNamespaceObject(value) });

const exportsOf = ({ namespace, commonJs }: ProjectModule): Exports => ({
  value: namespace ?? commonJs.exports,
  isEsm: namespace !== undefined,
});

function evaluate(module: ProjectModule, verb: Verb): Promise<unknown> | undefined {
  if (isJson(module)) {
    module.commonJs.exports = readJson(module.path);
    return undefined;
  }
  const output = compile(module.path, verb);
  if (output.esm) module.namespace = Object.defineProperty(emptyNamespace(), "__esModule", { value: true });
  const isAsync = output.esm && verb === "import";
  const result = runCompiled(module.path, output, { ...commonJsScope(module), ...esmScope(module, verb) }, isAsync);
  return isAsync ? (result as Promise<unknown>) : undefined;
}

/** Every file gets these, because a file with `import` in it is still CommonJS in a CommonJS project. */
function commonJsScope({ url, path, commonJs }: ProjectModule): { exports: unknown } & Namespace {
  const require = (specifier: string): unknown => requireExports(mustResolve(specifier, url, "require")).value;
  const resolve = (specifier: string, options?: { paths?: string[] }): string =>
    (options ? undefined : resolveTarget(specifier, url, "require")?.path) ??
    createRequire(path).resolve(specifier, options);
  return {
    exports: commonJs.exports,
    module: commonJs,
    require: Object.assign(require, nodeRequire, { resolve }),
    __filename: path,
    __dirname: dirname(path),
  };
}

/** What the compiler turns `import`, `export` and `import.meta` into. */
function esmScope(module: ProjectModule, verb: Verb): Namespace {
  const { url, path, namespace = {} } = module;
  let importsSoFar = 0;
  const importStatically = (specifier: string, { importedNames = [] as string[] } = {}): unknown => {
    const index = importsSoFar++;
    const target = mustResolve(specifier, url, "import");
    const source = target.native ? undefined : moduleOf(target);
    if (source) module.imports.add(source);
    const link = ({ value, isEsm }: Exports): Namespace => {
      if (!isEsm) return commonJsNamespace(value, path, importedNames);
      // In a cycle, the names that come by `export *` may not be there yet.
      const missing =
        source?.state === "running" ? [] : importedNames.filter((name) => !(name in (value as Namespace)));
      const used = missing.find((name) => dropMissingImport(namespace, compile(path, verb).code, index, name));
      if (used !== undefined) throw new SyntaxError(`"${specifier}" has no export named "${used}"`);
      return value as Namespace;
    };
    return verb === "import" ? importExports(module, target).then(link) : link(requireExports(target));
  };
  const resolve = (specifier: string): string =>
    /^\.{0,2}\//.test(specifier) ? new URL(specifier, url).href : mustResolve(specifier, url, "import").url;
  return {
    __vite_ssr_exports__: namespace,
    __vite_ssr_exportAll__: (source: Namespace) => exportAll(namespace, source),
    __vite_ssr_import__: importStatically,
    __vite_ssr_dynamic_import__: (specifier: unknown, options?: ImportCallOptions) =>
      importDynamically(module, String(specifier), options),
    __vite_ssr_import_meta__: { url, filename: path, dirname: dirname(path), main: false, resolve },
  };
}
