import { join } from "node:path";
import { glob } from "tinyglobby";
import { RefusalError } from "../../evaluation/errors.ts";
import type { RunHeader } from "../../runlog/format.ts";
import { LogReader } from "../../runlog/reader.ts";

/** Where the logs that the viewer shows lie. A `RunStore` is one. */
export interface LogPaths {
  ids(): string[];
  pathOf(id: string): string | undefined;
}

/** `paths`, and a log that may lie elsewhere. */
export function withLog(paths: LogPaths, log: LogReader): LogPaths {
  return {
    ids: () => [...new Set([...paths.ids(), log.header.id])],
    pathOf: (id) => (id === log.header.id ? log.path : paths.pathOf(id)),
  };
}

/** The logs at any depth of a folder, whatever they are named. Throws a `RefusalError` if it has none. */
export async function logsInFolder(folder: string): Promise<LogPaths> {
  // An optimisation's candidates would flood the history.
  const ignore = ["**/node_modules", "**/.git", "**/optimizations/*/runs"];
  const names = await glob("**/*.jsonl", { cwd: folder, dot: true, ignore });
  const paths = new Map<string, string>();
  for (const name of names.sort()) {
    const path = join(folder, name);
    const header = headerOf(path);
    if (header === "not-a-log") continue;
    // A baseline has the id of the run that it was kept from, and less of its content.
    if (header === "unreadable") paths.set(name, path);
    else if (!header.isBaseline || !paths.has(header.id)) paths.set(header.id, path);
  }
  if (paths.size === 0)
    throw new RefusalError(
      `There is no run log in ${folder}. Logs are the .jsonl files of .plumbline/runs; unpack them if they are in an archive.`,
      { code: "no-logs", data: { folder } },
    );
  return { ids: () => [...paths.keys()], pathOf: (id) => paths.get(id) };
}

function headerOf(path: string): RunHeader | "not-a-log" | "unreadable" {
  try {
    return new LogReader(path).header;
  } catch (error) {
    return error instanceof RefusalError && error.code === "not-a-log" ? "not-a-log" : "unreadable";
  }
}
