import { isBuiltin } from "node:module";
import { shortHash } from "../values/hash.ts";
import { projectPath } from "../values/project-path.ts";
import { type Compiled, compile } from "./compile.ts";
import { isProjectFile, isSourceCode, readText } from "./file-kinds.ts";
import { loadedModules } from "./loaded-files.ts";
import { OWN_PACKAGE, resolvePath, type Verb } from "./resolve.ts";

const REQUIRE_CALL = /\brequire\(\s*(?:\/\*.*?\*\/\s*)*["'`]([^"'`\n]+)["'`]\s*\)/g;

interface SourceFile {
  readonly hash: string;
  readonly imports: readonly string[];
}

const sourceFiles = new Map<string, SourceFile>();

/**
 * A hash of `file` and of each project file that it imports, by path from the working folder. It is read from the
 * code and not from what ran, so it is the same on every machine, whichever branches were taken.
 */
export function sourceOf(file: string): Record<string, string> {
  const files = new Set([file]);
  const hashes: [string, string][] = [];
  for (const path of files) {
    const sourceFile = sourceFiles.get(path) ?? readSourceFile(path);
    sourceFiles.set(path, sourceFile);
    hashes.push([projectPath(path), sourceFile.hash]);
    for (const imported of sourceFile.imports) files.add(imported);
  }
  return Object.fromEntries(hashes.sort(([a], [b]) => (a < b ? -1 : 1)));
}

function readSourceFile(path: string): SourceFile {
  const compiled = isSourceCode(path) ? (loadedModules().get(path) ?? tryCompile(path)) : undefined;
  return {
    hash: shortHash(readText(path).replaceAll("\r\n", "\n")),
    imports: compiled ? importsOf(path, compiled) : [],
  };
}

/** In compiled code, where imports of types are gone. */
function importsOf(path: string, { code, syntax }: Compiled): string[] {
  const projectFiles = (specifiers: readonly string[], verb: Verb): string[] =>
    specifiers
      .filter((specifier) => !isBuiltin(specifier) && !OWN_PACKAGE.test(specifier))
      .flatMap((specifier) => resolvePath(specifier, path, verb) ?? [])
      .filter(isProjectFile);
  const imported = [...syntax.requests.map(({ specifier }) => specifier), ...syntax.dynamicImports];
  const required = [...code.matchAll(REQUIRE_CALL)].map(([, specifier = ""]) => specifier);
  return [...projectFiles(imported, "import"), ...projectFiles(required, "require")];
}

/** A file that doesn't parse imports nothing. Its fault is reported if it is ever imported. */
function tryCompile(path: string): Compiled | undefined {
  try {
    return compile(path);
  } catch {
    return undefined;
  }
}
