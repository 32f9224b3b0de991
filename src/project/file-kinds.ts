import { existsSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { unobserved } from "../values/observe-files.ts";
import { isInstalled } from "../values/project-path.ts";

export const COMPILED_EXTENSIONS = [".ts", ".mts", ".cts", ".tsx", ".jsx"];
export const JAVASCRIPT_EXTENSIONS = [".js", ".mjs", ".cjs"];
export const TEXT_EXTENSIONS = [".md", ".txt"];

const OWN_FOLDER = dirname(fileURLToPath(import.meta.url)) + sep;
const endsIn = (path: string, extensions: readonly string[]): boolean => extensions.some((end) => path.endsWith(end));

/** Neither an installed package nor plumbline, which may be linked. */
export const isProjectFile = (path: string): boolean => !isInstalled(path) && !path.startsWith(OWN_FOLDER);

export const needsCompiling = (path: string): boolean => endsIn(path, COMPILED_EXTENSIONS);

export const isText = (path: string): boolean => endsIn(path.toLowerCase(), TEXT_EXTENSIONS);

/** The code that the loader prepares. Installed JavaScript is left to Node. */
export const isSourceCode = (path: string): boolean =>
  needsCompiling(path) || (endsIn(path, JAVASCRIPT_EXTENSIONS) && isProjectFile(path));

export const pathOfUrl = (url: string | undefined): string | undefined =>
  url?.startsWith("file:") ? fileURLToPath(url) : undefined;

export const readText = (path: string): string => new TextDecoder().decode(readFileSync(path));

const packageTypes = new Map<string, unknown>();

function packageType(folder: string): unknown {
  if (!packageTypes.has(folder)) {
    const manifest = join(folder, "package.json");
    if (existsSync(manifest)) packageTypes.set(folder, JSON.parse(unobserved(() => readText(manifest))).type);
    else packageTypes.set(folder, folder === dirname(folder) ? undefined : packageType(dirname(folder)));
  }
  return packageTypes.get(folder);
}

/** Whether the file's extension or package.json declares it an ES module. */
export function isEsmToNode(file: string): boolean {
  return /\.[cm][jt]s$/.test(file) ? /\.m[jt]s$/.test(file) : packageType(dirname(file)) === "module";
}
