// Node makes real namespace objects only through its loaders, or `vm.SyntheticModule`, which is behind a flag. These
// are what the compiled imports and exports of the user's files read and write in their place.
import { isEsmToNode } from "./resolve.ts";

export type Namespace = Record<string, unknown>;

export function emptyNamespace(): Namespace {
  // Not Object.create(null), which V8 keeps as a dictionary: every use of an import reads this object.
  return Object.setPrototypeOf(Object.defineProperty({}, Symbol.toStringTag, { value: "Module" }), null);
}

/** `export * from`: live views of the names that `namespace` doesn't have yet. */
export function exportAll(namespace: Namespace, source: Namespace, names = Object.keys(source)): void {
  for (const name of names) {
    if (name === "default" || name in namespace) continue;
    Object.defineProperty(namespace, name, { enumerable: true, configurable: true, get: () => source[name] });
  }
}

/**
 * What `importer` sees of a CommonJS module. Where Node would run the importer as an ES module, the default export
 * is the whole of `exports`; where TypeScript would compile it to CommonJS, it is the default that was declared.
 */
export function commonJsNamespace(exports: unknown, importer: string, importedNames: readonly string[]): Namespace {
  const source: Namespace = Object(exports);
  const namespace = emptyNamespace();
  namespace.default = source.__esModule && "default" in source && !isEsmToNode(importer) ? source.default : exports;
  const listed = source === exports && !Array.isArray(exports) ? Object.keys(source) : [];
  exportAll(namespace, source, [...listed, ...importedNames]);
  return namespace;
}

/**
 * Deals with a name that the `index`th import of compiled `code` asks for and doesn't get. Compiled alone, a file
 * can't tell a type from a value, so a name that is only passed on is taken for a type and leaves `namespace`.
 * Returns whether the code uses it as a value.
 */
export function dropMissingImport(namespace: Namespace, code: string, index: number, name: string): boolean {
  const reference = `__vite_ssr_import_${index}__\\.${name.replace(/\W/g, "\\$&")}(?![\\w$])`;
  const reExport = new RegExp(`__vite_ssr_exports__, "([^"]+)", \\{[^{]*\\{ return ${reference}`, "g");
  for (const [, exported = ""] of code.matchAll(reExport)) delete namespace[exported];
  const decoratorMetadata = new RegExp(`typeof ${reference} === "undefined" \\? Object : ${reference}`, "g");
  return new RegExp(reference).test(code.replace(reExport, "").replace(decoratorMetadata, ""));
}
