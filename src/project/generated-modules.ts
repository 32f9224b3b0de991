// Small ES modules that give Node what TypeScript and bundlers provide.
import { dirname } from "node:path";
import type { Compiled } from "./compile.ts";
import { isEsmToNode, needsCompiling } from "./file-kinds.ts";
import { findSyntaxError, parseJsonFile, syntaxError } from "./syntax-error.ts";
import { passedOn } from "./type-exports.ts";

const quote = JSON.stringify;
const URL_PREFIX = "data:text/javascript;plumbline,";
const dataUrl = (code: string): string => URL_PREFIX + encodeURIComponent(code);
const declareRequire = (path: string): string =>
  `import { createRequire } from "node:module"; const require = createRequire(${quote(path)});`;

export const isGenerated = (url: string | undefined): boolean => url?.startsWith(URL_PREFIX) === true;

/** Exports each name with the value of the expression that `expressionOf` gives for its quoted name. */
function exportEach(names: Iterable<string>, expressionOf: (quotedName: string) => string): string {
  return [...new Set(names)]
    .filter((name) => name !== "default")
    .map((name, index) => `const _${index} = ${expressionOf(quote(name))}; export { _${index} as ${quote(name)} };`)
    .join("\n");
}

/** The text of an imported `.md`, `.txt` or `?raw` file. */
export function decodeText(path: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw syntaxError("An imported text file must be saved as UTF-8", path);
  }
}

export const textModule = (text: string): string => `export default ${quote(text)};`;

/** A JSON file imported with no `type` attribute. It is the same object that `require` gives. */
export function jsonModule(path: string, text: string): string {
  return requiredModule(path, parseJsonFile(path, text));
}

export const requiredModuleUrl = (path: string, value: unknown): string => dataUrl(requiredModule(path, value));

/** Exports what `require(path)` gives, as the default and by each key of `value`. */
function requiredModule(path: string, value: unknown): string {
  const keys = typeof value === "object" && value !== null && !Array.isArray(value) ? Object.keys(value) : [];
  const wellFormed = keys.filter((key) => !/\p{Surrogate}/u.test(key) && key !== "module.exports");
  return `${declareRequire(path)} const all = require(${quote(path)}); export default all;
${exportEach(wellFormed, (name) => `all[${name}]`)}`;
}

const COMMONJS_USE = /(?<![.\w$])(?:require(?=\s*[.(])|__dirname|__filename|module(?=\.\w)|(?<==== )module\b)/g;

const MODULE_EXPORTS =
  'const __exports = module.exports; export { __exports as default, __exports as "module.exports" };';

/** Gives an ES module the CommonJS names that it uses. The import goes last, where it moves no source position. */
export function withCommonJsNames(path: string, code: string, hasExports: boolean): string {
  // A second declaration of a name is a syntax error, so this finds the names that the file doesn't declare.
  const names = [...new Set(code.match(COMMONJS_USE))].filter((name) => !findSyntaxError(`${code}\nlet ${name};`));
  if (names.length === 0) return code;
  const scope = `${declareRequire(path)} export { require };
export const __filename = ${quote(path)}, __dirname = ${quote(dirname(path))}, module = { exports: {} };`;
  // A file that has `import` and `export =` is an ES module here, and must still export its value.
  const exports = !hasExports && names.includes("module") && code.includes("module.exports") ? MODULE_EXPORTS : "";
  return `${code}\nimport { ${names.join(", ")} } from ${quote(dataUrl(scope))};${exports}`;
}

/**
 * The URL by which `importer` sees the CommonJS module at `url`, as it would once compiled or bundled. Node offers only
 * the names that it can find in the module's text. And where TypeScript compiles the importer to CommonJS, the default
 * export is the declared one, not the whole of `exports`.
 */
export function commonJsFacade(url: string, specifier: string, importer: string, compiled: Compiled): string {
  const isDeclaredEsm = isEsmToNode(importer);
  if (isDeclaredEsm && !needsCompiling(importer)) return url;
  const bindings = compiled.syntax.requests.flatMap((request) =>
    request.specifier === specifier ? request.bindings : [],
  );
  const named = bindings.map(({ name }) => name).filter((name) => name !== "*" && name !== "default");
  const members = bindings.flatMap(({ name, alias }) => (name === "*" ? membersRead(compiled.code, alias) : []));
  if (isDeclaredEsm && named.length + members.length === 0) return url;
  const mayBeTypes = passedOn(importer, compiled).map(({ name }) => name);
  const missing = syntaxError(`The requested module '${specifier}' does not provide an export named '%'`, importer);
  return dataUrl(`import * as found from ${quote(url)}; export * from ${quote(url)};
const all = Object(found.default);
const missing = ${quote(named.filter((name) => !mayBeTypes.includes(name)))}.find((name) => !(name in found || name in all));
if (missing) throw Object.assign(new SyntaxError(${quote(missing.message)}.replace("'%'", "'" + missing + "'")), { stack: "" });
export default ${isDeclaredEsm ? "" : 'all.__esModule && "default" in all ? all.default : '}found.default;
${exportEach([...named, ...members], (name) => `found[${name}] ?? all[${name}]`)}`);
}

/** The names in each `namespace.name`. */
function membersRead(code: string, namespace: string): string[] {
  const member = new RegExp(String.raw`(?<![\w$])${namespace.replaceAll("$", "\\$")}\??\.([\w$]+)`, "g");
  return [...code.matchAll(member)].map(([, name = ""]) => name);
}
