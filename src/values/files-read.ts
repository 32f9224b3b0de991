import { createHash } from "node:crypto";
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { observeFiles, unobserved } from "./observe-files.ts";
import { projectPath } from "./project-path.ts";

/** A hash of each file's content, by its path from the working folder. */
export type FileHashes = Record<string, string>;

export interface FilesRead {
  /** Each project file read or imported so far, as it was when first read. One that the process wrote is left out. */
  hashes(): FileHashes;
  stop(): void;
}

const ENV_FILE = /^\.env(?:\.|$)|\.env$/;
const CHUNK_BYTES = 1 << 16;

/**
 * Starts to record the project files that this thread reads through `node:fs`, and those that the CLI imports. A
 * project file lies in the git repository, or else in the working folder. Env files are never recorded, since even a
 * hash lets a weak password be guessed. `onFile` is called before the first read of each file returns.
 *
 * @example
 * const files = recordFilesRead();
 * await subject(input);
 * changedFiles(files.hashes()); // ["prompts/system.md"], once that is edited
 */
export function recordFilesRead(onFile?: (path: string, hash: string) => void): FilesRead {
  const root = join(
    unobserved(() => repositoryRoot(process.cwd()) ?? process.cwd()),
    sep,
  );
  const hashes = new Map<string, string>();
  const excluded = new Set<string>();
  const stop = observeFiles(({ path, access }) => {
    if (access === "write" || access === "read-secret" || ENV_FILE.test(basename(path))) excluded.add(path);
    const isProjectRead = access === "import" || (access === "read" && path.startsWith(root));
    if (!isProjectRead || excluded.has(path) || hashes.has(path)) return;
    const hash = hashFile(path);
    if (hash === undefined) return;
    hashes.set(path, hash);
    onFile?.(projectPath(path), hash);
  });
  const kept = (): [string, string][] =>
    [...hashes].filter(([path]) => !excluded.has(path)).map(([path, hash]) => [projectPath(path), hash]);
  return { hashes: () => Object.fromEntries(kept().sort(([a], [b]) => (a < b ? -1 : 1))), stop };
}

/** The recorded files that now differ or are gone. */
export function changedFiles(recorded: FileHashes): string[] {
  return unobserved(() => Object.keys(recorded).filter((path) => hashFile(resolve(path)) !== recorded[path]));
}

function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : repositoryRoot(dirname(folder));
}

/** Line ends don't count, since git changes them between systems. Only a regular file that can be read has a hash. */
function hashFile(path: string): string | undefined {
  let file: number | undefined;
  try {
    if (!statSync(path).isFile()) return undefined;
    file = openSync(path, "r");
    const hash = createHash("sha256");
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    // A final "\r" waits for the next chunk, which may start with "\n".
    let held = "";
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) {
      const text = (held + chunk.toString("latin1", 0, size)).replaceAll("\r\n", "\n");
      held = text.endsWith("\r") ? "\r" : "";
      hash.update(held ? text.slice(0, -1) : text, "latin1");
    }
    return hash.update(held).digest("hex").slice(0, 16);
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
