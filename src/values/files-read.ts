import { createHash } from "node:crypto";
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type FileUse, observeFiles, unobserved } from "./observe-files.ts";
import { isInstalled, projectPath } from "./project-path.ts";

/** A hash of each file's content, by its path from the working folder. */
export type FileHashes = Record<string, string>;

/** Files that have been read since the last update. Null takes back one that the process has since written. */
export type FileUpdates = Record<string, string | null>;

export interface FileNote {
  readonly path: string;
  readonly hash: string | null;
  /** The project's files whose code was reading it. Empty when that isn't known. */
  readonly readers: readonly string[];
}

const ENV_FILE = /^\.env(?:\.|$)|\.env$/;
const CHUNK_BYTES = 1 << 16;
const PACKAGE_CODE = fileURLToPath(new URL(".", import.meta.url));

/** The project files that have been read so far, each as it was when first read. */
export class FilesRead {
  readonly #notes: readonly FileNote[];
  readonly #isWanted: (note: FileNote) => boolean;

  constructor(notes: readonly FileNote[], isWanted: (note: FileNote) => boolean = () => true) {
    this.#notes = notes;
    this.#isWanted = isWanted;
  }

  only(isWanted: (note: FileNote) => boolean): FilesRead {
    return new FilesRead(this.#notes, (note) => this.#isWanted(note) && isWanted(note));
  }

  /** Undefined when there are none. */
  hashes(): FileHashes | undefined {
    const read = Object.entries(this.follow()()).filter((file): file is [string, string] => file[1] !== null);
    return sortedHashes(read);
  }

  /** Makes a function that gives what has been read since it was last called. */
  follow(): () => FileUpdates {
    let next = 0;
    return () => {
      const notes = this.#notes.slice(next).filter(this.#isWanted);
      next = this.#notes.length;
      return Object.fromEntries(notes.map(({ path, hash }) => [path, hash]));
    };
  }
}

/**
 * Starts to record the project files that this thread reads through `node:fs`, and those that the CLI imports. A
 * project file lies in the git repository, or else in the working folder. Left out are files that the process writes,
 * and env files, since even a hash lets a weak password be guessed. So are those that plumbline itself reads, such as
 * datasets and baselines, unless `ownReads` asks for just those.
 *
 * @example
 * const { files, stop } = recordFilesRead();
 * await subject(input);
 * changedOnDisk(files.hashes()); // ["prompts/system.md"], once that is edited
 */
export function recordFilesRead({ ownReads = false } = {}): { files: FilesRead; stop(): void } {
  const recorder = new Recorder(ownReads);
  return { files: new FilesRead(recorder.notes), stop: observeFiles((use) => recorder.take(use)) };
}

class Recorder {
  readonly notes: FileNote[] = [];
  readonly #ownReads: boolean;
  readonly #root = unobserved(() => join(repositoryRoot(process.cwd()) ?? process.cwd(), sep));
  readonly #hashes = new Map<string, string>();
  readonly #opened = new Set<string>();
  /** Each file with each set of its readers. */
  readonly #noted = new Set<string>();
  readonly #excluded = new Set<string>();

  constructor(ownReads: boolean) {
    this.#ownReads = ownReads;
  }

  take({ path, access, callers }: FileUse): void {
    if (access !== "import" && !path.startsWith(this.#root)) return;
    if (access === "write" || access === "read-secret" || ENV_FILE.test(basename(path))) this.#exclude(path);
    else if (this.#excluded.has(path)) return;
    else if (access === "import" && !this.#ownReads) this.#note(path, []);
    else if (access === "read") this.#read(path, callers?.() ?? []);
  }

  #read(path: string, callers: readonly string[]): void {
    const [caller] = callers;
    // A stream opens its file a turn after it was made, when no caller is left.
    if (caller === undefined && this.#opened.has(path)) return;
    this.#opened.add(path);
    if (isOwnCode(caller) !== this.#ownReads) return;
    this.#note(path, [...new Set(callers.filter((file) => !isOwnCode(file) && !isInstalled(file)))]);
  }

  #note(path: string, readers: readonly string[]): void {
    const key = [path, ...readers].join("\n");
    const hash = this.#noted.has(key) ? undefined : (this.#hashes.get(path) ?? hashFile(path));
    if (hash === undefined) return;
    this.#noted.add(key);
    this.#hashes.set(path, hash);
    this.notes.push({ path: projectPath(path), hash, readers: readers.map(projectPath) });
  }

  /** A folder that is removed or moved takes its files with it. */
  #exclude(path: string): void {
    const inside = isFolder(path) ? [...this.#hashes.keys()].filter((file) => file.startsWith(join(path, sep))) : [];
    for (const file of [path, ...inside]) {
      this.#excluded.add(file);
      if (this.#hashes.delete(file)) this.notes.push({ path: projectPath(file), hash: null, readers: [] });
    }
  }
}

const isOwnCode = (file: string | undefined): boolean => file?.startsWith(PACKAGE_CODE) ?? false;

const isFolder = (path: string): boolean => existsSync(join(path, sep));

/** In the order of their paths, so that a baseline's text is stable. Undefined when there are none. */
export function sortedHashes(files: Iterable<[path: string, hash: string]>): FileHashes | undefined {
  const sorted = [...files].sort(([a], [b]) => (a < b ? -1 : 1));
  return sorted.length > 0 ? Object.fromEntries(sorted) : undefined;
}

/** The recorded files that now differ or are gone. */
export function changedOnDisk(recorded: FileHashes = {}): string[] {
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
