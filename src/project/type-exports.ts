// Compiled alone, a file can't tell that `export { T } from "./types"` names a type, and Node refuses to link a name
// that no module exports. So a name that is only passed on is looked up in the module that it comes from.
import { isBuiltin } from "node:module";
import { type Compiled, compile } from "./compile.ts";
import { isSourceCode, JAVASCRIPT_EXTENSIONS, needsCompiling, readText } from "./file-kinds.ts";
import { type Binding, blanked, type ModuleSyntax, moduleSyntax, type Request } from "./module-syntax.ts";
import { resolvePath } from "./resolve.ts";

/** A name that a module imports or re-exports, and never uses as a value. */
interface PassedOn {
  readonly specifier: string;
  readonly name: string;
  readonly exportedAs: readonly string[];
  /** Every place where an import or export statement mentions it. */
  readonly bindings: readonly Binding[];
}

/** The compiled code, without the imports and exports that turn out to be types. */
export function withoutTypeExports(path: string, compiled: Compiled): string {
  const types = passedOn(path, compiled).filter(
    ({ specifier, name }) => !exportsValue(specifier, path, name, new Set()),
  );
  const statements = compiled.syntax.requests.filter((request) => isOfDeclarations(request, path, compiled));
  return blanked(compiled.code, [
    ...types.flatMap(({ bindings }) => bindings),
    ...statements.map(({ statement }) => statement),
  ]);
}

/** Whether a statement only passes on names from a `.d.ts` file, which has no module for Node to load. */
export function isOfDeclarations({ specifier, bindings }: Request, importer: string, compiled: Compiled): boolean {
  const passed = passedOn(importer, compiled).flatMap((name) => name.bindings);
  return (
    bindings.length > 0 &&
    bindings.every((binding) => passed.includes(binding)) &&
    hasOnlyDeclarations(specifier, importer)
  );
}

function hasOnlyDeclarations(specifier: string, importer: string): boolean {
  if (isBuiltin(specifier) || resolvePath(specifier, importer, "import") !== undefined) return false;
  const declarations = [specifier.replace(/(?:\.([cm]?)js)?$/, ".d.$1ts"), `${specifier}/index.d.ts`];
  return declarations.some((file) => resolvePath(file, importer, "import") !== undefined);
}

const passedOnByModule = new WeakMap<Compiled, PassedOn[]>();

/** The names in a TypeScript file that may be types. */
export function passedOn(path: string, compiled: Compiled): PassedOn[] {
  if (!needsCompiling(path)) return [];
  const found = passedOnByModule.get(compiled) ?? findPassedOn(compiled);
  passedOnByModule.set(compiled, found);
  return found;
}

function findPassedOn({ code, syntax }: Compiled): PassedOn[] {
  return syntax.requests.flatMap(({ specifier, kind, bindings }) =>
    bindings.flatMap((binding): PassedOn[] => {
      const { name, alias } = binding;
      if (name === "*") return [];
      if (kind === "export") return [{ specifier, name, exportedAs: [alias], bindings: [binding] }];
      const exports = syntax.exportLists.filter((listed) => listed.name === alias);
      // `emitDecoratorMetadata` mentions the type of each parameter in this way, which needs no binding.
      const metadata = `typeof ${alias} === "undefined" ? Object : ${alias}`;
      if (exports.length === 0 && !code.includes(metadata)) return [];
      const mentions = [binding, ...exports];
      return [{ specifier, name, exportedAs: exports.map((listed) => listed.alias), bindings: mentions }];
    }),
  );
}

/** False only if the name is known to be missing at run time. `seen` ends a cycle of re-exports. */
function exportsValue(specifier: string, importer: string, name: string, seen: Set<string>): boolean {
  if (isBuiltin(specifier)) return name === "default" || name in Object(process.getBuiltinModule(specifier));
  const path = resolvePath(specifier, importer, "import");
  const syntax = path === undefined ? undefined : syntaxOf(path);
  if (path === undefined) return !hasOnlyDeclarations(specifier, importer);
  if (!syntax?.isEsm) return true;
  if (seen.has(`${path}#${name}`)) return false;
  seen.add(`${path}#${name}`);
  if (!syntax.exportedNames.includes(name))
    return syntax.requests.some(
      (request) => request.kind === "export-all" && exportsValue(request.specifier, path, name, seen),
    );
  const origin = isSourceCode(path) && passedOn(path, compile(path)).find((each) => each.exportedAs.includes(name));
  return !origin || exportsValue(origin.specifier, path, origin.name, seen);
}

const installedSyntax = new Map<string, ModuleSyntax>();

/** The imports and exports of any file of code. */
export function syntaxOf(path: string): ModuleSyntax | undefined {
  if (isSourceCode(path)) {
    const { syntax, format } = compile(path);
    return { ...syntax, isEsm: format === "module" };
  }
  if (!JAVASCRIPT_EXTENSIONS.some((extension) => path.endsWith(extension))) return undefined;
  const syntax = installedSyntax.get(path) ?? moduleSyntax(readText(path));
  installedSyntax.set(path, syntax);
  return syntax;
}
