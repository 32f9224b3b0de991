// Runs the user's files in this process, through Node's own module system.
import { realpathSync } from "node:fs";
import Module, { createRequire, SourceMap, type SourceMapping } from "node:module";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import { importNames } from "../values/canonical-source.ts";
import { pathOfUrl } from "./file-kinds.ts";
import { type ImportHooks, importHooks } from "./import-hooks.ts";
import { importedNames, loadedModules, noteLoadedFile, openLoadedFilesPort } from "./loaded-files.ts";
import { installRequireHooks } from "./require-hooks.ts";
import { findSyntaxError, syntaxError } from "./syntax-error.ts";

/** What Node 22 adds. */
const newerNode: {
  registerHooks?(hooks: ImportHooks): unknown;
  setSourceMapsSupport?(enabled: boolean, options: { nodeModules: boolean }): void;
} = Module as object;

let hooksAreInstalled = false;

/** Imports one of the user's files. A CommonJS file gives its `exports`, and its declared default if it has one. */
export async function importFile(file: string): Promise<Record<string, unknown>> {
  if (!hooksAreInstalled) installHooks();
  hooksAreInstalled = true;
  const path = realpathSync(file);
  try {
    const namespace: Record<string, unknown> = await import(pathToFileURL(path).href);
    const exports = createRequire(path).cache[path]?.exports;
    return exports === undefined || types.isModuleNamespaceObject(exports)
      ? namespace
      : { default: exports, ...exports };
  } catch (error) {
    throw error instanceof SyntaxError ? withPlace(error) : error;
  } finally {
    loadedModules();
  }
}

function installHooks(): void {
  if (newerNode.setSourceMapsSupport) {
    if (!process.sourceMapsEnabled) newerNode.setSourceMapsSupport(true, { nodeModules: false });
  } else process.setSourceMapsEnabled(true);
  importNames.lookUp = importedNames;
  installRequireHooks(hasSoundSyncHooks());
  if (hasSoundSyncHooks()) newerNode.registerHooks?.(importHooks(noteLoadedFile));
  else {
    const port = openLoadedFilesPort();
    Module.register("./hooks-thread.js", import.meta.url, { data: port, transferList: [port] });
  }
}

/** Before 22.19 and 24.5, `registerHooks` loses the conditions of a resolution (nodejs/node#59011). */
function hasSoundSyncHooks(): boolean {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  return major > 24 || (major === 24 && minor >= 5) || (major === 22 && minor >= 19);
}

/** No stack frame shows where a module failed to link or parse. For the former, Node heads the stack with the line. */
function withPlace(error: SyntaxError): SyntaxError {
  const { message, stack = "" } = error;
  const [, file, line] = /^(.*):(\d+)\n.*\n *\^/.exec(stack) ?? [];
  if (file !== undefined) return syntaxError(message, pathOfUrl(file) ?? file, `:${line}`);
  if (!/^.*\n\s+at .*\(node:internal\/modules\//.test(stack)) return error;
  for (const [path, { code, format }] of [...loadedModules()].reverse()) {
    const position = format === "module" && findSyntaxError(code);
    if (position) return syntaxError(message, path, sourcePosition(code, position));
  }
  return error;
}

/** ":line:column" in the source, counted from 1. */
function sourcePosition(code: string, { line, column }: { line: number; column: number }): string {
  const encoded = /sourceMappingURL=data:.*base64,(.*)\s*$/.exec(code)?.[1];
  const map = encoded && new SourceMap(JSON.parse(Buffer.from(encoded, "base64").toString()));
  const entry: Partial<SourceMapping> = map ? map.findEntry(line - 1, column) : {};
  return `:${(entry.originalLine ?? line - 1) + 1}:${(entry.originalColumn ?? column) + 1}`;
}
