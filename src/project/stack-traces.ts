import { SourceMap, type SourceMapping } from "node:module";

/** By file. Maps stay text until a stack passes through their file. */
const mapsByFile = new Map<string, readonly (SourceMap | string)[]>();

/**
 * Makes stack traces give positions in the source of `path`, not in its compiled code. Node's own support covers only
 * what its loaders compile, not `vm`, and would read the map of every installed package at start-up.
 */
export function mapStackTraces(path: string, maps: readonly string[]): void {
  if (mapsByFile.size === 0) Error.prepareStackTrace = formatStack;
  mapsByFile.set(path, maps);
}

/** ":line:column" in the source, for a position in the compiled code. All count from 1. */
export function sourcePosition(path: string, line: number, column: number): string {
  const maps = (mapsByFile.get(path) ?? []).map((map) =>
    typeof map === "string" ? new SourceMap(JSON.parse(map)) : map,
  );
  mapsByFile.set(path, maps);
  let at = { originalLine: line - 1, originalColumn: column - 1 };
  for (const map of maps)
    at = { ...at, ...(map.findEntry(at.originalLine, at.originalColumn) as Partial<SourceMapping>) };
  return `:${at.originalLine + 1}:${at.originalColumn + 1}`;
}

function formatStack(error: Error, sites: NodeJS.CallSite[]): string {
  return [Error.prototype.toString.call(error), ...sites.map(formatSite)].join("\n    at ");
}

function formatSite(site: NodeJS.CallSite): string {
  const path = site.getFileName() ?? "";
  if (!mapsByFile.has(path)) return String(site);
  const position = sourcePosition(path, site.getLineNumber() ?? 1, site.getColumnNumber() ?? 1);
  return String(site).replace(/:\d+:\d+(?=\)?$)/, position);
}
